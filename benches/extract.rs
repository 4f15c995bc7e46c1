//! `extract` beside a bare html5ever DOM and, with `-- --peers`, beside other microformats parsers.

mod support;

use std::path::Path;
use std::process::Command;

use support::*;

/// Each folder is read this many times in one process, so that starting it counts for little.
const PASSES: usize = 5;

fn main() {
    if let Some((_, folders)) = role() {
        for file in folders.iter().flat_map(html_files) {
            std::hint::black_box(scraper::Html::parse_document(&String::from_utf8_lossy(
                &std::fs::read(file).unwrap(),
            )));
        }
        return;
    }
    let scratch = tempfile::tempdir().unwrap();
    let real = shared_pages();
    println!(
        "{:24} {:>9} {:>9} {:>6}   (MB per CPU-second, median of 5)",
        "", "extract", "bare DOM", "ratio"
    );
    for (name, folder) in real
        .iter()
        .map(|folder| ("saved real pages", folder.clone()))
        .chain(pages::unusual(scratch.path()))
    {
        let speed = |command: &mut Command| {
            command.args([&folder; PASSES]);
            PASSES as f64 * megabytes(&folder) / median(5, || measure(command)).cpu
        };
        let (ours, dom) = (
            speed(product().args(["extract", "--base", "http://saved.example/"])),
            speed(&mut baseline("dom")),
        );
        println!("{name:24} {ours:9.0} {dom:9.0} {:6.2}", ours / dom);
    }
    if let Some(folder) = real.filter(|_| has_flag("--peers")) {
        report("microformats (Rust)", peers::rust("microformats"), &folder);
        report("microformats-parser", peers::microformats_parser(), &folder);
        report("mf2py", peers::python("mf2py"), &folder);
    }
}

fn report(name: &str, mut peer: Command, folder: &Path) {
    let cost = measure(peer.arg(folder).stderr(std::process::Stdio::null()));
    println!(
        "{name:24} {:9.1}   on the saved real pages",
        megabytes(folder) / cost.cpu
    );
}
