//! Playing one opening from both seats, and saving the two games together.

use std::time::Instant;

use mancala_referee::record::{Digest, SeedStream};
use mancala_referee::rules::{BySide, Side};

use super::database::{Id, Queries};
use super::versions::{self, Version};
use super::workers::{JobError, Worker};
use super::{Ladder, game_log};
use crate::engine::bots::{self, Bot, StoredBot};
use crate::engine::planned_game::PlannedGame;
use crate::engine::runner::{self, Played};
use crate::support::error::{Error, Result};
use crate::tournament::store::artifacts;

/// Once a version has printed this much, its output is kept only from its own challenges.
pub const OUTPUT_BYTES_KEPT: u64 = 1 << 20;

/// The first version is South in the first game. In a challenge it is the challenger.
pub fn play(worker: &Worker, ids: [Id; 2], challenge: Option<Id>) -> Result<(), JobError> {
    let ladder = &*worker.ladder;
    let get = |id| versions::get(&ladder.database.read(), id);
    let versions = [get(ids[0])?, get(ids[1])?];
    let bot = |version: &Version| {
        bot_of(ladder, version).map_err(|error| JobError { version: Some(version.id), error })
    };
    let bots = [bot(&versions[0])?, bot(&versions[1])?];
    let pair = challenge.unwrap_or_else(|| next_pair_number(ladder, &versions));
    let openings = &ladder.manifest.openings;
    let began = Instant::now();
    let play = |seats: BySide<usize>| {
        let stream = |at: usize| match versions[at].is_staff {
            true => SeedStream::Staff,
            false => SeedStream::Player,
        };
        let planned = PlannedGame {
            settings: &ladder.manifest.settings,
            start: openings[pair as usize % openings.len()],
            repeat: pair / openings.len() as u32,
            names: seats.map(|at| &*versions[at].name),
            hashes: seats.map(|at| bots[at].hash),
            seed_streams: Some(seats.map(stream)),
        };
        runner::play_one(&ladder.launcher, seats.map(|at| &bots[at]), &planned, false, &|_| {})
    };
    let mut games = [play(BySide::new(0, 1))?, play(BySide::new(1, 0))?];
    worker.check_still_running()?;

    // Nobody can tell whose the time outside the moves was, such as for a slow start. The one that
    // causes it pays in every game, and its opponents once.
    let thinking: u64 = games.iter().flat_map(|game| &game.record.times_us).sum();
    let rest = (began.elapsed().as_secs_f64() - thinking as f64 / 1e6).max(0.0);
    if challenge.is_none() {
        ids.into_iter().for_each(|id| ladder.schedule.lock().field.charge(id, rest));
    }
    save_output(ladder, &versions, &mut games, challenge.is_none())?;
    let logs = ladder.catch_up()?;
    logs[usize::from(challenge.is_none())].append([&games[0].record, &games[1].record])?;
    drop(logs);
    Ok(ladder.catch_up().map(drop)?)
}

/// Two versions go through the openings in order, from a place of their own.
fn next_pair_number(ladder: &Ladder, [first, second]: &[Version; 2]) -> u32 {
    let seed = ladder.manifest.settings.seed.to_le_bytes();
    let Digest([low, high, ..]) =
        Digest::of(&[b"ladder", &seed, first.name.as_bytes(), second.name.as_bytes()]);
    let place = u32::from(u16::from_le_bytes([low, high])) % ladder.manifest.openings.len() as u32;
    place + ladder.schedule.lock().field.pairs_between(first.id, second.id)
}

/// The bot has been built before, so if it cannot be now, the machine has changed.
fn bot_of(ladder: &Ladder, version: &Version) -> Result<Bot> {
    let hash = version.hash.ok_or_else(|| Error::host("its files have been removed"))?;
    let mut bot = match ladder.staff.iter().find(|bot| version.is_staff && bot.hash == hash) {
        Some(bot) => bot.clone(),
        None => {
            let stored = StoredBot {
                name: &version.name,
                hash,
                protocol: version.protocol,
                ..StoredBot::default()
            };
            bots::restore(ladder.folder(), [stored], &ladder.launcher, &|_| {})?.remove(0)
        }
    };
    if let Some(why) = bot.build_failure() {
        return Err(Error::host(format!("it passed its check, but now cannot be built: {why}")));
    }
    if version.held.is_some() {
        ladder.database.change(|database| versions::hold(database, version.id, None))?;
    }
    bot.name.clone_from(&version.name);
    Ok(bot)
}

fn save_output(
    ladder: &Ladder,
    versions: &[Version; 2],
    games: &mut [Played; 2],
    is_rated: bool,
) -> Result<()> {
    let mut bytes = [0; 2];
    for (number, game) in games.iter_mut().enumerate() {
        for side in Side::BOTH {
            let at = number ^ side as usize;
            let is_kept =
                if is_rated { versions[at].output_bytes < OUTPUT_BYTES_KEPT } else { at == 0 };
            if !is_kept {
                game.output[side].clear();
            }
            bytes[at] += game.output[side].len();
        }
        artifacts::save_output(&game_log::folder_of(ladder.folder(), is_rated), game)?;
    }
    let sql = "UPDATE versions SET output_bytes = output_bytes + ? WHERE id = ?";
    let mut printed = bytes.into_iter().zip(versions).filter(|&(bytes, _)| bytes > 0);
    ladder
        .database
        .change(|it| printed.try_for_each(|(bytes, of)| it.run(sql, (bytes, of.id)).map(drop)))
}
