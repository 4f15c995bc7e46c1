//! Reviews and events as statements.

use oxrdf::vocab::{rdf, xsd};
use oxrdf::{NamedNode, NamedNodeRef, NamedOrBlankNodeRef};

use super::vocabulary::term;
use super::{Sink, decimal, iri, iri_on_page, part_of};
use crate::extract::reviews::Reviewed;
use crate::extract::{Event, Review};

impl Sink<'_> {
    /// `reviewer` is who is known to have written it. With none, the byline gets a node of its own.
    pub(crate) fn review(
        &mut self,
        page: &str,
        number: usize,
        review: &Review,
        reviewer: Option<&NamedNode>,
    ) {
        let node = iri_on_page(page, "review", number);
        let subject = node.as_ref().into();
        self.add(subject, rdf::TYPE, term!(rev "Review"));
        self.link(subject, term!(dcterms "source"), page);
        self.optional_number(subject, term!(rev "rating"), review.rating);
        self.optional_number(subject, term!(rev "maxRating"), review.best);
        self.optional_number(subject, term!(rev "minRating"), review.worst);
        self.optional_text(subject, term!(rev "title"), &review.title);
        self.optional_text(subject, term!(rev "text"), &review.text);
        if let Some(date) = &review.published {
            self.date(subject, term!(dcterms "date"), date);
        }
        match reviewer {
            Some(reviewer) => self.add(subject, term!(rev "reviewer"), reviewer),
            None => self.byline(subject, review),
        }
        self.reviewed(subject, &review.item);
    }

    fn byline(&mut self, review_node: NamedOrBlankNodeRef, review: &Review) {
        if review.reviewer_name.is_none() && review.reviewer_url.is_none() {
            return;
        }
        let node = part_of(review_node, "reviewer");
        self.add(review_node, term!(rev "reviewer"), &node);
        if let Some(name) = &review.reviewer_name {
            self.name(node.as_ref(), name);
        }
        if let Some(url) = &review.reviewer_url {
            self.link(node.as_ref(), term!(vcard "hasURL"), url.as_str());
        }
    }

    fn reviewed(&mut self, review_node: NamedOrBlankNodeRef, item: &Reviewed) {
        let node = match &item.url {
            // `#me` would be a person's IRI, about which a review must not get to say anything.
            Some(url) => iri(url.trim_end_matches("#me")).into(),
            None => part_of(review_node, "item"),
        };
        let subject = node.as_ref();
        self.add(subject, term!(rev "hasReview"), review_node);
        if item.is_product {
            self.add(subject, rdf::TYPE, term!(schema "Product"));
        }
        self.optional_text(subject, term!(schema "name"), &item.name);
        self.optional_text(subject, term!(schema "brand"), &item.brand);
        self.optional_text(subject, term!(schema "price"), &item.price);
        if let Some(photo) = &item.photo {
            self.link(subject, term!(schema "image"), photo);
        }
    }

    pub(crate) fn events(&mut self, page: &str, events: &[Event], maker: Option<&NamedNode>) {
        for (number, event) in (1..).zip(events) {
            let node = iri_on_page(page, "event", number);
            let subject = node.as_ref().into();
            self.add(subject, rdf::TYPE, term!(cal "Vevent"));
            self.link(subject, term!(dcterms "source"), page);
            self.optional_text(subject, term!(cal "summary"), &event.summary);
            self.optional_text(subject, term!(cal "location"), &event.location);
            self.optional_text(subject, term!(cal "description"), &event.description);
            if let Some(start) = &event.start {
                self.date(subject, term!(cal "dtstart"), start);
            }
            if let Some(end) = event.exclusive_end() {
                self.date(subject, term!(cal "dtend"), &end.to_string());
            } else if let Some(unread) = &event.end {
                self.text(subject, term!(cal "dtend"), unread);
            }
            if let Some(url) = &event.url {
                self.link(subject, term!(cal "url"), url);
            }
            if let Some(maker) = maker {
                self.add(subject, term!(foaf "maker"), maker);
            }
        }
    }

    fn optional_text(
        &mut self,
        subject: NamedOrBlankNodeRef,
        predicate: NamedNodeRef,
        text: &Option<String>,
    ) {
        if let Some(text) = text {
            self.text(subject, predicate, text);
        }
    }

    fn optional_number(
        &mut self,
        subject: NamedOrBlankNodeRef,
        predicate: NamedNodeRef,
        number: Option<f64>,
    ) {
        let Some(number) = number else {
            return;
        };
        if number.fract() == 0.0 {
            self.typed(subject, predicate, number, xsd::INTEGER);
        } else {
            self.typed(subject, predicate, decimal(number), xsd::DECIMAL);
        }
    }
}
