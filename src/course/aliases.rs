//! Names for students' bots that only the holder of the run's secret can work out.

use std::collections::HashSet;
use std::path::Path;

use mancala_referee::record::{Digest, GameRecord};

use super::grade::kept;
use super::is_staff;
use super::names::squashed;
use super::roster::{Roster, Student};
use crate::engine::planned_game::{GameSettings, PlannedGame};
use crate::support::error::{Error, Result};
use crate::support::{atomic, layout, text};
use crate::tournament::manifest::{Entrant, Role};
use crate::tournament::plan::Plan;
use crate::tournament::store::run::Run;

const SECRET: &str = "alias-secret.txt";
// Students know their aliases, so these lists and the way they are used never change.
const COLOURS: [&str; 16] = [
    "amber", "azure", "bronze", "cobalt", "copper", "coral", "crimson", "golden", "indigo", "jade",
    "lilac", "olive", "russet", "silver", "teal", "violet",
];
const TREES: [&str; 16] = [
    "acacia", "alder", "aspen", "baobab", "birch", "cedar", "cypress", "elm", "juniper", "larch",
    "maple", "oak", "pine", "poplar", "spruce", "walnut",
];

pub struct Aliases {
    /// For each entrant. The staff's bots keep their names.
    names: Vec<String>,
    is_public: Vec<bool>,
    hashes: Vec<Digest>,
    /// The run's settings, without its seed.
    pub settings: GameSettings,
}

impl Aliases {
    /// Makes the run's secret if it has none yet. The caller holds the run's lock.
    pub fn open(run: &Run) -> Result<Aliases> {
        Aliases::open_for(run, &stored_students(run)?)
    }

    /// As [`Aliases::open`], for a caller that has read the roster.
    pub fn open_for(run: &Run, students: &[Student]) -> Result<Aliases> {
        let path = run.folder().join(SECRET);
        if !path.exists() {
            create_secret(&path)?;
        }
        Aliases::read(run, &path, students)
    }

    /// `None` if no alias was ever handed out.
    pub fn existing(run: &Run) -> Result<Option<Aliases>> {
        let path = run.folder().join(SECRET);
        path.exists().then(|| Aliases::read(run, &path, &stored_students(run)?)).transpose()
    }

    fn read(run: &Run, path: &Path, students: &[Student]) -> Result<Aliases> {
        let secret: Digest = text::read_text(path, 1024)?.trim().parse().map_err(|why| {
            Error::input(format!(
                "{}: {why}. Restore it, or delete it for new aliases.",
                path.display()
            ))
        })?;
        let entrants = &run.manifest().entrants;
        let is_public = public_bots(run, students);
        let public = entrants.iter().zip(&is_public).filter(|(_, is_public)| **is_public);
        let mut taken: HashSet<String> = public.map(|(it, _)| it.name.clone()).collect();
        let mut alias = |name: &str| {
            let digest = Digest::of(&[&secret.0, b"name", name.as_bytes()]);
            spellings(digest).find(|alias| taken.insert(alias.clone())).unwrap_or_default()
        };
        let names = (entrants.iter().zip(&is_public))
            .map(|(it, &is_public)| if is_public { it.name.clone() } else { alias(&it.name) });
        // With the name in it, equal submissions do not show as equal.
        let hashes = entrants
            .iter()
            .map(|it| Digest::of(&[&secret.0, b"hash", &it.hash.0, it.name.as_bytes()]));
        Ok(Aliases {
            names: names.collect(),
            hashes: hashes.collect(),
            is_public,
            settings: GameSettings { seed: 0, ..run.manifest().settings },
        })
    }

    pub fn name(&self, entrant: usize) -> &str {
        &self.names[entrant]
    }

    /// Whether this bot keeps its own name.
    pub fn is_public(&self, entrant: usize) -> bool {
        self.is_public[entrant]
    }

    pub fn hash(&self, entrant: usize) -> Digest {
        self.hashes[entrant]
    }

