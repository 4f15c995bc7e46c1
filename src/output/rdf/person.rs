//! A person in the circle as statements.

use oxrdf::NamedOrBlankNodeRef;
use oxrdf::vocab::{rdf, xsd};

use crate::address::Address;
use crate::circle::{Mailbox, Person, Profile};
use crate::extract::Card;
use crate::extract::rdf::vocabulary::term;
use crate::extract::rdf::{Sink, decimal, iri, iri_of};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Graphs {
    One,
    /// Each statement is made for every page that it comes from, in that page's graph. What the
    /// crawl worked out itself is in the default graph.
    ByPage,
}

struct Description<'a, 's> {
    sink: &'a mut Sink<'s>,
    person: Person<'a>,
    profile: &'a Profile<'a>,
    me: NamedOrBlankNodeRef<'a>,
    graphs: Graphs,
}

pub(crate) fn describe(sink: &mut Sink, profile: &Profile, graphs: Graphs) {
    let person = profile.person();
    let node = iri_of(person.home());
    let whole_card = profile.card();
    let page_cards: Vec<_> = match graphs {
        Graphs::One => Vec::new(),
        Graphs::ByPage => profile.cards().collect(),
    };
    let cards = match graphs {
        Graphs::One => vec![(None, &whole_card)],
        Graphs::ByPage => page_cards
            .iter()
            .map(|(page, card)| (Some(*page), card))
            .collect(),
    };

    let me = (&node).into();
    let mut description = Description {
        sink,
        person,
        profile,
        me,
        graphs,
    };
    description.identity();
    for &(page, card) in &cards {
        description.card(page, card);
    }
    description.ties();
    description.standing();
    // Other subjects come last, so that Turtle can say all of the above in one breath.
    description.accounts();
    for &(page, card) in &cards {
        description.addresses(page, card, &whole_card);
    }
    description.set_source(None);
}

impl Description<'_, '_> {
    /// Says which page the next statements come from.
    fn set_source(&mut self, page: Option<&Address>) {
        self.sink.graph = match self.graphs {
            Graphs::One => None,
            Graphs::ByPage => page.map(|page| iri(self.person.as_source(page).as_str())),
        };
    }

    /// A page that could not be read is the source of nothing.
    fn set_source_if_read(&mut self, page: &Address) {
        self.set_source(self.profile.was_read(page).then_some(page));
    }

    fn identity(&mut self) {
        let home = self.person.home();
        self.set_source_if_read(home);
        self.sink.kind(self.me, self.person.kind());
        if let Some(name) = self.person.name() {
            self.set_source(self.profile.name_source());
            self.sink.name(self.me, name);
        }
        self.set_source_if_read(home);
        self.sink
            .link(self.me, term!(foaf "homepage"), home.as_str());
        for page in self.person.pages() {
            self.set_source_if_read(page);
            self.sink
                .link(self.me, term!(foaf "isPrimaryTopicOf"), page.as_str());
        }
        for (page, claim) in self.profile.unverified() {
            self.set_source(Some(page));
            self.sink
                .link(self.me, term!(circle "claims"), claim.as_str());
        }
    }

    /// `page` is `None` for all their cards as one.
    fn card(&mut self, page: Option<&Address>, card: &Card) {
        self.set_source(page);
        for mailbox in self.profile.unique_mailboxes(page) {
            match mailbox {
                Mailbox::Address(uri) => self.sink.link(self.me, term!(foaf "mbox"), uri),
                Mailbox::Hashed(sha1) => self.sink.text(self.me, term!(foaf "mbox_sha1sum"), &sha1),
            }
        }
        self.sink.fields(self.me, self.person.kind(), &card.fields);
    }

    fn ties(&mut self) {
        match self.graphs {
            Graphs::One => {
                for (friend, ties) in self.person.friends() {
                    self.sink.ties(
                        self.me,
                        (&iri_of(friend.home())).into(),
                        [self.person.kind(), friend.kind()],
                        ties,
                    );
                }
            }
            Graphs::ByPage => {
                for tie in self.person.ties() {
                    self.set_source((!tie.is_private).then_some(tie.page));
                    self.sink.ties(
                        self.me,
                        (&iri_of(tie.to.home())).into(),
                        [tie.from.kind(), tie.to.kind()],
                        tie.ties,
                    );
                }
            }
        }
    }

    fn standing(&mut self) {
        self.set_source(None);
        if let Some(hops) = self.person.hops() {
            self.sink
                .typed(self.me, term!(circle "hops"), hops, xsd::INTEGER);
        }
        let trust = decimal(self.person.trust());
        self.sink
            .typed(self.me, term!(circle "trust"), trust, xsd::DECIMAL);
        self.sink
            .text(self.me, term!(circle "status"), self.person.status().name());
    }

    fn accounts(&mut self) {
        for (page, account) in self.profile.accounts() {
            self.set_source_if_read(page);
            let node = iri(page.as_str());
            let service = format!("https://{}/", account.service);
            self.sink.add(self.me, term!(foaf "account"), &node);
            self.sink.add(&node, rdf::TYPE, term!(foaf "OnlineAccount"));
            self.sink
                .text(&node, term!(foaf "accountName"), &account.name);
            self.sink.link(
                (&node).into(),
                term!(foaf "accountServiceHomepage"),
                &service,
            );
        }
    }

    /// An address is numbered by its place on the whole card, so that it is one node in all graphs.
    fn addresses(&mut self, page: Option<&Address>, card: &Card, whole_card: &Card) {
        for (number, parts) in (1..).zip(&whole_card.addresses) {
            if card.addresses.contains(parts) {
                self.set_source(page);
                self.sink.address(self.me, number, parts);
            }
        }
    }
}
