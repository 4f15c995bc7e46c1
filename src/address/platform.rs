//! The table of profile platforms.

use super::Address;
use NamePosition::{After, Subdomain};

struct Platform {
    /// The usual spelling of the host.
    host: &'static str,
    name_position: NamePosition,
    /// `None` where profiles carry no rel=me that a crawler may read, so that asking would only
    /// cost time.
    link_back: Option<LinkBack>,
}

/// How the owner of a page makes it link back to their site.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum LinkBack {
    /// They write the markup themselves.
    Markup,
    /// They type the URL into their profile's field for a website.
    WebsiteField,
    /// They type it into any of their profile's fields.
    AnyField,
    /// They make the site's domain their handle.
    Handle,
}

/// Where the account's name stands in the URL of a profile.
#[derive(Clone, Copy)]
enum NamePosition {
    /// In the path, after this prefix.
    After(&'static str),
    Subdomain,
}

fn with_rel_me(host: &'static str, name_position: NamePosition) -> Platform {
    linking_back_by(LinkBack::WebsiteField, host, name_position)
}

fn linking_back_by(way: LinkBack, host: &'static str, name_position: NamePosition) -> Platform {
    Platform {
        host,
        name_position,
        link_back: Some(way),
    }
}

fn without_rel_me(host: &'static str, name_position: NamePosition) -> Platform {
    Platform {
        host,
        name_position,
        link_back: None,
    }
}

fn platform(host: &str) -> Option<Platform> {
    Some(match host {
        "github.com" => with_rel_me("github.com", After("/")),
        "gitlab.com" => with_rel_me("gitlab.com", After("/")),
        "codeberg.org" => with_rel_me("codeberg.org", After("/")),
        "sr.ht" | "git.sr.ht" => with_rel_me("sr.ht", After("/~")),
        "micro.blog" => with_rel_me("micro.blog", After("/")),
        "bsky.app" => linking_back_by(LinkBack::Handle, "bsky.app", After("/profile/")),
        "gravatar.com" | "en.gravatar.com" => with_rel_me("gravatar.com", After("/")),
        "keybase.io" => with_rel_me("keybase.io", After("/")),
        "dev.to" => with_rel_me("dev.to", After("/")),
        "flickr.com" => with_rel_me("flickr.com", After("/people/")),
        "last.fm" => with_rel_me("last.fm", After("/user/")),
        "blogger.com" | "draft.blogger.com" => with_rel_me("blogger.com", After("/profile/")),
        "indieweb.org" => linking_back_by(LinkBack::Markup, "indieweb.org", After("/User:")),
        // These two have rel=me, and a robots.txt that forbids reading it.
        "lobste.rs" => without_rel_me("lobste.rs", After("/~")),
        "threads.net" | "threads.com" => without_rel_me("threads.com", After("/@")),
        "twitter.com" | "mobile.twitter.com" | "x.com" => without_rel_me("x.com", After("/")),
        "instagram.com" => without_rel_me("instagram.com", After("/")),
        "facebook.com" | "m.facebook.com" => without_rel_me("facebook.com", After("/")),
        "youtube.com" | "m.youtube.com" => without_rel_me("youtube.com", After("/@")),
        "tiktok.com" => without_rel_me("tiktok.com", After("/@")),
        "reddit.com" | "old.reddit.com" => without_rel_me("reddit.com", After("/user/")),
        "twitch.tv" => without_rel_me("twitch.tv", After("/")),
        "t.me" => without_rel_me("t.me", After("/")),
        _ if host == "linkedin.com" || host.ends_with(".linkedin.com") => {
            without_rel_me("linkedin.com", After("/in/"))
        }
        _ if host.ends_with(".omg.lol") => linking_back_by(LinkBack::Markup, "omg.lol", Subdomain),
        _ => return None,
    })
}

/// Names that are a platform's own pages.
fn is_reserved(name: &str) -> bool {
    matches!(
        name,
        "" | "about"
            | "explore"
            | "features"
            | "help"
            | "home"
            | "login"
            | "search"
            | "settings"
            | "share"
    ) || name.ends_with(".php")
}

/// An account on a profile platform.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    /// The platform's host name.
    pub service: String,
    /// The account's name there.
    pub name: String,
}

