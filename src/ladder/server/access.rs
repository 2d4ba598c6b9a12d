//! Who a request is from, signing in and out, and what every answer has in common.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::{Form, FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Json};
use mancala_referee::record::Digest;
use serde::Deserialize;

use super::{Shared, Site, blocking, header_text, receive};
use crate::ladder::accounts::{self, Account, SESSION_SECONDS};
use crate::ladder::database::Id;
use crate::ladder::{locked, pages};
use crate::web::{self, Connection, Refusal, Reply};

pub const SIGN_IN: &str = "/sign-in";
const MOST_FAILURES_A_MINUTE: u32 = 100;
/// The page's script sends it, and gets only what it would replace.
const REFRESH: &str = "x-kalah-refresh";
const MAX_MESSAGE_BYTES: usize = 1 << 20;

/// A request by someone who is signed in.
#[derive(Clone)]
pub struct Visit {
    pub site: Arc<Site>,
    pub account: Account,
    pub is_refresh: bool,
    pub connection: Connection,
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Reply<Visit> {
        parts.extensions.remove().ok_or_else(not_signed_in)
    }
}

impl Visit {
    pub fn of_teacher(self) -> Reply<Visit> {
        let refusal = || Refusal::forbidden("This is for the teacher alone.");
        if self.account.is_teacher() { Ok(self) } else { Err(refusal()) }
    }

    pub fn team(&self) -> Reply<Id> {
        let why = "The teacher has no bot here. Enter the staff's bots with --against.";
        self.account.team.ok_or_else(|| Refusal::forbidden(why))
    }
}

fn not_signed_in() -> Refusal {
    let why = "You are not signed in. Use the personal link or token that your teacher gave you.";
    Refusal::new(StatusCode::UNAUTHORIZED, why)
}

/// When this minute's first sign-in failed, and how many have.
#[derive(Default)]
pub struct Failures(Mutex<Option<(Instant, u32)>>);

impl Failures {
    /// It is asked only once a token has proved wrong, so it never stops a right one.
    fn refusal(&self) -> Refusal {
        let mut window = locked(&self.0);
        window.take_if(|(began, _)| began.elapsed() >= Duration::from_secs(60));
        let (_, count) = window.get_or_insert_with(|| (Instant::now(), 0));
        *count = count.saturating_add(1);
        let why =
            "That link or token is wrong, or has been replaced. Ask your teacher for a new one.";
        match *count {
            ..=MOST_FAILURES_A_MINUTE => Refusal::new(StatusCode::UNAUTHORIZED, why),
            _ => Refusal::new(
                StatusCode::TOO_MANY_REQUESTS,
                format!(
                    "{why} More than {MOST_FAILURES_A_MINUTE} sign-ins have failed this minute."
                ),
            ),
        }
    }
}

/// Every request passes through here. Only the sign-in page is open to a visitor.
pub async fn check(State(site): Shared, mut request: Request, next: Next) -> Response {
    let (path, is_refresh) = (request.uri().path(), request.headers().contains_key(REFRESH));
    let (is_api, is_open) = (path.starts_with("/api/"), path == SIGN_IN);
    let identified = identify(&site, request.headers(), request.method().is_safe()).await;
    let account = identified.as_ref().ok().cloned().flatten();
    let response = match identified {
        Ok(Some(account)) => {
            let connection = request.extensions_mut().remove().unwrap_or_default();
            request.extensions_mut().insert(Visit { site, account, is_refresh, connection });
            next.run(request).await
        }
        Ok(None) if is_open => next.run(request).await,
        refused => {
            receive::discard(request).await;
            refused.err().unwrap_or_else(not_signed_in).into_response()
        }
    };
    let mut response = match response.status().as_u16() {
        ..400 => response,
        _ => explained(response, is_api, account.as_ref()).await,
    };
    web::add_fixed_headers(response.headers_mut(), pages::security_policy());
    response
}

async fn identify(site: &Arc<Site>, headers: &HeaderMap, is_safe: bool) -> Reply<Option<Account>> {
    let scheme = header_text(headers, header::AUTHORIZATION).and_then(|it| it.split_once(' '));
    let bearer = scheme.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let (token, session) = (bearer.map(|(_, it)| it.to_owned()), session_in(site, headers));
    // A browser adds the cookie to any site's request, but no token.
    if token.is_none() && session.is_some() && !is_safe {
        check_origin(site, headers)?;
    }
    let site = Arc::clone(site);
    blocking(move || {
        let database = site.ladder.database.read();
        match (token, session) {
            (Some(token), _) => match accounts::with_token(&database, &token)? {
                None => Err(site.failed_sign_ins.refusal()),
                account => Ok(account),
            },
            (None, Some(session)) => Ok(accounts::with_session(&database, &session)?),
            (None, None) => Ok(None),
        }
    })
    .await
}

