//! The ladder's addresses. Those under `/api/v1` are for programs, and stay as they are.

mod access;
mod receive;

use std::net::TcpListener;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Form, Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use serde::Deserialize;

use super::api::{Course, Standing, Submission};
use super::database::{Id, Queries};
use super::pages::{self, View};
use super::versions::{self, Version};
use super::{Ladder, challenges, invitations, now, uploads};
use crate::engine::planned_game::GameSettings;
use crate::sandbox::Interrupts;
use crate::support::error::{Error, Result};
use crate::web::{self, Capacity, Refusal, Reply};
use access::{Failures, Visit};

const MOST_CONNECTIONS: usize = 2_000;
/// For a form. An upload is counted as it arrives.
const MAX_BODY_BYTES: usize = 4 << 10;

struct Site {
    ladder: Arc<Ladder>,
    failed_sign_ins: Failures,
    arriving: receive::Arriving,
}

type Shared = State<Arc<Site>>;

pub fn serve(ladder: Arc<Ladder>, listener: TcpListener, interrupts: Interrupts) -> Result<()> {
    let (failed_sign_ins, arriving) = Default::default();
    let site = Arc::new(Site { ladder, failed_sign_ins, arriving });
    let unlimited = DefaultBodyLimit::disable;
    let router = Router::new()
        .route(
            "/",
            get(async |visit: Visit| {
                visit.page(|it, by| pages::leaderboard(it, &by.account)).await
            }),
        )
        .route(access::SIGN_IN, get(access::sign_in_page).post(access::sign_in))
        .route("/sign-out", post(access::sign_out))
        .route("/rules", get(async |visit: Visit| visit.page(|it, _| Ok(pages::rules(it))).await))
        .route("/kalah.toml", get(settings_file))
        .route("/teams/{id}", get(team))
        .route("/uploads", post(receive::from_browser).layer(unlimited()))
        .route("/challenges", post(challenge))
        .route("/versions/{id}", get(version))
        .route("/versions/{id}/choose", post(choose))
        .route("/versions/{id}/games/{number}", get(async |it, path| games(it, path, true).await))
        .route(
            "/versions/{id}/challenges/{number}",
            get(async |it, path| games(it, path, false).await),
        )
        .route(
            "/teacher",
            get(async |visit: Visit| visit.of_teacher()?.page(|it, _| pages::class(it)).await),
        )
        .route("/teacher/links/{account}", post(reissue))
        .route("/teacher/roster", post(reload_roster))
        .route("/api/v1/submissions", post(receive::from_program).layer(unlimited()))
        .route("/api/v1/submissions/{id}", get(submission))
        .route("/api/v1/leaderboard", get(leaderboard))
        .route("/api/v1/course", get(course))
        .fallback(async || Refusal::not_found("There is nothing at this address."))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::clone(&site), access::check))
        .with_state(site);
    // An upload has a thread for as long as it arrives, so no number of them keeps a page waiting.
    let capacity = Capacity { connections: MOST_CONNECTIONS, threads: MOST_CONNECTIONS };
    web::serve(listener, router, capacity, interrupts, &|| true)
}

/// Runs what may wait for the database or the disk off the thread that answers requests.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Reply<T> + Send + 'static) -> Reply<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::host)?
}

impl Visit {
    async fn answer<T: IntoResponse>(
        self,
        answer: impl FnOnce(&Ladder, &Visit) -> Reply<T> + Send + 'static,
    ) -> Reply<Response> {
        blocking(move || answer(&self.site.ladder, &self).map(T::into_response)).await
    }

    async fn page(
        self,
        draw: impl FnOnce(&Ladder, &Visit) -> Reply<View> + Send + 'static,
    ) -> Reply<Response> {
        self.answer(|ladder, visit| {
            let view = draw(ladder, visit)?;
            Ok(if visit.is_refresh { view.body_only() } else { view.whole(Some(&visit.account)) })
        })
        .await
    }

    /// Another team's version is not told apart from one that does not exist.
    fn version(&self, id: Id) -> Reply<Version> {
        let version = versions::find(&self.site.ladder.database.read(), id)?;
        let version = version.filter(|version| self.account.may_see(version.team));
        version.ok_or_else(|| Refusal::not_found("You have no upload with that number."))
    }
}

async fn team(visit: Visit, Path(id): Path<Id>) -> Reply<Response> {
    visit.page(move |ladder, visit| pages::team(ladder, &visit.account, id)).await
}

#[derive(Deserialize)]
struct Older {
    #[serde(default)]
    skip: u32,
}

