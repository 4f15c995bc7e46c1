//! Sifting an archive for people, and merging shards. `--peers` adds FastWARC, and `--merge` the merge.

mod support;

use std::path::Path;

use support::*;

/// One capture in this many is a home page.
const CAPTURES_PER_HOME: usize = 25;
const UNPACKED_BYTES: usize = 1200 << 20;
const SHARDS: usize = 1000;

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    sift(scratch.path());
    if has_flag("--merge") {
        for people in [100_000, 1_000_000] {
            merge(&scratch.path().join(people.to_string()), people);
        }
    }
}

fn sift(folder: &Path) {
    let pages: Vec<Vec<u8>> = match shared_pages() {
        Some(saved) => html_files(saved)
            .iter()
            .map(|file| std::fs::read(file).unwrap())
            .collect(),
        None => (0..124)
            .map(|seed| pages::home(seed, 60_000, "").into_bytes())
            .collect(),
    };
    let mut unpacked = 0;
    let mut captures = 0;
    let capture = |number: usize| {
        let page = &pages[number % pages.len()];
        let path = if number.is_multiple_of(CAPTURES_PER_HOME) {
            String::new()
        } else {
            format!("2026/05/story-{number}")
        };
        unpacked += page.len();
        captures += 1;
        (unpacked < UNPACKED_BYTES)
            .then(|| (format!("http://p{number}.example/{path}"), page.clone()))
    };
    let archive = folder.join("web.warc.gz");
    write_warc(&archive, (0..).map_while(capture));
    let packed = archive.metadata().unwrap().len();
    println!(
        "{captures} captures, {} MB, {} MB packed",
        unpacked / 1_000_000,
        packed / 1_000_000
    );

    let report = |name: &str, cost: Cost| {
        let rate = unpacked as f64 / 1e6 / cost.cpu;
        println!(
            "  {name:16} {rate:6.0} MB per CPU-s {:6.2} s {:5.0} MiB",
            cost.wall, cost.peak_mib
        );
    };
    for (name, flags) in [("import --people", &["--people"][..]), ("import", &[])] {
        let import = || {
            let state = tempfile::tempdir_in(folder).unwrap();
            measure(
                product()
                    .args(["import", "-q"])
                    .args(flags)
                    .arg(&archive)
                    .arg("--state")
                    .arg(state.path()),
            )
        };
        report(name, median(5, import));
    }
    if has_flag("--peers") {
        let mut fastwarc = peers::python("fastwarc");
        fastwarc.arg(&archive);
        report("FastWARC", median(5, || measure(&mut fastwarc)));
    }
}

fn merge(folder: &Path, people: usize) {
    std::fs::create_dir(folder).unwrap();
    let home = |person: usize| {
        let random = &mut fastrand::Rng::with_seed(person as u64);
        let link = |_| {
            format!(
                "<a rel=friend href=//p{0}.example>Person {0}</a>",
                random.usize(..people)
            )
        };
        let links: String = (0..10).map(link).collect();
        let page = pages::card("/", &format!("Person {person}")) + &links;
        (format!("http://p{person}.example/"), page.into_bytes())
    };
    let shards: Vec<String> = (0..SHARDS).map(|shard| format!("shard{shard}")).collect();
    for (first, shard) in shards.iter().enumerate() {
        write_warc(
            &folder.join("part.warc.gz"),
            (first..people).step_by(SHARDS).map(home),
        );
        measure(product().current_dir(folder).args([
            "import",
            "-q",
            "--people",
            "part.warc.gz",
            "--state",
            shard,
        ]));
    }
    let run = |name: &str, arguments: &[&str], more: &[String]| {
        let cost = measure(product().current_dir(folder).args(arguments).args(more));
        println!(
            "{people} people, {name}: {:.1} CPU-s, {:.1} s, {:.0} MiB",
            cost.cpu, cost.wall, cost.peak_mib
        );
    };
    run("merging", &["import", "-q"], &shards);
    run("links", &["export", "--all", "--format", "links"], &[]);
    run(
        "csv, with communities",
        &["export", "--all", "--format", "csv"],
        &[],
    );
}
