//! From the planner's groups to members: one spelling for each page, and an owner for each key.

use foldhash::HashMap;
use typed_index_collections::{TiSlice, TiVec, ti_vec};

use crate::address::{Address, Zone};
use crate::circle::Staleness;
use crate::circle::identity::{self, Candidate, CandidateId, Shared};
use crate::collections::index_type;
use crate::extract::{Card, Cause, Kind, Page, Status, Subpage};
use crate::plan::{
    Exclusions, KeyId, Lookup, PlannedPages, Purpose, RedirectChain, RedirectPolicy, Role, UrlId,
    Urls,
};
use crate::store::{Record, StateError};

index_type! {
    pub(super) struct MemberId;
}

/// Everyone whom the planner met. Not all of them will be in the circle.
pub(super) struct Members {
    pub all: TiVec<MemberId, Member>,
    /// Whose page or old address each key is, at the key's first URL.
    owners: TiVec<UrlId, Option<MemberId>>,
    pub shared: HashMap<KeyId, Shared>,
}

pub(super) struct Member {
    /// The home page first.
    pub pages: Box<[MemberPage]>,
    /// From their own card, or else their author metadata.
    pub name: Option<Box<str>>,
    /// From their site's title, which counts for less than what lists call them.
    pub site_name: Option<Box<str>>,
    /// From their own card.
    pub kind: Kind,
    pub status: Status,
    pub trouble: Option<Box<Trouble>>,
}

/// What is wrong with a member's pages.
pub(super) enum Trouble {
    /// None of them could be read.
    Unread(Cause),
    /// Their home page cannot be had now.
    Stale(Staleness),
}

#[derive(Clone, Copy)]
pub(super) struct MemberPage {
    pub url: UrlId,
    pub role: Role,
}

impl Members {
    pub fn owner_of_key(&self, key: KeyId) -> Option<MemberId> {
        // Posts get their IDs after this table is made, and are nobody's.
        *self.owners.get(key.first_url())?
    }

    pub fn owner(&self, urls: &Urls, url: &Address) -> Option<MemberId> {
        self.owner_of_key(urls.find_key(url)?)
    }
}

/// The spelling that counts for one key.
struct Spelling {
    url: UrlId,
    role: Role,
    record: Result<Record, Cause>,
}

impl Spelling {
    fn page(&self) -> Option<&Page> {
        self.record.as_ref().ok()?.page()
    }

    fn status(&self) -> Status {
        match &self.record {
            Err(cause) => cause.status(),
            Ok(record) if record.is_stale() => Status::Stale,
            Ok(_) if self.page().is_some_and(|page| page.partial) => Status::Partial,
            Ok(_) => Status::Ok,
        }
    }
}

/// What becomes of one key.
enum Choice {
    Stays(Box<Spelling>),
    /// It is an old address of the page with this key.
    MovedTo(KeyId),
    /// It is forgotten or blocked.
    Out,
}

struct Resolver<'a> {
    pages: PlannedPages<'a>,
    urls: &'a Urls,
    /// For each key that friend links redirect to, how many other keys do.
    arrivals: HashMap<KeyId, usize>,
    exclusions: Exclusions,
    members: Members,
}

pub(super) fn resolve(pages: PlannedPages, exclusions: Exclusions) -> Result<Members, StateError> {
    let urls = &pages.planner.urls;
    let mut resolver = Resolver {
        pages,
        urls,
        arrivals: count_arrivals(pages)?,
        exclusions,
        members: Members {
            all: TiVec::new(),
            owners: ti_vec![None; urls.ids().len()],
            shared: HashMap::default(),
        },
    };
    for id in urls.ids() {
        if pages.planner.groups.root(id) == id {
            resolver.resolve_group(id)?;
        }
    }
    Ok(resolver.members)
}

fn count_arrivals(pages: PlannedPages) -> Result<HashMap<KeyId, usize>, StateError> {
    let urls = &pages.planner.urls;
    let mut moves = foldhash::HashSet::default();
    let mut arrivals = HashMap::default();
    for (id, facts) in pages.planner.facts.iter_enumerated() {
        if facts.has_moved
            && !facts.is_seed
            && let Some(to) = urls.find_key(pages.follow_link(id)?.end())
            && to != urls.key(id)
            && moves.insert((urls.key(id), to))
        {
            *arrivals.entry(to).or_default() += 1;
        }
    }
    Ok(arrivals)
}

