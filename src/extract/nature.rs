//! Sites that are nobody's personal one: parked domains, shops and news sites.

use std::sync::LazyLock;

use regex::Regex;

use super::Page;
use crate::address::Address;
use crate::parse::html::{Document, Element, Tag};
use crate::parse::regex;

/// A page with more nodes is judged by its title and scripts alone.
const SMALL_PAGE: usize = 600;
/// In bytes. More text than this may well mention a sale in passing.
const SHORT_TEXT: usize = 2000;

static FOR_SALE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?:domain|domain name|website|\.[a-z]{2,12}) (?:is|may be|might be) (?:for sale|parked)",
        r"|domain (?:name |registration )?(?:for sale|has expired|is expired|expired|parking)",
        r"|buy this domain|parked (?:free|domain|by )|diese domain (?:steht|kann|kaufen)",
        r"|domaine est (?:à vendre|en vente)|dominio está (?:en venta|a la venta)",
        r"|域名(?:正在)?(?:出售|转让|已过期|到期)|ドメインは(?:販売|お名前)|домен (?:продается|продаётся)",
    ))
});

/// Parts of the URLs of parking services' scripts and frames.
const PARKING_SERVICES: [&str; 6] = [
    "sedoparking.com",
    "parkingcrew.net",
    "bodis.com",
    "parklogic.com",
    "/parking-lander/",
    "/adsense/domains/",
];

const BUSINESS_TYPES: [&str; 4] = [
    "\"NewsMediaOrganization\"",
    "\"OnlineStore\"",
    "\"Store\"",
    "\"LocalBusiness\"",
];

pub(super) fn is_parked(document: &Document, page: &Page) -> bool {
    let is_somebodys = page.owner.is_some()
        || !page.claims.is_empty()
        || !page.links.is_empty()
        || !page.feeds.is_empty();
    if is_somebodys {
        return false;
    }
    let is_from_service = |element: Element| {
        let source = element.attribute("src").unwrap_or_default();
        !source.is_empty() && PARKING_SERVICES.iter().any(|part| source.contains(part))
    };
    if FOR_SALE.is_match(&page.title.to_lowercase()) || document.landmarks().any(is_from_service) {
        return true;
    }
    if document.root().size() > SMALL_PAGE {
        return false;
    }
    let text = document.root().readable_text();
    // GoDaddy's page is one line of script.
    let leads_to_lander = |element: Element| {
        element.tag() == Tag::Script && element.text().contains("href=\"/lander")
    };
    (text.len() <= SHORT_TEXT && is_offer(&text.to_lowercase()))
        || (text.is_empty() && document.landmarks().any(leads_to_lander))
}

/// Someone who writes of their own domain does so in the first person, or with an "if".
fn is_offer(text: &str) -> bool {
    let is_personal = text
        .split(|c: char| !c.is_alphabetic())
        .any(|word| matches!(word, "i" | "my" | "me"));
    !is_personal && !text.contains("if this domain") && FOR_SALE.is_match(text)
}

/// Whether a site's front page shows it to be a shop or a news site.
pub(super) fn is_business(document: &Document, url: &Address) -> bool {
    url.path_and_query() == "/" && document.landmarks().any(is_sign_of_business)
}

fn is_sign_of_business(element: Element) -> bool {
    match element.tag() {
        Tag::Script if element.attribute("type") == Some("application/ld+json") => {
            let data = element.text();
            BUSINESS_TYPES.iter().any(|name| data.contains(name))
        }
        Tag::Meta if element.attribute("name") == Some("shopify-checkout-api-token") => true,
        Tag::Meta if element.attribute("property") == Some("og:type") => element
            .attribute("content")
            .is_some_and(|kind| kind.starts_with("product")),
        Tag::A => element.attribute("href").is_some_and(|href| {
            let href = href.trim_end_matches('/');
            ["/checkout", "/basket", "/warenkorb", "/cart"]
                .iter()
                .any(|end| href.ends_with(end))
        }),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::test_support::home_page;

    #[test]
    fn only_a_page_that_is_nobodys_is_parked() {
        for (html, expected) in [
            ("<title>Ada.example is for sale | Broker</title>", true),
            ("<p>This domain has expired.<a href=/about>About</a>", true),
            ("<script src=//img.sedoparking.com/a.js></script>", true),
            (
                "<p>My old domain is for sale.<a rel=me href=//social.example/@ada></a>",
                false,
            ),
            ("<p>Last week this domain expired. I got it back.", false),
            ("<title>Ada</title><p>My bike is for sale.", false),
        ] {
            assert_eq!(
                is_parked(&Document::parse(html), &home_page(html)),
                expected,
                "{html}"
            );
        }
    }

    #[test]
    fn a_cart_makes_a_shop() {
        assert!(home_page("<a href=/cart/>0</a>").is_business);
        assert!(!home_page("<a href=/go-cart>Mine</a>").is_business);
    }
}
