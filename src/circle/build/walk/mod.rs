//! A walk outward from the seeds, which says who is in the circle, at how many hops and by which
//! ties. It reads each member's pages once, so it also writes their details.

mod details;
mod given;
mod names;

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use typed_index_collections::{TiVec, ti_vec};

use super::members::{MemberId, Members};
use super::{Inputs, link_check};
use crate::address::Address;
use crate::circle::Audience;
use crate::circle::details::{CheckedLink, Details, Feed, HeadedList};
use crate::circle::tables::Column;
use crate::collections::index_type;
use crate::extract::{Ties, is_contact_url};
use crate::plan::{LinkReader, OutgoingLink, PlannedPages, Planner, Scope, UrlId};
use crate::store::StateError;
use crate::store::columns::ColumnWriter;
use names::Votes;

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
}
