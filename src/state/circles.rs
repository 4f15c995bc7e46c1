//! Getting a circle: the saved one if it still holds, else a new one.

use xxhash_rust::xxh3::xxh3_128;

use super::State;
use crate::circle::{Circle, Inputs, RULES_VERSION};
use crate::plan::{Overrides, Scope};
use crate::store::columns::Stamp;
use crate::store::{Forgotten, StateError, Store, saved_circle};

impl State {
    /// The circle of the last crawl, as far as it has got. It is empty if pages are stored but
    /// nothing was crawled.
    pub fn circle(&self) -> Result<Circle, StateError> {
        let scope = self.scope()?;
        let stamp = self.stamp_for(&scope)?;
        if let Some(columns) = saved_circle::load(&self.folder, stamp) {
            return Ok(Circle::new(columns, scope, self.overrides()?));
        }
        let store = Store::open(&self.folder)?;
        if self.is_in_use() {
            // It would be out of date at once.
            return self.unsaved_circle(self.inputs(&store, scope)?);
        }
        self.build_and_save(&store, scope, stamp)
    }

    /// Everyone on the stored pages, whether or not the last crawl's seeds lead to them.
    pub fn everyone(&self) -> Result<Circle, StateError> {
        let scope = self.scope()?;
        let store = Store::open(&self.folder)?;
        self.unsaved_circle(self.inputs(&store, scope)?.with_everyone()?)
    }

    /// Differs whenever the circle may.
    pub(crate) fn stamp(&self) -> Result<Stamp, StateError> {
        self.stamp_for(&self.scope()?)
    }

    /// Builds the circle of the last crawl from a writer's store, with all of it flushed.
    pub(super) fn save_circle(&self, store: &Store) -> Result<Circle, StateError> {
        let scope = self.scope()?;
        let stamp = self.stamp_for(&scope)?;
        self.build_and_save(store, scope, stamp)
    }

    /// `stamp` must not be newer than the store, or the circle could pass for that of later pages.
    fn build_and_save(
        &self,
        store: &Store,
        scope: Scope,
        stamp: Stamp,
    ) -> Result<Circle, StateError> {
        let inputs = self.inputs(store, scope)?;
        let columns = saved_circle::save(&self.folder, stamp, &|out| inputs.build(out))?;
        // A `forget` that ran meanwhile could not remove a file that was not there yet.
        if self.stamp().ok() != Some(stamp) {
            saved_circle::remove(&self.folder)?;
        }
        Ok(Circle::new(columns, inputs.scope, inputs.overrides))
    }

    pub(super) fn unsaved_circle(&self, inputs: Inputs) -> Result<Circle, StateError> {
        let columns = saved_circle::unsaved(&self.folder, &|out| inputs.build(out))?;
        Ok(Circle::new(columns, inputs.scope, inputs.overrides))
    }

    pub(super) fn inputs<'s>(
        &self,
        store: &'s Store,
        scope: Scope,
    ) -> Result<Inputs<'s>, StateError> {
        Ok(Inputs::new(store, scope, self.overrides()?))
    }

    pub(super) fn scope(&self) -> Result<Scope, StateError> {
        let saved = self.saved_crawl()?;
        Ok(saved.map(|saved| saved.settings.scope).unwrap_or_default())
    }

    pub(super) fn overrides(&self) -> Result<Overrides, StateError> {
        let bytes = self.folder.read(Overrides::FILE)?.unwrap_or_default();
        Overrides::parse(&bytes).map_err(|problem| StateError::Invalid {
            path: self.folder.file(Overrides::FILE),
            problem,
        })
    }

    /// A hash of all that the user has said about a circle: the scope, the overrides and who is
    /// forgotten.
    pub(super) fn settings_hash(&self, scope: &Scope) -> Result<String, StateError> {
        let overrides = self.folder.read(Overrides::FILE)?;
        let forgotten = self.folder.read(Forgotten::FILE)?;
        Ok(format!("{:032x}", hash(&(scope, overrides, forgotten))))
    }

    /// A hash of the rules, the pages and the settings.
    fn stamp_for(&self, scope: &Scope) -> Result<Stamp, StateError> {
        let rules = (
            env!("CARGO_PKG_VERSION"),
            RULES_VERSION,
            cfg!(target_endian = "little"),
        );
        let journal = self.folder.journal_version()?;
        let inputs = (rules, journal, self.settings_hash(scope)?);
        Ok(Stamp(hash(&inputs).to_le_bytes()))
    }
}

fn hash(value: &impl serde::Serialize) -> u128 {
    xxh3_128(&postcard::to_stdvec(value).expect("memory takes any write"))
}
