//! How many requests one seed or friend link may cost, whatever its pages claim.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::RedirectChain;
use crate::address::Address;

const FRIEND_REQUESTS: usize = 80;
const SEED_REQUESTS: usize = 400;
/// Kept back for what is not known in time: the lists that feeds and lists name, and the redirects of lists
/// and of robots.txt.
const RESERVE: usize = 8;

pub(super) struct RequestBudget {
    pub is_for_seed: bool,
    /// The hash of each URL, and of each origin for its robots.txt.
    requests: HashSet<u64>,
}

fn requests_for(url: &Address) -> [u64; 2] {
    [url.as_str(), url.origin()].map(|text| xxh3_64(text.as_bytes()))
}

impl RequestBudget {
    /// What is left once the link itself has been followed.
    pub fn after(link: &RedirectChain, is_for_seed: bool) -> Self {
        let urls = std::iter::once(link.start).chain(&link.redirects);
        Self {
            is_for_seed,
            requests: urls.flat_map(requests_for).collect(),
        }
    }

    /// Counts a URL that is asked for in any case.
    pub fn spend(&mut self, url: &Address) {
        self.requests.extend(requests_for(url));
    }

    pub fn spend_on_redirect_from(&mut self, url: &Address) {
        self.requests.insert(!xxh3_64(url.as_str().as_bytes()));
    }

    /// Counts a URL if there is room for it.
    pub fn try_spend(&mut self, url: &Address) -> bool {
        let limit = if self.is_for_seed {
            SEED_REQUESTS
        } else {
            FRIEND_REQUESTS
        };
        let cost = self.cost(url);
        if cost > 0 && self.requests.len() + cost > limit - RESERVE {
            return false;
        }
        self.spend(url);
        true
    }

    /// How many more requests a URL would take.
    pub fn cost(&self, url: &Address) -> usize {
        let is_new = |request: &&u64| !self.requests.contains(request);
        requests_for(url).iter().filter(is_new).count()
    }
}
