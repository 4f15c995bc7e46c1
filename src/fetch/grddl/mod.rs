//! GRDDL: the transformations that a document names, itself or through its profiles and namespace.
//!
//! This module is in `fetch` because profiles and stylesheets are downloaded, here, and run in a
//! child process, by `xslt` and `confined`. `built_in`, `source` and `xhtml` do no I/O, and are
//! here only because nothing else uses them.

mod built_in;
// seccompiler knows no 32-bit processor.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod confined;
mod source;
mod xhtml;
pub(crate) mod xslt;

use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use oxrdf::{NamedOrBlankNode, Term};
use tokio::sync::OnceCell;

use crate::address::{Address, Zone};
use crate::extract::AcceptedTypes;
use crate::extract::syntaxes::Graph;
use crate::fetch::Fetcher;
use crate::parse::xml;
use built_in::BuiltIn;
use source::Source;
use xslt::{Job, Reply, Stylesheet};

const NAMESPACE: &str = "http://www.w3.org/2003/g/data-view#";
/// The properties by which a profile and a namespace document name transformations for their users.
const PROFILE_TRANSFORMATION: &str = "profileTransformation";
const NAMESPACE_TRANSFORMATION: &str = "namespaceTransformation";
/// How many profiles, namespace documents and stylesheets one page may lead to.
const MAX_DOCUMENTS: usize = 32;
const MAX_CACHED: usize = 64;

/// A profile, a namespace document or a stylesheet.
struct Document {
    /// Where it was found, after redirects.
    url: Address,
    text: String,
    zone: Zone,
}

/// A document, or the end of a sentence that starts with its URL and says what went wrong.
type Download = Result<Arc<Document>, String>;
/// By URL and least zone, since the address guard may refuse one page what it allows another.
type Downloads = HashMap<(Address, Zone), Arc<OnceCell<Download>>>;

struct Transformation {
    url: String,
    /// The zone of the document that names it.
    least_zone: Zone,
}

/// Shared by all pages, since many name the same few documents.
#[derive(Default)]
pub(crate) struct Grddl {
    downloads: Mutex<Downloads>,
}

impl Grddl {
    /// Adds the GRDDL result of the document that `graph` is for. What fails is noted there, and
    /// costs only itself.
    pub async fn read(&self, fetcher: &Fetcher, text: &str, zone: Zone, graph: &mut Graph) {
        let mut run = Run {
            grddl: self,
            fetcher,
            in_progress: HashSet::default(),
            documents_left: MAX_DOCUMENTS,
        };
        run.add_result(text, zone, graph).await;
    }

    fn cache_entry(&self, url: &Address, least_zone: Zone) -> Arc<OnceCell<Download>> {
        let mut downloads = self.downloads.lock().unwrap();
        if downloads.len() >= MAX_CACHED {
            downloads.clear();
        }
        let entry = downloads.entry((url.clone(), least_zone));
        entry.or_default().clone()
    }
}

/// A key that is the same for the `http` and `https` spellings, and with or without a last `#`.
fn iri_key(iri: &str) -> &str {
    let without_scheme = iri.split_once("://").map_or(iri, |(_, rest)| rest);
    without_scheme.trim_end_matches('#')
}

/// The work for one page.
struct Run<'a> {
    grddl: &'a Grddl,
    fetcher: &'a Fetcher,
    /// The keys of the documents whose results are being worked out, which a loop comes back to.
    in_progress: HashSet<String>,
    documents_left: usize,
}

