//! From the stored pages to a circle's tables, in five steps: plan, find the members, walk their
//! links, spread trust, and write it all out.

mod judge;
mod link_check;
mod members;
mod trust;
mod walk;
mod write;

use super::Audience;
use super::details::{DataPage, Overview};
use crate::address::{Address, Zone};
use crate::extract::Field;
use crate::plan::{
    Exclusions, Lookup, Overrides, PlannedPages, Planner, Purpose, Scope, StoredPages,
};
use crate::store::columns::ColumnWriter;
use crate::store::{Record, StateError, Store};

/// Raise this when the same pages would give other tables, so that saved circles are built again.
pub(crate) const RULES_VERSION: u32 = 5;

/// The hops of people whom no seed leads to, so that anyone's friends are nearer than they.
const FAR: u32 = 1 << 30;

/// All that a circle depends on.
pub(crate) struct Inputs<'a> {
    pub store: &'a Store,
    pub scope: Scope,
    pub overrides: Overrides,
    /// The home pages of people who are in the circle whether or not a seed leads to them.
    pub unlinked: Vec<Address>,
}

impl<'a> Inputs<'a> {
    pub fn new(store: &'a Store, scope: Scope, overrides: Overrides) -> Self {
        Self {
            store,
            scope,
            overrides,
            unlinked: Vec::new(),
        }
    }

    /// Widens the circle to everyone in the store.
    pub fn with_everyone(mut self) -> Result<Self, StateError> {
        self.store.each(|url, record| {
            if is_someones_home(&url, &record) {
                self.unlinked.push(url);
            }
        })?;
        self.unlinked.sort_unstable();
        self.scope = Scope {
            depth: u32::MAX,
            exclude: Vec::new(),
            max_pages: None,
            offline: true,
            ..self.scope
        };
        Ok(self)
    }

    /// Writes the circle, and then the public one if that differs.
    ///
    /// Hiding a tie is not enough, since hops and trust would still single out whom it leads to.
    pub fn build(&self, out: &mut ColumnWriter) -> Result<(), StateError> {
        let has_private_links = self.draw(Audience::Private, out)?;
        if has_private_links {
            self.draw(Audience::Public, out)?;
        }
        Ok(())
    }

    /// Returns whether the circle has links that the public may not see.
    fn draw(&self, audience: Audience, out: &mut ColumnWriter) -> Result<bool, StateError> {
        let scope = audience.redact_scope(&self.scope);
        let mut planner = Planner::new(&scope, self.overrides.clone());
        for home in &self.unlinked {
            planner.add_link(home, Zone::ANY, FAR);
        }
        planner.advance(
            &mut StoredPages::new(self.store, &self.scope, &self.overrides),
            usize::MAX,
        )?;
        let pages = PlannedPages {
            planner: &planner,
            store: self.store,
        };
        let data_pages = data_pages(pages, &self.scope)?;
        let members = members::resolve(pages, Exclusions::of(&scope, &self.overrides))?;

        let mut graph = walk::walk(self, &scope, audience, &mut planner, &members, out)?;
        trust::spread(&mut graph);

        let overview = Overview {
            data_pages,
            is_damaged: self.store.is_damaged(),
        };
        let has_private_links = graph.has_private_links;
        write::tables(planner, members, graph, &overview, out);
        Ok(has_private_links)
    }
}

/// The pages that are read for their reviews and events alone.
fn data_pages(mut pages: PlannedPages, scope: &Scope) -> Result<Vec<DataPage>, StateError> {
    let mut data_pages = Vec::new();
    for url in scope
        .read
        .iter()
        .filter(|url| !pages.planner.overrides.blocks(url))
    {
        let chain = pages.follow(url, Purpose::page(Zone::ANY))?;
        data_pages.push(DataPage {
            url: chain.end().clone(),
            failure: chain.failure(),
            content: chain.page().map(Into::into).unwrap_or_default(),
        });
    }
    Ok(data_pages)
}

/// An archive holds every post of a site, each with its author's card. Only front pages and
/// profiles start a person, and pages that their own card points to.
fn is_someones_home(url: &Address, record: &Record) -> bool {
    let Some(page) = record.page() else {
        return false;
    };
    let key = url.key();
    let is_personal = page.owner.is_some() || !page.claims.is_empty() || !page.links.is_empty();
    if is_personal && key == url.place() {
        return true;
    }
    let Some(card) = &page.owner else {
        return false;
    };
    let mut card_urls = card
        .get(Field::Url)
        .filter_map(|url| Address::resolve(None, url));
    card_urls.any(|url| url.key() == key)
}
