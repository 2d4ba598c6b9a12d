//! Names for students' bots that only the holder of the run's secret can work out.

use std::collections::HashSet;
use std::path::Path;

use mancala_referee::record::Digest;

use super::is_staff;
use crate::engine::planned_game::{GameSettings, PlannedGame};
use crate::support::error::{Error, Result};
use crate::support::{atomic, text};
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
    hashes: Vec<Digest>,
    /// The run's settings, without its seed.
    pub settings: GameSettings,
}

impl Aliases {
    /// Makes the run's secret if it has none yet. The caller holds the run's lock.
    pub fn open(run: &Run) -> Result<Aliases> {
        let path = run.folder().join(SECRET);
        if !path.exists() {
            create_secret(&path)?;
        }
        Aliases::read(run, &path)
    }

    /// `None` if no alias was ever handed out.
    pub fn existing(run: &Run) -> Result<Option<Aliases>> {
        let path = run.folder().join(SECRET);
        path.exists().then(|| Aliases::read(run, &path)).transpose()
    }

    fn read(run: &Run, path: &Path) -> Result<Aliases> {
        let secret: Digest = text::read_text(path, 1024)?.trim().parse().map_err(|why| {
            Error::input(format!(
                "{}: {why}. Restore it, or delete it for new aliases.",
                path.display()
            ))
        })?;
        let entrants = &run.manifest().entrants;
        let mut taken: HashSet<String> = entrants
            .iter()
            .filter(|it| is_staff(run.manifest(), it))
            .map(|it| it.name.clone())
            .collect();
        let mut alias = |name: &str| {
            let digest = Digest::of(&[&secret.0, b"name", name.as_bytes()]);
            let [.., colour, tree] = digest.0.map(|byte| usize::from(byte % 16));
            let spelled = |digits| format!("{}-{}-{digest:.digits$}", COLOURS[colour], TREES[tree]);
            (4..=32).map(spelled).find(|alias| taken.insert(alias.clone())).unwrap_or_default()
        };
        let names = entrants
            .iter()
            .map(|it| if is_staff(run.manifest(), it) { it.name.clone() } else { alias(&it.name) });
        // With the name in it, equal submissions do not show as equal.
        let hashes = entrants
            .iter()
            .map(|it| Digest::of(&[&secret.0, b"hash", &it.hash.0, it.name.as_bytes()]));
        Ok(Aliases {
            names: names.collect(),
            hashes: hashes.collect(),
            settings: GameSettings { seed: 0, ..run.manifest().settings },
        })
    }

    pub fn name(&self, entrant: usize) -> &str {
        &self.names[entrant]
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

fn create_secret(path: &Path) -> Result<()> {
    let mut secret = Digest::default();
    getrandom::fill(&mut secret.0)
        .map_err(|error| Error::host(format!("cannot make a secret: {error}")))?;
    atomic::write(path, format!("{secret}\n").as_bytes())
}