impl Run<'_> {
    /// Boxed, because a profile's own result is needed to find the transformations that it names.
    fn add_result<'s>(
        &'s mut self,
        text: &'s str,
        zone: Zone,
        graph: &'s mut Graph,
    ) -> BoxFuture<'s, ()> {
        async move {
            match Source::read(text, graph.page.as_str()) {
                Ok(source) => {
                    let transformations = self.transformations_of(&source, zone, graph).await;
                    self.apply_all(&transformations, text, &source, graph).await;
                }
                Err(problem) => graph.problems.push(problem),
            }
        }
        .boxed()
    }

    /// Those that the source names itself, and then those of its profiles and its namespace.
    async fn transformations_of(
        &mut self,
        source: &Source,
        zone: Zone,
        graph: &mut Graph,
    ) -> Vec<Transformation> {
        let named_here = |url: &String| Transformation {
            url: url.clone(),
            least_zone: zone,
        };
        let mut transformations: Vec<_> = source.transformations.iter().map(named_here).collect();

        let own_key = iri_key(graph.page.as_str()).to_owned();
        self.in_progress.insert(own_key.clone());
        for (urls, property) in [
            (source.profiles.as_slice(), PROFILE_TRANSFORMATION),
            (source.namespace.as_slice(), NAMESPACE_TRANSFORMATION),
        ] {
            for url in urls {
                if BuiltIn::named(url).is_some() {
                    transformations.push(named_here(url));
                } else {
                    let problems = &mut graph.problems;
                    transformations.extend(self.named_by(url, property, zone, problems).await);
                }
            }
        }
        self.in_progress.remove(&own_key);
        transformations
    }

    /// The transformations that a profile or namespace document gives to all who use it.
    async fn named_by(
        &mut self,
        url: &str,
        property: &str,
        least_zone: Zone,
        problems: &mut Vec<String>,
    ) -> Vec<Transformation> {
        if self.in_progress.contains(iri_key(url)) || Address::resolve(None, url).is_none() {
            return Vec::new();
        }
        let document = match self.download(url, least_zone).await {
            Ok(document) => document,
            Err(problem) => {
                problems.push(format!("{url} {problem}"));
                return Vec::new();
            }
        };
        let mut graph = Graph::new(document.url.as_str(), url);
        self.in_progress.insert(iri_key(url).into());
        self.add_result(&document.text, document.zone, &mut graph)
            .await;
        self.in_progress.remove(iri_key(url));
        for problem in &graph.problems {
            problems.push(format!("{url}: {problem}"));
        }

        let own_keys = [iri_key(url), iri_key(document.url.as_str())];
        let mut transformations = Vec::new();
        for triple in graph.triples.iter() {
            if triple.predicate.as_str().strip_prefix(NAMESPACE) == Some(property)
                && let NamedOrBlankNode::NamedNode(subject) = &triple.subject
                && own_keys.contains(&iri_key(subject.as_str()))
                && let Term::NamedNode(object) = &triple.object
            {
                transformations.push(Transformation {
                    url: object.as_str().into(),
                    least_zone: document.zone,
                });
            }
        }
        transformations
    }

    /// Applies each transformation once: the stylesheets first, and then the built-in ones.
    async fn apply_all(
        &mut self,
        transformations: &[Transformation],
        text: &str,
        source: &Source,
        graph: &mut Graph,
    ) {
        let mut built_ins = Vec::new();
        if source.is_rdf {
            built_ins.push(BuiltIn::EmbeddedRdf);
        }
        let mut seen = HashSet::default();
        for Transformation { url, least_zone } in transformations {
            if !seen.insert(url) {
                continue;
            }
            if let Some(built_in) = BuiltIn::named(url) {
                if !built_ins.contains(&built_in) {
                    built_ins.push(built_in);
                }
                continue;
            }
            match self.run_stylesheet(source, url, *least_zone).await {
                Ok(rdf) => add_rdf_xml(graph, &rdf, &source.base, &format!("the result of {url}")),
                Err(problem) => {
                    let problem = format!("the transformation {url} {problem}");
                    graph.problems.push(problem);
                }
            }
        }
        for built_in in built_ins {
            built_in.apply(text, source, graph);
        }
    }

    /// Imports come to light only when libxslt asks for them, so it is run again with each one.
    async fn run_stylesheet(
        &mut self,
        source: &Source,
        url: &str,
        mut least_zone: Zone,
    ) -> Result<String, String> {
        let mut job = Job {
            source_url: source.base.clone(),
            source_xml: source.xml.clone(),
            stylesheets: Vec::new(),
        };
        let mut wanted = url.to_owned();
        loop {
            let prefix = if job.stylesheets.is_empty() {
                String::new()
            } else {
                format!("imports {wanted}, which ")
            };
            let stylesheet = self
                .download(&wanted, least_zone)
                .await
                .map_err(|problem| format!("{prefix}{problem}"))?;
            let xml = xml::repair(&stylesheet.text)
                .map_err(|problem| format!("{prefix}is refused: {problem}"))?;
            job.stylesheets.push(Stylesheet {
                requested_url: wanted,
                url: stylesheet.url.to_string(),
                xml,
            });
            least_zone = least_zone.max(stylesheet.zone);
            match xslt::run(&job).await {
                Reply::Output(rdf) => return Ok(rdf),
                Reply::Needs(import) => wanted = import,
                Reply::Failed(problem) => return Err(problem),
            }
        }
    }

    async fn download(&mut self, url: &str, least_zone: Zone) -> Download {
        let Some(url) = Address::resolve(None, url) else {
            return Err("is not on the web, and files are never read".into());
        };
        if self.documents_left == 0 {
            return Err(format!(
                "is past the limit of {MAX_DOCUMENTS} documents for one page"
            ));
        }
        self.documents_left -= 1;
        let cached = self.grddl.cache_entry(&url, least_zone);
        let fetch = || fetch_document(self.fetcher, &url, least_zone);
        cached.get_or_init(fetch).await.clone()
    }
}

async fn fetch_document(fetcher: &Fetcher, url: &Address, least_zone: Zone) -> Download {
    let (url, response) = fetcher
        .download(url, least_zone, AcceptedTypes::Text)
        .await
        .map_err(|cause| format!("could not be read: {cause}"))?;
    Ok(Arc::new(Document {
        url,
        text: response.text().into_owned(),
        zone: response.zone,
    }))
}

/// Adds the triples of some RDF/XML. `what` names it in a note of a problem.
fn add_rdf_xml(graph: &mut Graph, rdf_xml: &str, base: &str, what: &str) {
    match xml::repair(rdf_xml) {
        Ok(repaired) => {
            let repaired = repaired.replace(" xml:lang=\"\"", "");
            let parser = oxrdfio::RdfFormat::RdfXml.into();
            graph.parse(parser, base, repaired.as_bytes(), what, None);
        }
        Err(problem) => graph.problems.push(format!("{what}: {problem}")),
    }
}
