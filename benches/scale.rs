//! Every command on a generated web. Give the numbers of people as arguments: `cargo bench --bench scale -- 1000000`.

mod support;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use axum::http::{StatusCode, Uri};
use axum::response::Html;
use support::*;

static REQUESTS: AtomicUsize = AtomicUsize::new(0);
const SEED: &str = "http://p0.example/";
const TWO_HOPS: &str = "SELECT (COUNT(DISTINCT ?name) AS ?n) { <http://p0.example/#me> foaf:knows/foaf:knows/foaf:name ?name }";

fn profile(person: usize) -> Option<String> {
    person
        .is_multiple_of(3)
        .then(|| format!("http://social{}.example/@p{person}", person % 4))
}

/// `None` for a dead site. Friend counts and popularity are both skewed, with a mean of about 10 links.
fn home(person: usize, people: usize) -> Option<String> {
    let random = &mut fastrand::Rng::with_seed(person as u64);
    // The first three links make a tree, so that everyone is reached. Only its leaves die.
    if person > people / 3 && random.f32() < 0.05 {
        return None;
    }
    let others = (3.5 / random.f64().max(1e-4).sqrt()) as usize;
    let friends: Vec<usize> = (1..=3)
        .map(|child| 3 * person + child)
        .chain((0..others).map(|_| (random.f64().powi(3) * people as f64) as usize))
        .collect();
    let link = |friend: &usize| {
        format!(
            "<li><a rel=\"{}\" href=\"http://p{1}.example/\">Person {1}</a>",
            ["friend met", "colleague", "acquaintance"][friend % 3],
            friend % people
        )
    };
    let claim = profile(person)
        .map(|url| format!("<a rel=me href=\"{url}\">Elsewhere</a>"))
        .unwrap_or_default();
    Some(pages::home(
        person as u64,
        2500,
        &format!(
            "{}{claim}<ul>{}</ul>",
            pages::card("/", &format!("Person {person}")),
            friends.iter().map(link).collect::<String>()
        ),
    ))
}

fn profile_page(person: usize) -> String {
    format!(
        "<!doctype html><p class=h-card><b class=p-name>p{person}</b> <a rel=me href=\"http://p{person}.example/\">Home</a>"
    )
}

