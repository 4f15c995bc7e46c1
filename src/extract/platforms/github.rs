//! GitHub marks up the time on a profile's clock as it does the address.

use crate::parse::html::Element;

pub(in crate::extract) fn is_clock(property: Element) -> bool {
    let mut itself_and_around = property.ancestry().take(2);
    itself_and_around.any(|element| element.attribute("itemprop") == Some("localTime"))
}
