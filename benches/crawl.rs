//! Crawling, storing and exporting a web, beside peers that only follow its links. Name `tls` or
//! `plain` to run one web alone.

mod support;

use std::path::Path;
use std::process::Command;

use support::web::{Requests, Web};
use support::*;

const IN_FLIGHT: &str = "64";
const RUNS: usize = 5;

fn main() {
    if !has_flag("plain") {
        println!("4,000 hosts with TLS 1.3, HTTP/2, robots.txt and gzip");
        compare(&Web::tls_hosts(4000), &["reqwest"]);
    }
    if !has_flag("tls") {
        println!("20,000 pages on one host, in plain HTTP");
        compare(&Web::one_host(20_000), &["reqwest", "spider"]);
    }
}

/// A program, and what each of its runs cost.
struct Contender {
    name: &'static str,
    command: Command,
    costs: Vec<Cost>,
    requests: Requests,
}

fn compare(web: &Web, peers: &[&'static str]) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let roots = folder.join("roots.pem");
    if let Some(root) = &web.root {
        std::fs::write(&roots, root).unwrap();
    }

    let mut refresh = crawl(web, folder);
    refresh.args(["--max-age", "0s"]);
    let mut commands = vec![("xfn-crawl", crawl(web, folder)), ("its refresh", refresh)];
    for &name in peers {
        let mut peer = peers::rust(name);
        peer.args([&web.seed, IN_FLIGHT]);
        // Past this many links, spider would keep them on disk.
        peer.env("LINKS_VISITED_MEMORY_LIMIT", "1000000");
        commands.push((name, peer));
    }
    let mut contenders = Vec::new();
    for (name, mut command) in commands {
        if web.root.is_some() {
            command.env("SSL_CERT_FILE", &roots);
            command.env_remove("SSL_CERT_DIR");
        }
        contenders.push(Contender {
            name,
            command,
            costs: Vec::new(),
            requests: Requests::default(),
        });
    }

    // They take turns, so that a busy spell of the machine falls on all alike.
    for _ in 0..RUNS {
        for contender in &mut contenders {
            contender.costs.push(measure(&mut contender.command));
            contender.requests = web.take_requests();
            let pages = contender.requests.pages + contender.requests.unchanged;
            assert!(pages >= web.people, "{} read {pages}", contender.name);
        }
        let export = std::fs::read_to_string(folder.join("circle.ttl")).unwrap();
        assert_eq!(export.matches("circle:status \"ok\"").count(), web.people);
        std::fs::remove_dir_all(folder.join(".xfn-crawl")).unwrap();
    }
    report(web, &contenders);
}

fn crawl(web: &Web, folder: &Path) -> Command {
    let mut command = product();
    command
        .current_dir(folder)
        .args(["-q", "--seed", &web.seed, "--depth", "99", "--delay", "0"])
        .args(["--per-host", IN_FLIGHT, "--concurrency", IN_FLIGHT])
        .args(["-o", "circle.ttl"]);
    command
}

fn report(web: &Web, contenders: &[Contender]) {
    let ours = median_of(&contenders[0].costs);
    for contender in contenders {
        let cost = median_of(&contender.costs);
        println!(
            "  {:12} {:6.0} pages per CPU-s, {:4.2} of our CPU, {:5.2} s, {:4.0} MiB, {:?}",
            contender.name,
            web.people as f64 / cost.cpu,
            cost.cpu / ours.cpu,
            cost.wall,
            cost.peak_mib,
            contender.requests,
        );
    }
}