impl<'a> Resolver<'a> {
    fn resolve_group(&mut self, root: UrlId) -> Result<(), StateError> {
        let planner = self.pages.planner;
        let is_wanted =
            |&id: &UrlId| planner.facts[id].role.is_some() || planner.facts[id].linked.is_some();
        let mut ids: Vec<UrlId> = planner.groups.members(root).filter(is_wanted).collect();
        ids.sort_by_key(|&id| (self.urls.key(id), self.urls.address(id).preference()));

        let mut spellings = TiVec::<CandidateId, Spelling>::new();
        let mut moves = Vec::new();
        for same_key in
            ids.chunk_by(|&one, &other| planner.urls.key(one) == planner.urls.key(other))
        {
            match self.choose(same_key)? {
                Choice::Stays(spelling) => spellings.push(*spelling),
                Choice::MovedTo(new) => moves.push((self.urls.key(same_key[0]), new)),
                Choice::Out => {}
            }
        }
        match spellings.len() {
            0 => {}
            1 => self.add_member(spellings.iter().collect()),
            _ => self.add_members(spellings)?,
        }
        for (old, new) in moves {
            self.members.owners[old.first_url()] = self.members.owner_of_key(new);
        }
        Ok(())
    }

    /// Takes the spellings of one key, best first.
    fn choose(&self, ids: &[UrlId]) -> Result<Choice, StateError> {
        for &url in ids {
            if let Some(record) = self.pages.own_page(url)?
                && record.page().is_some()
            {
                let role = self.pages.planner.facts[url].role.unwrap_or_default();
                let record = Ok(record);
                return Ok(Choice::Stays(Spelling { url, role, record }.into()));
            }
        }

        // None is a page itself. The best that leads to one counts, or else the best of all.
        let mut url = ids[0];
        let mut chain = self.pages.follow_link(url)?;
        for &other in &ids[1..] {
            let other_chain = self.pages.follow_link(other)?;
            if chain.page().is_none() && other_chain.page().is_some() {
                url = other;
                chain = other_chain;
            }
        }
        let is_seed = ids.iter().any(|&id| self.pages.planner.facts[id].is_seed);
        if let Some(target) = self.new_home(url, &chain, is_seed) {
            return Ok(Choice::MovedTo(target));
        }
        let is_blocked = self.pages.planner.overrides.blocks(chain.end());
        if is_blocked || chain.is_forgotten() || self.pages.store.is_forgotten(chain.start) {
            return Ok(Choice::Out);
        }
        let cause = match chain.failure() {
            Some(Cause::NotFetched) if self.exclusions.contains(chain.end()) => Cause::Excluded,
            Some(cause) => cause,
            None => Cause::LeadsElsewhere(chain.end().clone()),
        };
        let spelling = Spelling {
            url,
            role: Role::default(),
            record: Err(cause),
        };
        Ok(Choice::Stays(spelling.into()))
    }

    /// The page that a link redirects to, if that is where its owner has moved.
    fn new_home(&self, link: UrlId, chain: &RedirectChain, is_seed: bool) -> Option<KeyId> {
        chain.page()?;
        let target = self.urls.find_key(chain.end())?;
        let is_followed = is_seed
            || match chain.policy() {
                RedirectPolicy::Follow => true,
                RedirectPolicy::FollowIfAlone => self.arrivals.get(&target) == Some(&1),
                RedirectPolicy::Stay => false,
            };
        let planner = self.pages.planner;
        let is_same_group = planner.groups.root(target.first_url()) == planner.groups.root(link);
        let is_set_apart = planner
            .overrides
            .are_different(&chain.start.key(), &chain.end().key());
        (is_followed && is_same_group && !is_set_apart).then_some(target)
    }

    /// Adds the people that a group of several pages turns out to be.
    fn add_members(
        &mut self,
        mut spellings: TiVec<CandidateId, Spelling>,
    ) -> Result<(), StateError> {
        let planner = self.pages.planner;
        let mut candidates = TiVec::with_capacity(spellings.len());
        for spelling in &spellings {
            candidates.push(self.candidate(spelling, &spellings)?);
        }
        let resolution = identity::resolve(&candidates, &planner.overrides);

        for (page, why) in resolution.shared {
            self.members
                .shared
                .insert(self.urls.key(spellings[page].url), why);
        }
        for (spelling, parent) in spellings.iter_mut().zip(resolution.parent) {
            spelling.role.is_subpage = parent.is_some();
            // Only its parent's link made it a blogroll, unless the user's did.
            if parent.is_none() && !planner.facts[spelling.url].is_seed {
                spelling.role.is_blogroll = false;
            }
        }
        for pages in resolution.people {
            self.add_member(pages.iter().map(|&page| &spellings[page]).collect());
        }
        Ok(())
    }

