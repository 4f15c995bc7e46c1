//! A read-only endpoint for the SPARQL 1.1 Protocol.
//!
//! Each query runs in a worker process, which is this program again. The evaluator cannot be
//! stopped in every operator, nor told how much memory to use, but a process can be killed.

mod accept;
mod request;
mod worker;
mod workers;

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::Server;
use request::Request;
pub(crate) use worker::answer_queries_if_asked;
pub(super) use workers::Workers;

/// How many queries may run at once.
pub(super) const MAX_CONCURRENT_QUERIES: usize = 4;

/// What one query may cost.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub time: Duration,
    pub rows: usize,
}

/// What a worker is asked.
#[derive(Serialize, Deserialize)]
struct Job {
    request: Request,
    max_rows: usize,
}

/// What a worker says. Each message is one line of JSON.
#[derive(Serialize, Deserialize)]
enum Message {
    /// It has to load the state first, which does not count against the query's time.
    Loading,
    Loaded,
    /// This many bytes of results follow the line.
    Results {
        media_type: String,
        length: usize,
        hint: Option<String>,
    },
    Refusal(Refusal),
}

/// An error response, in plain text.
#[derive(Serialize, Deserialize)]
pub(super) struct Refusal {
    status: u16,
    message: String,
}

impl Refusal {
    fn new(status: StatusCode, problem: impl Display) -> Self {
        Self {
            status: status.into(),
            message: format!("{problem}\n"),
        }
    }

    fn bad_request(problem: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, problem)
    }

    fn internal(problem: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, problem)
    }

    fn unavailable(problem: impl Display) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, problem)
    }

    fn too_slow(limit: Duration) -> Self {
        Self::unavailable(format_args!("the query took longer than {limit:?}"))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).expect("it was made from a status");
        (status, self.message).into_response()
    }
}

struct Results {
    media_type: String,
    body: Vec<u8>,
    /// What may be wrong with the query.
    hint: Option<String>,
}

pub(super) async fn answer(
    State(server): State<Arc<Server>>,
    RawQuery(query_string): RawQuery,
    headers: HeaderMap,
    body: String,
) -> Result<Response, Refusal> {
    let limits = server.limits;
    let job = Job {
        request: Request::read(&query_string.unwrap_or_default(), &headers, body)?,
        max_rows: limits.rows,
    };
    // Those that run now end within the limit, unless they are loading.
    let _permit = timeout(2 * limits.time, server.queries.acquire())
        .await
        .map_err(|_| Refusal::unavailable("too many queries are running"))?;

    let snapshot = server.follower.current();
    let results = snapshot.workers.run(&job, limits.time).await?;
    let headers = [
        (header::CONTENT_TYPE, &*results.media_type),
        (header::VARY, "Accept"),
    ];
    let hint = results.hint.map(|hint| {
        [(
            "x-query-hint",
            utf8_percent_encode(&hint, NON_ALPHANUMERIC).to_string(),
        )]
    });
    Ok((headers, hint, results.body).into_response())
}
