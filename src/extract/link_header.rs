//! The `Link` header (RFC 8288), which says what `link` elements do.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

use crate::parse::regex;

static LINK: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"<(?<target>[^<>]*)>(?<parameters>(?:"[^"]*"|[^",])*)"#));
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"; *(?<name>[A-Za-z]+) *= *(?:"(?<quoted>[^"]*)"|(?<bare>[^;]*))"#));

/// What most sites send, and no rule has a use for.
const IDLE_RELATIONS: [&str; 6] = [
    "preload",
    "preconnect",
    "modulepreload",
    "shortlink",
    "canonical",
    "https://api.w.org/",
];

/// The links as HTML, so that one set of rules reads them wherever they stand. Empty if none can
/// matter.
pub(super) fn as_html<'h>(headers: impl Iterator<Item = &'h str>) -> String {
    let mut html = String::new();
    for link in headers.flat_map(|header| LINK.captures_iter(header)) {
        let parameter = |wanted: &str| {
            let mut parameters = PARAMETER.captures_iter(&link["parameters"]);
            let found = parameters.find(|found| found["name"].eq_ignore_ascii_case(wanted))?;
            Some(found.name("quoted").or(found.name("bare"))?.as_str().trim())
        };
        let rel = parameter("rel").unwrap_or_default();
        // With an anchor, it speaks of some other resource.
        if IDLE_RELATIONS.contains(&rel) || parameter("anchor").is_some() {
            continue;
        }
        html.push_str("<link");
        for (name, value) in [
            ("href", &link["target"]),
            ("rel", rel),
            ("type", parameter("type").unwrap_or_default()),
            ("title", parameter("title").unwrap_or_default()),
        ] {
            let _ = write!(html, r#" {name}="{}""#, htmlize::escape_attribute(value));
        }
        html.push('>');
    }
    html
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_and_quotes_stay_in_their_place() {
        let header = r#"</a,b>; title="x, <y>; rel=no"; REL=me, </s>;rel=preload, </c>; rel=me; anchor="/d""#;
        assert_eq!(
            as_html([header].into_iter()),
            r#"<link href="/a,b" rel="me" type="" title="x, &lt;y&gt;; rel=no">"#
        );
    }
}
