//! Bad servers and bad disks. Each costs only itself.

use std::io::Write;
use std::time::Duration;

use crate::product::*;
use crate::web::*;

const LIMIT: usize = 8 << 20;

#[test]
fn bad_servers_cost_only_themselves() {
    let web = Web::new();
    web.page(
        "ada",
        links(
            "friend",
            "stall reset short garbled bomb cookie challenge anubis music over under fine",
        ),
    );
    web.handle("stall", |_, _| Ok(()))
        .cut("reset", b"HTTP/1.1 2")
        .page("fine", card("Fine"));
    web.cut(
        "short",
        b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n<p class=h-card>Short</p><a rel=friend href=http://ha",
    );
    web.raw(
        "garbled",
        response(200, "Content-Encoding: gzip", "not gzip at all"),
    );
    web.raw(
        "bomb",
        response(
            200,
            "Content-Encoding: gzip",
            gzip(card("Bomb") + &" ".repeat(8 * LIMIT)),
        ),
    );
    web.raw("cookie", response(302, "Set-Cookie: a=1\nLocation: /", ""));
    web.page("challenge", "<title>Just a moment...</title>")
        .page("anubis", "<script id=anubis_challenge>{}</script>");
    web.handle("music", |_, stream| {
        stream.write_all(
            b"HTTP/1.1 200 OK\r\nContent-Type: audio/mpeg\r\nContent-Length: 99999999\r\n\r\n",
        )
    });
    web.page("over", " ".repeat(LIMIT) + &card("Over")).page(
        "under",
        " ".repeat(LIMIT - card("Under").len()) + &card("Under"),
    );
    let people = Product::on(&web).crawl("--timeout 4");
    let expected = "ada=ok anubis=unreachable bomb=partial challenge=unreachable cookie=unreachable fine=ok garbled=unreachable \
        music=not-html over=partial reset=unreachable short=partial stall=unreachable under=ok";
    assert_eq!(people.each("status"), expected);
    assert_eq!(
        ["bomb", "short", "under"].map(|site| &people.0[site]["name"]),
        ["Bomb", "Short", "Under"]
    );
}

#[test]
fn ten_redirects_are_followed_and_eleven_are_not() {
    let web = Web::new();
    web.page("ada", links("friend", "bo/10 cy/11"))
        .page("bo/0", card("Bo"))
        .page("cy/0", card("Cy"));
    for (host, n) in (1..=11).flat_map(|n| [("bo", n), ("cy", n)]) {
        web.raw(
            &format!("{host}/{n}"),
            response(307, &format!("Location: {}", n - 1), ""),
        );
    }
    assert_eq!(
        Product::on(&web).crawl("").each("status"),
        "ada=ok bo/0=ok cy/11=unreachable"
    );
}

#[test]
fn claims_that_never_end_are_cut_off() {
    let web = Web::new();
    for n in 0..400 {
        let next = if n == 0 { 1..150 } else { 3 * n..3 * n + 3 };
        web.page(
            &if n == 0 {
                "ada".into()
            } else {
                format!("ada/{n}")
            },
            next.map(|n| links("me", &format!("ada/{n}")))
                .collect::<String>()
                + &links("me", "ada"),
        );
    }
    Product::on(&web).crawl("");
    assert_eq!((web.hits("ada/100"), web.log().len()), (1, 392));
}

#[test]
fn one_friend_link_costs_eighty_requests_at_most() {
    let web = Web::new();
    let farm = |prefix: &str, count| -> String {
        (0..count).map(|n| format!("{prefix}{n}.farm ")).collect()
    };
    let lists = |owner: &str| -> String {
        let list = |n| format!("<link rel=blogroll href={}>", url(&format!("l{n}.{owner}")));
        (0..8).map(list).collect()
    };
    web.page(
        "ada",
        links("friend", "farm") + &links("me", &farm("own", 100)),
    );
    web.page("farm", links("me", &farm("m", 100)) + &lists("farm"));
    for n in 0..100 {
        let page = links("me", "farm") + &lists(&format!("m{n}.farm"));
        let moved = format!("Location: {}", url(&format!("new{n}.farm")));
        web.raw(&format!("m{n}.farm"), response(301, &moved, ""));
        web.page(
            &format!("{}{n}.farm", if n % 2 == 0 { "m" } else { "new" }),
            page,
        );
    }
    Product::on(&web).crawl("");
    let for_seed = 2 + 2 * 100;
    assert!((for_seed + 60..=for_seed + 80).contains(&web.log().len()));
    assert_eq!(web.hits("own99.farm"), 1);
}