    /// `group` is sorted by key.
    fn candidate(
        &self,
        spelling: &Spelling,
        group: &TiSlice<CandidateId, Spelling>,
    ) -> Result<Candidate<'a>, StateError> {
        let mut pages = self.pages;
        let in_group = |url: &Address| {
            let key = self.urls.find_key(url)?;
            group
                .binary_search_by_key(&key, |spelling| self.urls.key(spelling.url))
                .ok()
        };
        let url = self.urls.address(spelling.url);
        let mut candidate = Candidate {
            url,
            key: url.key(),
            name: None,
            has_personal_card: false,
            claims: Vec::new(),
            subpages: Vec::new(),
            same: Vec::new(),
        };
        for other in self.pages.planner.overrides.same_as(&candidate.key) {
            let chain = pages.follow(other, Purpose::page(Zone::ANY))?;
            candidate
                .same
                .extend(in_group(other).or_else(|| in_group(chain.end())));
        }

        let (Ok(record), Some(page)) = (&spelling.record, spelling.page()) else {
            return Ok(candidate);
        };
        let purpose = Purpose::page(record.zone);
        candidate.name = page.name_print();
        candidate.has_personal_card = page
            .owner
            .as_ref()
            .is_some_and(|card| !card.is_organization());
        for claim in &page.claims {
            candidate
                .claims
                .extend(in_group(pages.follow(claim, purpose)?.claimed()));
        }
        if !spelling.role.is_subpage {
            // The planner has chosen which subpages of subpages are in the group.
            let mut unread: Vec<&Subpage> = page.subpages.iter().rev().collect();
            while let Some(subpage) = unread.pop() {
                if !subpage.url.is_under(url) {
                    continue;
                }
                let chain = pages.follow(&subpage.url, purpose)?;
                if chain.is_subpage_of(url, candidate.name.as_deref())
                    && let Some(id) = in_group(chain.end())
                    && !candidate.subpages.contains(&id)
                {
                    candidate.subpages.push(id);
                    if group[id].role.is_subpage {
                        unread.extend(group[id].page().iter().flat_map(|page| &page.subpages));
                    }
                }
            }
        }
        Ok(candidate)
    }

    fn add_member(&mut self, mut spellings: Vec<&Spelling>) {
        // The best comes first, and is the home page.
        spellings.sort_by_key(|spelling| {
            let url = self.urls.address(spelling.url);
            let has_card = spelling.page().is_some_and(|page| page.owner.is_some());
            (
                spelling.record.is_err(),
                !url.is_site_root(),
                spelling.role.is_subpage,
                !has_card,
                url.preference(),
            )
        });
        let read: Vec<&Page> = spellings
            .iter()
            .filter_map(|spelling| spelling.page())
            .collect();

        let best = spellings.iter().min_by_key(|spelling| spelling.status());
        let best = best.expect("a member has a page");
        let trouble = match (&best.record, &spellings[0].record) {
            (Err(cause), _) => Some(Trouble::Unread(cause.clone())),
            (Ok(_), home) => home
                .as_ref()
                .ok()
                .and_then(Staleness::of)
                .map(Trouble::Stale),
        };
        let card = read.iter().find_map(|page| page.owner.as_ref());
        let kind = card.map_or(Kind::Agent, Card::kind);
        let member_page = |spelling: &&Spelling| MemberPage {
            url: spelling.url,
            role: spelling.role,
        };
        let id = self.members.all.push_and_get_key(Member {
            pages: spellings.iter().map(member_page).collect(),
            name: read
                .iter()
                .find_map(|page| page.owner_name())
                .or_else(|| read.iter().find_map(|page| page.author.as_deref()))
                .map(Box::from),
            site_name: read
                .iter()
                .find_map(|page| page.site_name.as_deref())
                .map(Box::from),
            kind,
            status: best.status(),
            trouble: trouble.map(Box::new),
        });
        for spelling in spellings {
            self.members.owners[self.urls.key(spelling.url).first_url()] = Some(id);
        }
    }
}
