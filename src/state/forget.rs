//! Removing a person for good.

use foldhash::HashSet;

use super::{State, history};
use crate::address::Address;
use crate::circle::{Circle, Person};
use crate::extract::{Field, List, Page, names_differ};
use crate::fetch::MAX_REDIRECTS;
use crate::parse::{html, line_file};
use crate::plan::{Overrides, Scope};
use crate::store::{Forgotten, Outcome, StateError, Store, Writer};

/// This file is there from when the hashes are written until all other files are clean.
const UNFINISHED: &str = "forgetting";

impl State {
    /// Removes the person at `url`, everything under their pages and every link to them from the
    /// state, and never fetches those pages again.
    ///
    /// Returns the pages that were theirs. If the state knows nothing of `url`, that is none, and
    /// only that one address is forgotten.
    pub fn forget(&self, url: &Address) -> Result<Vec<Address>, StateError> {
        if !self.folder.has_pages() {
            return Err(self.folder.missing());
        }
        let writer = self.writer(&mut |_| {})?;
        let store = &writer.store;
        let mut forgotten = Forgotten::read(&self.folder)?;
        let mut pages = Vec::new();
        if forgotten.contains(url) && !forgotten.was_unknown(url) {
            pages.push(url.clone());
            forgotten.add_with_all_under(url);
        } else if let Some(circle) = self.circle_around(url, store)?
            && let Some(person) = circle.find(url)
        {
            pages.extend(person.pages().cloned());
            let own_pages = read_pages(person, store)?;
            self.add_own_pages(&mut forgotten, person, &own_pages, &circle)?;
            add_own_files(&mut forgotten, &own_pages, store)?;
            add_pointers(&mut forgotten, person, &circle, store)?;
            remove_claimed_pages(person, &circle, store)?;
            remove_claiming_pages(&forgotten, &circle, store)?;
            forgotten.add_page(url);
        } else {
            forgotten.add_unknown(url);
        }

        // The hashes go first. After a kill they hide the person already, and the next writer
        // finishes the job.
        self.folder.write(UNFINISHED, |_| Ok(()))?;
        forgotten.write(&self.folder)?;
        self.finish_forget(writer)?.close()?;
        Ok(pages)
    }

    /// The last crawl's circle with no limit on pages, and with whoever is at `url`. `None` if no
    /// stored page is there, or points there.
    fn circle_around(&self, url: &Address, store: &Store) -> Result<Option<Circle>, StateError> {
        let mut scope = Scope {
            exclude: Vec::new(),
            max_pages: None,
            ..self.scope()?
        };
        let circle = self.unsaved_circle(self.inputs(store, scope.clone())?)?;
        if circle.find(url).is_some() {
            return Ok(Some(circle));
        }

        // They may be stored from an earlier crawl, so they are a seed here.
        let mut only_this = Forgotten::default();
        only_this.add_page(url);
        let mut is_known = false;
        scope.seeds.push(url.clone());
        store.each(|stored, record| {
            if only_this.contains(&stored) {
                scope.seeds.push(stored);
                is_known = true;
            } else if !is_known {
                let mut scrubbed = record.clone();
                only_this.scrub(&mut scrubbed);
                is_known = scrubbed != record;
            }
        })?;
        if !is_known {
            return Ok(None);
        }
        self.unsaved_circle(self.inputs(store, scope)?).map(Some)
    }

    fn add_own_pages(
        &self,
        forgotten: &mut Forgotten,
        person: Person,
        own_pages: &[Page],
        circle: &Circle,
    ) -> Result<(), StateError> {
        for url in person.pages().chain(person.old_addresses()) {
            forgotten.add_with_all_under(url);
        }
        // A home page that is a file has nothing under it, and a subpage may be unread.
        for subpage in own_pages.iter().flat_map(|page| &page.subpages) {
            let is_theirs = person.main_pages().any(|own| subpage.url.is_under(own));
            if is_theirs && circle.find(&subpage.url).is_none() {
                forgotten.add_with_all_under(&subpage.url);
            }
        }
        let profile = person.profile();
        for (post, _) in profile.posts() {
            forgotten.add_page(post);
        }
        for mailbox in profile.card().get(Field::Email) {
            if !person.shares_mailbox(mailbox) {
                forgotten.add_mailbox(mailbox);
            }
        }

        // The profiles that were theirs before their page died or shut us out.
        let mut former_pages = Vec::new();
        history::each(&self.folder, |listed| {
            if forgotten.contains(listed.home()) {
                former_pages.extend(listed.pages);
            }
        })?;
        for page in former_pages {
            if circle.find(&page).is_none() {
                forgotten.add_with_all_under(&page);
            }
        }

        for other in circle.people() {
            if other != person && is_neighbour(other, person, forgotten) {
                for page in other.pages() {
                    forgotten.spare(page);
                }
            }
        }
        Ok(())
    }

    pub(super) fn has_unfinished_forget(&self) -> bool {
        self.folder.file(UNFINISHED).exists()
    }

    /// Takes everything about those who are forgotten out of the state's files.
    pub(super) fn finish_forget(&self, writer: Writer) -> Result<Writer, StateError> {
        let forgotten = Forgotten::read(&self.folder)?;
        self.erase_from_settings(&forgotten)?;
        self.erase_from_overrides(&forgotten)?;
        self.erase_from_history(&forgotten)?;
        let writer = writer.rewrite(&forgotten)?;
        self.folder.remove(UNFINISHED)?;
        Ok(writer)
    }