#[test]
fn a_command_that_reads_nothing_leaves_its_file() {
    let web = Web::new();
    web.page(
        "ada",
        "<link rel=alternate type=application/rss+xml href=/rss>",
    );
    let product = Product::on(&web);
    product.fail("--seed http://bo.example --delay 0", 1);
    for line in [
        "export",
        "resume",
        "events",
        "extract missing.html",
        "extract http://bo.example --delay 0",
        "scrape missing.html --field t=//title",
        "feeds http://ada.example --delay 0",
        "verify http://bo.example --delay 0",
    ] {
        product.write("out", "good");
        product.fail(&format!("{line} -o out"), 1);
        assert_eq!(
            std::fs::read(product.path("out")).unwrap(),
            b"good",
            "{line}"
        );
    }
    assert!(product.fail("export -o friends.docx", 2).contains("docx"));
    product.run("--seed http://ada.example --delay 0 -o allow.txt");
    assert_eq!(
        std::fs::read(product.path("allow.txt")).unwrap(),
        b"http://ada.example/\n"
    );
}

#[test]
fn a_damaged_state_is_mended_with_a_message() {
    let product = Product::on(&Web::society(40, Duration::ZERO));
    let crawl = format!("{CRAWL} --depth 9");
    let whole = product.run(&crawl).out;
    type Damage = fn(&mut Vec<u8>);
    let harms: [(&str, Damage, &str); 4] = [
        (
            "pages.journal",
            |bytes| bytes.truncate(bytes.len() - 7),
            "damaged bytes",
        ),
        (
            "pages.journal",
            |bytes| (3000..3400).for_each(|at| bytes[at] ^= 4),
            "damaged records",
        ),
        ("frontier.sled/conf", |bytes| bytes.reverse(), "rebuilt"),
        (
            "frontier.sled/db",
            |bytes| bytes.iter_mut().step_by(97).for_each(|byte| *byte ^= 1),
            "",
        ),
    ];
    for (name, harm, message) in harms {
        let path = product.path(".xfn-crawl").join(name);
        let mut bytes = std::fs::read(&path).unwrap();
        harm(&mut bytes);
        std::fs::write(path, bytes).unwrap();
        let done = product.run(&crawl);
        assert!(
            done.out == whole && done.err.contains(message),
            "{name}: {}",
            done.err
        );
        assert!(!product.run(&crawl).err.contains("warning"), "{name}");
    }
    let requests = product.web.log().len();
    std::fs::remove_dir_all(product.path(".xfn-crawl/frontier.sled")).unwrap();
    assert_eq!(
        (product.run(&crawl).out, product.web.log().len()),
        (whole, requests)
    );
}

/// A limit on the size of files fails writes part way, as a full disk does.
#[test]
#[cfg(unix)]
fn a_full_disk_stops_the_crawl_and_the_same_command_resumes() {
    let web = Web::society(200, Duration::from_millis(5));
    let (crawl, product) = (format!("{CRAWL} --depth 9"), Product::on(&web));
    let mut limited = product.program("sh");
    limited.args([
        "-c",
        &format!("trap '' XFSZ; ulimit -f 40; exec {BINARY} {crawl}"),
    ]);
    assert!(product.expect(limited, 1).err.contains("pages.journal"));
    assert_eq!(product.run(&crawl).out, Product::on(&web).run(&crawl).out);
}

#[test]
#[cfg(unix)]
fn a_read_only_state_can_be_read_and_says_why_it_cannot_be_written() {
    use std::os::unix::process::CommandExt;
    let product = Product::on(&Web::society(5, Duration::ZERO));
    let whole = product.run(CRAWL).out;
    // Permissions do not stop root, so it runs the product as nobody, who needs a copy in reach.
    std::fs::copy(BINARY, product.path("copy")).unwrap();
    let chmod = |mode| {
        assert!(
            product
                .program("chmod")
                .args(["-R", mode, "."])
                .status()
                .unwrap()
                .success()
        )
    };
    chmod("a=rX");
    let run = |line: &str, code| {
        let mut command = product.program(product.path("copy").to_str().unwrap());
        // SAFETY: it takes no pointer.
        if unsafe { libc::geteuid() } == 0 {
            command.uid(65_534);
        }
        command.args(line.split(' '));
        product.expect(command, code)
    };
    assert_eq!(run("export --format json", 0).out, whole);
    assert!(run(CRAWL, 1).err.contains("Permission denied"));
    chmod("u+w");
}

#[test]
fn a_newer_state_is_refused_and_left_untouched() {
    let product = Product::on(&Web::society(5, Duration::ZERO));
    product.crawl("");
    product.write(".xfn-crawl/crawl.json", r#"{"format": 99, "anything": []}"#);
    let before = product.files(".");
    for line in [
        CRAWL,
        "resume",
        "status",
        "export",
        "forget ada.example",
        "import none.warc",
    ] {
        assert!(product.fail(line, 1).contains("newer"), "{line}");
    }
    assert_eq!(product.files("."), before);
}
