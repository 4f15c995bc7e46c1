//! TLS: whom to trust, and the cryptography. Handshakes are most of a real crawl's CPU time.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod fast_curves;
mod signatures;

use std::sync::{Arc, LazyLock};

use rustls::crypto::CryptoProvider;
use rustls::{CipherSuite, ClientConfig, NamedGroup, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

type Algorithm = &'static dyn rustls::pki_types::SignatureVerificationAlgorithm;

/// OpenSSL's names for a file and a folder of roots, which replace the system's.
const ROOT_VARIABLES: [&str; 2] = ["SSL_CERT_FILE", "SSL_CERT_DIR"];

static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds quickly with only a C \
                  compiler, and all that we send is public"
    )]
    let mut provider = rustls::crypto::ring::default_provider();
    // Browsers put these first too. rustls would start with P-384 and SHA-384, which cost far more.
    provider
        .kx_groups
        .sort_by_key(|group| group.name() != NamedGroup::X25519);
    provider
        .cipher_suites
        .sort_by_key(|suite| suite.suite() != CipherSuite::TLS13_AES_128_GCM_SHA256);
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    fast_curves::prefer(&mut provider);
    let algorithms = &mut provider.signature_verification_algorithms;
    // These check certificates. Those in `mapping` check handshakes, which never repeat.
    algorithms.all = signatures::remembering(algorithms.all);
    Arc::new(provider)
});

pub(crate) fn tls_config(with_certificates: bool) -> Result<ClientConfig, rustls::Error> {
    let builder = ClientConfig::builder_with_provider(PROVIDER.clone())
        .with_safe_default_protocol_versions()?;
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let builder = if !with_certificates {
        builder.with_root_certificates(RootCertStore::empty())
    } else if let Some(variable) = ROOT_VARIABLES.into_iter().find(is_set) {
        // The verifiers of macOS and Windows would not look there.
        builder.with_root_certificates(named_roots(variable)?)
    } else {
        builder.with_platform_verifier()?
    };
    let mut config = builder.with_no_client_auth();
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(config)
}

fn named_roots(variable: &str) -> Result<RootCertStore, rustls::Error> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if roots.is_empty() {
        let problem = format!("{variable} leads to no certificate in PEM");
        return Err(rustls::Error::General(problem));
    }
    Ok(roots)
}
