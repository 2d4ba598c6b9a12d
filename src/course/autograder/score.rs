//! Scoring one submission inside Gradescope's container.
//!
//! That container may offer no sandbox, so nothing here relies on one. Results stay in memory and
//! leave by a stream that root opened. Bots run as a user who can neither write that file nor
//! look into this process.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use mancala_referee::record::{GameRecord, GameResult};
use serde_json::Value;

use super::{BundleSettings, RUBRIC, SETTINGS, STUDENT, results};
use crate::course::grade::{Round, Rubric, RunResults, compute_grades};
use crate::course::import::{self, Status};
use crate::course::{kits, roster, versioned};
use crate::engine::bots::{self, Bot, BotSpec, Language};
use crate::engine::prepare;
use crate::engine::runner;
use crate::sandbox::{Launcher, SandboxSettings};
use crate::support::error::{Error, Result};
use crate::support::progress::OnProgress;
use crate::support::text::{counted, format_duration};
use crate::tournament::manifest::{BuildStatus, Manifest};
use crate::tournament::plan::Plan;
use crate::tournament::store::run::{Outcome, Run};

/// How often a game is played when the staff's bot, and not the student's, forfeits it.
const TRIES: usize = 3;

/// Why the games ended early.
enum Stop {
    /// The student's bot cannot play, for this reason.
    Unplayable(String),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}

pub fn score(submission: &Path, bundle: &Path, on_progress: OnProgress<'static>) -> Result<Value> {
    let started = Instant::now();
    let BundleSettings { plan: mut manifest, time_limit_ms } = settings_of(bundle)?;
    let mut rubric = Rubric::read(&bundle.join(RUBRIC))?;
    rubric.late = None;
    let mut remarks = Vec::new();
    let scorer = Scorer::new(submission, bundle, manifest.clone(), &mut remarks, on_progress)?;
    let (sender, received) = mpsc::channel();
    // The thread is left behind when time is up. Its bots end with this process.
    std::thread::spawn(move || {
        let stopped = scorer.play(usize::MAX, |record| drop(sender.send(Ok(record))));
        if let Err(stop) = stopped {
            let _ = sender.send(Err(stop));
        }
    });

    let (time_limit, mut games) = (Duration::from_millis(time_limit_ms), Vec::new());
    while let Ok(step) = received.recv_timeout(time_limit.saturating_sub(started.elapsed())) {
        match step {
            Ok(record) => games.push(record),
            Err(Stop::Unplayable(why)) => {
                (manifest.entrants[0].build, manifest.entrants[0].build_detail) =
                    (BuildStatus::Failed, Some(why));
            }
            Err(Stop::Failed(error)) => return Err(error),
        }
    }
    let run = run_from_games(manifest, &games, time_limit, &mut remarks)?;
    let results = RunResults::new(&run, &HashSet::from([0]));
    let shown_name = &|bot| results.entrant(bot).name.clone();
    let round = Round {
        folder: bundle,
        number: 0,
        results: Some(&results),
        shown_name,
        bots: vec![STUDENT],
    };
    let measured = (0..rubric.parts.len()).map(|part| round.measure(&rubric, part));
    let student = roster::Student { bot: STUDENT.into(), ..roster::Student::default() };
    let grades = measured
        .collect::<Result<Vec<_>>>()
        .and_then(|measured| compute_grades(&rubric, &results, &[student], &measured));
    Ok(match grades {
        Ok(grades) => results::of(&rubric, &grades[0], &games, &remarks),
        // The bundle's rubric was checked, so only the staff's bot can be the cause.
        Err(why) => results::staff_failure(&why.to_string()),
    })
}

fn settings_of(bundle: &Path) -> Result<BundleSettings> {
    versioned::read(&bundle.join(SETTINGS), "Write the bundle again")?
        .ok_or_else(|| Error::input(format!("{} is not an autograder bundle", bundle.display())))
}

