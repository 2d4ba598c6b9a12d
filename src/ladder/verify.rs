//! `kalah verify` for a ladder: both logs, and the database against them.

use std::path::Path;

use super::api::Status;
use super::database::{self, Queries};
use super::{folder, game_log};
use crate::support::error::Result;
use crate::support::layout;
use crate::support::text::counted;
use crate::tournament::verify::{self as run, Finding, Verification};

pub fn verify(ladder: &Path) -> Result<Verification> {
    // A running ladder logs a game before it indexes it, so the index is read first.
    let database = database::open_to_read(ladder)?;
    let [challenges, rated] = [false, true].map(|it| game_log::indexed_part(&database, it));
    let sql = "SELECT versions.id FROM versions JOIN teams ON teams.id = team
               WHERE NOT is_staff AND (bytes > 0 OR status = ?)";
    let uploads = database.all(sql, [Status::Queued.to_string()], |row| row.get(0))?;

    let mut all = run::verify(ladder)?;
    let path = game_log::folder_of(ladder, false).join(layout::GAMES);
    let has_challenges = path.metadata().is_ok_and(|file| file.len() > 0);
    let unrated = has_challenges.then(|| run::verify(&path)).transpose()?.unwrap_or_default();
    for Finding { game, line, problem } in unrated.findings {
        all.find(game, line, format!("{problem} (in {})", path.display()));
    }
    for (logged, indexed, kind) in
        [(all.games + all.superseded, rated?, "rated"), (unrated.games, challenges?, "unrated")]
    {
        if let Some(lost @ 1..) = indexed.lines.checked_sub(logged as u64) {
            let lost = counted(lost, &format!("{kind} game"));
            all.find(None, None, format!("the log lacks {lost} that the database knows of"));
        }
    }
    for path in uploads.into_iter().map(|id| folder::upload(ladder, id)).filter(|it| !it.exists()) {
        all.find(None, None, format!("the upload {} is missing", path.display()));
    }
    all.games += unrated.games;
    all.ok = all.finding_count == 0;
    Ok(all)
}
