//! The docs tell the truth.

use crate::product::*;
use crate::web::*;

const README: &str = include_str!("../../README.md");
const GUIDE: &str = include_str!("../../docs/guide.md");
const REFERENCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");

fn blocks<'d>(doc: &'d str, language: &str) -> Vec<&'d str> {
    doc.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect()
}

/// `UPDATE_DOCS=1 cargo test` rewrites it.
#[test]
fn the_command_reference_is_the_help() {
    let product = Product::on(&Web::new());
    let main = product.run("--help").out;
    let listed = main
        .lines()
        .skip_while(|&line| line != "Week by week:")
        .take_while(|&line| line != "Options:");
    let commands = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !matches!(*name, "" | "help"));
    let section = |name: &str| {
        format!(
            "\n## {}\n\n```text\n{}```\n",
            if name.is_empty() { "xfn-crawl" } else { name },
            product.run(&format!("{name} -h")).out
        )
    };
    let written = std::fs::read_to_string(REFERENCE).unwrap();
    let expected = written.split("\n## xfn-crawl\n").next().unwrap().to_owned()
        + &[""]
            .into_iter()
            .chain(commands)
            .map(section)
            .collect::<String>();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(REFERENCE, &expected).unwrap();
    }
    assert_eq!(std::fs::read_to_string(REFERENCE).unwrap(), expected);
}

/// Commands that a reader would run on their own site get `ada.example` here. Servers and sweeps have their own tests.
#[test]
fn every_command_in_the_readme_and_the_guide_runs() {
    let web = Web::new();
    web.page(
        "your-site",
        card("You")
            + &links("friend", "bo")
            + "<link rel=alternate type=application/rss+xml href=/rss>",
    );
    web.file("your-site/rss", "text/xml", "<rss><channel/></rss>");
    let product = Product::on(&web);
    product.write("page.html", card("Ada"));
    product.write("trusted.txt", "http://your-site.example");
    product.write(
        "subscriptions.opml",
        "<opml><outline xmlUrl='http://cy.example/rss'/>",
    );
    product.write(
        "following_accounts.csv",
        "Account address\ndee@social.example",
    );
    let lines = [README, GUIDE]
        .into_iter()
        .flat_map(|doc| blocks(doc, "sh"))
        .flat_map(str::lines);
    for line in lines
        .filter_map(|line| line.strip_prefix("xfn-crawl "))
        .filter(|line| {
            !["serve", "proxy", "--sweep"]
                .iter()
                .any(|word| line.contains(word))
        })
    {
        let output = product
            .command(
                &line
                    .replace("your-site.example", "http://your-site.example")
                    .replace("--seed ", "--delay 0 --retries 0 --seed "),
            )
            .output()
            .unwrap();
        let may_fail = line.starts_with("verify") && !output.stdout.is_empty();
        assert!(
            output.status.success() || may_fail,
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn the_guides_queries_give_the_answers_that_it_shows() {
    let product = Product::on(&Web::new());
    product.run("demo --state demo");
    let (queries, answers) = (blocks(GUIDE, "sparql"), blocks(GUIDE, "table"));
    assert!(queries.len() >= 3 && queries.len() == answers.len());
    for (query, answer) in queries.into_iter().zip(answers) {
        product.write("query.rq", query);
        assert_eq!(
            product
                .run("query --query-file query.rq --state demo --format table")
                .out,
            answer
        );
    }
}

#[test]
fn completions_and_the_manual_know_every_command() {
    let product = Product::on(&Web::new());
    assert!(
        product.run("completions bash").out.contains("--min-trust")
            && product.run("man").out.contains("XFN-CRAWL FORGET")
    );
}
