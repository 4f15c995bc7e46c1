//! What became of each rel=me claim on a member's pages, and why.

use super::members::{MemberId, Members};
use crate::address::{Address, LinkBack};
use crate::circle::claims::{JudgedClaim, Reason};
use crate::extract::{Cause, Software};
use crate::plan::{Lookup, PlannedPages, Purpose, RedirectChain, UrlId, Urls};
use crate::store::{Record, StateError};

/// A page of the member's, with where each of its claims ends up.
struct ClaimingPage<'a> {
    url: &'a Address,
    claims: Vec<RedirectChain<'a>>,
}

struct Judge<'a> {
    member: MemberId,
    members: &'a Members,
    pages: PlannedPages<'a>,
    urls: &'a Urls,
    own_pages: Vec<ClaimingPage<'a>>,
}

/// The claims on each of a member's pages, in the order of `records`.
pub(super) fn claims(
    member: MemberId,
    records: &[(UrlId, Record)],
    members: &Members,
    mut pages: PlannedPages,
) -> Result<Vec<Vec<JudgedClaim>>, StateError> {
    let urls = &pages.planner.urls;
    let mut own_pages = Vec::new();
    for (url, record) in records {
        let mut claims = Vec::new();
        for claim in record.page().iter().flat_map(|page| &page.claims) {
            let chain = pages.follow(claim, Purpose::page(record.zone))?;
            if !pages.planner.overrides.blocks(chain.end()) {
                claims.push(chain);
            }
        }
        let url = urls.address(*url);
        own_pages.push(ClaimingPage { url, claims });
    }

    let judge = Judge {
        member,
        members,
        pages,
        urls,
        own_pages,
    };
    Ok(judge
        .own_pages
        .iter()
        .map(|page| judge.judge_page(page))
        .collect())
}

impl Judge<'_> {
    fn judge_page(&self, page: &ClaimingPage) -> Vec<JudgedClaim> {
        let judged = |chain: &RedirectChain| JudgedClaim {
            url: chain.start.clone(),
            redirects: chain.redirects.clone(),
            reason: self.reason(page.url, chain),
        };
        page.claims.iter().map(judged).collect()
    }

    fn reason(&self, page: &Address, chain: &RedirectChain) -> Reason {
        if self.is_verified(chain) {
            return self.why_verified(page, chain);
        }
        if !chain.start.may_link_back() {
            return Reason::PlatformNeverLinksBack;
        }
        if let Some(cause) = chain.failure() {
            return Reason::Unchecked(cause);
        }
        // The planner found them on one cycle, and the identity rules parted them.
        if self.group(chain.end()) == self.group(page) {
            return self.why_shared(page, chain.end());
        }
        if chain
            .page()
            .is_some_and(|page| page.claims.is_empty() && page.is_login(chain.end()))
        {
            return Reason::Unchecked(Cause::Login);
        }
        let way = match chain.page().and_then(|page| page.profile_on) {
            Some(Software::Fediverse) if chain.end().path().starts_with("/@") => LinkBack::AnyField,
            Some(_) => LinkBack::WebsiteField,
            None => LinkBack::Markup,
        };
        let its_claims = chain.page().map_or(&[][..], |page| &page.claims);
        Reason::NoLinkBack {
            first_claim: its_claims.first().cloned(),
            claims: its_claims.len(),
            way: chain.end().link_back().unwrap_or(way),
        }
    }

    fn is_verified(&self, chain: &RedirectChain) -> bool {
        self.members.owner(self.urls, chain.claimed()) == Some(self.member)
    }

    fn group(&self, url: &Address) -> Option<UrlId> {
        let key = self.urls.find_key(url)?;
        Some(self.pages.planner.groups.root(key.first_url()))
    }

    fn why_verified(&self, page: &Address, chain: &RedirectChain) -> Reason {
        let claimed = self.urls.find_key(chain.claimed());
        let is_claimed = |url: &Address| self.urls.find_key(url) == claimed;
        if is_claimed(page) {
            return Reason::SamePage;
        }
        let claimed_page = self.own_pages.iter().find(|own| is_claimed(own.url));
        let mut onward = claimed_page.iter().flat_map(|own| &own.claims);
        match onward.find(|back| self.is_verified(back) && !is_claimed(back.claimed())) {
            Some(back) => Reason::LinksBack(back.start.clone()),
            None => Reason::JoinedOtherwise,
        }
    }

    fn why_shared(&self, page: &Address, claimed: &Address) -> Reason {
        for url in [claimed, page] {
            if let Some(key) = self.urls.find_key(url)
                && let Some(&why) = self.members.shared.get(&key)
            {
                return Reason::Shared(url.clone(), why);
            }
        }
        Reason::BelongsElsewhere
    }
}
