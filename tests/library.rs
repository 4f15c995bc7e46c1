//! The library as another program uses it, against the demo web.

use std::future::pending;
use std::ops::ControlFlow;

use xfn_crawl::oxrdf::Literal;
use xfn_crawl::{
    Address, Audience, Circle, Event, Field, Format, Kind, QueryAnswer, QueryError, Selection,
    Settings, State, Status, Ties, Verdict, VerifyError, demo,
};

fn url(text: &str) -> Address {
    format!("http://{text}").parse().unwrap()
}

async fn crawl(state: &State, settings: &Settings) -> Circle {
    let report = state.crawl(settings, |_| {}, pending()).await.unwrap();
    report.circle.unwrap()
}

fn turtle(circle: &Circle) -> String {
    let mut out = Vec::new();
    circle
        .export(Format::Turtle, Audience::Private, &mut out)
        .unwrap();
    String::from_utf8(out).unwrap()
}

#[tokio::test]
async fn a_crawl_gives_people_ties_and_profiles() {
    let folder = tempfile::tempdir().unwrap();
    let state = State::new(folder.path());
    let web = demo::Web::start().await.unwrap();
    let mut failures = Vec::new();
    let observe = |event: Event| {
        if let Event::Visited {
            url,
            failure: Some(failure),
        } = event
        {
            failures.push((url.clone(), failure.status, failure.cause.clone()));
        }
    };
    let report = state
        .crawl(&web.settings(), observe, pending())
        .await
        .unwrap();
    assert!(report.summary.is_finished);
    assert!(failures.contains(&(
        url("flo.example"),
        Status::Gone,
        "HTTP 404 Not Found".into()
    )));

    let mut circle = state.circle().unwrap();
    assert_eq!(turtle(&circle), turtle(&report.circle.unwrap()));
    let bo = circle.find(&url("social.example/@bo")).unwrap();
    assert_eq!((bo.home(), bo.kind()), (&url("bo.example"), Kind::Person));
    assert_eq!(
        bo.profile().card().get(Field::JobTitle).next(),
        Some("Luthier")
    );
    let [tie] = bo.chain()[..] else {
        panic!("Bo is one hop from Ada")
    };
    assert!(tie.ties.intersects(Ties::XFN) && *tie.page == url("ada.example"));
    let dee = circle.find(&url("dee.example")).unwrap();
    assert_eq!(dee.old_addresses(), [&url("old-blogs.example/dee/")]);

    circle.retain(Selection {
        top: Some(3),
        ..Selection::default()
    });
    assert_eq!(circle.people().len(), 3);
}

#[tokio::test]
async fn claims_are_verified_without_a_crawl() {
    let folder = tempfile::tempdir().unwrap();
    let state = State::new(folder.path().join("none"));
    let web = demo::Web::start().await.unwrap();
    let verify = async |page| {
        state
            .verify(&url(page), &web.network(), |_| {}, pending())
            .await
    };

    let claims = verify("ada.example").await.unwrap().claims;
    let verdicts: Vec<_> = claims
        .into_iter()
        .map(|claim| (claim.url, claim.verdict))
        .collect();
    assert!(verdicts.contains(&(url("social.example/@ada"), Verdict::Verified)));
    assert!(verdicts.contains(&(url("code.example/ada"), Verdict::OneWay)));
    assert!(matches!(
        verify("flo.example").await,
        Err(VerifyError::Unread { .. })
    ));
    assert!(!state.path().exists());
}

#[tokio::test]
async fn an_archive_is_imported_and_queried() {
    let folder = tempfile::tempdir().unwrap();
    let archive = folder.path().join("demo.warc.gz");
    let web = demo::Web::start().await.unwrap();
    let mut settings = web.settings();
    settings.record = Some(archive.clone());
    let live = crawl(&State::new(folder.path().join("live")), &settings).await;

    let state = State::new(folder.path().join("replay"));
    let report = state
        .import(&[archive], &Default::default(), |_| {
            ControlFlow::Continue(())
        })
        .unwrap();
    assert!(report.failures.is_empty() && report.progress.captures > 30);
    settings.record = None;
    settings.scope.offline = true;
    assert_eq!(turtle(&crawl(&state, &settings).await), turtle(&live));

    let answer = state.query("SELECT ?name { <http://bo.example/#me> foaf:name ?name }");
    let expected = QueryAnswer::Rows {
        variables: vec!["name".into()],
        rows: vec![vec![Some(Literal::from("Bo Okafor").into())]],
    };
    assert_eq!(answer.unwrap(), expected);
    let in_page = state.query("ASK { GRAPH <http://guitars.example/model-12> { ?s ?p ?o } }");
    assert_eq!(in_page.unwrap(), QueryAnswer::Boolean(true));
    assert!(matches!(
        state.query("SELECT {"),
        Err(QueryError::Invalid(_))
    ));
}
