//! The circle as RDF. The vocabulary, and the mapping of what one page says, are in `extract::rdf`.

mod members;
mod person;
mod serializer;

use std::io::{self, Write};

use oxrdf::{BlankNodeRef, NamedNodeRef, NamedOrBlankNodeRef, vocab::rdf};
use oxrdfio::RdfFormat;

use crate::circle::{Audience, Person, View};
use crate::extract::rdf::vocabulary::term;
use crate::extract::rdf::{Sink, iri_of};
pub(crate) use members::PageInCircle;
pub(crate) use person::{Graphs, describe};
pub(crate) use serializer::Serializer;

pub(super) fn write(
    view: View,
    audience: Audience,
    format: RdfFormat,
    out: impl Write,
) -> io::Result<()> {
    let mut serializer = Serializer::new(format, out);
    let graphs = if serializer.names_graphs() {
        Graphs::ByPage
    } else {
        Graphs::One
    };
    if audience == Audience::Public
        && let Some(seed) = view.only_seed()
    {
        serializer.write(|sink| describe_document(sink, seed, format))?;
    }
    for person in view.people_with_friends() {
        serializer.write(|sink| describe(sink, &person.profile(), graphs))?;
    }
    serializer.finish()
}

/// Says whose FOAF file this is. It cannot know where it will be put, so it calls itself `<>` in
/// the two formats that FOAF files come in. The others have no such name, and get a blank node.
fn describe_document(sink: &mut Sink, owner: Person, format: RdfFormat) {
    let document: NamedOrBlankNodeRef = match format {
        RdfFormat::RdfXml | RdfFormat::Turtle => NamedNodeRef::new_unchecked("").into(),
        _ => BlankNodeRef::new_unchecked("document").into(),
    };
    let owner = iri_of(owner.home());
    sink.add(document, rdf::TYPE, term!(foaf "PersonalProfileDocument"));
    sink.add(document, term!(foaf "primaryTopic"), &owner);
    sink.add(document, term!(foaf "maker"), &owner);
}
