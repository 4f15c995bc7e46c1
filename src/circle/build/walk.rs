//! A walk outward from the seeds, which says who is in the circle, at how many hops and by which
//! ties. It reads each member's pages once, so it also writes their details.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use typed_index_collections::{TiVec, ti_vec};

use super::members::{MemberId, Members};
use super::{Inputs, judge, link_check};
use crate::address::{Address, Zone};
use crate::circle::Audience;
use crate::circle::details::{CheckedLink, Details, Feed, HeadedList, PageDetails, Post};
use crate::circle::tables::{Column, mailbox_hash};
use crate::collections::index_type;
use crate::extract::lists::Activity;
use crate::extract::{Field, Ties, is_contact_url, names_differ};
use crate::plan::{
    FeedCheck, LinkReader, Lookup, OutgoingLink, PlannedPages, Planner, Scope, UrlId, check_feed,
    feed_of, feed_rank, resolve_given,
};
use crate::store::columns::ColumnWriter;
use crate::store::{Record, StateError};

index_type! {
    pub(super) struct EdgeId;
}

/// The ties that one page gives from one member to another.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub to: MemberId,
    pub ties: Ties,
    pub page: UrlId,
    /// The user gave it, and it stands on no page.
    pub is_private: bool,
}

/// A member's place in the circle.
#[derive(Clone)]
pub(super) struct Node {
    pub is_admitted: bool,
    /// `None` if no seed leads to them.
    pub hops: Option<u32>,
    /// They are a seed, or the target of an XFN or FOAF link, which a mere blog is not.
    pub is_called_person: bool,
    /// Sorted by whom they lead to.
    pub edges: Range<EdgeId>,
    /// Where their details are in their column.
    pub details: u64,
    pub trust: f64,
    /// The last link of the strongest chain from a seed: who makes it, and which edge it is.
    pub strongest: Option<(MemberId, EdgeId)>,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: TiVec<MemberId, Node>,
    pub edges: TiVec<EdgeId, Edge>,
    /// Everyone in the circle, by hops.
    pub admitted: Vec<MemberId>,
    /// What links most often call those who have no name of their own.
    pub linked_names: HashMap<MemberId, Box<str>>,
    /// The first feed that a list gives for someone.
    pub listed_feeds: HashMap<MemberId, Feed>,
    /// Hashes of the mail addresses that more than one person gives.
    pub shared_mailboxes: HashSet<u64>,
    /// Whether the public circle is another one.
    pub has_private_links: bool,
}

/// How many people's links call someone by one name.
struct Votes {
    count: u32,
    /// Orders names by when they were first used, which is nearest the seeds.
    first_used: usize,
    last_voter: MemberId,
}

/// A link from the member in hand, before its source has an ID.
struct FoundLink {
    to: MemberId,
    ties: Ties,
    /// A place in the list of that member's sources.
    source: usize,
    is_private: bool,
}

/// What the links of the member in hand come to.
#[derive(Default)]
struct Found {
    links: Vec<FoundLink>,
    sources: Vec<Address>,
    headed_lists: Vec<HeadedList>,
    checked_links: Vec<CheckedLink>,
}

struct Walker<'a> {
    inputs: &'a Inputs<'a>,
    /// As this audience may see it.
    scope: &'a Scope,
    audience: Audience,
    members: &'a Members,
    graph: Graph,
    votes: HashMap<(MemberId, Box<str>), Votes>,
    mailboxes: HashSet<u64>,
    /// How many of those who are admitted have been visited.
    visited: usize,
}

pub(super) fn walk(
    inputs: &Inputs,
    scope: &Scope,
    audience: Audience,
    planner: &mut Planner,
    members: &Members,
    out: &mut ColumnWriter,
) -> Result<Graph, StateError> {
    let outside = Node {
        is_admitted: false,
        hops: None,
        is_called_person: false,
        edges: EdgeId::from(0)..EdgeId::from(0),
        details: 0,
        trust: 0.0,
        strongest: None,
    };
    let mut walker = Walker {
        inputs,
        scope,
        audience,
        members,
        graph: Graph {
            nodes: ti_vec![outside; members.all.len()],
            ..Graph::default()
        },
        votes: HashMap::default(),
        mailboxes: HashSet::default(),
        visited: 0,
    };

    for seed in &inputs.scope.seeds {
        walker.admit_seed(
            seed,
            PlannedPages {
                planner,
                store: inputs.store,
            },
        )?;
    }
    walker.visit_admitted(planner, out)?;
    for home in &inputs.unlinked {
        if let Some(member) = members.owner(&planner.urls, home) {
            walker.admit(member, None);
        }
    }
    walker.visit_admitted(planner, out)?;
    Column::Details.end(out);
    walker.elect_names();
    Ok(walker.graph)
}

