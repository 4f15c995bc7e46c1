//! The circle as one web page. The modules in `script/` draw what is laid out here.

mod data;
mod layout;

use std::io::{self, Write};

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Buffered;
use crate::circle::View;
pub(crate) use data::data;

const STYLE: &str = include_str!("page.css");
/// Each import must stand on one line.
const MODULES: &[&str] = &[
    include_str!("script/dom.js"),
    include_str!("script/words.js"),
    include_str!("script/circle.js"),
    include_str!("script/route.js"),
    include_str!("script/search.js"),
    include_str!("script/ticks.js"),
    include_str!("script/camera.js"),
    include_str!("script/draw.js"),
    include_str!("script/labels.js"),
    include_str!("script/map.js"),
    include_str!("script/details.js"),
    include_str!("script/lists.js"),
    include_str!("script/table.js"),
    include_str!("script/query.js"),
    include_str!("script/results.js"),
    include_str!("script/live.js"),
    include_str!("script/page.js"),
];

/// The file is made to be passed on, so it never holds contact details.
pub(super) fn write(view: View, out: &mut Buffered) -> io::Result<()> {
    write_page(&data(view.without_contacts()), None, out)
}

/// `live` is for a page that a server stands behind: its version, and example queries.
pub(crate) fn write_page(
    data: &Value,
    live: Option<Value>,
    out: &mut impl Write,
) -> io::Result<()> {
    // A checkout may have other line ends, and a browser hashes what is left when it has made them
    // uniform.
    let style = STYLE.replace('\r', "");
    let script = script();
    let policy = content_security_policy(&script, &style, live.is_some());

    // With no `<` in it, nothing from a page can end the element.
    let live = live.unwrap_or_default();
    let embedded = format!("{{\"circle\":{data},\"live\":{live}}}").replace('<', "\\u003c");
    write!(
        out,
        include_str!("page.html"),
        policy = policy,
        style = style,
        data = embedded,
        script = script
    )
}

/// The modules as one, since the page is one file. So no two of them may declare the same name.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    lines
        .filter(|line| !line.starts_with("import "))
        .flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"])
        .collect()
}

/// Allows the page's own code, photos, and requests to its server if it has one.
fn content_security_policy(script: &str, style: &str, has_server: bool) -> String {
    let hash = |code: &str| data_encoding::BASE64.encode(&Sha256::digest(code));
    let connect = if has_server { "'self'" } else { "'none'" };
    format!(
        "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; \
         img-src https: http: data:; connect-src {connect}; base-uri 'none'; form-action 'none'; \
         require-trusted-types-for 'script'",
        hash(script),
        hash(style),
    )
}