    fn erase_from_settings(&self, forgotten: &Forgotten) -> Result<(), StateError> {
        let Some(mut saved) = self.saved_crawl()? else {
            return Ok(());
        };
        let scope = &mut saved.settings.scope;
        scope.seeds.retain(|url| !forgotten.contains(url));
        scope.links.retain(|url| !forgotten.contains(url));
        scope.read.retain(|url| !forgotten.contains(url));
        scope.drop_unused_labels();
        scope
            .exclude
            .retain(|pattern| !mentions(pattern, forgotten));
        self.save_crawl(&saved)?;

        // Both may name their host.
        let mut summary = self.summary()?;
        summary.progress.bottleneck = None;
        if let Some(failure) = &mut summary.failure {
            *failure = "the cause was dropped by `forget`".into();
        }
        self.save_summary(&summary)
    }

    fn erase_from_history(&self, forgotten: &Forgotten) -> Result<(), StateError> {
        history::edit(&self.folder, |mut person| {
            if person.addresses().any(|url| forgotten.contains(url)) {
                return None;
            }
            person.listed_on.take_if(|url| forgotten.contains(url));
            person.linked_seeds.retain(|url| !forgotten.contains(url));
            Some(person)
        })
    }

    fn erase_from_overrides(&self, forgotten: &Forgotten) -> Result<(), StateError> {
        let Some(bytes) = self.folder.read(Overrides::FILE)? else {
            return Ok(());
        };
        let text = html::decode(&bytes, None);
        let lines = text.split_inclusive(['\n', '\r']);
        let kept: String = lines.filter(|line| !mentions(line, forgotten)).collect();
        if kept == text {
            return Ok(());
        }
        self.folder
            .write(Overrides::FILE, |file| file.write_all(kept.as_bytes()))
    }
}

/// Whether something that the user typed names a forgotten page, perhaps within a pattern.
fn mentions(typed: &str, forgotten: &Forgotten) -> bool {
    let mut urls = line_file::words(typed).filter_map(|word| word.trim_matches('*').parse().ok());
    urls.any(|url| forgotten.contains(&url))
}

fn read_pages(person: Person, store: &Store) -> Result<Vec<Page>, StateError> {
    let mut pages = Vec::new();
    for url in person.pages() {
        pages.extend(store.get(url)?.and_then(|record| record.into_page()));
    }
    Ok(pages)
}

/// Whether someone who lives under a forgotten page has a card of their own that names somebody
/// else.
fn is_neighbour(other: Person, person: Person, forgotten: &Forgotten) -> bool {
    if !other.main_pages().any(|page| forgotten.contains(page)) {
        return false;
    }
    let [name, other_name] = [person, other].map(|someone| someone.profile().card().name);
    names_differ(name.as_deref(), other_name.as_deref())
}

/// Adds the feeds and lists that their pages announce, and nobody else's do.
fn add_own_files(
    forgotten: &mut Forgotten,
    own_pages: &[Page],
    store: &Store,
) -> Result<(), StateError> {
    let mut files: HashSet<&Address> = own_pages.iter().flat_map(Page::files).collect();
    store.each(|url, record| {
        for file in record.page().into_iter().flat_map(Page::files) {
            if files.contains(file) && !forgotten.contains(&url) {
                files.remove(file);
            }
        }
    })?;
    for file in files {
        forgotten.add_page(file);
    }
    Ok(())
}

/// A page that they claim is likely theirs, and was fetched for their sake alone. But anyone can
/// claim any page, so it is not forgotten for good.
fn remove_claimed_pages(person: Person, circle: &Circle, store: &Store) -> Result<(), StateError> {
    for claim in person.profile().claims() {
        for url in claim.redirects.iter().chain([&claim.url]) {
            if circle.find(url).is_none() {
                store.remove(url)?;
            }
        }
    }
    Ok(())
}

/// A page that claims theirs and is nobody's in the circle is likely a profile from before their
/// home page died. It is not forgotten for good, for the same reason.
fn remove_claiming_pages(
    forgotten: &Forgotten,
    circle: &Circle,
    store: &Store,
) -> Result<(), StateError> {
    let mut claiming = Vec::new();
    store.each(|url, record| {
        let mut claims = record.page().into_iter().flat_map(|page| &page.claims);
        if claims.any(|claim| forgotten.contains(claim)) && circle.find(&url).is_none() {
            claiming.push(url);
        }
    })?;
    claiming.iter().try_for_each(|url| store.remove(url))
}

/// Adds the redirects and feeds that do nothing but lead to them.
fn add_pointers(
    forgotten: &mut Forgotten,
    person: Person,
    circle: &Circle,
    store: &Store,
) -> Result<(), StateError> {
    let mut pointers = Vec::new();
    store.each(|url, record| {
        if let Outcome::Redirect(target)
        | Outcome::List(List::Feed {
            site: Some(target), ..
        }) = record.outcome
        {
            pointers.push((url, target));
        }
    })?;
    let is_somebody_elses = |url: &Address| {
        let owner = circle.find(url);
        owner.is_some_and(|owner| owner != person && owner.problem().is_none())
    };
    // Each pass reaches one redirect further back.
    for _ in 0..MAX_REDIRECTS {
        let leads_to_them = |(url, target): &mut (Address, Address)| {
            forgotten.contains(target) && !is_somebody_elses(url)
        };
        let found: Vec<_> = pointers.extract_if(.., leads_to_them).collect();
        if found.is_empty() {
            break;
        }
        for (url, _) in &found {
            forgotten.add_page(url);
        }
    }
    Ok(())
}
