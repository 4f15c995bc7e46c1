//! Bluesky has no `rel=me`, but gives a domain as a handle only to its owner. That amounts to a
//! claim.

use crate::address::Address;
use crate::parse::html::{Document, Element, Tag, collapse_whitespace};

pub(in crate::extract) fn claimed_domain(document: &Document, url: &Address) -> Option<Address> {
    if url.account()?.service != "bsky.app" {
        return None;
    }
    let handle = document.elements().find_map(handle_in)?;
    let site: Address = handle.trim_start_matches('@').parse().ok()?;
    (site.is_site_root() && !is_issued_by_bluesky(site.host())).then_some(site)
}

fn handle_in(element: Element) -> Option<String> {
    if element.tag() == Tag::Meta && element.attribute("property") == Some("profile:username") {
        element.attribute("content").map(collapse_whitespace)
    } else if element.attribute("id") == Some("bsky_handle") {
        Some(element.readable_text())
    } else {
        None
    }
}

fn is_issued_by_bluesky(handle: &str) -> bool {
    handle.ends_with(".bsky.social") || handle.ends_with(".invalid")
}

#[cfg(test)]
mod tests {
    use crate::extract::Page;
    use crate::extract::test_support::ada;

    #[test]
    fn a_bluesky_handle_claims_its_domain() {
        let profile = "bsky.app/profile/ada.example".parse().unwrap();
        let claims = |handle| {
            let html = format!("<noscript><p id=bsky_handle>{handle}</p></noscript>");
            Page::from_html(&html, Some(&profile)).claims
        };
        assert_eq!(claims("ada.example"), [ada()]);
        assert_eq!(claims("handle.invalid"), []);
    }
}
