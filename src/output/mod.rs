//! A circle in the formats that other programs read.
//!
//! Each writer takes a [`View`], and so cannot see what its audience may not. Each writes person by
//! person, so that a large circle needs no more memory.

pub(crate) mod atom;
mod blogroll;
pub(crate) mod calendar;
mod content_lines;
pub(crate) mod csv;
mod graphml;
pub(crate) mod json;
mod links;
pub(crate) mod map;
pub(crate) mod mastodon;
pub(crate) mod opml;
pub(crate) mod query;
pub(crate) mod rdf;
mod sites;
pub(crate) mod trouble;
mod vcard;
mod xml;

use std::io::{self, Write};

use oxrdfio::{JsonLdProfileSet, RdfFormat};

use crate::circle::{Audience, Circle, View};

/// What a circle can be written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// RDF in Turtle.
    Turtle,
    /// RDF in N-Triples.
    NTriples,
    /// RDF in N-Quads, with the page that each statement came from.
    NQuads,
    /// RDF in TriG, with the page that each statement came from.
    TriG,
    /// RDF in RDF/XML.
    RdfXml,
    /// RDF in JSON-LD.
    JsonLd,
    /// `{"people": […]}`, most trusted first.
    Json,
    /// A row for each person.
    Csv,
    /// vCard 4.
    Vcf,
    /// People's feeds, for a feed reader.
    Opml,
    /// A directed graph.
    GraphMl,
    /// Each verified page's URL on a line, for allow lists.
    Sites,
    /// A map and a table in one page that works offline.
    Html,
    /// A page to publish, with a card for everyone who is alive.
    Blogroll,
    /// People's accounts, as the CSV that Mastodon imports.
    Mastodon,
    /// CSV with a row for each link, its page, and when that was read.
    Links,
}

enum Writer {
    Rdf(RdfFormat),
    Other(fn(View, &mut Buffered) -> io::Result<()>),
}

/// A concrete type, so that the many small writes of an export are not each an indirect call.
type Buffered<'w> = io::BufWriter<&'w mut dyn Write>;

impl Format {
    fn writer(self) -> Writer {
        match self {
            Self::Turtle => Writer::Rdf(RdfFormat::Turtle),
            Self::NTriples => Writer::Rdf(RdfFormat::NTriples),
            Self::NQuads => Writer::Rdf(RdfFormat::NQuads),
            Self::TriG => Writer::Rdf(RdfFormat::TriG),
            Self::RdfXml => Writer::Rdf(RdfFormat::RdfXml),
            Self::JsonLd => Writer::Rdf(RdfFormat::JsonLd {
                profile: JsonLdProfileSet::empty(),
            }),
            Self::Json => Writer::Other(json::write),
            Self::Csv => Writer::Other(csv::write),
            Self::Vcf => Writer::Other(vcard::write),
            Self::Opml => Writer::Other(opml::write),
            Self::GraphMl => Writer::Other(graphml::write),
            Self::Sites => Writer::Other(sites::write),
            Self::Html => Writer::Other(map::write),
            Self::Blogroll => Writer::Other(blogroll::write),
            Self::Links => Writer::Other(links::write),
            Self::Mastodon => Writer::Other(mastodon::write),
        }
    }

    pub(crate) fn rdf(self) -> Option<RdfFormat> {
        match self.writer() {
            Writer::Rdf(format) => Some(format),
            Writer::Other(_) => None,
        }
    }
}

impl Circle {
    /// Writes the circle. Equal circles give equal bytes, but for the dates in [`Format::Links`].
    pub fn export(
        &self,
        format: Format,
        audience: Audience,
        mut out: impl Write,
    ) -> io::Result<()> {
        let view = self.view(audience);
        let mut out = Buffered::with_capacity(1 << 16, &mut out);
        match format.writer() {
            Writer::Rdf(format) => rdf::write(view, audience, format, &mut out)?,
            Writer::Other(write) => write(view, &mut out)?,
        }
        out.flush()
    }
}