/// Plays a starter kit against each opponent, as a submission would be. Any fault is an error.
pub fn try_kit(language: Language, bundle: &Path, on_progress: OnProgress<'static>) -> Result<()> {
    let (manifest, kit) = (settings_of(bundle)?.plan, bundle.join("kit"));
    kits::create(language, false, &kit)?;
    let (pairs, mut faults) = (manifest.entrants.len() - 1, Vec::new());
    let scorer = Scorer::new(&kit, bundle, manifest, &mut Vec::new(), on_progress)?;
    let played = scorer.play(2 * pairs, |game| {
        faults.extend(
            game.faults.iter().map(|it| format!("{} fails: {}", game.name(it.player), it.detail)),
        );
    });
    let why = match played {
        Ok(()) if faults.is_empty() => return Ok(()),
        Ok(()) => faults.remove(0),
        Err(Stop::Unplayable(why)) => why,
        Err(Stop::Failed(error)) => return Err(error),
    };
    Err(Error::host(format!(
        "the {} kit does not play on this image, so students who use it would get 0. Choose another base image, raise the limits, or leave it out of --languages.\n{why}",
        language.name()
    )))
}

/// A run in which the student has won only the games that it was seen to win on the board.
fn run_from_games(
    manifest: Manifest,
    games: &[GameRecord],
    time_limit: Duration,
    remarks: &mut Vec<String>,
) -> Result<Run> {
    let could_play = manifest.entrants[0].build == BuildStatus::Ok;
    let mut run = Run::unplayed(Path::new(""), Plan::new(manifest).map_err(Error::input)?);
    let mut staff_failures = 0_usize;
    for record in games {
        let mut outcome = Outcome::of(record, 0);
        if is_staff_forfeit(record) {
            (outcome.result, staff_failures) = (GameResult::None, staff_failures + 1);
        }
        run.count(outcome);
    }
    let unplayed: Vec<usize> = run.missing().collect();
    for &index in &unplayed {
        let blank = Outcome::of(&run.plan().game(index).blank_record(), 0);
        let forfeited = run.plan().slot(index).players.map(|entrant| entrant == 0);
        run.count(Outcome { forfeited, ..blank });
    }
    if could_play && !unplayed.is_empty() {
        let (games, limit) = (counted(unplayed.len(), "game"), format_duration(time_limit));
        remarks.push(format!("The autograder's {limit} ran out with {games} left, and those count as lost. Make your bot quicker."));
    }
    if staff_failures > 0 {
        let games = counted(staff_failures, "game");
        remarks.push(format!("The staff's bot failed {TRIES} times over in {games}, so nobody won there. Please tell the course staff."));
    }
    Ok(run)
}

/// Without a sandbox a bot could end its opponent's process, so that must never earn points.
fn is_staff_forfeit(record: &GameRecord) -> bool {
    record.result.winner().is_some()
        && record.forfeits().any(|fault| record.name(fault.player) != STUDENT)
}

struct Scorer {
    plan: Plan,
    launcher: Launcher,
    bundle: PathBuf,
    submission: PathBuf,
    on_progress: OnProgress<'static>,
}

impl Scorer {
    /// Imports the submission, and then gives up root.
    fn new(
        submission: &Path,
        bundle: &Path,
        manifest: Manifest,
        remarks: &mut Vec<String>,
        on_progress: OnProgress<'static>,
    ) -> Result<Scorer> {
        let class = bundle.join("class");
        let sender = import::Sender { name: Some("submission"), id: None, days_late: None };
        let imported =
            import::import_one(submission, &class, &sender, &import::Options::default())?;
        let row =
            imported.submissions.first().ok_or_else(|| Error::host("nothing was imported"))?;
        if row.status == Status::NeedsAPerson && row.program.is_some() {
            remarks.push(format!(
                "Part of your submission was not used: {}.",
                row.problems.join("; ")
            ));
        }

        let was_root = give_up_root()?;
        let libraries = bots::stored_libraries(bundle)?;
        let launcher = Launcher::new(&SandboxSettings { libraries, ..SandboxSettings::default() })?;
        if !was_root {
            launcher.require_isolation()?;
        }
        launcher.hide(bundle);
        let plan = Plan::new(manifest).map_err(Error::input)?;
        Ok(Scorer {
            plan,
            launcher,
            bundle: bundle.into(),
            submission: class.join(&row.bot),
            on_progress,
        })
    }

