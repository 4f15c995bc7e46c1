//! TLS, HTTP/2, encodings and headers, end to end.

use std::convert::Infallible;
use std::sync::Arc;

use hyper_util::rt::{TokioExecutor, TokioIo};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::pki_types::CertificateDer;

use crate::product::*;
use crate::web::*;

/// One uncompressed meta-block, and an empty last one (RFC 7932, section 9).
fn brotli(text: &str) -> Vec<u8> {
    let header = ((text.len() as u32 - 1) << 4) | (1 << 20);
    [&header.to_le_bytes()[..3], text.as_bytes(), &[3]].concat()
}

fn authority(name: &str) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params
        .distinguished_name
        .push(rcgen::DnType::CommonName, name);
    params
}

/// Serves Ada's card in HTTP/2 alone, with brotli and 40 kB of headers.
fn serve_http2(web: &Web, host: &str, chain: Vec<CertificateDer<'static>>, key: &KeyPair) {
    let secret = rustls::pki_types::PrivatePkcs8KeyDer::from(key.serialize_der());
    #[expect(deprecated, reason = "the only provider in the build is the right one")]
    let builder = rustls::ServerConfig::builder().with_no_client_auth();
    let mut config = builder.with_single_cert(chain, secret.into()).unwrap();
    config.alpn_protocols = vec![b"h2".into()];
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config));
    let answer = async |_| {
        let response = http::Response::builder()
            .header("content-encoding", "br")
            .header("content-security-policy", "x".repeat(40_000));
        Ok::<_, Infallible>(
            response
                .body(axum::body::Body::from(brotli(&card("Ada"))))
                .unwrap(),
        )
    };
    web.handle(&format!("{host}:443"), move |_, stream| {
        std::io::Write::write_all(stream, b"HTTP/1.1 200 OK\r\n\r\n")?;
        stream.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        runtime.block_on(async {
            let stream = tokio::net::TcpStream::from_std(stream.try_clone()?)?;
            let tls = TokioIo::new(acceptor.accept(stream).await?);
            let server = hyper::server::conn::http2::Builder::new(TokioExecutor::new());
            let served = server.serve_connection(tls, hyper::service::service_fn(answer));
            served.await.map_err(std::io::Error::other)
        })
    });
}

#[test]
fn http2_is_read_from_a_server_whose_whole_chain_is_trusted() {
    let new_key = || KeyPair::generate().unwrap();
    let root = CertifiedIssuer::self_signed(authority("Root"), new_key()).unwrap();
    let middle = CertifiedIssuer::signed_by(authority("Middle"), new_key(), &root).unwrap();
    let key = new_key();
    let hosts = CertificateParams::new(["ada.example".into(), "bo.example".into()]).unwrap();
    let leaf = hosts.signed_by(&key, &middle).unwrap().der().clone();

    let web = Web::new();
    let whole_chain = vec![leaf.clone(), middle.der().clone()];
    serve_http2(&web, "ada.example", whole_chain.clone(), &key);
    serve_http2(&web, "bo.example", vec![leaf], &key);
    serve_http2(&web, "eve.example", whole_chain, &key);
    let crawl = |host: &str, trusted: String, code| {
        let product = Product::on(&web);
        product.write("roots.pem", trusted);
        let mut command = product.command(&format!("--seed {host} --delay 0 --retries 0"));
        command.env("SSL_CERT_FILE", "roots.pem");
        product.expect(command, code)
    };
    assert!(crawl("ada.example", root.pem(), 0).out.contains("\"Ada\""));
    assert!(
        crawl("bo.example", root.pem(), 1)
            .err
            .contains("intermediate")
    );
    assert!(
        crawl("eve.example", root.pem(), 1)
            .err
            .contains("bad TLS certificate")
    );
    let stranger = CertifiedIssuer::self_signed(authority("Other"), new_key()).unwrap();
    assert!(
        crawl("ada.example", stranger.pem(), 1)
            .err
            .contains("issuer is unknown")
    );
}

#[test]
fn odd_but_valid_responses_are_read() {
    let many_headers: String = (0..300).map(|n| format!("X-Note-{n}: 1\n")).collect();
    for answer in [
        response(200, "Content-Encoding: GZIP", gzip(card("Ada"))),
        response(200, "Content-Encoding: br", brotli(&card("Ada"))),
        response(200, &many_headers, card("Ada")),
    ] {
        let product = Product::on(Web::new().raw("ada", answer));
        assert_eq!(product.crawl("").each("name"), "ada=Ada");
    }
}
