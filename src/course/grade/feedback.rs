//! What each student's page says. It holds nobody else's name, source or output.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use mancala_referee::record::{Digest, GameRecord};
use mancala_referee::rules::Side;

use super::explanation::Explainer;
use super::measures::{LeftOut, RunResults};
use super::page::{Block, Cell, Feedback, OwnGame, PageFormat, Section};
use super::parts::MeasuredPart;
use super::points::Grade;
use crate::course::aliases::Aliases;
use crate::support::atomic;
use crate::support::error::{IoContext, Result};
use crate::support::text::{self, counted};
use crate::tournament::manifest::BuildStatus;
use crate::tournament::review::{BadMove, Reviews, move_name};
use crate::tournament::store::reader::LogReader;

pub const FEEDBACK: &str = "feedback";
const MOST_GAMES: usize = 400;
/// A bot may crash in a thousand games, with a traceback for each.
const MOST_FAULTS_IN_FULL: usize = 5;
/// How many games of one kind that are left out get a link each.
const MOST_LEFT_OUT: usize = 50;

/// All that the pages of one grading are made from.
pub struct Pages<'a> {
    pub explainer: Explainer<'a>,
    pub measured: &'a [MeasuredPart],
    pub results: &'a RunResults<'a>,
    pub reviews: Option<&'a Reviews>,
    pub aliases: &'a Aliases,
}

impl Pages<'_> {
    pub fn render(&self, grade: &Grade, format: &PageFormat) -> Result<Vec<u8>> {
        let Pages { measured, results, reviews, aliases, .. } = *self;
        let bot = results.run.manifest().entrant_named(&grade.bot);
        let (mut sections, mut games) = (self.explainer.sections(grade), Vec::new());
        if let Some(bot) = bot {
            let alias = aliases.name(bot);
            sections[0].blocks.push(Block::Text(format!(
                "Classmates' bots have made-up names on this page. To them, and in any published results, yours is {alias}."
            )));
        }
        if let Some(bot) = bot.filter(|&bot| results.entrant(bot).build == BuildStatus::Ok) {
            let mut own_games = OwnGames { results, reviews, aliases, bot, log: None };
            sections.extend(own_games.left_out(measured));
            sections.extend(own_games.faults()?);
            sections.extend(own_games.worst_moves());
            games = own_games.replays(&mut sections)?;
            unlink_others(&mut sections, &games);
        }
        let feedback = Feedback {
            title: self.explainer.title.clone(),
            subtitle: grade.label(),
            bot: "Your bot".into(),
            sections,
            games,
        };
        (format.render)(&feedback, reviews)
    }
}

/// Turns each link to a game that the page does not hold into plain text.
fn unlink_others(sections: &mut [Section], games: &[OwnGame]) {
    let held: HashSet<Digest> = games.iter().map(|game| game.shown_id).collect();
    for block in sections.iter_mut().flat_map(|section| &mut section.blocks) {
        let Block::Table { rows, .. } = block else { continue };
        for cell in rows.iter_mut().flatten() {
            if let Cell::Game { text, id, .. } = cell
                && !held.contains(id)
            {
                *cell = Cell::Text(format!("{text} (no replay)"));
            }
        }
    }
}

/// Writes one page for each grade, and gives their paths.
pub fn write_pages(pages: &Pages, grades: &[Grade], format: &PageFormat) -> Result<Vec<PathBuf>> {
    let folder = pages.results.run.folder().join(FEEDBACK);
    fs::create_dir_all(&folder).writing(&folder)?;
    let mut taken = HashSet::new();
    let mut paths = Vec::new();
    for grade in grades {
        let is_shared = grades.iter().filter(|other| other.bot == grade.bot).count() > 1;
        // A group's bot may be named after one of its members.
        let own = if is_shared || grade.bot.is_empty() { grade.label() } else { grade.bot.clone() };
        let path = folder.join(page_name(&own, &mut taken));
        let page = pages.render(grade, format)?;
        if fs::read(&path).ok().as_ref() != Some(&page) {
            atomic::write(&path, &page)?;
        }
        paths.push(path);
    }
    remove_others(&folder, &taken, format).map(|()| paths)
}

fn page_name(owner: &str, taken: &mut HashSet<String>) -> String {
    let stem = crate::course::names::words(owner).join("-");
    // Other scripts are fine in a file's name, and `file_name` would blank them.
    let is_other_script = !stem.is_ascii() && stem.len() <= 100;
    let stem = if is_other_script { stem } else { text::file_name(&stem) };
    let numbered = (2..).map(|number| format!("{stem}-{number}.html"));
    let mut names = std::iter::once(format!("{stem}.html")).chain(numbered);
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}

