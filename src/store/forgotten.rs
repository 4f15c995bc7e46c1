//! People who are to be forgotten, known only by hashes of their addresses.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::{Folder, Outcome, Record, StateError};
use crate::address::Address;
use crate::extract::{Card, Field, List, Page, Review};

/// The SHA-256 of a key or a mail address, in hexadecimal.
type Hash = String;

/// The file has a line for each hash, marked as each field says.
#[derive(Clone, Default)]
pub(crate) struct Forgotten {
    /// `HASH`: a page.
    pages: BTreeSet<Hash>,
    /// `HASH/`: a page and everything under it.
    folders: BTreeSet<Hash>,
    /// `!HASH/`: somebody else's folder within one of those.
    spared: BTreeSet<Hash>,
    /// `@HASH`: a mail address.
    mailboxes: BTreeSet<Hash>,
    /// `?HASH`: one of the pages, which was nobody's when it was forgotten.
    unknown: BTreeSet<Hash>,
}

fn hash(text: &str) -> Hash {
    data_encoding::HEXLOWER.encode(&Sha256::digest(text))
}

/// A profile's key is in lower case, and those of the pages under it may not be.
fn folder_hash(key: &str) -> Hash {
    hash(&key.to_lowercase())
}

fn mailbox_hash(address: &str) -> Hash {
    hash(address.to_lowercase().trim_start_matches("mailto:"))
}

impl Forgotten {
    pub const FILE: &str = "forgotten.txt";

    pub fn read(folder: &Folder) -> Result<Self, StateError> {
        let bytes = folder.read(Self::FILE)?.unwrap_or_default();
        let mut forgotten = Self::default();
        for line in String::from_utf8_lossy(&bytes).split_whitespace() {
            let set = if line.starts_with('!') {
                &mut forgotten.spared
            } else if line.starts_with('@') {
                &mut forgotten.mailboxes
            } else if line.starts_with('?') {
                &mut forgotten.unknown
            } else if line.ends_with('/') {
                &mut forgotten.folders
            } else {
                &mut forgotten.pages
            };
            set.insert(line.trim_matches(['!', '@', '?', '/']).into());
        }
        Ok(forgotten)
    }

    pub fn write(&self, folder: &Folder) -> Result<(), StateError> {
        let marked_sets = [
            ("", &self.pages, ""),
            ("", &self.folders, "/"),
            ("!", &self.spared, "/"),
            ("@", &self.mailboxes, ""),
            ("?", &self.unknown, ""),
        ];
        folder.write(Self::FILE, |file| {
            for (before, hashes, after) in marked_sets {
                for hash in hashes {
                    writeln!(file, "{before}{hash}{after}")?;
                }
            }
            Ok(())
        })
    }

    pub fn add_page(&mut self, url: &Address) {
        self.pages.insert(hash(&url.key()));
    }

    pub fn add_unknown(&mut self, url: &Address) {
        self.add_page(url);
        self.unknown.insert(hash(&url.key()));
    }

    pub fn was_unknown(&self, url: &Address) -> bool {
        self.unknown.contains(&hash(&url.key()))
    }

    /// Adds a page and, if it is a folder, everything under it.
    pub fn add_with_all_under(&mut self, url: &Address) {
        self.add_page(url);
        if url.is_folder() {
            self.spared.remove(&folder_hash(&url.key()));
            self.folders.insert(folder_hash(&url.key()));
        }
    }

    /// Keeps a page and everything under it out of the forgotten folder that it lies in.
    pub fn spare(&mut self, url: &Address) {
        self.spared.insert(folder_hash(&url.key()));
    }

