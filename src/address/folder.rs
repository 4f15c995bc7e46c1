//! Folders: which pages belong together, on a host that several people may share.

use super::{Address, canonical_escapes};

const PAGE_EXTENSIONS: [&str; 10] = [
    "html", "htm", "xhtml", "shtml", "php", "asp", "aspx", "jsp", "cgi", "cfm",
];

impl Address {
    /// Whether this is the front page of a site, and not a page in one or a platform's profile.
    pub(crate) fn is_site_root(&self) -> bool {
        !self.key().contains(['/', '?']) && self.account().is_none()
    }

    /// The path without a file name or a last slash.
    fn folder(&self) -> &str {
        let path = self.path();
        let (parent, last_segment) = path.rsplit_once('/').unwrap_or_default();
        if last_segment.is_empty() || has_page_extension(last_segment) {
            parent
        } else {
            path
        }
    }

    /// Whether the key has no query and names no file.
    pub(crate) fn is_folder(&self) -> bool {
        let key = self.key();
        let (_site, path) = key.split_once('/').unwrap_or_default();
        !key.contains('?') && !has_page_extension(path)
    }

    /// False if its extension says that it is an image, a feed or the like.
    pub(crate) fn may_be_page(&self) -> bool {
        let name = self.path().rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.')
            .is_none_or(|(_, extension)| is_page_extension(extension))
    }

    /// The rest of the path, if this page is in the folder of `other`.
    fn path_below(&self, other: &Self) -> Option<String> {
        if self.site() != other.site() {
            return None;
        }
        let path = canonical_escapes(self.path());
        let folder = canonical_escapes(other.folder());
        let (start, rest) = path.split_at_checked(folder.len())?;
        // The case of an `@name` makes no difference.
        let starts_with_folder = if folder.starts_with("/@") {
            start.eq_ignore_ascii_case(&folder)
        } else {
            start == folder
        };
        let is_whole_segment = rest.is_empty() || rest.starts_with('/');
        if starts_with_folder && is_whole_segment {
            Some(rest.into())
        } else {
            None
        }
    }

    /// Whether this page is in the folder of `other`, at any depth.
    pub(crate) fn is_inside(&self, other: &Self) -> bool {
        self.path_below(other).is_some()
    }

    /// Whether this page is in the folder of `other`, and not in somebody's `~name` or `@name`
    /// below it.
    pub(crate) fn is_under(&self, other: &Self) -> bool {
        self.path_below(other)
            .is_some_and(|rest| !rest.contains("/~") && !rest.contains("/@"))
    }

    /// The folders that this page [is under](Self::is_under), innermost first.
    pub(crate) fn folders(&self) -> impl Iterator<Item = Self> {
        let path = Some(self.path().trim_end_matches('/'));
        let paths = std::iter::successors(path, |path| Some(path.rsplit_once('/')?.0));
        paths
            .filter_map(|path| Self::resolve(None, &format!("{}{path}/", self.origin())))
            .take_while(|folder| self.is_under(folder) || self.key() == folder.key())
    }

    /// What all the pages of one person's site or profile have in common: the site with its
    /// `~name` or `@name`, else a profile's key, else the site.
    pub(crate) fn place(&self) -> String {
        let first_segment = self.path().split('/').nth(1).unwrap_or_default();
        if first_segment.starts_with(['~', '@']) {
            format!("{}/{}", self.site(), first_segment.to_ascii_lowercase())
        } else if self.account().is_some() {
            self.key()
        } else {
            self.site().into()
        }
    }

    /// The name that its owner goes by in this address: the last part of the folder, else the
    /// host's first label.
    pub(crate) fn handle(&self) -> &str {
        let last_segment = self.folder().rsplit('/').next().unwrap_or_default();
        let name = last_segment.trim_start_matches(['~', '@']);
        let names_nobody = matches!(name, "" | "blog" | "weblog" | "journal" | "wordpress");
        if !names_nobody {
            return name;
        }
        let site = self.site().trim_start_matches("blog.");
        site.split(['.', ':']).next().unwrap_or_default()
    }
}

/// A path segment without the extension of a web page.
pub(crate) fn stem(segment: &str) -> &str {
    match segment.rsplit_once(['.']) {
        Some((stem, extension)) if is_page_extension(extension) => stem,
        _ => segment,
    }
}

fn has_page_extension(path: &str) -> bool {
    stem(path) != path
}

fn is_page_extension(extension: &str) -> bool {
    PAGE_EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
