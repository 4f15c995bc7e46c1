//! A local web server over a state: the map, a SPARQL endpoint and a lookup API.

mod guard;
mod snapshot;
mod sparql;

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router, middleware};
use foldhash::HashMap;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

use crate::output::json::PersonRecord;
use crate::output::map;
use crate::{Address, Person};
pub(crate) use guard::OwnHosts;
pub(crate) use snapshot::Follower;
pub(crate) use sparql::{Limits, answer_queries_if_asked};

/// A lookup lists this many of the people who link to someone, the most trusted first.
const MAX_LINKS_IN: usize = 1000;

/// The queries that the page offers. Each starts with a comment, which is its title.
const EXAMPLES: [&str; 6] = [
    include_str!("examples/most_listed.rq"),
    include_str!("examples/mutual_links.rq"),
    include_str!("examples/terms.rq"),
    include_str!("examples/guitar_reviews.rq"),
    include_str!("examples/shop_page.rq"),
    include_str!("examples/same_town.rq"),
];

struct Server {
    follower: Follower,
    limits: Limits,
    queries: Semaphore,
}

type Parameters = Query<HashMap<String, String>>;

pub(crate) fn router(follower: Follower, limits: Limits, own_hosts: OwnHosts) -> Router {
    let queries = Semaphore::new(sparql::MAX_CONCURRENT_QUERIES);
    Router::new()
        .route("/", get(page))
        .route("/api/map", get(newer_map))
        .route("/api/lookup", get(lookup))
        .route("/api/status", get(status))
        .route("/sparql", get(sparql::answer).post(sparql::answer))
        .layer(middleware::from_fn_with_state(
            Arc::new(own_hosts),
            guard::guard,
        ))
        .with_state(Arc::new(Server {
            follower,
            limits,
            queries,
        }))
}

async fn page(State(server): State<Arc<Server>>) -> Html<Vec<u8>> {
    let snapshot = server.follower.current();
    let examples = EXAMPLES.map(|query| {
        let comment = query.lines().next().unwrap_or_default();
        [comment.trim_start_matches("# "), query.trim()]
    });
    let live = json!({"version": snapshot.version, "examples": examples});
    let mut page = Vec::new();
    block_in_place(|| map::write_page(snapshot.map(), Some(live), &mut page))
        .expect("memory takes any write");
    Html(page)
}

/// The map's data, unless the page has that version already.
async fn newer_map(State(server): State<Arc<Server>>, Query(parameters): Parameters) -> Response {
    let snapshot = server.follower.current();
    let version = &snapshot.version;
    if parameters.get("since") == Some(version) {
        return StatusCode::NO_CONTENT.into_response();
    }
    let json =
        block_in_place(|| format!(r#"{{"version":"{version}","circle":{}}}"#, snapshot.map()));
    ([(header::CONTENT_TYPE, "application/json")], json).into_response()
}

async fn status(State(server): State<Arc<Server>>) -> Json<Value> {
    let snapshot = server.follower.current();
    let mut status = block_in_place(|| server.follower.state_status());
    status["people"] = snapshot.view().people().len().into();
    status["statuses"] = json!(snapshot.statuses());
    Json(status)
}

#[derive(Serialize)]
struct Lookup<'a> {
    #[serde(flatten)]
    person: PersonRecord<'a>,
    links_in: Vec<Value>,
    links_in_total: usize,
}

async fn lookup(State(server): State<Arc<Server>>, Query(parameters): Parameters) -> Response {
    let refuse = |status, problem: &str| (status, Json(json!({"error": problem}))).into_response();
    let url = match parameters.get("url").map(|url| url.parse::<Address>()) {
        Some(Ok(url)) => url,
        Some(Err(error)) => return refuse(StatusCode::BAD_REQUEST, &error.to_string()),
        None => return refuse(StatusCode::BAD_REQUEST, "give a page as ?url="),
    };
    let snapshot = server.follower.current();
    let Some(person) = snapshot.view().find_above(&url) else {
        return refuse(
            StatusCode::NOT_FOUND,
            &format!("nobody in the circle has the page {url}"),
        );
    };
    let link_in = |from: Person| {
        let ties: Vec<&str> = from.ties_to(person).names().collect();
        json!({"from": from.home(), "ties": ties})
    };
    let profile = person.profile();
    let answer = Lookup {
        person: PersonRecord::new(&profile),
        links_in: person.linked_by().take(MAX_LINKS_IN).map(link_in).collect(),
        links_in_total: person.linked_by().count(),
    };
    Json(answer).into_response()
}
