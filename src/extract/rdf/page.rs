//! What one page says in microformats, as statements.

use foldhash::{HashMap, HashSet};
use oxrdf::NamedNode;

use super::vocabulary::term;
use super::{Sink, iri, iri_of, iri_on_page, without_fragment};
use crate::address::Address;
use crate::extract::{Card, Field, Kind, Link, Page, Review};

/// Someone in a circle.
#[derive(Clone, Copy)]
pub(crate) struct Member<'c> {
    pub home: &'c Address,
    pub name: Option<&'c str>,
    pub kind: Kind,
}

/// Who in a circle the people on one page are.
pub(crate) trait Members {
    /// The member whose page it is.
    fn owner(&self) -> Option<Member<'_>>;
    fn find(&self, url: &Address) -> Option<Member<'_>>;
    fn reviewer(&self, review: &Review) -> Option<Member<'_>>;
}

/// `members` go by their IRIs in the circle and bring their name and home page, so that pages can
/// be joined.
pub(crate) fn describe_page(
    sink: &mut Sink,
    url: &str,
    page: &Page,
    members: Option<&dyn Members>,
) {
    let owner = members.and_then(Members::owner);
    let me = match owner {
        Some(owner) => describe_member(sink, owner),
        None => iri(&format!("{}#me", without_fragment(url))),
    };
    let mut describer = Describer {
        sink,
        url,
        page,
        members,
        me,
        is_owner_member: owner.is_some(),
        link_targets: first_spellings(&page.links),
        named: HashSet::default(),
    };
    describer.owner();
    describer.other_cards();
    describer.links();
    describer.reviews();
    describer.events();
}

/// The address in the first link to each page, by the page's key.
fn first_spellings(links: &[Link]) -> HashMap<String, &Address> {
    // Backwards, so that an earlier link replaces a later one.
    let links = links.iter().rev();
    links.map(|link| (link.to.key(), &link.to)).collect()
}

struct Describer<'a, 's> {
    sink: &'a mut Sink<'s>,
    url: &'a str,
    page: &'a Page,
    members: Option<&'a dyn Members>,
    /// The page's owner.
    me: NamedNode,
    is_owner_member: bool,
    link_targets: HashMap<String, &'a Address>,
    /// Those outside the circle whom a card or link has described. Only the first names them.
    named: HashSet<NamedNode>,
}

impl<'a> Describer<'a, '_> {
    fn member_at(&self, url: &Address) -> Option<Member<'a>> {
        self.members?.find(url)
    }

    fn owner(&mut self) {
        let page = self.page;
        let me = self.me.as_ref().into();
        if page.owner.is_some() || !page.links.is_empty() || !page.claims.is_empty() {
            self.sink.link(me, term!(foaf "isPrimaryTopicOf"), self.url);
        }
        if let Some(card) = &page.owner {
            // A member has their name already.
            let with_name = !self.is_owner_member;
            describe_card(self.sink, &self.me, card, with_name);
        }
        for claim in &page.claims {
            self.sink.link(me, term!(circle "claims"), claim.as_str());
        }
    }

    fn other_cards(&mut self) {
        for (number, card) in (1..).zip(&self.page.other_cards) {
            if let Some(member) = urls_of(card).find_map(|url| self.member_at(&url)) {
                let node = describe_member(self.sink, member);
                let with_name = false;
                describe_card(self.sink, &node, card, with_name);
                continue;
            }
            // A card around a friend link describes that friend.
            let node = match urls_of(card).find_map(|url| self.link_targets.get(&url.key())) {
                Some(friend) => iri_of(friend),
                None => iri_on_page(self.url, "card", number),
            };
            let with_name = self.named.insert(node.clone());
            describe_card(self.sink, &node, card, with_name);
        }
    }

    fn links(&mut self) {
        let own_key = Address::resolve(None, self.url).map(|address| address.key());
        let own_kind = self.page.owner.as_ref().map_or(Kind::Agent, Card::kind);
        let cards = self
            .page
            .other_cards
            .iter()
            .filter(|card| card.is_organization());
        let organizations: HashSet<String> = cards.flat_map(urls_of).map(|url| url.key()).collect();
        for link in &self.page.links {
            let key = link.to.key();
            if own_key.as_ref() == Some(&key) {
                continue;
            }
            let member = self.member_at(&link.to);
            let their_kind = match &member {
                Some(member) => member.kind,
                None if organizations.contains(&key) => Kind::Organization,
                None => Kind::Agent,
            };
            let friend = match member {
                Some(member) => describe_member(self.sink, member),
                None => self.outsider(self.link_targets[&key], &link.text),
            };
            let me = self.me.as_ref().into();
            self.sink.ties(
                me,
                friend.as_ref().into(),
                [own_kind, their_kind],
                link.ties,
            );
        }
    }

    /// Describes someone outside the circle, who is known only from a link.
    fn outsider(&mut self, home: &Address, link_text: &str) -> NamedNode {
        let node = iri_of(home);
        let subject = node.as_ref().into();
        self.sink
            .link(subject, term!(foaf "homepage"), home.as_str());
        if !link_text.is_empty() && self.named.insert(node.clone()) {
            self.sink.name(subject, link_text);
        }
        node
    }

    fn reviews(&mut self) {
        for (number, review) in (1..).zip(&self.page.reviews) {
            let reviewer = self.reviewer(review);
            self.sink
                .review(self.url, number, review, reviewer.as_ref());
        }
    }

    /// The member who wrote a review, or the page's owner if it is unsigned.
    fn reviewer(&mut self, review: &Review) -> Option<NamedNode> {
        if let Some(member) = self.members.and_then(|members| members.reviewer(review)) {
            return Some(describe_member(self.sink, member));
        }
        let is_unsigned = review.reviewer_name.is_none() && review.reviewer_url.is_none();
        (is_unsigned && self.page.owner.is_some()).then(|| self.me.clone())
    }

    fn events(&mut self) {
        let has_owner = self.is_owner_member || self.page.owner.is_some();
        let maker = has_owner.then_some(&self.me);
        self.sink.events(self.url, &self.page.events, maker);
    }
}

fn urls_of(card: &Card) -> impl Iterator<Item = Address> {
    card.get(Field::Url)
        .filter_map(|url| Address::resolve(None, url))
}

/// Gives the member's IRI.
fn describe_member(sink: &mut Sink, member: Member) -> NamedNode {
    let node = iri_of(member.home);
    let subject = node.as_ref().into();
    sink.kind(subject, member.kind);
    if let Some(name) = member.name {
        sink.name(subject, name);
    }
    sink.link(subject, term!(foaf "homepage"), member.home.as_str());
    node
}

fn describe_card(sink: &mut Sink, node: &NamedNode, card: &Card, with_name: bool) {
    let subject = node.as_ref().into();
    sink.kind(subject, card.kind());
    if with_name && let Some(name) = &card.name {
        sink.name(subject, name);
    }
    for mailbox in card.get(Field::Email) {
        sink.link(subject, term!(foaf "mbox"), mailbox);
    }
    sink.fields(subject, card.kind(), &card.fields);
    for (number, parts) in (1..).zip(&card.addresses) {
        sink.address(subject, number, parts);
    }
}
