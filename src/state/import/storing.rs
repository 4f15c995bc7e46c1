//! From a capture to a stored record.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;

use super::Import;
use crate::address::Address;
use crate::extract::Relevance;
use crate::extract::pipeline::{self, Content, Extraction};
use crate::fetch::warc::Capture;
use crate::store::{Record, StateError};

/// What one capture comes to.
enum Extracted {
    Record(Box<Record>),
    /// It is not wanted, or is a 304, which says nothing without the capture that it confirms.
    Nothing,
    Damaged,
}

impl Import<'_> {
    /// Returns false if it is damaged.
    pub(super) fn store_capture(&self, capture: Capture) -> Result<bool, StateError> {
        let url = capture.url.clone();
        if url.path_and_query() == "/robots.txt" {
            return Ok(true);
        }
        if capture.original().is_some() {
            self.store_revisit(capture)?;
            return Ok(true);
        }
        // A fault of ours in reading a page costs only that page.
        let extracted = catch_unwind(AssertUnwindSafe(|| self.extract(&url, capture)));
        match extracted.unwrap_or(Extracted::Damaged) {
            Extracted::Record(record) => {
                self.captures.fetch_add(1, Relaxed);
                self.keep_unless_older(&url, *record)?;
            }
            Extracted::Damaged => return Ok(false),
            Extracted::Nothing => {}
        }
        Ok(true)
    }

    fn extract(&self, url: &Address, capture: Capture) -> Extracted {
        let fetched = capture.time;
        let is_kept = |content: &Content| !self.only_people || Relevance::of(url).keeps(content);
        let record = match capture.into_response() {
            None => return Extracted::Damaged,
            Some(Ok(response)) if response.status == 304 => return Extracted::Nothing,
            Some(Ok(response)) => match pipeline::extract(url, &response, self.flags) {
                Extraction {
                    content, covers, ..
                } if is_kept(&content) => Record::of_response(&response, content, covers),
                _ => return Extracted::Nothing,
            },
            Some(Err(cause)) if is_kept(&Content::Failed(cause.clone())) => {
                Record::of_failure(cause)
            }
            Some(Err(_)) => return Extracted::Nothing,
        };
        Extracted::Record(Box::new(Record {
            fetched,
            obeys_robots: false,
            ..record
        }))
    }

    pub(super) fn keep_unless_older(
        &self,
        url: &Address,
        record: Record,
    ) -> Result<(), StateError> {
        if self.overrides.blocks(url) {
            return Ok(());
        }
        let store = &self.writer.store;
        let _alone = self.storing.lock();
        if let Some(old) = store.get(url)? {
            if !record.outranks(&old) {
                return Ok(());
            }
            if record.withdraws(&old) {
                store.erase_replaced()?;
            }
        }
        if record.page().is_some_and(|page| page.has_opted_out()) {
            store.begin_withdrawal(url)?;
        }
        store.put(url, record)
    }
}