    /// A planned game as it is published, with an id and seeds that follow from the aliases.
    pub fn planned_game<'a>(&'a self, plan: &'a Plan, index: usize) -> PlannedGame<'a> {
        let players = plan.slot(index).players;
        PlannedGame {
            settings: &self.settings,
            names: players.map(|entrant| self.name(entrant)),
            hashes: players.map(|entrant| self.hash(entrant)),
            ..plan.game(index)
        }
    }
}

/// The game that students know by an id with this beginning, from their pages or the published copy.
pub fn published_game(run: &Run, prefix: &str) -> Result<Option<GameRecord>> {
    let Some(aliases) = Aliases::existing(run)? else { return Ok(None) };
    let wanted = prefix.trim().to_ascii_lowercase();
    let published = |index| aliases.planned_game(run.plan(), index).id().to_string();
    let mut games = run.games().filter(|(slot, _)| published(slot.index).starts_with(&wanted));
    match (games.next(), games.next()) {
        (Some((_, outcome)), None) if wanted.len() >= 8 => {
            let game = run.reader()?.record_at(outcome.offset)?;
            log::info!("The game that students know as {wanted} is {:.8} in the run.", game.id);
            Ok(Some(game))
        }
        _ => Ok(None),
    }
}

/// The aliases that a hash gives, from `teal-oak-3f2a` to ever longer ones.
pub fn spellings(digest: Digest) -> impl Iterator<Item = String> {
    let [.., colour, tree] = digest.0.map(|byte| usize::from(byte % 16));
    (4..=32).map(move |digits| format!("{}-{}-{digest:.digits$}", COLOURS[colour], TREES[tree]))
}

/// For each entrant, whether students may see its name. They may see the staff's, but a bot given
/// with `--against` is taken for a student's if it has the files or the name of one, or if
/// there is neither a class folder nor a roster to compare it with.
pub fn public_bots(run: &Run, students: &[Student]) -> Vec<bool> {
    let manifest = run.manifest();
    let players = || manifest.entrants.iter().filter(|it| it.role == Role::Player);
    let is_class_unknown = manifest.bot_folders.is_empty()
        && students.iter().all(|it| it.id.is_empty() && it.name.is_empty());
    let is_students = |bot: &Entrant| {
        // A bot that is entered twice is told apart as `class/ada` or `ada#2`.
        let name =
            bot.name.rsplit('/').next().and_then(|it| it.split('#').next()).unwrap_or_default();
        let people = students.iter().flat_map(|it| [&it.bot, &it.name, &it.id]);
        let mut names = people.chain(players().map(|it| &it.name)).filter(|it| !it.is_empty());
        bot.source["kind"] != "house"
            && (is_class_unknown || players().any(|player| player.hash == bot.hash))
            || names.any(|known| squashed(known) == squashed(name))
    };
    let is_public = |bot: &Entrant| {
        is_staff(manifest, bot) && (bot.name.starts_with("house:") || !is_students(bot))
    };
    manifest.entrants.iter().map(is_public).collect()
}

/// The students of the class's roster and of the one that the run kept, if they could matter.
fn stored_students(run: &Run) -> Result<Vec<Student>> {
    let manifest = run.manifest();
    let is_in_doubt = |it: &Entrant| it.role == Role::Opponent && !it.name.starts_with("house:");
    let folders = manifest.bot_folders.iter().map(|folder| run.folder().join(folder));
    let paths = folders.map(|it| it.join(layout::ROSTER)).chain([kept::roster_path(run.folder())]);
    let mut students = Vec::new();
    for path in paths.filter(|path| path.exists() && manifest.entrants.iter().any(is_in_doubt)) {
        students.extend(Roster::read(&path)?.students);
    }
    Ok(students)
}

fn create_secret(path: &Path) -> Result<()> {
    let mut secret = Digest::default();
    getrandom::fill(&mut secret.0)
        .map_err(|error| Error::host(format!("cannot make a secret: {error}")))?;
    atomic::write(path, format!("{secret}\n").as_bytes())
}