/// A page from an earlier grading would show a grade that no longer holds.
fn remove_others(folder: &Path, current: &HashSet<String>, format: &PageFormat) -> Result<()> {
    for entry in folder.read_dir().reading(folder)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_ours = || fs::read(entry.path()).is_ok_and(|page| (format.recognise)(&page));
        if name.ends_with(".html") && !current.contains(&name) && is_ours() {
            fs::remove_file(entry.path()).writing(&entry.path())?;
        }
    }
    Ok(())
}

struct OwnGames<'a> {
    results: &'a RunResults<'a>,
    reviews: Option<&'a Reviews>,
    aliases: &'a Aliases,
    bot: usize,
    log: Option<LogReader>,
}

impl OwnGames<'_> {
    fn record(&mut self, index: usize) -> Result<Option<GameRecord>> {
        let Some(outcome) = self.results.run.outcome(index) else { return Ok(None) };
        let log = match &mut self.log {
            Some(log) => log,
            none => none.insert(self.results.run.reader()?),
        };
        log.record_at(outcome.offset).map(Some)
    }

    fn opponent(&self, index: usize, seat: Side) -> usize {
        self.results.run.plan().slot(index).players[seat.other()]
    }

    /// A real id is a hash over both names, so a game shows the one that it is published under.
    fn shown_id(&self, index: usize) -> Digest {
        self.aliases.planned_game(self.results.run.plan(), index).id()
    }

    fn link(&self, index: usize, seat: Side, turn: u32) -> Cell {
        let (id, opponent) = (self.shown_id(index), self.aliases.name(self.opponent(index, seat)));
        Cell::Game { text: format!("{id:.8} against {opponent}"), id, turn }
    }

    /// Games against the staff come first, and the others are sorted by alias. The plan's own order
    /// follows the class list, and would reveal who is who.
    fn sorted_games(&self) -> Vec<(usize, Side)> {
        let mut games = self.results.games[self.bot].clone();
        games.sort_by_cached_key(|&(index, seat)| {
            let (opponent, slot) =
                (self.opponent(index, seat), self.results.run.plan().slot(index));
            (!self.aliases.is_public(opponent), self.aliases.name(opponent), slot.pair, seat)
        });
        games
    }

    fn is_faulty(&self, index: usize, seat: Side) -> bool {
        self.results.game(index, seat).is_some_and(|game| game.has_own_fault())
    }

    /// The bots and games of this run that some part does not count.
    fn left_out(&self, measured: &[MeasuredPart]) -> Option<Section> {
        let parts = measured.iter().map(|part| &part.origin).filter(|it| it.is_from_own_games());
        let mut kinds = BTreeMap::<LeftOut, Vec<(usize, Side)>>::new();
        for (index, seat) in self.sorted_games() {
            let game = self.results.game(index, seat)?;
            let name = self.aliases.name(game.opponent);
            let parts = parts.clone().filter(|it| it.opponent.as_ref().is_none_or(|it| it == name));
            let reasons = parts.filter_map(|it| self.results.left_out(it.measure, &game));
            for why in reasons.collect::<BTreeSet<_>>() {
                kinds.entry(why).or_default().push((index, seat));
            }
        }
        let mut blocks = Vec::new();
        for (why, games) in kinds.into_iter().filter(|_| !self.results.is_broken(self.bot)) {
            let (text, table) = match why {
                LeftOut::BrokenOpponent => (
                    "These bots do not work, so games against them count for nobody.".into(),
                    self.broken_opponents(&games),
                ),
                LeftOut::OpponentForfeited | LeftOut::NothingJudged => {
                    let what = if why == LeftOut::NothingJudged {
                        "move quality"
                    } else {
                        "playing without faults"
                    };
                    let mut text =
                        format!("These games do not count for {what}, because {}.", why.reason());
                    if games.len() > MOST_LEFT_OUT {
                        text += &format!(" Here are {MOST_LEFT_OUT} of the {}.", games.len());
                    }
                    let links = games.iter().map(|&(index, seat)| vec![self.link(index, seat, 0)]);
                    (text, Block::table(&["Game"], links.take(MOST_LEFT_OUT).collect()))
                }
            };
            blocks.extend([Block::Text(text), table]);
        }
        (!blocks.is_empty()).then(|| Section { heading: "What was left out".into(), blocks })
    }

    /// `games` are sorted by opponent.
    fn broken_opponents(&self, games: &[(usize, Side)]) -> Block {
        let opponents: Vec<usize> =
            games.iter().map(|&(at, seat)| self.opponent(at, seat)).collect();
        let row = |games: &[usize]| {
            vec![
                Cell::Text(self.aliases.name(games[0]).into()),
                Cell::Number(games.len().to_string()),
                Cell::Text(format!("It {}.", self.results.why_broken(games[0]))),
            ]
        };
        Block::table(&["Bot", "Games", "Why"], opponents.chunk_by(|a, b| a == b).map(row).collect())
    }

    fn faults(&mut self) -> Result<Option<Section>> {
        let (mut rows, mut in_full) = (Vec::new(), Vec::<(String, String)>::new());
        let mut counts = BTreeMap::<&str, usize>::new();
        for (index, seat) in self.sorted_games() {
            let record = if self.is_faulty(index, seat) { self.record(index)? } else { None };
            for fault in record.iter().flat_map(|it| &it.faults).filter(|it| it.player == seat) {
                *counts.entry(fault.reason.name()).or_default() += 1;
                let (sentence, more) = fault.detail.split_once('\n').unwrap_or((&fault.detail, ""));
                let result =
                    if fault.substituted { "A random move stood in" } else { "Lost by forfeit" };
                rows.push(vec![
                    self.link(index, seat, fault.turn.saturating_sub(1)),
                    Cell::Number(if fault.turn == 0 {
                        "start".into()
                    } else {
                        fault.turn.to_string()
                    }),
                    Cell::Text(format!("{result} ({}): {sentence}", fault.reason)),
                ]);
                if !more.is_empty() && in_full.len() < MOST_FAULTS_IN_FULL {
                    let cause = text::cause_of(&fault.detail);
                    if in_full.iter().all(|(known, _)| *known != cause) {
                        in_full.push((cause, fault.detail.clone()));
                    }
                }
            }
        }
        let kinds: Vec<String> =
            counts.iter().map(|(reason, count)| format!("{reason}: {count}")).collect();
        let mut blocks = vec![Block::Text(format!(
            "Your bot had {} ({}). Follow a link to see the board just before one. `kalah check` finds most faults on your own machine.",
            counted(rows.len(), "fault"),
            kinds.join(", ")
        ))];
        blocks.extend(in_full.into_iter().map(|(_, detail)| Block::Output(detail)));
        blocks.push(Block::table(&["Game", "Turn", "What happened"], rows));
        Ok((!counts.is_empty()).then(|| Section { heading: "Faults".into(), blocks }))
    }

    /// Each with its game's place in the plan, and the bot's seat.
    fn bad_moves(&self) -> impl Iterator<Item = (&BadMove, usize, Side)> {
        let name = &self.results.entrant(self.bot).name;
        let review = self.reviews.and_then(|reviews| reviews.bot(name));
        review.into_iter().flat_map(|review| &review.worst).filter_map(|bad| {
            let index = self.results.run.index_of(bad.game?)?;
            let &(_, seat) = self.results.games[self.bot].iter().find(|game| game.0 == index)?;
            Some((bad, index, seat))
        })
    }

    fn worst_moves(&self) -> Option<Section> {
        let row = |(bad, index, seat): (&BadMove, usize, Side)| {
            let cost = counted(bad.lost, "stone");
            vec![
                self.link(index, seat, bad.turn.saturating_sub(1)),
                Cell::Number(bad.turn.to_string()),
                Cell::Text(move_name(bad.played)),
                Cell::Text(move_name(bad.best)),
                Cell::Text(bad.blunder.map_or(cost.clone(), |it| format!("{cost}, which {it}"))),
            ]
        };
        let rows: Vec<_> = self.bad_moves().map(row).collect();
        (!rows.is_empty()).then(|| Section {
            heading: "Your worst moves".into(),
            blocks: vec![
                Block::Text("Each is measured against perfect play from that position on.".into()),
                Block::table(&["Game", "Turn", "Played", "Best", "Cost"], rows),
            ],
        })
    }

    /// If there are too many games, those with a bad move or a fault are kept.
    fn replays(&mut self, sections: &mut Vec<Section>) -> Result<Vec<OwnGame>> {
        let with_bad_moves: Vec<usize> = self.bad_moves().map(|(_, index, _)| index).collect();
        let mut games = self.sorted_games();
        if games.len() > MOST_GAMES {
            let text =
                format!("This page holds {MOST_GAMES} of your {}.", counted(games.len(), "game"));
            sections.push(Section { heading: String::new(), blocks: vec![Block::Text(text)] });
            games.sort_by_key(|&(index, seat)| {
                (!with_bad_moves.contains(&index), !self.is_faulty(index, seat))
            });
            games.truncate(MOST_GAMES);
        }
        let mut own_games = Vec::new();
        for (index, player) in games {
            let Some(record) = self.record(index)? else { continue };
            let shown_id = self.shown_id(index);
            let opponent = self.aliases.name(self.opponent(index, player)).to_owned();
            own_games.push(OwnGame { record, player, opponent, shown_id });
        }
        Ok(own_games)
    }
}