fn check_origin(site: &Site, headers: &HeaderMap) -> Reply<()> {
    let origin = header_text(headers, header::ORIGIN).unwrap_or_default();
    let host = origin.split_once("://").map(|(_, host)| host);
    let is_asked_host = host.is_some() && host == header_text(headers, header::HOST);
    match is_asked_host || origin.eq_ignore_ascii_case(&site.ladder.url) {
        true => Ok(()),
        false => Err(Refusal::forbidden("Only the ladder's own pages may ask for that.")),
    }
}

/// Turns a refusal, ours or the router's, into JSON or into a page.
async fn explained(response: Response, is_api: bool, account: Option<&Account>) -> Response {
    let (status, body) = (response.status(), response.into_body());
    let text = axum::body::to_bytes(body, MAX_MESSAGE_BYTES).await.unwrap_or_default();
    let mut why = String::from_utf8_lossy(&text).into_owned();
    // These come from the machine's own errors, which name its files.
    if status.is_server_error() || status == StatusCode::UNPROCESSABLE_ENTITY {
        log::warn!("a request failed: {why}");
        if !account.is_some_and(Account::is_teacher) {
            why = "The ladder's machine could not do that, and has changed nothing. Try again soon, and tell your teacher if it goes on.".into();
        }
    } else if why.is_empty() {
        why = "This address does not take that kind of request.".into();
    }
    let challenge =
        (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
    let body = match status {
        _ if is_api => Json(serde_json::json!({ "error": why })).into_response(),
        _ if account.is_none() => pages::sign_in(None, Some(&why)).whole(None),
        _ => pages::refusal(&why).whole(account),
    };
    (status, challenge, body).into_response()
}

/// A browser shares cookies between the ports of a host, so each ladder's has a name of its own.
fn cookie_name(site: &Site) -> String {
    format!("kalah-{:.8}", Digest::of(&[site.ladder.url.as_bytes()]))
}

fn session_in(site: &Site, headers: &HeaderMap) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
    let mut cookies = lines.flat_map(|line| line.split(';')).filter_map(|it| it.split_once('='));
    let own = cookie_name(site);
    cookies.find(|(name, _)| name.trim() == own).map(|(_, value)| value.to_owned())
}

fn with_cookie(site: &Site, headers: &HeaderMap, value: &str, seconds: i64, to: &str) -> Response {
    let is_tls = header_text(headers, header::ORIGIN).is_some_and(|it| it.starts_with("https:"));
    let (name, secure) = (cookie_name(site), if is_tls { "; Secure" } else { "" });
    let cookie =
        format!("{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}");
    ([(header::SET_COOKIE, cookie)], Redirect::to(to)).into_response()
}

pub async fn sign_in_page(visit: Option<Extension<Visit>>) -> Response {
    let account = visit.as_ref().map(|visit| &visit.account);
    pages::sign_in(account, None).whole(account)
}

#[derive(Deserialize)]
pub struct Credentials {
    /// A token, or a whole link.
    #[serde(default)]
    token: String,
}

pub async fn sign_in(
    State(site): Shared,
    headers: HeaderMap,
    Form(Credentials { token }): Form<Credentials>,
) -> Reply<Response> {
    // Or another site could sign a student in as its author, and so collect their uploads.
    check_origin(&site, &headers)?;
    blocking(move || {
        let (database, token) = (&site.ladder.database, token.rsplit('#').next().unwrap_or(""));
        let account = accounts::with_token(&database.read(), token)?;
        let account = account.ok_or_else(|| site.failed_sign_ins.refusal())?;
        let session = database.change(|it| accounts::begin_session(it, token))?;
        let session = session.ok_or_else(not_signed_in)?;
        Ok(with_cookie(&site, &headers, &session, SESSION_SECONDS, &pages::home_of(&account)))
    })
    .await
}

pub async fn sign_out(visit: Visit, headers: HeaderMap) -> Reply<Response> {
    visit
        .answer(move |ladder, visit| {
            if let Some(session) = session_in(&visit.site, &headers) {
                ladder.database.change(|database| accounts::end_session(database, &session))?;
            }
            Ok(with_cookie(&visit.site, &headers, "", 0, SIGN_IN))
        })
        .await
}