async fn answer(uri: Uri, people: usize) -> Result<Html<String>, StatusCode> {
    REQUESTS.fetch_add(1, Relaxed);
    let number = |text: &str| {
        text.trim_matches(|c: char| !c.is_ascii_digit())
            .parse::<usize>()
            .ok()
    };
    let page = match (uri.path(), uri.host().and_then(number)) {
        ("/", Some(person)) => {
            if person % 1000 == 999 {
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
            home(person, people)
        }
        (path, _) => number(path).map(profile_page),
    };
    page.map(Html).ok_or(StatusCode::NOT_FOUND)
}

fn report(name: &str, cost: Cost) {
    println!(
        "  {name:24} {:8.2} CPU-s {:8.2} s {:7.0} MiB",
        cost.cpu, cost.wall, cost.peak_mib
    );
}

fn size(path: &Path) -> u64 {
    std::fs::read_dir(path).map_or_else(
        |_| path.metadata().unwrap().len(),
        |entries| entries.map(|entry| size(&entry.unwrap().path())).sum(),
    )
}

fn main() {
    let sizes: Vec<usize> = std::env::args()
        .filter_map(|argument| argument.parse().ok())
        .collect();
    for people in if sizes.is_empty() {
        vec![10_000, 100_000]
    } else {
        sizes
    } {
        println!("{people} people");
        let scratch = tempfile::tempdir().unwrap();
        crawl(scratch.path(), people);
        read(scratch.path(), people);
        import(scratch.path(), people);
    }
}

/// With 1,024 open files at most, and one Ctrl-C near the end.
fn crawl(folder: &Path, people: usize) {
    let proxy = serve(axum::Router::new().fallback(move |uri| answer(uri, people)));
    let command = || {
        let mut limited = std::process::Command::new("sh");
        limited
            .args(["-c", "ulimit -n 1024 && exec \"$@\"", "-"])
            .arg(binary())
            .current_dir(folder);
        limited.env_remove("no_proxy").env_remove("NO_PROXY").args([
            "-q", "--seed", SEED, "--depth", "99", "--delay", "0", "--proxy", &proxy,
        ]);
        limited
    };
    let await_requests = |count| {
        while REQUESTS.load(Relaxed) < count {
            std::thread::sleep(Duration::from_millis(1));
        }
    };
    REQUESTS.store(0, Relaxed);
    let first = measure_with(&mut command(), |id| {
        await_requests(people * 22 / 10);
        signal(id, libc::SIGINT);
        130
    });
    std::thread::sleep(Duration::from_millis(200));
    let (began, before) = (Instant::now(), REQUESTS.load(Relaxed));
    let second = measure_with(&mut command(), |_| {
        await_requests(before + 1);
        println!(
            "  first request on resuming {:.2} s",
            began.elapsed().as_secs_f64()
        );
        0
    });
    report(
        "crawl, resume, Turtle",
        Cost {
            cpu: first.cpu + second.cpu,
            wall: first.wall + second.wall,
            peak_mib: first.peak_mib.max(second.peak_mib),
        },
    );
    let status = product()
        .current_dir(folder)
        .args(["status", "--format", "json"])
        .output()
        .unwrap();
    let status: serde_json::Value = serde_json::from_slice(&status.stdout).unwrap();
    assert!(
        status["people"] == people && status["failures"]["unreachable"].is_null(),
        "{status}"
    );

    let per_page = || size(&folder.join(".xfn-crawl")) / (people as u64 * 4 / 3);
    println!("  state {} bytes a page", per_page());
    for _ in 0..if people <= 10_000 { 3 } else { 0 } {
        measure(command().args(["--max-age", "0s"]));
        println!("  state {} bytes a page after a refresh", per_page());
    }
}

fn read(folder: &Path, people: usize) {
    let run = |name: &str, arguments: &[&str]| {
        report(name, measure(product().current_dir(folder).args(arguments)))
    };
    run("status", &["status"]);
    for format in [
        "turtle", "ntriples", "nquads", "trig", "rdfxml", "jsonld", "json", "csv", "vcf", "opml",
        "graphml", "sites", "html",
    ] {
        run(&format!("export {format}"), &["export", "--format", format]);
    }
    run("export --top 100", &["export", "--top", "100"]);
    run("suggest", &["suggest"]);
    run("health", &["health"]);
    run("why", &["why", &format!("p{}.example", people - 1)]);
    // This changes no rule, but the saved circle no longer holds.
    std::fs::write(folder.join(".xfn-crawl/overrides.txt"), "# none\n").unwrap();
    run("why, after a change", &["why", "p0.example"]);
    run("query, two hops", &["query", TWO_HOPS]);
    let (address, began) = (free_port(), Instant::now());
    let cost = measure_with(
        product()
            .current_dir(folder)
            .args(["serve", "-q", "--listen", &address]),
        |id| {
            await_listener(&address);
            let ready = began.elapsed().as_secs_f64();
            let times = latencies(
                &address,
                (0..1000).map(|n| format!("/api/lookup?url=p{}.example", n * (people / 1000))),
            );
            println!(
                "  serve ready in {ready:.2} s; lookups take {:.2} ms at the median and {:.2} ms at most",
                times[500], times[999]
            );
            signal(id, libc::SIGINT);
            130
        },
    );
    report("serve", cost);
}

fn import(folder: &Path, people: usize) {
    let pages = |person| {
        let home = home(person, people)
            .map(|page| (format!("http://p{person}.example/"), page.into_bytes()));
        home.into_iter()
            .chain(profile(person).map(|url| (url, profile_page(person).into_bytes())))
    };
    write_warc(&folder.join("web.warc.gz"), (0..people).flat_map(pages));
    report(
        "import",
        measure(product().current_dir(folder).args([
            "import",
            "-q",
            "web.warc.gz",
            "--state",
            "imported",
        ])),
    );
}
