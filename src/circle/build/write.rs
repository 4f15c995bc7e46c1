//! Writing a circle's tables, with people in the order of their trust.

use foldhash::HashMap;
use typed_index_collections::{TiVec, ti_vec};

use super::members::{MemberId, Members, Trouble};
use super::walk::Graph;
use crate::circle::details::Overview;
use crate::circle::tables::{
    Column, EdgeRow, IS_PRIVATE, IndexRow, Label, NO_HOPS, PageRole, PageRow, PersonId, PersonRow,
    Span, URLS_IN_CHUNK, index_hash,
};
use crate::extract::Kind;
use crate::plan::{Planner, UrlId, Urls};
use crate::store::columns::ColumnWriter;

struct TableWriter<'a, 'w> {
    members: Members,
    graph: Graph,
    ranked: TiVec<PersonId, MemberId>,
    /// It means nothing for a member who is not in the circle.
    person_of: TiVec<MemberId, PersonId>,
    out: &'a mut ColumnWriter<'w>,
}

/// Writes every column after the details.
pub(super) fn tables(
    planner: Planner,
    members: Members,
    graph: Graph,
    overview: &Overview,
    out: &mut ColumnWriter,
) {
    let ranked = rank(&planner.urls, &members, &graph);
    let mut person_of: TiVec<MemberId, PersonId> = ti_vec![PersonId::from(0); members.all.len()];
    for (person, &member) in ranked.iter_enumerated() {
        person_of[member] = person;
    }
    let mut writer = TableWriter {
        members,
        graph,
        ranked,
        person_of,
        out,
    };

    writer.urls(&planner.urls);
    writer.key_index(&planner.urls);
    writer.place_index(&planner.urls);
    let pages = writer.pages(&planner);
    // Its memory is better spent on the rest.
    drop(planner);

    let labels = writer.labels();
    let edges = writer.edges();
    let linkers = writer.linkers();
    for person in writer.ranked.keys() {
        let row = PersonRow {
            pages: pages[person],
            label: labels[person],
            edges: edges[person],
            linkers: linkers[person],
            ..writer.person_row(person)
        };
        writer.out.push(&row);
    }
    writer.end(Column::People);

    let mut mailboxes: Vec<u64> = writer.graph.shared_mailboxes.drain().collect();
    mailboxes.sort_unstable();
    writer.whole_column(Column::SharedMailboxes, &mailboxes);
    writer.out.push_encoded(overview);
    writer.end(Column::Overview);
}

/// The most trusted first, and equals by their home page.
fn rank(urls: &Urls, members: &Members, graph: &Graph) -> TiVec<PersonId, MemberId> {
    let sort_key = |&member: &MemberId| {
        let home = urls.address(members.all[member].pages[0].url);
        (graph.nodes[member].trust, home, member)
    };
    let mut keys: Vec<_> = graph.admitted.iter().map(sort_key).collect();
    keys.sort_unstable_by(|(trust, home, _), (other_trust, other_home, _)| {
        other_trust
            .total_cmp(trust)
            .then_with(|| home.cmp(other_home))
    });
    keys.iter().map(|&(.., member)| member).collect()
}

/// Spans of these lengths, end to end.
fn spans(lengths: impl IntoIterator<Item = usize>) -> TiVec<PersonId, Span> {
    let mut end = 0;
    let next_span = |length| {
        let start = end;
        end += length;
        Span::new(start..end)
    };
    lengths.into_iter().map(next_span).collect()
}

impl TableWriter<'_, '_> {
    fn end(&mut self, column: Column) {
        column.end(self.out);
    }

    fn whole_column<T: bytemuck::Pod>(&mut self, column: Column, rows: &[T]) {
        for row in rows {
            self.out.push(row);
        }
        self.end(column);
    }

    fn urls(&mut self, urls: &Urls) {
        let ids: Vec<UrlId> = urls.ids().collect();
        let mut offsets = Vec::new();
        for chunk in ids.chunks(URLS_IN_CHUNK) {
            let addresses: Vec<_> = chunk.iter().map(|&id| urls.address(id)).collect();
            offsets.push(self.out.push_encoded(&addresses));
        }
        self.end(Column::Urls);
        self.whole_column(Column::UrlChunks, &offsets);
    }

    /// The person in the circle whose page or old address a URL is.
    fn owner(&self, urls: &Urls, url: UrlId) -> Option<MemberId> {
        let owner = self.members.owner_of_key(urls.key(url))?;
        self.graph.nodes[owner].is_admitted.then_some(owner)
    }

    fn key_index(&mut self, urls: &Urls) {
        let mut rows = Vec::new();
        for url in urls.ids() {
            if urls.key(url).first_url() == url
                && let Some(owner) = self.owner(urls, url)
            {
                let hash = index_hash(&urls.address(url).key());
                rows.push(IndexRow {
                    hash,
                    person: self.person_of[owner],
                    url,
                });
            }
        }
        rows.sort_unstable();
        self.whole_column(Column::KeyIndex, &rows);
    }

    fn place_index(&mut self, urls: &Urls) {
        let mut rows = Vec::new();
        for (person, &member) in self.ranked.iter_enumerated() {
            for (place, page) in self.members.all[member].pages.iter().enumerate() {
                if place == 0 || !page.role.is_subpage {
                    let hash = index_hash(&urls.address(page.url).place());
                    rows.push(IndexRow {
                        hash,
                        person,
                        url: page.url,
                    });
                }
            }
        }
        rows.sort_unstable();
        self.whole_column(Column::PlaceIndex, &rows);
    }

