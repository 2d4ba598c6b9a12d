//! A run's log and plan with a bot under its alias. Its games get new ids, since those are hashes
//! over the names.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use mancala_referee::record::{Digest, GameRecord};
use mancala_referee::rules::{BySide, Side};

use super::editor::Editor;
use super::mentions::{Certainty, next_word, replaced};
use super::person::{OwnBot, Person};
use super::place::Place;
use crate::course::publish::is_published;
use crate::engine::planned_game::{GameSettings, PlannedGame};
use crate::support::error::{Error, IoContext, Result};
use crate::support::{atomic, layout};
use crate::tournament::manifest::Manifest;
use crate::tournament::plan::Plan;
use crate::tournament::store::reader::{Bookmark, LogReader};
use crate::tournament::store::run::write_plan;

const REMOVED: &str = "The details were removed with the bot's author.";
/// Tables and pages shorten an id to no fewer digits than this.
const SHORTEST_ID: usize = 8;

/// What the runs in one folder have of a person's bots.
#[derive(Default)]
pub struct OwnGames {
    /// Each old id with its new one, by the old one's first digits.
    ids: HashMap<String, Vec<[String; 2]>>,
    /// By a game's old id: the seats whose output goes.
    pub seats: HashMap<Digest, BySide<bool>>,
    /// The hashes of the versions whose source goes, and of those that others still need.
    pub own_hashes: HashSet<Digest>,
    pub other_hashes: HashSet<Digest>,
}

impl OwnGames {
    pub fn of(person: &Person, place: &Place) -> Result<OwnGames> {
        let mut games = OwnGames::default();
        for (folder, manifest) in &place.runs {
            // A killed referee may have left the output of a game that it never logged.
            let plan = Plan::new(manifest.clone()).map_err(Error::input)?;
            (0..plan.game_count()).for_each(|index| games.add(&plan.game(index), person));
            let mut log = LogReader::of_run(folder, Bookmark::default())?;
            while let Some((_, record)) = log.next_record()? {
                games.add(&PlannedGame::of(&record, &GameSettings::of(&record)), person);
            }
        }
        Ok(games)
    }

    fn add(&mut self, game: &PlannedGame, person: &Person) {
        let own = game.names.map(|name| person.bots.get(name));
        let goes = own.map(|bot| bot.is_some_and(|bot| !bot.is_shared));
        for side in Side::BOTH {
            let hashes = if goes[side] { &mut self.own_hashes } else { &mut self.other_hashes };
            hashes.insert(game.hashes[side]);
        }
        if own.south.or(own.north).is_some() && self.seats.insert(game.id(), goes).is_none() {
            let ids = [game.id(), renamed(game, person).id()].map(|id| id.to_string());
            self.ids.entry(ids[0][..SHORTEST_ID].into()).or_default().push(ids);
        }
    }

    pub fn count(&self) -> usize {
        self.seats.len()
    }

    /// The text with each old id, whole or shortened, replaced by the new one.
    pub fn with_new_ids(&self, text: &str) -> String {
        let (mut edits, mut from) = (Vec::new(), 0);
        while let Some(range) = next_word(text, from) {
            let word = &text[range.clone()];
            from = range.end;
            // Eight decimal digits on their own are more likely a student's id.
            let is_id = word.len() > SHORTEST_ID
                || word.contains(char::is_alphabetic)
                || text[..range.start].ends_with("game ")
                || text[range.end..].starts_with(" against");
            let alike = word.get(..SHORTEST_ID).and_then(|start| self.ids.get(start));
            let found = alike.into_iter().flatten().find(|[old, _]| is_id && old.starts_with(word));
            edits.extend(found.map(|[_, new]| (range, &new[..word.len()])));
        }
        replaced(text, edits)
    }
}

fn new_hash(bot: &OwnBot, old: Digest) -> Digest {
    if bot.is_shared { old } else { Digest::of(&[b"forgotten", bot.alias.as_bytes(), &old.0]) }
}

fn renamed<'a>(game: &PlannedGame<'a>, person: &'a Person) -> PlannedGame<'a> {
    let mut renamed = *game;
    for side in Side::BOTH {
        if let Some(bot) = person.bots.get(game.names[side]) {
            renamed.names[side] = &bot.alias;
            renamed.hashes[side] = new_hash(bot, game.hashes[side]);
        }
    }
    renamed
}

/// Writes the log, and then the plan. Either may have been written by an earlier try.
pub fn rewrite_run(folder: &Path, manifest: &Manifest, editor: &Editor) -> Result<()> {
    let path = folder.join(layout::GAMES);
    if path.exists() {
        atomic::write_with(&path, |file| {
            let mut log = LogReader::of_run(folder, Bookmark::default())?;
            while let Some((_, record)) = log.next_record()? {
                file.write_all(&edited_record(record, editor).to_line()).writing(&path)?;
            }
            Ok(())
        })?;
    }
    let (mut edited, is_copy) = (manifest.clone(), is_published(manifest));
    let on_roster = !(editor.person.ids.is_empty() && editor.person.names.is_empty());
    for entrant in &mut edited.entrants {
        entrant.build_detail = entrant.build_detail.as_ref().map(|it| editor.text(it));
        let Some(bot) = editor.person.bots.get(&entrant.name) else { continue };
        (entrant.name, entrant.hash) = (bot.alias.clone(), new_hash(bot, entrant.hash));
        if !bot.is_shared && !is_copy {
            entrant.forget(on_roster, REMOVED);
        }
    }
    write_plan(folder, &Plan::new(edited).map_err(Error::input)?)
}

fn edited_record(old: GameRecord, editor: &Editor) -> GameRecord {
    let mut record = old.clone();
    let own = BySide::from_fn(|side| editor.person.bots.get(old.name(side)));
    if own.south.or(own.north).is_some() {
        let settings = GameSettings::of(&old);
        let game = renamed(&PlannedGame::of(&old, &settings), editor.person);
        (record.south, record.north) = (game.names.south.into(), game.names.north.into());
        (record.id, record.bot_hashes, record.seeds) = (game.id(), game.hashes, game.seeds());
        record.reseeded |= record.seeds != old.seeds;

        remove_words_of(&mut record, own.map(|bot| bot.is_some_and(|bot| !bot.is_shared)));
        record.replaced_because = old
            .replaced_because
            .as_ref()
            .map(|it| editor.mentions.replace(it, Certainty::Possible));
    }
    let notes = record.notes.iter_mut().map(|note| &mut note.text);
    let details = record.faults.iter_mut().map(|fault| &mut fault.detail);
    for text in notes.chain(details).chain(&mut record.replaced_because) {
        *text = editor.text(text);
    }
    record
}

/// Removes these players' notes, and the details of their faults.
pub fn remove_words_of(record: &mut GameRecord, goes: BySide<bool>) {
    let steps = record.steps().unwrap_or_default();
    record.notes.retain(|note| {
        let step = steps.get((note.turn as usize).wrapping_sub(1));
        step.is_some_and(|step| !goes[step.before.player_to_move()])
    });
    for fault in record.faults.iter_mut().filter(|fault| goes[fault.player]) {
        fault.detail = REMOVED.into();
    }
}
