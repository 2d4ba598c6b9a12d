//! Taking an upload off the network and onto the disk, a piece at a time.

use std::collections::HashMap;
use std::io::Write;
use std::pin::Pin;
use std::sync::Mutex;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Multipart, Request};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Redirect, Response};
use tempfile::NamedTempFile;
use tokio::runtime::Handle;
use tokio::time::{Instant, timeout, timeout_at};
use zip::write::SimpleFileOptions;

use super::access::Visit;
use super::header_text;
use crate::ladder::database::Id;
use crate::ladder::{Ladder, folder, locked, now, uploads};
use crate::support::error::{Error, IoContext};
use crate::web::{Refusal, Reply};

const TIME_TO_ARRIVE: Duration = Duration::from_secs(10 * 60);
const TIME_TO_DISCARD: Duration = Duration::from_secs(10);
const MOST_AT_ONCE: u32 = 3;
const MOST_FILES: usize = 5_000;

/// How many uploads of each team are on their way in.
#[derive(Default)]
pub struct Arriving(Mutex<HashMap<Id, u32>>);

struct Arrival<'a>(&'a Arriving, Id);

impl Arriving {
    fn begin(&self, team: Id) -> Reply<Arrival<'_>> {
        let mut teams = locked(&self.0);
        let count = teams.entry(team).or_default();
        if *count == MOST_AT_ONCE {
            let why = format!("{MOST_AT_ONCE} of your uploads are still arriving. Wait for those.");
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, why));
        }
        *count += 1;
        Ok(Arrival(self, team))
    }
}

impl Drop for Arrival<'_> {
    fn drop(&mut self) {
        locked(&self.0.0).entry(self.1).and_modify(|count| *count -= 1);
    }
}

pub async fn from_program(visit: Visit, headers: HeaderMap, mut body: Body) -> Reply<Response> {
    let take = move |ladder: &Ladder, visit: &Visit| {
        let length = header_text(&headers, header::CONTENT_LENGTH).and_then(|it| it.parse().ok());
        let mut is_asked_for = !headers.contains_key(header::EXPECT);
        let id = receive(ladder, visit, length.unwrap_or(0), |file, deadline| {
            is_asked_for = true;
            let (mut bytes, mut start) = (0, Vec::<u8>::new());
            while let Some(piece) = wait(deadline, next_piece(&mut body))? {
                bytes += piece.len() as u64;
                uploads::check_size(ladder, bytes)?;
                start.extend(piece.iter().take(2 - start.len()));
                file.write_all(&piece).writing(file.path())?;
            }
            if start == b"PK" { Ok(()) } else { Err(bad("The request's body must be a zip file.")) }
        });
        if id.is_err() && is_asked_for {
            Handle::current().block_on(discard(Request::new(body)));
        }
        Ok((StatusCode::ACCEPTED, Json(serde_json::json!({ "id": id? }))))
    };
    visit.answer(take).await
}

/// The form's files become one zip, which is unpacked like any other upload.
pub async fn from_browser(visit: Visit, mut form: Multipart) -> Reply<Response> {
    let take = move |ladder: &Ladder, visit: &Visit| {
        let id = receive(ladder, visit, 0, |file, deadline| {
            let (path, mut zip) = (file.path().to_owned(), zip::ZipWriter::new(file));
            let stored =
                SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
            let (mut bytes, mut names) = (0, std::collections::HashSet::new());
            while let Some(mut field) = wait(deadline, form.next_field())? {
                let name = field.file_name().unwrap_or_default().to_owned();
                // A box in which nothing was chosen is sent as a file with no name.
                if name.is_empty() {
                    continue;
                }
                if name.len() > 1_000 || names.len() == MOST_FILES {
                    return Err(bad(
                        "That is too many files, or too long a name. Choose only your bot's.",
                    ));
                }
                if !names.insert(name.clone()) {
                    return Err(bad(&format!(
                        "Two files are called {name}. Choose only one of them."
                    )));
                }
                zip.start_file(name, stored).map_err(Error::host)?;
                while let Some(piece) = wait(deadline, field.chunk())? {
                    bytes += piece.len() as u64;
                    uploads::check_size(ladder, bytes)?;
                    zip.write_all(&piece).writing(&path)?;
                }
            }
            zip.finish().map_err(Error::host)?;
            if names.is_empty() { Err(bad("Choose your bot's files first.")) } else { Ok(()) }
        });
        let rest = async { while let Ok(Some(_)) = form.next_field().await {} };
        let _ = Handle::current().block_on(timeout(TIME_TO_DISCARD, rest));
        Ok(Redirect::to(&format!("/versions/{}", id?)))
    };
    visit.answer(take).await
}

/// What can be refused before the first byte is refused then.
fn receive(
    ladder: &Ladder,
    visit: &Visit,
    stated_bytes: u64,
    fill: impl FnOnce(&mut NamedTempFile, Instant) -> Reply<()>,
) -> Reply<Id> {
    let (team, place) = (visit.team()?, folder::unfinished(ladder.folder()));
    uploads::check(ladder, &ladder.database.read(), team, now(), stated_bytes)?;
    let _arrival = (visit.site.arriving.begin(team)?, visit.connection.keep());
    let mut file = NamedTempFile::new_in(&place).writing(&place)?;
    fill(&mut file, Instant::now() + TIME_TO_ARRIVE)?;
    uploads::accept(ladder, &visit.account, team, file)
}

fn wait<T, E>(deadline: Instant, piece: impl Future<Output = Result<T, E>>) -> Reply<T> {
    match Handle::current().block_on(timeout_at(deadline, piece)) {
        Ok(Ok(piece)) => Ok(piece),
        Ok(Err(_)) => Err(bad("The upload did not arrive whole. Try again.")),
        Err(_) => {
            Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "The upload took too long to arrive."))
        }
    }
}

async fn next_piece(body: &mut Body) -> Result<Option<Bytes>, axum::Error> {
    let frame = std::future::poll_fn(|context| Pin::new(&mut *body).poll_frame(context)).await;
    Ok(frame.transpose()?.map(|frame| frame.into_data().unwrap_or_default()))
}

/// Reads a refused request to its end. A client that is cut off while it sends never sees why.
pub async fn discard(request: Request) {
    if !request.headers().contains_key(header::EXPECT) {
        let mut body = request.into_body();
        let rest = async { while let Ok(Some(_)) = next_piece(&mut body).await {} };
        let _ = timeout(TIME_TO_DISCARD, rest).await;
    }
}

fn bad(why: &str) -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, why)
}
