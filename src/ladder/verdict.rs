//! Unpacking, building and checking one upload, as `import` and `check` would.

use std::fs;

use super::database::{Id, Queries};
use super::settings::unpacked_bytes;
use super::workers::Worker;
use super::{folder, uploads, versions};
use crate::course::check::{self, Setup};
use crate::course::import;
use crate::engine::bots::{self, BotSpec, Failure};
use crate::engine::planned_game::GameSettings;
use crate::engine::prepare;
use crate::support::error::{Error, IoContext, Result};
use crate::support::room;
use crate::tournament::openings::Openings;

/// An error leaves the upload queued, since it says nothing about the bot.
pub fn judge(worker: &Worker, id: Id) -> Result<()> {
    let place = folder::unfinished(worker.ladder.folder()).join(worker.number.to_string());
    folder::remove(&place)?;
    fs::create_dir_all(&place).writing(&place)?;
    let judged = judge_in(worker, id, &place);
    judged.and(folder::remove(&place))
}

fn judge_in(worker: &Worker, id: Id, place: &std::path::Path) -> Result<()> {
    let ladder = &worker.ladder;
    let (version, manifest) = (versions::get(&ladder.database.read(), id)?, &ladder.manifest);
    // Earlier uploads may have filled the team's room since this one was taken.
    if version.hash.is_none()
        && let Some(why) = uploads::lack_of_room(ladder, &ladder.database.read(), version.team, 0)?
    {
        return Err(Error::input(why));
    }
    let (upload, limit) = (folder::upload(ladder.folder(), id), ladder.settings.allowance);
    let unpacked = import::unpack_one(&upload, place, unpacked_bytes(limit.upload_bytes))?;
    let mut found = bots::identify(&[BotSpec::submission(place)])?;
    found[0].name.clone_from(&version.name);
    ladder.settings.protocol_rule().apply(&mut found)?;
    let mut bot = prepare::identified(found, &ladder.launcher, &|_| {})?.remove(0);
    if let Some(why) = bot.protocol.refusal(&manifest.settings.rules, &manifest.openings) {
        bot = bot.failing(Failure::of_bot(format!("it {why}")));
    }
    bots::keep_copy(&bot, ladder.folder())?;
    let bytes = upload.metadata().reading(&upload)?.len() + unpacked + bot.built_bytes();
    let sql = "UPDATE versions SET hash = ?, bytes = ?, protocol = ? WHERE id = ?";
    ladder
        .database
        .change(|it| it.run(sql, (bot.hash.to_string(), bytes, bot.protocol.name(), id)))?;
    if let Some(why) = bot.build_failure().filter(|_| bot.host_lacks()) {
        return Err(Error::host(why));
    }

    // The report quotes positions, so they come from no secret seed.
    let settings = GameSettings { seed: 0, ..manifest.settings };
    let openings = if ladder.has_openings() { Openings::Balanced } else { Openings::Start };
    let setup = Setup::new(ladder.launcher.clone(), settings, &openings)?;
    let report = check::check_bot(&bot, &setup, &mut |_| {})?;
    worker.check_still_running()?;
    if !report.passed {
        room::check(ladder.folder(), room::LEAST)?;
    }
    let json = serde_json::to_string(&report).map_err(Error::host)?;
    ladder.database.change(|database| {
        database.run("REPLACE INTO reports VALUES (?, ?)", (id, json))?;
        let sql = "UPDATE versions SET status = 'failed', held = NULL WHERE id = ?";
        match report.passed {
            true => versions::pass(database, id, bot.hash),
            false => database.run(sql, [id]).map(drop),
        }
    })?;
    ladder.reload_entries()
}
