//! What decides who is in a circle, apart from the pages themselves.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::extract::Ties;

/// Where a circle starts and how far it goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    /// The people at 0 hops. A feed or a FOAF file stands for its site.
    pub seeds: Vec<Address>,
    /// People whom the first seed follows, beyond those on their pages. The public circle is drawn
    /// without these.
    pub links: Vec<Address>,
    /// What else is known of some of the seeds and links.
    pub labels: BTreeMap<Address, Label>,
    /// The most friend links between a seed and anyone in the circle.
    pub depth: u32,
    /// The kinds of link that count.
    pub follow: Ties,
    /// URLs that are not fetched: hosts with their subdomains, pages with all under them, or patterns
    /// in which `*` stands for anything.
    pub exclude: Vec<String>,
    /// The most URLs to read, stored ones included.
    pub max_pages: Option<usize>,
    /// Pages that are read for their reviews and events, without their owners joining.
    pub read: Vec<Address>,
    /// How many more pages of each member's own site are read.
    pub sweep: usize,
    /// Use only stored pages, and make no request. Another spelling of a URL then stands in for a
    /// missing one.
    pub offline: bool,
}

/// What a file of people says of one of them. Their own pages count for more.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// What it calls them.
    pub name: Option<String>,
    /// Their feed.
    pub feed: Option<Address>,
}

impl Default for Scope {
    fn default() -> Self {
        Self {
            seeds: Vec::new(),
            links: Vec::new(),
            labels: BTreeMap::new(),
            depth: 2,
            follow: Ties::ALL,
            exclude: Vec::new(),
            max_pages: None,
            read: Vec::new(),
            sweep: 0,
            offline: false,
        }
    }
}

impl Scope {
    pub(crate) fn followed_links(&self) -> &[Address] {
        if self.depth > 0 && self.follow.contains(Ties::FOLLOW) {
            &self.links
        } else {
            &[]
        }
    }

    /// A label holds a name, which must go when its person is forgotten.
    pub(crate) fn drop_unused_labels(&mut self) {
        let given: foldhash::HashSet<&Address> = self.seeds.iter().chain(&self.links).collect();
        self.labels.retain(|url, _| given.contains(url));
    }
}
