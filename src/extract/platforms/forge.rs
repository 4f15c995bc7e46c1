//! Profiles on Forgejo and Gitea.

use crate::parse::html::{Document, Tag};

/// How many scripts from the start the one with their settings may be.
const FIRST_SCRIPTS: usize = 3;

pub(super) fn is_profile(document: &Document) -> bool {
    let scripts = document
        .landmarks()
        .filter(|element| element.tag() == Tag::Script);
    // This is asked first because it is quick.
    let has_settings = scripts
        .take(FIRST_SCRIPTS)
        .any(|script| script.text().contains("assetUrlPrefix"));
    has_settings
        && document.elements().any(|element| {
            element.attribute("role") == Some("main")
                && element.words("class").any(|class| class == "profile")
        })
}
