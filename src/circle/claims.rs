//! A rel=me claim, its verdict, and the reason in words.

use serde::{Deserialize, Serialize};

use super::View;
use super::identity::Shared;
use crate::address::{Address, LinkBack};
use crate::extract::{Cause, Status};

/// Whether a claim holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The claimed page is the same person's.
    Verified,
    /// The claimed page does not link back.
    OneWay,
    /// It links back, but one of the pages is shared between people.
    Shared,
    /// The claimed page could not be read.
    Unchecked(Status),
}

impl Verdict {
    /// `verified`, `one-way`, `shared`, or the name of a status.
    pub fn name(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::OneWay => "one-way",
            Self::Shared => "shared",
            Self::Unchecked(status) => status.name(),
        }
    }
}

impl Serialize for Verdict {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One rel=me link.
#[derive(Clone, Debug, Serialize)]
pub struct Claim {
    /// The claimed page, as linked.
    pub url: Address,
    /// Whether the claim holds.
    pub verdict: Verdict,
    /// The verdict's reason, as a phrase.
    pub reason: String,
    /// The page that makes the claim.
    pub page: Address,
    /// Where the link redirects to, in order.
    pub redirects: Vec<Address>,
    /// What would make the claim hold, if it were on the claimed page: markup, or a URL or a domain
    /// where the platform takes no markup.
    pub fix: Option<String>,
    /// Where that goes, as a phrase that leads up to it.
    pub advice: Option<&'static str>,
}

/// A claim as the circle keeps it.
#[derive(Serialize, Deserialize)]
pub(super) struct JudgedClaim {
    pub url: Address,
    pub redirects: Vec<Address>,
    pub reason: Reason,
}

/// What the claimed page does.
#[derive(Serialize, Deserialize)]
pub(super) enum Reason {
    SamePage,
    /// It claims this other page of the same person's.
    LinksBack(Address),
    /// It is theirs through a subpage or an override.
    JoinedOtherwise,
    PlatformNeverLinksBack,
    NoLinkBack {
        first_claim: Option<Address>,
        claims: usize,
        way: LinkBack,
    },
    /// It links back, but this one of the two pages is shared.
    Shared(Address, Shared),
    BelongsElsewhere,
    Unchecked(Cause),
}

impl JudgedClaim {
    /// Takes out the addresses that a view does not show. Returns false if the claim is to one.
    pub fn redact(&mut self, view: View) -> bool {
        self.redirects.retain(|url| view.shows_url(url));
        match &mut self.reason {
            Reason::NoLinkBack { first_claim, .. } => {
                first_claim.take_if(|url| !view.shows_url(url));
            }
            Reason::LinksBack(url) if !view.shows_url(url) => self.reason = Reason::JoinedOtherwise,
            _ => {}
        }
        view.shows_url(&self.url)
    }

    pub fn verdict(&self) -> Verdict {
        match &self.reason {
            Reason::SamePage | Reason::LinksBack(_) | Reason::JoinedOtherwise => Verdict::Verified,
            Reason::PlatformNeverLinksBack | Reason::NoLinkBack { .. } => Verdict::OneWay,
            Reason::Shared(..) | Reason::BelongsElsewhere => Verdict::Shared,
            Reason::Unchecked(cause) => Verdict::Unchecked(cause.status()),
        }
    }

    /// `page` makes the claim, and `home` is its owner's home page.
    pub fn explain(&self, page: &Address, home: &Address) -> Claim {
        let (advice, fix) = match self.reason {
            Reason::NoLinkBack { way, .. } => remedy(way, home),
            _ => None,
        }
        .unzip();
        Claim {
            url: self.url.clone(),
            verdict: self.verdict(),
            reason: self.reason_in_words(),
            page: page.clone(),
            redirects: self.redirects.clone(),
            fix,
            advice,
        }
    }

    fn reason_in_words(&self) -> String {
        match &self.reason {
            Reason::SamePage => "is the page itself".into(),
            Reason::LinksBack(page) => format!("links back to {page}"),
            Reason::JoinedOtherwise => {
                "is joined to the page through a subpage or an override".into()
            }
            Reason::PlatformNeverLinksBack => {
                let site = self.url.site();
                format!("profiles on {site} have no rel=me link that a crawler may read")
            }
            Reason::NoLinkBack {
                first_claim,
                claims,
                ..
            } => {
                let instead = match (first_claim, claims) {
                    (None, 0) => "it has no rel=me link".into(),
                    (None, _) => "its rel=me links lead elsewhere".into(),
                    (Some(only), 1) => format!("its only rel=me link is to {only}"),
                    (Some(first), _) => {
                        format!("its rel=me links are to {first} and {} more", claims - 1)
                    }
                };
                format!("does not link back: {instead}")
            }
            Reason::Shared(page, what) => {
                format!("links back, but {page} is {what}, which joins nobody")
            }
            Reason::BelongsElsewhere => "links back, but belongs with somebody else, \
                                         or does so only through a shared page"
                .into(),
            Reason::Unchecked(cause) => format!("could not be checked: {cause}"),
        }
    }
}

/// Where to put what, so that a page links back to `home`.
fn remedy(way: LinkBack, home: &Address) -> Option<(&'static str, String)> {
    Some(match way {
        LinkBack::Markup => ("add there", claim_markup(home)),
        LinkBack::WebsiteField => (
            "put this in the profile's website field or bio",
            home.to_string(),
        ),
        LinkBack::AnyField => ("put this whole URL in a profile field", home.to_string()),
        LinkBack::Handle if home.is_site_root() => ("change the handle to", home.site().into()),
        // Only a domain can be a handle.
        LinkBack::Handle => return None,
    })
}

fn claim_markup(home: &Address) -> String {
    let href = htmlize::escape_attribute(home.as_str());
    let text = htmlize::escape_text(home.short());
    format!(r#"<a rel="me" href="{href}">{text}</a>"#)
}
