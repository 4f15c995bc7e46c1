//! Profiles as their platforms serve them.

use crate::product::*;
use crate::web::*;

const ACTOR: &str = "<link rel=alternate type=application/activity+json href=/users/ada>";

#[test]
fn mastodons_spellings_are_one_account() {
    let web = Web::new();
    let spellings =
        "other/@bo@social.example social/deck/@Bo@social.example social/users/bo social/web/@bo";
    web.page("ada", links("friend", spellings))
        .page("social/@bo", "")
        .raw("social/users/bo", response(301, "Location: /@bo", ""));
    assert_eq!(
        Product::on(&web).crawl("").each("hops"),
        "ada=0 social/@bo=1"
    );
}

#[test]
fn verify_says_what_each_platform_takes() {
    let web = Web::new();
    web.page("ada", links("me", "social/@ada photos/ada closed/@ada old"))
        .page("social/@ada", ACTOR)
        .page("photos/ada", ACTOR)
        .raw("closed/@ada", response(302, "Location: /auth/sign_in", ""))
        .page("closed/auth/sign_in", "<form>")
        .page("old", "");
    let product = Product::on(&web);
    let said = product
        .expect(product.command("verify http://ada.example/ --delay 0"), 1)
        .out;
    for line in [
        "in a profile field: http://ada.example/\n",
        "website field or bio: http://ada.example/\n",
        "could not be checked: a login page\n",
        "add there: <a rel=\"me\"",
    ] {
        assert_eq!(said.matches(line).count(), 1, "{line}: {said}");
    }
}

#[test]
fn a_profile_gives_an_account_and_its_clock_no_address() {
    let web = Web::new();
    let clock = "<p class=h-card><b class=p-name>Ada</b><i class=p-label>Porto</i>
        <span itemprop=localTime><i class=p-label>17:19 (UTC -03:00)</i></span></p>";
    web.page("ada", links("me", "photos/ada")).page(
        "photos/ada",
        format!("{ACTOR}{clock}{}", links("me", "ada")),
    );
    let product = Product::on(&web);
    assert_eq!(
        product.crawl("").each("addresses"),
        r#"ada=[{"label":"Porto"}]"#
    );
    assert!(
        product
            .run("export --format turtle")
            .out
            .contains("foaf:accountName \"ada\"")
    );
}
