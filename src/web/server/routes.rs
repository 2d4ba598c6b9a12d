//! The server's addresses. Those under `/api` are for its own page, and may change.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Query, Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use mancala_referee::rules::Rules;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::access::Access;
use super::analysis::{SharedAnalyser, Values};
use super::game::{Command, Setup};
use super::line::Line;
use super::lobby::Offer;
use super::open_games::OpenGames;
use super::queries::{self, GameQuery};
use super::refusal::{Refusal, Reply};
use super::watcher::RunWatcher;
use crate::support::error::Error;
use crate::web::data::{self, BoardState, Lessons};

/// Room for every move of a long game on the largest board.
const MAX_BODY_BYTES: usize = 64 << 10;

const FIXED_HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub struct Site {
    pub access: Access,
    pub policy: String,
    pub page: Bytes,
    pub watcher: Option<Mutex<RunWatcher>>,
    pub analyser: SharedAnalyser,
    pub open_games: Option<OpenGames>,
}

type Shared = State<Arc<Site>>;

pub fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route("/", get(async |State(site): Shared| Html(site.page.clone())))
        .route("/api/site", get(site_info))
        .route("/api/run", get(run_status))
        .route("/api/meetings", get(pairing_scores))
        .route("/api/games", get(games))
        .route("/api/games/{id}", get(game))
        .route("/api/bots/{bot}", get(profile))
        .route("/api/lessons", get(lessons))
        .route("/api/line", post(board_state))
        .route("/api/values", post(values))
        .route("/api/tables", post(start_game))
        .route("/api/tables/{id}", post(command_game))
        .fallback(async || Refusal::not_found("There is nothing at this address."))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::clone(&site), check_access))
        .with_state(site)
}

async fn check_access(State(site): Shared, request: Request, next: Next) -> Response {
    let mut response =
        match site.access.check(request.method(), request.uri().path(), request.headers()) {
            Ok(()) => next.run(request).await,
            Err(refusal) => refusal.into_response(),
        };
    add_fixed_headers(response.headers_mut(), &site.policy);
    response
}

/// No answer is stored, and no other site may show or use one. `policy` is the page's own.
pub fn add_fixed_headers(headers: &mut HeaderMap, policy: &str) {
    for (name, value) in FIXED_HEADERS {
        headers.insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    let policy = HeaderValue::from_str(&format!("{policy}; frame-ancestors 'none'")).ok();
    headers.extend(policy.map(|policy| (header::CONTENT_SECURITY_POLICY, policy)));
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SiteInfo {
    has_run: bool,
    lobby: Option<Offer>,
}

async fn site_info(State(site): Shared) -> Json<SiteInfo> {
    let lobby = site.open_games.as_ref().map(|open_games| open_games.lobby.offer());
    Json(SiteInfo { has_run: site.watcher.is_some(), lobby })
}

#[derive(Deserialize)]
struct Since {
    after: Option<String>,
}

async fn run_status(State(site): Shared, Query(Since { after }): Query<Since>) -> Reply<Response> {
    let json = [(header::CONTENT_TYPE, "application/json")];
    with_run(site, move |watcher| Ok((json, watcher.status(after.as_deref())?))).await
}

async fn pairing_scores(State(site): Shared) -> Reply<Response> {
    with_run(site, |watcher| Ok(Json(data::pairing_scores(watcher.run()?)))).await
}

async fn games(State(site): Shared, Query(query): Query<GameQuery>) -> Reply<Response> {
    with_run(site, move |watcher| Ok(Json(queries::games(watcher.run()?, &query)))).await
}

async fn game(State(site): Shared, Path(id): Path<String>) -> Reply<Response> {
    with_run(site, move |watcher| {
        let (run, reviews) = watcher.reviewed_run()?;
        queries::game(run, reviews, &id).map(Json)
    })
    .await
}

async fn profile(State(site): Shared, Path(bot): Path<usize>) -> Reply<Response> {
    with_run(site, move |watcher| {
        let (run, reviews) = watcher.reviewed_run()?;
        queries::profile(run, reviews, bot).map(Json)
    })
    .await
}

/// Reading a large log takes seconds, so it happens off the thread that answers requests.
async fn with_run<T: IntoResponse>(
    site: Arc<Site>,
    answer: impl FnOnce(&mut RunWatcher) -> Reply<T> + Send + 'static,
) -> Reply<Response> {
    let work = tokio::task::spawn_blocking(move || {
        let watcher = site.watcher.as_ref();
        let watcher = watcher.ok_or_else(|| Refusal::not_found("This server shows no run."))?;
        let mut watcher = watcher.lock().unwrap_or_else(PoisonError::into_inner);
        watcher.refresh();
        answer(&mut watcher).map(T::into_response)
    });
    work.await.map_err(Error::host)?
}

async fn lessons(Query(rules): Query<Rules>) -> Reply<Json<Lessons>> {
    Ok(Json(Lessons::new(rules)?))
}

async fn board_state(Json(line): Json<Line>) -> Reply<Json<BoardState>> {
    Ok(Json(BoardState::of(&line.play()?)?))
}

#[derive(Deserialize)]
struct ValueQuery {
    #[serde(flatten)]
    line: Line,
    milliseconds: u64,
}

async fn values(State(site): Shared, Json(query): Json<ValueQuery>) -> Reply<Json<Values>> {
    let game = *query.line.play()?.game();
    site.analyser.values(game, Duration::from_millis(query.milliseconds)).await.map(Json)
}

async fn start_game(State(site): Shared, Json(setup): Json<Setup>) -> Reply<Json<Value>> {
    open_games_of(&site)?.start(setup).await.map(Json)
}

async fn command_game(
    State(site): Shared,
    Path(id): Path<String>,
    Json(command): Json<Command>,
) -> Reply<Json<Value>> {
    open_games_of(&site)?.send(&id, command).await.map(Json)
}

fn open_games_of(site: &Site) -> Reply<&OpenGames> {
    site.open_games.as_ref().ok_or_else(|| Refusal::forbidden("Nobody can play on this server."))
}
