//! Generated pages, with about the mix of tags and text that blogs have.

use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;

const WORDS: [&str; 16] = [
    "the", "bees", "wintered", "well", "and", "spring", "came", "early", "to", "Umeå", "this",
    "year", "so", "we", "split", "hives",
];
const UTILITIES: &str = "flex h-full w-full items-center justify-between gap-4 p-4 px-6 text-sm font-medium md:h-screen hover:bg-gray-50";

fn words(random: &mut Rng, count: usize) -> String {
    (0..count)
        .map(|_| WORDS[random.usize(..WORDS.len())])
        .collect::<Vec<_>>()
        .join(" ")
}

/// `classes` are those of a post, its title and its content.
fn post(random: &mut Rng, [entry, title, content]: [&str; 3], other: &str) -> String {
    let (number, heading) = (random.u32(..10_000), words(random, 5));
    let mut post = format!(
        "<article class=\"{entry}\" id=\"post-{number}\">\n<header class=\"{other}\"><h2><a class=\"{title}\" href=\"/2026/{number}/\">{heading}</a></h2>\n\
         <time datetime=\"2026-05-01\">1 May</time></header>\n<div class=\"{content}\">\n"
    );
    for _ in 0..3 {
        let [before, link, stress, after] = [18, 2, 2, 14].map(|count| words(random, count));
        let _ = writeln!(
            post,
            "<p>{before} <a class=\"{other}\" href=\"https://news.example/{number}\">{link}</a> &amp; <em>{stress}</em> {after}.</p>"
        );
    }
    post + "</div>\n</article>\n"
}

fn frame(seed: u64, size: usize, top: &str, classes: [&str; 3], other: &str) -> String {
    let random = &mut Rng::with_seed(seed);
    let menu: String = (0..8)
        .map(|n| {
            format!(
                "<li class=\"{other}\"><a href=\"/section-{n}/\">{}</a></li>",
                words(random, 1)
            )
        })
        .collect();
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>{}</title>\n<link rel=\"stylesheet\" href=\"/style.css\">\
         <script>document.documentElement.className = 'js';</script></head>\n<body><nav><ul>{menu}</ul></nav>\n{top}\n<main class=\"{}\">\n",
        words(random, 3),
        if classes[0] == "h-entry" {
            "h-feed"
        } else {
            "posts"
        },
    );
    while page.len() + 600 < size {
        page += &post(random, classes, other);
    }
    page + "</main></body></html>\n"
}

pub fn card(url: &str, name: &str) -> String {
    format!(
        "<div class=\"h-card\"><img class=\"u-photo\" src=\"me.jpg\" alt=\"\"><a class=\"p-name u-url u-uid\" href=\"{url}\">{name}</a>\n\
         <p class=\"p-note\">I keep bees and write about them.</p><span class=\"p-locality\">Umeå</span></div>"
    )
}

/// A home page of about `size` bytes, with `top` above its posts.
pub fn home(seed: u64, size: usize, top: &str) -> String {
    frame(seed, size, top, ["post", "title", "content"], "item")
}

/// The same page, in which only `top` has links.
pub fn home_without_links(seed: u64, size: usize, top: &str) -> String {
    const TOP: &str = "<!-- top -->";
    home(seed, size, TOP)
        .replace("<link rel=\"stylesheet\" href=\"/style.css\">", "")
        .replace("<a ", "<b ")
        .replace("</a>", "</b>")
        .replace(" href=", " lang=")
        .replace(TOP, top)
}

/// Writes kinds of page that differ from the saved real ones, and gives each kind's name and folder.
pub fn unusual(root: &Path) -> Vec<(&'static str, std::path::PathBuf)> {
    type Make = fn(u64) -> String;
    let kinds: [(&str, u64, Make); 4] = [
        ("tiny pages", 20_000, |n| {
            format!("<!doctype html><title>{n}</title>{}", card("/", "Ada Lind"))
        }),
        ("no microformats", 400, |n| home(n, 50_000, "")),
        ("one large h-feed", 10, |n| {
            frame(
                n,
                2_000_000,
                "",
                ["h-entry", "p-name u-url", "e-content"],
                "item",
            )
        }),
        ("utility classes", 400, |n| {
            frame(n, 50_000, &card("/", "Ada Lind"), [UTILITIES; 3], UTILITIES)
        }),
    ];
    let write = |(name, count, make): (&'static str, u64, Make)| {
        let folder = root.join(name);
        std::fs::create_dir(&folder).unwrap();
        (0..count).for_each(|n| std::fs::write(folder.join(format!("{n}.html")), make(n)).unwrap());
        (name, folder)
    };
    kinds.map(write).into()
}