    pub fn add_mailbox(&mut self, address: &str) {
        self.mailboxes.insert(mailbox_hash(address));
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    pub fn contains(&self, url: &Address) -> bool {
        if self.is_empty() {
            return false;
        }
        let key = url.key();
        // A profile is not part of its platform's front page.
        self.pages.contains(&hash(&key))
            || (url.account().is_none() && self.has_folder_around(&key))
    }

    /// The nearest folder decides. A `~name` or `@name` is not part of the folder above it.
    fn has_folder_around(&self, key: &str) -> bool {
        if self.folders.is_empty() {
            return false;
        }
        let mut folder = key.split('?').next().unwrap_or_default();
        loop {
            let hash = folder_hash(folder);
            if self.spared.contains(&hash) {
                return false;
            }
            if self.folders.contains(&hash) {
                return true;
            }
            match folder.rsplit_once('/') {
                Some((parent, name)) if !name.starts_with(['~', '@']) => folder = parent,
                _ => return false,
            }
        }
    }

    /// Whether `text` is one of their URLs or mail addresses.
    fn is_their_url(&self, text: &str) -> bool {
        if text.contains('@') && self.mailboxes.contains(&mailbox_hash(text)) {
            return true;
        }
        Address::resolve(None, text).is_some_and(|url| self.contains(&url))
    }

    /// Removes every link to them, with its text, and every card, review and statement that points
    /// to them.
    pub fn scrub(&self, record: &mut Record) {
        if self.is_empty() {
            return;
        }
        match &mut record.outcome {
            Outcome::Redirect(target)
            | Outcome::List(List::Feed {
                site: Some(target), ..
            }) if self.contains(target) => {
                record.outcome = Outcome::Forgotten;
            }
            Outcome::Page(page) => self.scrub_page(page),
            Outcome::List(list) => self.scrub_list(list),
            Outcome::Redirect(_) | Outcome::Failed(_) | Outcome::Forgotten => {}
        }
    }

    fn scrub_list(&self, list: &mut List) {
        let is_theirs = |url: &Address| self.contains(url);
        match list {
            List::Feed { blogroll, .. } => {
                blogroll.take_if(|url| is_theirs(url));
            }
            List::People {
                sections, includes, ..
            } => {
                includes.retain(|url| !is_theirs(url));
                sections.retain(|section| !section.owner.iter().any(is_theirs));
                for section in sections {
                    let entries = &mut section.entries;
                    entries.retain(|entry| !entry.site.iter().chain(&entry.file).any(is_theirs));
                }
            }
        }
    }

    fn scrub_page(&self, page: &mut Page) {
        // No `..`, so that a new field cannot escape.
        let Page {
            partial: _,
            noindex: _,
            hidden_name: _,
            nofollow: _,
            title: _,
            author: _,
            site_name: _,
            owner,
            other_cards,
            claims,
            links,
            blogroll,
            subpages,
            lists,
            feeds,
            comment_feeds,
            profile_on: _,
            is_business: _,
            reviews,
            events,
            statements,
        } = page;
        other_cards.retain(|card| !self.is_their_card(card));
        for card in other_cards.iter_mut().chain(owner) {
            card.fields.retain(|(_, value)| !self.mentions_them(value));
        }
        claims.retain(|url| !self.contains(url));
        feeds.retain(|url| !self.contains(url));
        comment_feeds.retain(|url| !self.contains(url));
        links.retain(|link| !self.contains(&link.to));
        blogroll.retain(|link| !self.contains(&link.to));
        subpages.retain(|subpage| !self.contains(&subpage.url));
        lists.retain(|list| !self.contains(&list.url));
        reviews.retain(|review| !self.is_by_or_of_them(review));
        events.retain(|event| !event.url.as_ref().is_some_and(|url| self.is_their_url(url)));
        let review_texts = reviews
            .iter_mut()
            .flat_map(|review| [&mut review.title, &mut review.text]);
        let event_texts = events.iter_mut().flat_map(|event| {
            [
                &mut event.summary,
                &mut event.location,
                &mut event.description,
            ]
        });
        for text in review_texts.chain(event_texts) {
            text.take_if(|text| self.mentions_them(text));
        }
        *statements = self.scrub_statements(statements);
    }

    fn is_their_card(&self, card: &Card) -> bool {
        let fields = [Field::Url, Field::Uid, Field::Email];
        let mut urls = fields.into_iter().flat_map(|field| card.get(field));
        urls.any(|url| self.is_their_url(url))
    }

    fn mentions_them(&self, text: &str) -> bool {
        let mut words = text.split_whitespace();
        words.any(|word| {
            self.is_their_url(word.trim_matches(['(', ')', '<', '>', ',', '.', ';', ':', '!', '?']))
        })
    }

    fn is_by_or_of_them(&self, review: &Review) -> bool {
        let is_by_them = review
            .reviewer_url
            .as_ref()
            .is_some_and(|url| self.contains(url));
        is_by_them
            || review
                .item
                .url
                .as_ref()
                .is_some_and(|url| self.is_their_url(url))
    }

    /// A node that points to them may be them, so all that is said of it goes.
    fn scrub_statements(&self, ntriples: &str) -> String {
        fn subject(line: &str) -> &str {
            line.split(' ').next().unwrap_or_default()
        }
        let points_to_them = |line: &&str| {
            let mut terms = line.split(['<', '>', '"']);
            terms.any(|term| {
                (term.starts_with("http") || term.contains('@')) && self.is_their_url(term)
            })
        };
        let theirs: BTreeSet<&str> = ntriples
            .lines()
            .filter(points_to_them)
            .map(subject)
            .collect();
        let lines = ntriples.split_inclusive('\n');
        lines
            .filter(|line| !theirs.contains(subject(line)))
            .collect()
    }
}