/// `home` is that of the person whom the link leads to.
fn note_heading(lists: &mut Vec<HeadedList>, link: &OutgoingLink, home: UrlId) {
    match lists.last_mut() {
        _ if link.heading.is_empty() => {}
        Some(list) if list.heading == link.heading && list.page == *link.source => {
            list.people.push(home)
        }
        _ => lists.push(HeadedList {
            page: link.source.clone(),
            heading: link.heading.into(),
            people: vec![home],
        }),
    }
}

impl Walker<'_> {
    fn admit(&mut self, member: MemberId, hops: Option<u32>) {
        let node = &mut self.graph.nodes[member];
        if !node.is_admitted {
            node.is_admitted = true;
            node.hops = hops;
            self.graph.admitted.push(member);
        }
    }

    fn admit_seed(&mut self, seed: &Address, mut pages: PlannedPages) -> Result<(), StateError> {
        let label = self
            .inputs
            .scope
            .labels
            .get(seed)
            .cloned()
            .unwrap_or_default();
        let is_feed = label.feed.as_ref() == Some(seed);
        let Some(given) = resolve_given(&mut pages, seed, Zone::ANY, is_feed)? else {
            return Ok(());
        };
        let Some(member) = self.members.owner(&pages.planner.urls, &given.site) else {
            return Ok(());
        };
        self.admit(member, Some(0));
        self.graph.nodes[member].is_called_person = true;
        if given.feed_title.is_some() {
            self.note_feed(member, seed, Zone::ANY, pages)?;
        } else if let Some(feed) = &label.feed {
            self.note_feed(member, feed, Zone::ANY, pages)?;
        }
        if let Some(name) = label.name {
            self.graph.linked_names.entry(member).or_insert(name.into());
        } else if let Some(title) = given.feed_title.filter(|title| !title.is_empty()) {
            self.vote(member, member, &title);
        }
        Ok(())
    }

    /// Keeps the first feed that a list gives for someone, unless it is known not to be one.
    fn note_feed(
        &mut self,
        member: MemberId,
        url: &Address,
        least_zone: Zone,
        mut pages: PlannedPages,
    ) -> Result<(), StateError> {
        if self.graph.listed_feeds.contains_key(&member) {
            return Ok(());
        }
        let activity = match check_feed(&mut pages, url, least_zone)? {
            FeedCheck::Feed(activity) => activity,
            FeedCheck::Unknown if !url.is_site_root() => Activity::default(),
            FeedCheck::Unknown | FeedCheck::NoFeed => return Ok(()),
        };
        let feed = Feed {
            url: url.clone(),
            least_zone,
            activity,
            is_private: false,
        };
        self.graph.listed_feeds.insert(member, feed);
        Ok(())
    }

    fn visit_admitted(
        &mut self,
        planner: &mut Planner,
        out: &mut ColumnWriter,
    ) -> Result<(), StateError> {
        while let Some(&member) = self.graph.admitted.get(self.visited) {
            self.visit(member, planner, out)?;
            self.visited += 1;
        }
        Ok(())
    }

    fn visit(
        &mut self,
        member: MemberId,
        planner: &mut Planner,
        out: &mut ColumnWriter,
    ) -> Result<(), StateError> {
        let pages = PlannedPages {
            planner,
            store: self.inputs.store,
        };
        let mut records = Vec::new();
        let mut found = Found::default();
        for page in &self.members.all[member].pages {
            let Some(record) = pages.own_page(page.url)? else {
                continue;
            };
            let mut noted = Ok(());
            let mut reader = LinkReader {
                lookup: &mut { pages },
                follow: self.scope.follow,
                reads_lists: self.admits_friends(member),
                emit: |link: OutgoingLink| {
                    if noted.is_ok() {
                        noted = self.note_link(member, &link, &mut found, pages);
                    }
                },
            };
            reader.read(pages.planner.urls.address(page.url), &record, page.role)?;
            noted?;
            records.push((page.url, record));
        }
        if self.visited == 0 && self.graph.nodes[member].hops == Some(0) {
            self.note_private_links(member, &mut found, pages)?;
        }

        let Found {
            links,
            sources,
            headed_lists,
            checked_links,
        } = found;
        let mut times = Vec::new();
        for source in &sources {
            let own = records
                .iter()
                .find(|(id, _)| planner.urls.address(*id) == source);
            times.push(match own {
                Some((_, record)) => Some(record.fetched),
                None => self.inputs.store.get(source)?.map(|record| record.fetched),
            });
        }
        let mut details = Details {
            headed_lists,
            checked_links,
            ..self.details(member, records, pages)?
        };
        self.count_mailboxes(&details);
        let sources: Vec<UrlId> = sources.iter().map(|url| planner.intern(url)).collect();
        details.sources = sources
            .iter()
            .zip(times)
            .filter_map(|(&url, time)| Some((url, time?)))
            .collect();
        self.graph.nodes[member].details = out.push_encoded(&details);

        let edge = |link: FoundLink| Edge {
            to: link.to,
            ties: link.ties,
            page: sources[link.source],
            is_private: link.is_private,
        };
        self.add_edges(member, links.into_iter().map(edge).collect());
        Ok(())
    }

    fn note_link(
        &mut self,
        from: MemberId,
        link: &OutgoingLink,
        found: &mut Found,
        pages: PlannedPages,
    ) -> Result<(), StateError> {
        let Some(to) = self.take_link(from, link, pages.planner) else {
            return Ok(());
        };
        let friend = &self.members.all[to];
        note_heading(&mut found.headed_lists, link, friend.pages[0].url);
        if let Some(feed) = link.feed {
            self.note_feed(to, feed, link.least_zone, pages)?;
        }
        if self.graph.nodes[from].hops == Some(0) {
            let checked = link_check::check(link, friend, self.admits_friends(to), pages)?;
            found.checked_links.push(checked);
        }
        if found.sources.last() != Some(link.source) {
            found.sources.push(link.source.clone());
        }
        found.links.push(FoundLink {
            to,
            ties: link.ties,
            source: found.sources.len() - 1,
            is_private: false,
        });
        Ok(())
    }

    fn note_private_links(
        &mut self,
        seed: MemberId,
        found: &mut Found,
        mut pages: PlannedPages,
    ) -> Result<(), StateError> {
        let home = pages
            .planner
            .urls
            .address(self.members.all[seed].pages[0].url);
        let first_private = found.links.len();
        for url in self.scope.followed_links() {
            let label = self.scope.labels.get(url).cloned().unwrap_or_default();
            let is_feed = label.feed.as_ref() == Some(url);
            let Some(given) = resolve_given(&mut pages, url, Zone::ANY, is_feed)? else {
                continue;
            };
            // A feed with a query may be made for the user, and have their name in its title.
            let title = given
                .feed_title
                .as_ref()
                .filter(|_| url.path() == url.path_and_query());
            let link = OutgoingLink {
                to: &given.site,
                written: url,
                ties: Ties::FOLLOW,
                text: label.name.as_ref().or(title).map_or("", String::as_str),
                heading: "",
                source: home,
                least_zone: given.least_zone,
                feed: given
                    .feed_title
                    .as_ref()
                    .map(|_| url)
                    .or(label.feed.as_ref()),
            };
            let known_feeds = self.graph.listed_feeds.len();
            self.note_link(seed, &link, found, pages)?;
            if self.graph.listed_feeds.len() > known_feeds
                && let Some(last) = found.links.last()
                && let Some(feed) = self.graph.listed_feeds.get_mut(&last.to)
            {
                feed.is_private = true;
            }
            self.graph.has_private_links = true;
        }
        for link in &mut found.links[first_private..] {
            link.is_private = true;
        }
        Ok(())
    }

    /// At the last hop, only links to people who are in the circle already count.
    fn admits_friends(&self, member: MemberId) -> bool {
        let hops = self.graph.nodes[member].hops;
        hops.is_none_or(|hops| hops < self.inputs.scope.depth)
    }

    /// Admits whoever a link leads to, and notes what it says of them. `None` if it does not count.
    fn take_link(
        &mut self,
        from: MemberId,
        link: &OutgoingLink,
        planner: &Planner,
    ) -> Option<MemberId> {
        let to = self.members.owner(&planner.urls, link.to)?;
        if to == from || !(self.admits_friends(from) || self.graph.nodes[to].is_admitted) {
            return None;
        }
        let is_contact = || is_contact_url(planner.urls.address(self.members.all[to].pages[0].url));
        let is_private_page = !self.graph.nodes[to].is_admitted && is_contact();
        if is_private_page && self.audience == Audience::Public {
            return None;
        }
        self.graph.has_private_links |= is_private_page || link.ties.intersects(Ties::ROMANTIC);
        self.admit(to, self.graph.nodes[from].hops.map(|hops| hops + 1));
        self.graph.nodes[to].is_called_person |= link.ties.intersects(Ties::XFN | Ties::FOAF);
        if !link.text.is_empty() && self.members.all[to].name.is_none() {
            self.vote(from, to, link.text);
        }
        Some(to)
    }

    /// Adds one edge for each friend and each page that links to them.
    fn add_edges(&mut self, from: MemberId, mut links: Vec<Edge>) {
        let key = |link: &Edge| (link.to, link.is_private, link.page);
        links.sort_by_key(key);
        let start = self.graph.edges.next_key();
        for same in links.chunk_by(|one, other| key(one) == key(other)) {
            let ties = same.iter().map(|link| link.ties).collect();
            self.graph.edges.push(Edge { ties, ..same[0] });
        }
        self.graph.nodes[from].edges = start..self.graph.edges.next_key();
    }

    fn vote(&mut self, voter: MemberId, member: MemberId, name: &str) {
        let first_used = self.votes.len();
        let votes = self.votes.entry((member, name.into())).or_insert(Votes {
            count: 1,
            first_used,
            last_voter: voter,
        });
        // One person who repeats a name does not outvote the others.
        if votes.last_voter != voter {
            votes.last_voter = voter;
            votes.count += 1;
        }
    }

    fn elect_names(&mut self) {
        let mut names: Vec<_> = self.votes.drain().collect();
        names.sort_unstable_by_key(|(_, votes)| (Reverse(votes.count), votes.first_used));
        for ((member, name), _) in names {
            self.graph.linked_names.entry(member).or_insert(name);
        }
    }

    fn count_mailboxes(&mut self, details: &Details) {
        let cards = details.pages.iter().filter_map(|page| page.card.as_ref());
        let own: HashSet<u64> = cards
            .flat_map(|card| card.get(Field::Email))
            .map(mailbox_hash)
            .collect();
        for mailbox in own {
            if !self.mailboxes.insert(mailbox) {
                self.graph.shared_mailboxes.insert(mailbox);
            }
        }
    }

    /// Details with only their feed filled in.
    fn feeds(
        &self,
        member: MemberId,
        records: &[(UrlId, Record)],
        mut pages: PlannedPages,
    ) -> Result<Details, StateError> {
        let urls = &pages.planner.urls;
        let mut candidates = Vec::new();
        for (id, record) in records {
            let own = self.members.all[member]
                .pages
                .iter()
                .find(|own| own.url == *id);
            let url = urls.address(*id);
            if let (Some(page), Some(own)) = (record.page(), own)
                && let Some(rank) = feed_rank(page, url, own.role)
            {
                candidates.push((rank, page, url, record.zone));
            }
        }
        candidates.sort_by(|one, other| one.0.cmp(&other.0));
        let mut details = Details::default();
        for (_, page, page_url, least_zone) in candidates {
            if let Some((url, activity)) = feed_of(&mut pages, page, page_url, least_zone)? {
                let feed = Some(Feed {
                    url: url.clone(),
                    least_zone,
                    activity,
                    is_private: false,
                });
                if page.is_on_platform(page_url) {
                    details.profile_feed = feed;
                } else {
                    details.feed = feed;
                }
                break;
            }
        }
        Ok(details)
    }

    fn details(
        &self,
        member: MemberId,
        records: Vec<(UrlId, Record)>,
        pages: PlannedPages,
    ) -> Result<Details, StateError> {
        let claims = judge::claims(member, &records, self.members, pages)?;
        let mut details = self.feeds(member, &records, pages)?;
        for ((url, record), claims) in records.into_iter().zip(claims) {
            let Some(page) = record.into_page() else {
                continue;
            };
            details.is_business |= page.is_business;
            for (url, record) in pages.swept(pages.planner.urls.address(url))? {
                if let Some(post) = record.page()
                    && !page.has_opted_out()
                    && !names_differ(page.owner_name(), post.owner_name())
                {
                    details.posts.push(Post {
                        url,
                        content: post.into(),
                    });
                }
            }
            details.pages.push(PageDetails {
                url,
                content: (&page).into(),
                profile_on: page.profile_on,
                card: page.owner,
                claims,
            });
        }
        Ok(details)
    }
}
