//! What is particular to one platform's pages, with a file for each.
//!
//! After a change here, raise [`EXTRACTOR_VERSION`](super::EXTRACTOR_VERSION), since stored pages
//! would be read differently. What a platform's profile URLs look like is for the `address` module
//! to know, and the classes of its lists are in `friends/markup.txt`.

mod bluesky;
mod fediverse;
mod forge;
mod github;

use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::parse::html::Document;
pub(super) use bluesky::claimed_domain as implied_claim;
pub(super) use github::is_clock;

/// Software that anyone may run, so that its profiles are known by their markup and not their host.
/// The journal stores a variant's position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Software {
    /// Mastodon, Pixelfed, Akkoma and whatever else speaks ActivityPub.
    Fediverse,
    /// Forgejo and Gitea.
    Forge,
}

/// What serves the page, if it is an account's profile. The account's name ends the path.
pub(super) fn profile_software(document: &Document, url: &Address) -> Option<Software> {
    let name = url.last_name()?;
    if fediverse::is_profile(document, url, name) {
        Some(Software::Fediverse)
    } else if forge::is_profile(document) {
        Some(Software::Forge)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::Software::{Fediverse, Forge};
    use crate::extract::Page;

    #[test]
    fn a_profile_is_known_by_its_markup() {
        let actor = "<link rel=alternate type=application/activity+json href=/users/ada>";
        let post = "<link rel=alternate type=application/activity+json href=/ada>";
        let akkoma = "<link rel=alternate type=application/atom+xml href=/users/ada/feed.atom>";
        let forgejo = "<script>window.config = { assetUrlPrefix: '/assets' }</script>
            <div role=main class='page-content user profile'>";
        for (path, html, software) in [
            ("@ada", actor, Some(Fediverse)),
            ("Ada", actor, Some(Fediverse)),
            ("users/ada", akkoma, Some(Fediverse)),
            ("ada", forgejo, Some(Forge)),
            ("@ada/1134", actor, None),
            ("ada", post, None),
            ("bo", actor, None),
            ("@ada", "", None),
        ] {
            let url = format!("host.example/{path}").parse().unwrap();
            assert_eq!(
                Page::from_html(html, Some(&url)).profile_on,
                software,
                "{path}"
            );
        }
    }
}
