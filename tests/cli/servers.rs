//! `serve` and `proxy`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use crate::product::*;
use crate::web::*;

/// Starts a server on a free port, and gives the address that it announces.
pub fn listening(product: &Product, line: &str) -> (Running, String) {
    let mut child = product
        .command(&format!("{line} --listen 0"))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let announcement = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    (
        Running(child),
        announcement.split('/').nth(2).unwrap().into(),
    )
}

fn ask(address: &str, start: &str, headers: &str, body: &str) -> Vec<u8> {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), Vec::new());
    let host = if headers.contains("Host:") {
        String::new()
    } else {
        format!("Host: {address}\r\n")
    };
    write!(
        stream,
        "{start} HTTP/1.1\r\n{host}{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    stream.read_to_end(&mut answer).map(|_| answer).unwrap()
}

pub fn text(address: &str, start: &str, headers: &str, body: &str) -> String {
    String::from_utf8(ask(address, start, headers, body)).unwrap()
}

#[test]
fn queries_past_a_limit_are_ended_and_leave_room_for_others() {
    let product = Product::on(&Web::society(3, Default::default()));
    product.crawl("");
    let query = |address: &str, sparql: &str| {
        let headers = "Content-Type: application/sparql-query\r\n";
        text(address, "POST /sparql", headers, sparql)
    };
    let numbers: String = (0..400).map(|number| format!("{number} ")).collect();
    let values = ["a", "b", "c", "d"].map(|name| format!("VALUES ?{name} {{ {numbers} }}"));
    let endless = format!("SELECT (COUNT(*) AS ?n) {{ {} }}", values.concat());
    let (_server, address) = listening(&product, "serve --time-limit 2");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!(query(&address, &endless).contains(" 503 ")));
        }
    });
    assert!(query(&address, "ASK {}").contains(" 200 "));

    let double = |n| format!("BIND(CONCAT(?s{n}, ?s{n}) AS ?s{})", n + 1);
    let doublings: String = (0..32).map(double).collect();
    let huge = format!("SELECT (STRLEN(?s32) AS ?n) {{ BIND('x' AS ?s0) {doublings} }}");
    let (_server, address) = listening(&product, "serve --time-limit 60");
    assert!(query(&address, &huge).contains("too much memory"));
    assert!(query(&address, "ASK {}").contains(" 200 "));
}

#[test]
fn the_server_answers_follows_the_state_and_keeps_strangers_out() {
    let product = Product::on(&Web::society(60, Default::default()));
    product.crawl("--depth 1");
    let (_server, address) = listening(&product, "serve --result-limit 100 --time-limit 2");
    let get = |path: &str, headers| text(&address, &format!("GET {path}"), headers, "");
    let query = |sparql| {
        text(
            &address,
            "POST /sparql",
            "Content-Type: application/sparql-query\r\nAccept: text/csv\r\n",
            sparql,
        )
    };

    let found = get("/api/lookup?url=social2.example/@2", "");
    assert!(
        found.contains(r#""name":"Person 2""#)
            && found.contains(r#""links_in":[{"from":"http://ada.example/""#),
        "{found}"
    );
    assert!(!found.to_lowercase().contains("access-control"));
    assert!(query("SELECT ?n { ?p circle:hops 0 ; foaf:name ?n }").ends_with("n\r\nPerson 0\r\n"));
    assert!(
        get(
            "/sparql?query=ASK%7B%3Fs%20%3Fp%20%3Fo%7D&default-graph-uri=http://no.example/",
            ""
        )
        .contains("false")
    );
    assert!(query("SELECT * { ?a ?b ?c . ?d ?e ?f }").contains("more than 100 rows"));
    assert!(
        query("SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p . ?q ?r ?s }")
            .contains("took longer")
    );
    assert!(
        text(
            &address,
            "POST /sparql",
            "Content-Type: application/sparql-update\r\n",
            "CLEAR ALL"
        )
        .contains("updates are refused")
    );
    for foreign in ["Host: eve.example\r\n", "Sec-Fetch-Site: cross-site\r\n"] {
        assert!(get("/api/lookup?url=ada.example", foreign).starts_with("HTTP/1.1 403"));
    }

    assert!(get("/api/lookup?url=p3.example", "").starts_with("HTTP/1.1 404"));
    product.crawl("--depth 2");
    wait_until(|| get("/api/lookup?url=p3.example", "").starts_with("HTTP/1.1 200"));
}

#[test]
#[cfg(unix)]
fn the_proxy_changes_nothing_and_keeps_only_public_pages() {
    let (web, zipped) = (Web::new(), gzip(card("Ada")));
    let inner = format!("http://{}/", web.address);
    web.raw("ada", response(200, "Content-Encoding: gzip", &zipped))
        .page("cookie", card("No"))
        .page("login", card("No"))
        .page(&inner, card("No"));
    web.raw("sets", response(200, "Set-Cookie: a=1", card("No")))
        .raw(
            "mine",
            response(200, "Cache-Control: max-age=1, private", card("No")),
        );
    let product = Product::on(&web);
    let (proxy, address) = listening(&product, "proxy");
    for (page, headers) in [
        ("cookie", "Cookie: a=1\r\n"),
        ("login", "Authorization: x\r\n"),
        ("sets", ""),
        ("mine", ""),
        (&inner, ""),
    ] {
        assert!(
            text(&address, &format!("GET {}", url(page)), headers, "").ends_with(&card("No")),
            "{page}"
        );
    }
    assert!(ask(&address, "GET http://ada.example/", "", "").ends_with(&zipped));
    let names = || {
        product
            .run("query 'SELECT ?n { GRAPH ?g { ?p foaf:name ?n } }'")
            .out
    };
    wait_until(|| names().contains("Ada"));
    assert_eq!(
        (proxy.interrupt(), names()),
        (Some(130), "n\r\nAda\r\n".into())
    );
}

#[test]
fn the_proxy_tunnels_through_its_upstream_and_may_visit_the_host() {
    let web = Web::new();
    web.cut("ada.example:443", b"HTTP/1.1 200 OK\r\n\r\nsecret bytes");
    let product = Product::on(&web);
    let (_proxy, address) = listening(&product, "proxy --visit-hosts --retries 0");
    let (mut stream, mut answer) = (TcpStream::connect(&address).unwrap(), String::new());
    stream
        .write_all(b"CONNECT ada.example:443 HTTP/1.1\r\n\r\n")
        .and_then(|()| stream.read_to_string(&mut answer))
        .unwrap();
    assert!(
        answer.starts_with("HTTP/1.1 200") && answer.ends_with("\r\n\r\nsecret bytes"),
        "{answer}"
    );
    wait_until(|| web.log().len() == 2);
    assert!(
        product
            .fail("proxy --listen 0.0.0.0:0", 2)
            .contains("loopback")
    );
}