/// An account's page on a platform in the table.
struct Profile<'a> {
    platform: Platform,
    name: &'a str,
}

impl Address {
    fn profile(&self) -> Option<Profile<'_>> {
        let platform = platform(self.site())?;
        let path = self.path().trim_end_matches('/');
        let name = match platform.name_position {
            After(prefix) => path.strip_prefix(prefix)?.trim_start_matches('@'),
            Subdomain if path.is_empty() => {
                self.site().strip_suffix(platform.host)?.strip_suffix('.')?
            }
            Subdomain => return None,
        };
        if name.contains('/') || is_reserved(name) {
            return None;
        }
        Some(Profile { platform, name })
    }

    /// The key of a profile on a platform in the table. There the case of the name, the query and
    /// the spelling of the host make no difference.
    pub(super) fn profile_key(&self) -> Option<String> {
        let profile = self.profile()?;
        let host = profile.platform.host;
        let name = profile.name.to_ascii_lowercase();
        Some(match profile.platform.name_position {
            After(prefix) => format!("{host}{prefix}{name}"),
            Subdomain => format!("{name}.{host}"),
        })
    }

    /// The account that this is the profile of: on a known platform, or at `/@name` as on Mastodon.
    pub fn account(&self) -> Option<Account> {
        if let Some(profile) = self.profile() {
            return Some(Account {
                service: profile.platform.host.into(),
                name: profile.name.into(),
            });
        }
        let name = self.path().trim_end_matches('/').strip_prefix("/@")?;
        if name.is_empty() || name.contains('/') {
            return None;
        }
        Some(Account {
            service: self.site().into(),
            name: name.into(),
        })
    }

    /// Whether this is any page of a platform in the table, or a profile at `/@name`.
    pub(crate) fn is_on_platform(&self) -> bool {
        platform(self.site()).is_some() || self.account().is_some()
    }

    /// Whether the page may carry a rel=me link that a crawler can read.
    pub(crate) fn may_link_back(&self) -> bool {
        platform(self.site()).is_none_or(|platform| platform.link_back.is_some())
    }

    /// How a profile on a platform in the table is made to link back.
    pub(crate) fn link_back(&self) -> Option<LinkBack> {
        self.profile()?.platform.link_back
    }

    /// The name in `/name`, `/@name` or `/users/name`, which are where software that anyone may run
    /// puts its profiles.
    pub(crate) fn last_name(&self) -> Option<&str> {
        let path = self.path().trim_end_matches('/');
        let name = ["/users/", "/@", "/"]
            .iter()
            .find_map(|prefix| path.strip_prefix(prefix))?;
        (!name.contains('/') && !is_reserved(name)).then_some(name)
    }

    /// The profile itself, for Mastodon's `/@name@server`, at which any server shows any account.
    pub(crate) fn at_home_server(self) -> Self {
        self.profile_on_home_server().unwrap_or(self)
    }

    /// With no doubled slashes, and with a Mastodon post under its author's profile.
    pub(crate) fn as_servers_read_it(&self) -> Self {
        let segments: Vec<&str> = self
            .path()
            .split('/')
            .filter(|segment| !segment.is_empty())
            .collect();
        let plain = match segments[..] {
            ["users", name, "statuses", ..] => {
                self.join(&format!("/@{name}/{}", segments[3..].join("/")))
            }
            _ if self.path().contains("//") => self.join(&format!("/{}", segments.join("/"))),
            _ => None,
        };
        plain.unwrap_or_else(|| self.clone()).at_home_server()
    }

    fn profile_on_home_server(&self) -> Option<Self> {
        let path = self.path().trim_end_matches('/');
        let handle = ["/@", "/web/@", "/deck/@"]
            .iter()
            .find_map(|prefix| path.strip_prefix(prefix))?;
        let split = handle.split_once('@').or_else(|| handle.split_once("%40"));
        let (name, server) = match split {
            None if path.starts_with("/@") => return None,
            None => (handle, self.host()),
            Some(parts) => parts,
        };
        if name.is_empty()
            || handle.contains('/')
            || !server.contains('.')
            || server.contains(['@', ':'])
        {
            return None;
        }
        self.join(&format!("//{server}/@{name}"))
    }
}
