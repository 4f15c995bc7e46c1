//! The URLs that the user wants left alone.

use foldhash::{HashMap, HashSet};
use wildmatch::WildMatchPattern;

use super::{Overrides, Scope};
use crate::address::Address;

/// A `?` in one is itself, since URLs are full of them.
type Pattern = WildMatchPattern<'*', '\0'>;

enum Rule {
    /// `spam.example`: a host with its subdomains.
    Host(String),
    /// `social.example/@eve`: a page and all under it.
    Page(Address),
    /// `*.spam.example`: a pattern for the host, or for the whole URL.
    HostOrUrl(Pattern),
    /// Any other pattern, for the URL with or without its scheme.
    Url(Pattern),
}

impl Rule {
    fn for_place(url: Address) -> Self {
        if url.is_site_root() {
            Self::Host(url.site().into())
        } else {
            Self::Page(url)
        }
    }

    fn parse(text: &str) -> Self {
        // `.spam.example` is how proxies' lists write a domain.
        let text = text.trim_start_matches('.');
        let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
        let is_pattern = text.contains('*') || (!scheme.is_empty() && rest.contains('/'));
        match text.parse::<Address>() {
            Ok(url) if !is_pattern => Self::for_place(url),
            Ok(url) if !text.contains('*') => Self::Url(Pattern::new(url.as_str())),
            // `*.pl` is for a kind of file, and not for Poland.
            _ if text
                .strip_prefix("*.")
                .is_some_and(|host| host.contains('.')) =>
            {
                Self::HostOrUrl(Pattern::new(text))
            }
            _ => Self::Url(Pattern::new(text)),
        }
    }
}

fn matches_url(pattern: &Pattern, url: &Address) -> bool {
    let (_scheme, rest) = url.as_str().split_once("://").unwrap_or_default();
    [url.as_str(), rest, rest.trim_start_matches("www.")]
        .iter()
        .any(|spelling| pattern.matches(spelling))
}

/// A block list may be long, so hosts and pages are looked up and not searched for.
#[derive(Clone, Default)]
pub(crate) struct Exclusions {
    hosts: HashSet<String>,
    pages_by_site: HashMap<String, Vec<Address>>,
    host_patterns: Vec<Pattern>,
    url_patterns: Vec<Pattern>,
}

impl Exclusions {
    /// All that is not to be fetched: what is excluded, and what is blocked.
    pub fn of(scope: &Scope, overrides: &Overrides) -> Self {
        let mut exclusions = overrides.blocked().clone();
        for text in &scope.exclude {
            exclusions.add(Rule::parse(text.trim()));
        }
        exclusions
    }

    /// Adds a host with its subdomains, or a page with all under it.
    pub(super) fn add_place(&mut self, url: Address) {
        self.add(Rule::for_place(url));
    }

    fn add(&mut self, rule: Rule) {
        match rule {
            Rule::Host(host) => {
                self.hosts.insert(host);
            }
            Rule::Page(page) => self
                .pages_by_site
                .entry(page.site().into())
                .or_default()
                .push(page),
            Rule::HostOrUrl(pattern) => {
                self.host_patterns.push(pattern.clone());
                self.url_patterns.push(pattern);
            }
            Rule::Url(pattern) => self.url_patterns.push(pattern),
        }
    }

    pub fn contains(&self, url: &Address) -> bool {
        let is_page =
            |page: &Address| url.key() == page.key() || (page.is_folder() && url.is_inside(page));
        (!self.hosts.is_empty()
            && (self.has_domain_of(url.site()) || self.has_domain_of(url.host())))
            || (!self.pages_by_site.is_empty()
                && self
                    .pages_by_site
                    .get(url.site())
                    .is_some_and(|pages| pages.iter().any(is_page)))
            || self
                .host_patterns
                .iter()
                .any(|pattern| pattern.matches(url.host()))
            || self
                .url_patterns
                .iter()
                .any(|pattern| matches_url(pattern, url))
    }

    fn has_domain_of(&self, host: &str) -> bool {
        let host = Some(host.trim_end_matches('.'));
        let mut domains = std::iter::successors(host, |host| Some(host.split_once('.')?.1));
        domains.any(|domain| self.hosts.contains(domain))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_a_rule_matches_what_it_seems_to() {
        for (rule, inside, outside) in [
            (
                "Spam.example",
                "http://a.spam.example:8080/x",
                "nospam.example",
            ),
            (
                "www.spam.example/",
                "spam.example/x",
                "ada.example/spam.example",
            ),
            (
                "https://spam.example",
                "http://spam.example/x",
                "ada.example",
            ),
            (
                "social.example/@eve",
                "social.example/@Eve/1",
                "social.example/@evelyn",
            ),
            (
                "host.example/eve.html",
                "http://host.example/eve.html",
                "host.example/bo.html",
            ),
            (
                "https://bo.example/",
                "https://bo.example/",
                "https://bo.example/x",
            ),
            (".spam.example", "spam.example", "nospam.example"),
            (
                "http://BO.example/",
                "http://bo.example/",
                "http://bo.example/x",
            ),
            ("spam.example/*", "www.spam.example/x", "a.spam.example"),
            ("*.spam.example", "a.spam.example/x", "spam.example"),
            ("*.pl", "ada.example/form.pl", "example.pl"),
            ("*?page=*", "ada.example/?page=2", "ada.example/xpage=2"),
        ] {
            let mut exclusions = Exclusions::default();
            exclusions.add(Rule::parse(rule));
            let rule_matches = |url: &str| exclusions.contains(&url.parse().unwrap());
            assert!(rule_matches(inside) && !rule_matches(outside), "{rule}");
        }
    }
}