async fn version(visit: Visit, Path(id): Path<Id>, Query(older): Query<Older>) -> Reply<Response> {
    visit.page(move |ladder, visit| pages::version(ladder, &visit.version(id)?, older.skip)).await
}

async fn games(
    visit: Visit,
    Path((id, number)): Path<(Id, u32)>,
    is_rated: bool,
) -> Reply<Response> {
    visit.page(move |ladder, by| pages::games(ladder, &by.version(id)?, is_rated, number)).await
}

/// The teacher may choose too, and also after the deadline.
async fn choose(visit: Visit, Path(id): Path<Id>) -> Reply<Response> {
    let choose = move |ladder: &Ladder, visit: &Visit| {
        let version = visit.version(id)?;
        if !visit.account.is_teacher() {
            uploads::check_deadline(ladder, now())?;
        }
        if !version.can_play() || version.is_staff {
            let why = "Only an upload that has passed its check can be chosen.";
            return Err(Refusal::new(StatusCode::CONFLICT, why));
        }
        ladder.database.change(|database| versions::choose(database, &version))?;
        ladder.reload_entries()?;
        Ok(Redirect::to(&format!("/teams/{}", version.team)))
    };
    visit.answer(choose).await
}

#[derive(Deserialize)]
struct Opponent {
    #[serde(default)]
    opponent: String,
}

async fn challenge(visit: Visit, Form(form): Form<Opponent>) -> Reply<Response> {
    let team = visit.team()?;
    let ask = move |ladder: &Ladder, _: &Visit| {
        challenges::ask(ladder, team, form.opponent.parse().unwrap_or_default())?;
        Ok(Redirect::to(&format!("/teams/{team}#challenges")))
    };
    visit.answer(ask).await
}

async fn reissue(visit: Visit, Path(account): Path<Id>) -> Reply<Response> {
    let reissue = move |ladder: &Ladder, _: &Visit| {
        ladder.database.change(|database| {
            let sql = "SELECT name FROM accounts WHERE id = ? AND team NOTNULL AND token NOTNULL";
            let name: Option<String> = database.first(sql, [account], |row| row.get(0))?;
            let name = name.ok_or_else(|| Refusal::not_found("The roster has no such student."))?;
            let link = invitations::reissue(database, ladder.folder(), &ladder.url, account)?;
            Ok(pages::new_link(&name, &link))
        })
    };
    visit.of_teacher()?.page(reissue).await
}

async fn reload_roster(visit: Visit) -> Reply<Response> {
    visit.of_teacher()?.page(|ladder, _| Ok(pages::roster_read(&ladder.reload_roster()?))).await
}

async fn settings_file(visit: Visit) -> impl IntoResponse {
    let headers = [
        (header::CONTENT_TYPE, "text/plain; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=kalah.toml"),
    ];
    (headers, visit.site.ladder.settings_file())
}

async fn submission(visit: Visit, Path(id): Path<String>) -> Reply<Response> {
    let describe = move |ladder: &Ladder, visit: &Visit| {
        let version = visit.version(id.parse().unwrap_or_default())?;
        let database = ladder.database.read();
        let playing = versions::get(&database, version.same_as.unwrap_or(version.id))?;
        Ok(Json(Submission {
            id: version.id,
            status: version.status,
            report: versions::report(&database, version.id)?,
            version: version.number,
            days_late: ladder.deadline.days_late(playing.uploaded),
            counts: playing.is_chosen,
            held: version.held,
        }))
    };
    visit.answer(describe).await
}

async fn leaderboard(visit: Visit) -> Reply<Response> {
    let list = |ladder: &Ladder, _: &Visit| {
        let field = &ladder.schedule.lock().field;
        let standings = field.leaderboard().into_iter().filter_map(|(rank, entry, rating)| {
            let games = field.totals(entry.version).games;
            Some(Standing { rank: rank?, alias: entry.alias.clone(), rating, games })
        });
        Ok(Json(Vec::from_iter(standings)))
    };
    visit.answer(list).await
}

async fn course(visit: Visit) -> Json<Course> {
    let ladder = &visit.site.ladder;
    Json(Course {
        settings: GameSettings { seed: 0, ..ladder.manifest.settings },
        protocol: ladder.settings.protocol,
        libraries: ladder.manifest.libraries.clone(),
        has_openings: ladder.has_openings(),
        max_upload_bytes: ladder.settings.allowance.upload_bytes,
    })
}

fn header_text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name).and_then(|value| value.to_str().ok())
}