    fn pages(&mut self, planner: &Planner) -> TiVec<PersonId, Span> {
        let old_addresses = self.old_addresses(planner);
        let mut lengths = Vec::with_capacity(self.ranked.len());
        for member in &self.ranked {
            let pages = &self.members.all[*member].pages;
            for (place, page) in pages.iter().enumerate() {
                let is_main = place == 0 || !page.role.is_subpage;
                let role = if is_main {
                    PageRole::MAIN
                } else {
                    PageRole::SUBPAGE
                };
                self.out.push(&PageRow {
                    url: page.url,
                    role,
                });
            }
            let old = old_addresses.get(member).map_or(&[][..], Vec::as_slice);
            for &url in old {
                self.out.push(&PageRow {
                    url,
                    role: PageRole::OLD_ADDRESS,
                });
            }
            lengths.push(pages.len() + old.len());
        }
        self.end(Column::Pages);
        spans(lengths)
    }

    /// The addresses that were linked and that redirect to one of someone's pages, in order.
    fn old_addresses(&self, planner: &Planner) -> HashMap<MemberId, Vec<UrlId>> {
        let urls = &planner.urls;
        let mut old_addresses = HashMap::<MemberId, Vec<UrlId>>::default();
        for (url, facts) in planner.facts.iter_enumerated() {
            if facts.has_moved
                && let Some(owner) = self.owner(urls, url)
            {
                let mut pages = self.members.all[owner].pages.iter();
                if pages.all(|page| urls.key(page.url) != urls.key(url)) {
                    old_addresses.entry(owner).or_default().push(url);
                }
            }
        }
        for old in old_addresses.values_mut() {
            old.sort_unstable_by_key(|&url| urls.address(url));
        }
        old_addresses
    }

    /// Returns the offset of each person's label.
    fn labels(&mut self) -> TiVec<PersonId, u64> {
        let mut offsets = TiVec::with_capacity(self.ranked.len());
        for id in &self.ranked {
            let member = &self.members.all[*id];
            let name = member
                .name
                .as_ref()
                .or_else(|| self.graph.linked_names.get(id))
                .or(member.site_name.as_ref());
            let (cause, staleness) = match member.trouble.as_deref() {
                Some(Trouble::Unread(cause)) => (Some(cause), None),
                Some(Trouble::Stale(staleness)) => (None, Some(staleness.clone())),
                None => (None, None),
            };
            let problem = cause.map(ToString::to_string);
            let label = Label {
                name: name.map(|name| &**name),
                problem: problem.as_deref(),
                cause: cause.cloned(),
                staleness,
            };
            offsets.push(
                self.out
                    .push_encoded(&(label, self.graph.listed_feeds.get(id))),
            );
        }
        self.end(Column::Labels);
        offsets
    }

    fn edges(&mut self) -> TiVec<PersonId, Span> {
        let edges_of = |member: MemberId| &self.graph.edges[self.graph.nodes[member].edges.clone()];
        for &member in &self.ranked {
            for edge in edges_of(member) {
                self.out.push(&EdgeRow {
                    to: self.person_of[edge.to],
                    ties: edge.ties.bits() | if edge.is_private { IS_PRIVATE } else { 0 },
                    page: edge.page,
                });
            }
        }
        let spans = spans(self.ranked.iter().map(|&member| edges_of(member).len()));
        self.end(Column::Edges);
        spans
    }

    /// Calls `visit` with each pair of people who are linked, in the order of who links.
    fn each_link(&self, mut visit: impl FnMut(PersonId, PersonId)) {
        for (from, &member) in self.ranked.iter_enumerated() {
            let edges = &self.graph.edges[self.graph.nodes[member].edges.clone()];
            for same in edges.raw.chunk_by(|one, other| one.to == other.to) {
                visit(from, self.person_of[same[0].to]);
            }
        }
    }

    /// A counting sort of the links by whom they lead to.
    fn linkers(&mut self) -> TiVec<PersonId, Span> {
        let mut counts: TiVec<PersonId, usize> = ti_vec![0; self.ranked.len()];
        self.each_link(|_, to| counts[to] += 1);
        let spans = spans(counts);

        let mut next: TiVec<PersonId, usize> =
            spans.iter().map(|span| span.range().start).collect();
        let mut linkers = vec![PersonId::from(0); spans.last().map_or(0, |span| span.range().end)];
        self.each_link(|from, to| {
            linkers[next[to]] = from;
            next[to] += 1;
        });
        self.whole_column(Column::Linkers, &linkers);
        spans
    }

    /// All of a person's row but for where their other rows are.
    fn person_row(&self, person: PersonId) -> PersonRow {
        let id = self.ranked[person];
        let (member, node) = (&self.members.all[id], &self.graph.nodes[id]);
        let kind = match member.kind {
            Kind::Agent if node.is_called_person => Kind::Person,
            kind => kind,
        };
        let mut row = PersonRow {
            trust: node.trust,
            details: node.details,
            hops: node.hops.unwrap_or(NO_HOPS),
            via: person,
            kind: kind as u16,
            status: member.status as u16,
            ..bytemuck::Zeroable::zeroed()
        };
        if let Some((from, edge)) = node.strongest {
            let first_edge = self.graph.nodes[from].edges.start;
            row.via = self.person_of[from];
            row.via_edge = (usize::from(edge) - usize::from(first_edge)) as u32;
        }
        row
    }
}
