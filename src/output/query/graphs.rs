//! What a query sees: the circle as the default graph, and what each page says as a graph named by
//! its URL.

use foldhash::HashMap;
use oxrdf::{NamedNode, QuadRef};
use oxrdfio::{RdfFormat, RdfParser};

use super::{Dataset, Needs};
use crate::address::Address;
use crate::circle::{Person, ReviewsAndEvents, View};
use crate::extract::rdf::{Sink, describe_page, iri, iri_of};
use crate::output::rdf::{Graphs, PageInCircle, describe};
use crate::plan::Overrides;
use crate::store::{StateError, Store};

/// Makes a dataset with only the statements that a query can match.
pub(crate) struct DatasetBuilder<'n> {
    dataset: Dataset,
    needs: &'n Needs,
}

impl<'n> DatasetBuilder<'n> {
    pub fn new(needs: &'n Needs) -> Self {
        Self {
            dataset: Dataset::default(),
            needs,
        }
    }

    /// Adds the default graph.
    pub fn add_circle(&mut self, view: View) {
        let mut insert = |quad: QuadRef| self.insert(quad, None);
        let sink = &mut Sink::new(&mut insert);
        for person in view.people_with_friends() {
            let profile = person.profile();
            describe(sink, &profile, Graphs::One);
            for (url, content) in profile.reviews_and_events() {
                add_reviews_and_events(sink, view, url, content, Some(person));
            }
        }
        for page in view.outside_pages() {
            add_reviews_and_events(sink, view, &page.url, &page.content, None);
        }
    }

    /// Adds a graph for each stored page.
    pub fn add_pages(
        &mut self,
        view: View,
        store: &Store,
        overrides: &Overrides,
    ) -> Result<(), StateError> {
        let mut authors: HashMap<Address, Person> = HashMap::default();
        for person in view.people() {
            authors.extend(
                person
                    .profile()
                    .posts()
                    .map(|(url, _)| (url.clone(), person)),
            );
        }
        store.each(|url, record| {
            let Some(page) = record.page().filter(|_| !overrides.blocks(&url)) else {
                return;
            };
            let graph = iri(url.as_str());
            let mut insert = |quad: QuadRef| self.insert(quad, Some(&graph));

            let owner = view.find(&url).or_else(|| authors.get(&url).copied());
            let members = PageInCircle {
                view,
                url: &url,
                owner,
            };
            describe_page(
                &mut Sink::new(&mut insert),
                url.as_str(),
                page,
                Some(&members),
            );

            let parser = RdfParser::from_format(RdfFormat::NTriples).lenient();
            for quad in parser.for_slice(&page.statements).flatten() {
                insert(quad.as_ref());
            }
        })
    }

    pub fn finish(self) -> Dataset {
        self.dataset.finish()
    }

    fn insert(&mut self, quad: QuadRef, graph: Option<&NamedNode>) {
        let predicates = self.needs.predicates.as_ref();
        if predicates.is_none_or(|needed| needed.contains(quad.predicate.as_str())) {
            self.dataset.insert(quad.into(), graph.map(Into::into));
        }
    }
}

/// Only what a member can be held to goes into the default graph.
fn add_reviews_and_events<'c>(
    sink: &mut Sink,
    view: View<'c>,
    url: &Address,
    content: &ReviewsAndEvents,
    owner: Option<Person<'c>>,
) {
    for (number, review) in (1..).zip(&content.reviews) {
        if let Some(reviewer) = view.reviewer(review, url, owner) {
            sink.review(url.as_str(), number, review, Some(&iri_of(reviewer.home())));
        }
    }
    if let Some(owner) = owner
        && !content.events.is_empty()
    {
        sink.events(url.as_str(), &content.events, Some(&iri_of(owner.home())));
    }
}
