//! Feeds and FOAF files as ways to a person: the site that one stands for, and a person's own feed.

use super::{Answer, Lookup, Purpose, RedirectChain, Role};
use crate::address::{Address, Zone};
use crate::extract::lists::Activity;
use crate::extract::{Cause, ExtractFlags, List, Page};
use crate::store::{Outcome, StateError};

/// How many of a page's feeds are tried.
pub(super) const FEEDS_READ: usize = 2;

pub(super) fn file_purpose(least_zone: Zone) -> Purpose {
    Purpose::page(least_zone).with_flags(ExtractFlags::LIST)
}

/// Whom a URL means that the user or a list gives for a person.
pub(crate) struct Given {
    /// Their site or profile.
    pub site: Address,
    pub least_zone: Zone,
    /// The feed's title, if the URL is a feed's.
    pub feed_title: Option<String>,
}

/// Finds whom `url` means: a feed or a FOAF file stands for its site. `None` while that is not known,
/// and if it is blocked.
///
/// `is_file` says that it was given as such a file.
pub(crate) fn resolve_given(
    lookup: &mut impl Lookup,
    url: &Address,
    least_zone: Zone,
    is_file: bool,
) -> Result<Option<Given>, StateError> {
    let url = &url.clone().at_home_server();
    // What may be a page is asked for as one, since some servers have other forms of it too.
    let mut purpose = Purpose::page(least_zone);
    if is_file || url.site_of_file().is_some() {
        purpose = file_purpose(least_zone);
    }
    let mut chain = lookup.follow(url, purpose)?;
    if chain
        .record()
        .is_some_and(|record| record.failure() == Some(&Cause::NotHtml))
    {
        chain = lookup.follow(url, file_purpose(least_zone))?;
    }
    if matches!(chain.answer, Answer::Waiting) || lookup.is_blocked(chain.end()) {
        return Ok(None);
    }

    let mut given = Given {
        site: url.clone(),
        least_zone,
        feed_title: None,
    };
    let site = match chain.record().map(|record| (&record.outcome, record.zone)) {
        Some((Outcome::List(list), zone)) => {
            given.least_zone = zone;
            if let List::Feed { title, .. } = list {
                given.feed_title = Some(title.clone());
            }
            site_of_list(list, &chain)
        }
        Some((Outcome::Page(_), _)) if !is_file => None,
        // The site may well outlive its feed.
        _ => url.site_of_file(),
    };
    if let Some(site) = site {
        given.site = site.at_home_server();
    }
    Ok(Some(given))
}

fn site_of_list(list: &List, chain: &RedirectChain) -> Option<Address> {
    let (first, last) = (chain.start, chain.end());
    let named = list
        .site()
        .filter(|site| site.may_be_site_of(last) && site.key() != first.key());
    match named {
        // It may name its own twin in another format.
        Some(site) => site.site_of_file().or_else(|| Some(site.clone())),
        None => {
            // That is where Solid keeps a WebID.
            let pod = first
                .as_str()
                .strip_suffix("profile/card")
                .and_then(|pod| pod.parse().ok());
            pod.or_else(|| first.site_of_file())
                .or_else(|| last.site_of_file())
        }
    }
}

/// What is known of a URL that is said to be a feed.
#[derive(PartialEq)]
pub(crate) enum FeedCheck {
    Feed(Activity),
    NoFeed,
    /// It has not been read, or cannot be now.
    Unknown,
}

pub(crate) fn check_feed(
    lookup: &mut impl Lookup,
    url: &Address,
    least_zone: Zone,
) -> Result<FeedCheck, StateError> {
    let chain = lookup.follow(url, file_purpose(least_zone))?;
    if lookup.is_blocked(chain.end()) {
        return Ok(FeedCheck::NoFeed);
    }
    Ok(match chain.record().map(|record| &record.outcome) {
        Some(Outcome::List(List::Feed { title, .. })) if is_of_comments(title) => FeedCheck::NoFeed,
        Some(Outcome::List(List::Feed { activity, .. })) => FeedCheck::Feed(*activity),
        Some(Outcome::Failed(Cause::NotHtml | Cause::Parked | Cause::Http(404 | 410))) => {
            FeedCheck::NoFeed
        }
        Some(Outcome::Failed(_)) | None => FeedCheck::Unknown,
        Some(_) => FeedCheck::NoFeed,
    })
}

/// These are WordPress's titles.
fn is_of_comments(title: &str) -> bool {
    title.starts_with("Comments for ") || title.starts_with("Comments on: ")
}

/// Orders a person's pages by whose feed is theirs, best first. `None` if the page has none.
pub(crate) fn feed_rank<'u>(
    page: &Page,
    url: &'u Address,
    role: Role,
) -> Option<impl Ord + use<'u>> {
    if page.feeds.is_empty() || role.skips_lists {
        return None;
    }
    Some((
        page.is_on_platform(url),
        role.is_subpage,
        !url.is_site_root(),
        page.owner.is_none(),
        url.preference(),
    ))
}

/// The best of a page's feeds that may be one.
pub(crate) fn feed_of<'p>(
    lookup: &mut impl Lookup,
    page: &'p Page,
    page_url: &Address,
    least_zone: Zone,
) -> Result<Option<(&'p Address, Activity)>, StateError> {
    let mut feeds: Vec<&Address> = page.feeds.iter().take(FEEDS_READ).collect();
    // One on another host may be a friend's, or a group's.
    feeds.sort_by_key(|feed| feed.site() != page_url.site());
    for url in feeds {
        match check_feed(lookup, url, least_zone)? {
            FeedCheck::Feed(activity) => return Ok(Some((url, activity))),
            FeedCheck::Unknown => return Ok(Some((url, Activity::default()))),
            FeedCheck::NoFeed => {}
        }
    }
    Ok(None)
}
