//! The user's word on which pages are one person, and which are blocked.

use std::sync::Arc;

use super::Exclusions;
use crate::address::Address;
use crate::parse::line_file;

/// From lines such as `same URL URL`, `different URL URL` and `block URL`. It is cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Overrides {
    same: Arc<[Pair]>,
    different: Arc<[Pair]>,
    blocked: Arc<Exclusions>,
}

struct Pair([NamedPage; 2]);

struct NamedPage {
    url: Address,
    key: String,
}

impl Pair {
    fn parse(one: &str, other: &str) -> Result<Self, String> {
        let page = |text: &str| match text.parse::<Address>() {
            Ok(url) => Ok(NamedPage {
                key: url.key(),
                url,
            }),
            Err(error) => Err(error.to_string()),
        };
        Ok(Self([page(one)?, page(other)?]))
    }

    /// The page that is paired with the one that has this key.
    fn partner_of(&self, key: &str) -> Option<&NamedPage> {
        match &self.0 {
            [one, other] if one.key == key => Some(other),
            [one, other] if other.key == key => Some(one),
            _ => None,
        }
    }
}

/// A host's subdomains and all under a page are blocked anyway, so a `*` for those adds nothing.
fn place_to_block(text: &str) -> Result<Address, String> {
    if let Some((name, server)) = text
        .strip_prefix('@')
        .and_then(|handle| handle.split_once('@'))
    {
        return place_to_block(&format!("{server}/@{name}"));
    }
    let place = text
        .trim_start_matches("*.")
        .trim_start_matches('.')
        .trim_end_matches("/*");
    if place.contains('*') || !place.contains(['.', ':']) {
        return Err(format!("{text:?} is not a host or a page"));
    }
    let url = place
        .parse::<Address>()
        .map_err(|error| error.to_string())?;
    Ok(url.at_home_server())
}

impl Overrides {
    pub const FILE: &str = "overrides.txt";

    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut same = Vec::new();
        let mut different = Vec::new();
        let mut blocked = Exclusions::default();
        for (number, line) in line_file::lines(bytes) {
            let words: Vec<&str> = line_file::words(&line).collect();
            let (pairs, one, other) = match words[..] {
                [] => continue,
                [verb, place] if verb.eq_ignore_ascii_case("block") => {
                    let place = place_to_block(place);
                    blocked.add_place(place.map_err(|error| format!("line {number}: {error}"))?);
                    continue;
                }
                [verb, one, other] if verb.eq_ignore_ascii_case("same") => (&mut same, one, other),
                [verb, one, other] if verb.eq_ignore_ascii_case("different") => {
                    (&mut different, one, other)
                }
                _ => {
                    return Err(format!(
                        "line {number}: {line:?} should be `same URL URL`, `different URL URL` or `block URL`"
                    ));
                }
            };
            pairs.push(Pair::parse(one, other).map_err(|error| format!("line {number}: {error}"))?);
        }

        let overrides = Self {
            same: same.into(),
            different: different.into(),
            blocked: blocked.into(),
        };
        for Pair([one, other]) in &*overrides.same {
            if overrides.are_different(&one.key, &other.key) {
                let (one, other) = (&one.url, &other.url);
                return Err(format!(
                    "{one} and {other} are said to be both the same and different"
                ));
            }
        }
        Ok(overrides)
    }

    pub fn blocked(&self) -> &Exclusions {
        &self.blocked
    }

    pub fn blocks(&self, url: &Address) -> bool {
        self.blocked.contains(url)
    }

    /// Whether it says nothing of who is who.
    pub fn is_empty(&self) -> bool {
        self.same.is_empty() && self.different.is_empty()
    }

    /// The pages said to be the same person as the page with this key.
    pub fn same_as<'s>(&'s self, key: &'s str) -> impl Iterator<Item = &'s Address> {
        let partners = self.same.iter().filter_map(|pair| pair.partner_of(key));
        partners.map(|page| &page.url)
    }

    /// Takes two keys.
    pub fn are_different(&self, one: &str, other: &str) -> bool {
        let mut partners = self
            .different
            .iter()
            .filter_map(|pair| pair.partner_of(one));
        partners.any(|page| page.key == other)
    }

    /// Whether the page with this key is said to differ from any other.
    pub fn sets_apart(&self, key: &str) -> bool {
        self.different
            .iter()
            .any(|pair| pair.partner_of(key).is_some())
    }
}
