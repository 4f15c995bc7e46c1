//! Profiles on Mastodon, Pixelfed, Akkoma and their kin.

use crate::address::Address;
use crate::extract::links::media_type;
use crate::parse::html::{Document, Tag};

/// Blogs announce their posts in ActivityPub too. So a page that is not at `/@name` must name the
/// actor `/users/name`, as Pixelfed does, or that actor's feed, as Akkoma and Pleroma do.
pub(super) fn is_profile(document: &Document, url: &Address, name: &str) -> bool {
    let mut links = document.landmarks().filter(|link| link.tag() == Tag::Link);
    links.any(|link| {
        if !link.has_rel("alternate") {
            return false;
        }
        let href = link.attribute("href").unwrap_or_default();
        let (_, actor) = href.rsplit_once("/users/").unwrap_or_default();
        match &*media_type(link) {
            "application/activity+json" => {
                url.path().starts_with("/@") || actor.eq_ignore_ascii_case(name)
            }
            "application/atom+xml" => actor
                .strip_suffix("/feed.atom")
                .is_some_and(|actor| actor.eq_ignore_ascii_case(name)),
            _ => false,
        }
    })
}
