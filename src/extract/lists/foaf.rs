//! FOAF files, in RDF/XML or Turtle.

use foldhash::{HashMap, HashSet};
use oxrdf::vocab::rdfs;
use oxrdf::{Quad, Term};
use oxrdfio::{RdfFormat, RdfParser};

use super::{Content, Definition, Entry, Section, name};
use crate::address::Address;
use crate::extract::links::media_type;
use crate::extract::syntaxes::size_of_triple;
use crate::extract::{MAX_LINKS, Ties};
use crate::parse::html::Element;
use crate::parse::xml;

const FOAF: &str = "http://xmlns.com/foaf/0.1/";
/// The properties that give a person's page, best first.
const PAGE_PROPERTIES: [&str; 4] = ["homepage", "weblog", "openid", "isPrimaryTopicOf"];

/// In bytes. A file whose names may grow to more when they are written out is not read.
const MAX_TURTLE_GROWTH: usize = 256 << 20;
/// In bytes. Each statement repeats its subject, and those past this much are not read.
const MAX_STATEMENTS: usize = 64 << 20;

pub(super) const DEFINITION: Definition = Definition {
    tie: Ties::FOAF,
    is_announced_by,
    read,
};

fn is_announced_by(link: Element) -> bool {
    if link.has_rel("meta") {
        return has_rdf_type(link) || mentions_foaf(link);
    }
    // An RSS 1.0 feed is an RDF alternate too.
    link.has_rel("alternate") && has_rdf_type(link) && mentions_foaf(link)
}

fn has_rdf_type(link: Element) -> bool {
    matches!(&*media_type(link), "application/rdf+xml" | "text/turtle")
}

fn mentions_foaf(link: Element) -> bool {
    ["title", "href"]
        .iter()
        .filter_map(|attribute| link.attribute(attribute))
        .any(|value| value.to_ascii_lowercase().contains("foaf"))
}

/// `None` if the text holds no FOAF.
fn read(text: &str, url: &Address) -> Option<Content> {
    if text.trim_start().starts_with('{') {
        return None;
    }
    let file = match xml::root_name(text) {
        Some("RDF" | "Person" | "PersonalProfileDocument") => {
            File::parse(&xml::repair(text).ok()?, RdfFormat::RdfXml, url)
        }
        None if text.contains(FOAF) && turtle_growth(text, url) <= MAX_TURTLE_GROWTH => {
            File::parse(text, RdfFormat::Turtle, url)
        }
        _ => return None,
    };
    if file
        .objects
        .keys()
        .all(|(_, property)| property == "seeAlso")
    {
        return None;
    }
    Some(file.sections(url).into())
}

/// The most bytes that the names in a Turtle file can come to, with prefixes and bases filled in.
///
/// The parser holds any number of them before it gives a statement, so this must be known first.
fn turtle_growth(text: &str, url: &Address) -> usize {
    let iri_length = |before_end: &str| before_end.find('<').map(|start| before_end.len() - start);
    let longest_iri = text.split('>').filter_map(iri_length).max().unwrap_or(0);
    // A base may be relative to the one before it, and a prefix to the base.
    let lower_case = text.to_ascii_lowercase();
    let is_keyword = |after: &&str| !after.starts_with(|c: char| c.is_alphabetic());
    let bases = lower_case.split("base").skip(1).filter(is_keyword).count();
    let longest_name = longest_iri.saturating_mul(1 + bases).min(text.len()) + url.as_str().len();
    let names = memchr::memchr2_iter(b':', b'<', text.as_bytes()).count();
    names.saturating_mul(longest_name)
}

/// The FOAF statements of one file.
#[derive(Default)]
struct File {
    /// By subject and the property's local name.
    objects: HashMap<(Term, String), Vec<Term>>,
    /// The subjects of `knows`, each once and in order.
    knowers: Vec<Term>,
    /// The objects of `knows`.
    known: HashSet<Term>,
    primary_topic: Option<Term>,
    /// Those who have a page, in order.
    page_owners: Vec<Term>,
}

impl File {
    fn parse(text: &str, format: RdfFormat, url: &Address) -> Self {
        let parser = RdfParser::from_format(format).lenient();
        let parser = parser.clone().with_base_iri(url.as_str()).unwrap_or(parser);
        // Every step reads at least a byte, so this ends a parser that repeats one error.
        let steps = parser.for_slice(text.as_bytes()).take(text.len());
        let mut file = Self::default();
        let mut bytes = 0;
        for step in steps {
            bytes += match &step {
                Ok(quad) => size_of_triple(quad.as_ref().into()),
                Err(error) => error.to_string().len(),
            };
            if bytes > MAX_STATEMENTS {
                break;
            }
            if let Ok(quad) = step {
                file.add(quad);
            }
        }
        file
    }

    fn add(&mut self, quad: Quad) {
        let property = match quad.predicate.as_str().strip_prefix(FOAF) {
            Some(property) => property,
            None if quad.predicate == rdfs::SEE_ALSO => "seeAlso",
            None => return,
        };
        let subject = Term::from(quad.subject);
        let key = (subject.clone(), property.to_owned());
        let objects = self.objects.entry(key).or_default();
        if property == "knows" {
            if objects.is_empty() {
                self.knowers.push(subject);
            }
            self.known.insert(quad.object.clone());
        } else if property == "primaryTopic" && self.primary_topic.is_none() {
            self.primary_topic = Some(quad.object.clone());
        } else if PAGE_PROPERTIES.contains(&property) && self.page_owners.last() != Some(&subject) {
            self.page_owners.push(subject);
        }
        objects.push(quad.object);
    }

