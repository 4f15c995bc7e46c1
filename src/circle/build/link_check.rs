//! What became of the page that one of a seed's links leads to.

use super::members::{Member, Trouble};
use crate::address::Address;
use crate::circle::details::CheckedLink;
use crate::plan::{Lookup, OutgoingLink, PlannedPages, Purpose, RedirectChain};
use crate::store::StateError;

/// It goes by the linked page, which may be dead though its owner has others.
pub(super) fn check(
    link: &OutgoingLink,
    owner: &Member,
    is_within_depth: bool,
    mut pages: PlannedPages,
) -> Result<CheckedLink, StateError> {
    let mut chain = RedirectChain::unread(link.to);
    let mut purpose = Purpose::page(link.least_zone);
    let mut moved_to: Option<Address> = None;
    let mut is_for_good = true;
    while pages.step(&mut chain, &mut purpose)? {
        let from = chain.redirects.iter().rev().nth(1).unwrap_or(link.to);
        is_for_good &= pages
            .store
            .get(from)?
            .is_some_and(|record| !record.is_detour);
        if is_for_good {
            moved_to = Some(chain.end().clone());
        }
    }

    let failure = match owner.trouble.as_deref() {
        Some(Trouble::Unread(cause)) => Some(cause.clone()),
        _ => chain.failure(),
    };
    let record = chain.record().filter(|_| failure.is_none());
    let failing = record.and_then(|record| record.failing.as_ref());
    Ok(CheckedLink {
        url: link.written.clone(),
        home: owner.pages[0].url,
        stale_through: failing.map(|failing| failing.cause.clone()),
        moved_to: moved_to.filter(|new| new.key() != link.to.key()),
        last_seen: record.map(|record| record.fetched),
        are_lists_read: is_within_depth
            && failure.is_none()
            && chain.page().is_some_and(|page| !page.has_opted_out()),
        failure,
    })
}