    fn play(&self, most_games: usize, mut on_game: impl FnMut(GameRecord)) -> Result<(), Stop> {
        let Scorer { plan, launcher, .. } = self;
        let student = self.build_student()?;
        let staff = bots::restore(
            &self.bundle,
            &plan.manifest().entrants[1..],
            launcher,
            self.on_progress,
        )?;
        let bots: Vec<&Bot> = std::iter::once(&student).chain(&staff).collect();
        // Opponents take turns, so that running out of time costs each part alike.
        let mut order: Vec<usize> = (0..plan.game_count()).collect();
        order.sort_by_key(|&index| plan.slot(index).pair);
        for index in order.into_iter().take(most_games) {
            let seated = plan.slot(index).players.map(|entrant| bots[entrant]);
            let play = || {
                runner::play_one(launcher, seated, &plan.game(index), false, self.on_progress)
                    .map(|it| it.record)
            };
            let mut record = play()?;
            for _ in 1..TRIES {
                if is_staff_forfeit(&record) {
                    record = play()?;
                }
            }
            on_game(record);
        }
        Ok(())
    }

    fn build_student(&self) -> Result<Bot, Stop> {
        let (spec, manifest) = (BotSpec::submission(&self.submission), self.plan.manifest());
        if bots::missing_language(&spec)?.is_some() {
            let program =
                bots::inspect(&self.submission).map(|it| format!(" ({it})")).unwrap_or_default();
            return Err(Stop::Unplayable(format!(
                "its language{program} is not installed in this course's autograder"
            )));
        }
        let (given, limits) = (manifest.entrants[0].protocol, manifest.settings.limits);
        let rule = bots::ProtocolRule { given, limits };
        let mut bot = prepare::named(&[spec], &rule, &self.launcher, self.on_progress)?.remove(0);
        bot.name = STUDENT.into();
        let admitted =
            runner::admit([&bot], &manifest.settings.rules, &manifest.openings, self.on_progress);
        match (bot.build_failure(), admitted) {
            (Some(why), _) => Err(Stop::Unplayable(why.to_owned())),
            (None, Err(why)) => Err(Stop::Unplayable(why.to_string())),
            (None, Ok(())) => Ok(bot),
        }
    }
}

/// Becomes `nobody`, and says whether this process was root.
#[cfg(target_os = "linux")]
fn give_up_root() -> Result<bool> {
    use rustix::process::{DumpableBehavior, geteuid, set_dumpable_behavior};

    use crate::support::error::IoContext;

    const NOBODY: u32 = 65_534;
    let is_root = geteuid().is_root();
    // SAFETY: these calls take no memory of ours; an empty list of groups needs no pointer.
    let failed = is_root
        && unsafe {
            libc::setgroups(0, std::ptr::null()) != 0
                || libc::setgid(NOBODY) != 0
                || libc::setuid(NOBODY) != 0
        };
    if failed {
        return Err(std::io::Error::last_os_error()).trying_to("give up root");
    }
    // It keeps other processes of the same user out of our memory and our open files.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)
        .map_err(std::io::Error::from)
        .trying_to("protect the scorer")?;
    std::env::set_current_dir("/").trying_to("leave the autograder's folder")?;
    Ok(is_root)
}

#[cfg(not(target_os = "linux"))]
fn give_up_root() -> Result<bool> {
    Err(Error::input("an autograder bundle runs only on Linux"))
}