    fn objects(&self, subject: &Term, property: &str) -> &[Term] {
        let key = (subject.clone(), property.to_owned());
        self.objects.get(&key).map_or(&[], Vec::as_slice)
    }

    /// Whom the file is about: its primary topic, or the only person who knows anyone, or the only
    /// one of those whom nobody knows, or the only one with a page.
    fn main_person(&self) -> Option<&Term> {
        if let Some(topic) = &self.primary_topic {
            return Some(topic);
        }
        if let [only] = &self.knowers[..] {
            return Some(only);
        }
        if let ([], [only]) = (&self.knowers[..], &self.page_owners[..]) {
            return Some(only);
        }
        let mut unknown = self
            .knowers
            .iter()
            .filter(|&knower| !self.known.contains(knower));
        let first = unknown.next()?;
        unknown.next().is_none().then_some(first)
    }

    /// A section for the main person, and then for each other who knows anyone.
    fn sections(&self, url: &Address) -> Vec<Section> {
        let main_person = self.main_person();
        let others = self
            .knowers
            .iter()
            .filter(|&knower| Some(knower) != main_person);

        let mut sections = Vec::new();
        let mut links_left = MAX_LINKS;
        // A file may name one person any number of times.
        let mut entries_by_person = HashMap::default();
        for knower in main_person.into_iter().chain(others) {
            let entries: Vec<_> = self
                .objects(knower, "knows")
                .iter()
                .filter_map(|friend| {
                    let known = entries_by_person.entry(friend);
                    known.or_insert_with(|| self.entry(friend, url)).clone()
                })
                .take(links_left)
                .collect();
            if entries.is_empty() && Some(knower) != main_person {
                continue;
            }
            links_left -= entries.len();
            sections.push(Section {
                owner: self.pages(knower),
                is_default: Some(knower) == main_person,
                entries,
            });
        }
        sections
    }

    fn pages(&self, person: &Term) -> Vec<Address> {
        PAGE_PROPERTIES
            .iter()
            .flat_map(|property| self.objects(person, property))
            .filter_map(|page| Address::resolve(None, text_of(page)?.trim()))
            .take(PAGE_PROPERTIES.len())
            .collect()
    }

    fn entry(&self, person: &Term, file_url: &Address) -> Option<Entry> {
        let site = self.pages(person).into_iter().next();
        let mut file = None;
        if site.is_none() {
            let mut documents = [person].into_iter().chain(self.objects(person, "seeAlso"));
            file = Some(documents.find_map(|iri| document_of(iri, file_url))?);
        }
        let stated_name = ["name", "nick"]
            .iter()
            .find_map(|property| text_of(self.objects(person, property).first()?));
        Some(Entry {
            name: name(stated_name.unwrap_or_default()),
            site,
            file,
        })
    }
}

/// The document of a WebID or a `seeAlso`, unless that is this very file.
fn document_of(iri: &Term, file_url: &Address) -> Option<Address> {
    Address::resolve(None, text_of(iri)?).filter(|document| document != file_url)
}

fn text_of(term: &Term) -> Option<&str> {
    match term {
        Term::NamedNode(node) => Some(node.as_str()),
        Term::Literal(literal) => Some(literal.value()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::test_support::{ada, list_entries, saved, saved_lists};

    #[test]
    fn foaf_gives_the_owners_friends_and_no_hearsay() {
        let turtle = "@prefix : <http://xmlns.com/foaf/0.1/> .
            <#me> :knows [
                :name 'Bo'; :weblog <https://bo.example/>;
                :knows [ :homepage <https://far.example/> ]
            ] .";
        assert_eq!(list_entries(turtle), ["Bo bo.example"]);
    }

    #[test]
    fn stray_ampersands_are_forgiven() {
        let xml = r#"<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
            xmlns="http://xmlns.com/foaf/0.1/"><Person>
            <knows><Person>
                <name>Bo & co</name><homepage r:resource="https://bo.example/"/>
            </Person></knows>
            <knows><Person><homepage r:resource="https://cy.example/?a=1&b"/></Person></knows>
            </Person></r:RDF>"#;
        assert_eq!(
            list_entries(xml),
            ["Bo & co bo.example", " cy.example/?a=1&b"]
        );
    }

    #[test]
    fn turtle_whose_names_would_grow_too_much_is_no_list() {
        let foaf = "@prefix : <http://xmlns.com/foaf/0.1/> . <#me> :knows <https://bo.example/> .";
        let long_prefix = format!("@prefix p: <http://p.example/{}> .", "a".repeat(100_000));
        let growing_base = "@base <a/> .".repeat(20_000);
        for start in [long_prefix, growing_base] {
            let nested = "<#me> p:a ".to_owned() + &"[ p:a ".repeat(10_000);
            assert_eq!(super::read(&format!("{foaf}{start}{nested}"), &ada()), None);
        }
        assert_eq!(list_entries(foaf), [" bo.example"]);
    }

    #[test]
    #[ignore = "needs XFN_CRAWL_DATA"]
    fn saved_files_give_the_entries_that_they_hold() {
        for path in saved_lists("foaf") {
            let text = saved(&path);
            let expected = text.matches("<foaf:knows").count();
            assert_eq!(list_entries(&text).len(), expected, "{path}");
        }
    }
}
