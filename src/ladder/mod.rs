//! `kalah ladder`: a server to which students upload their bots all term, and which rates them.
//!
//! `server/` takes requests and `pages/` draws the answers. `workers.rs` checks uploads and plays
//! the games that `field.rs` chooses. `docs/ladder.md` is the manual.

mod accounts;
pub mod api;
mod challenges;
pub mod client;
mod database;
mod field;
mod folder;
pub mod forget;
mod game_log;
mod games;
mod import;
mod invitations;
mod pages;
mod roster;
mod schedule;
mod server;
mod settings;
mod uploads;
mod verdict;
mod verify;
mod versions;
mod workers;

use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use database::{Database, Id, Queries};
use field::Entry;
use game_log::GameLog;
pub use import::import_ladder;
pub use invitations::{INVITATIONS, TEACHER_LINK};
use mancala_referee::rules::Position;
use schedule::Schedule;
use settings::Deadline;
pub use settings::{Allowance, Late, Settings};
pub use verify::verify;

use crate::course::roster::Student;
use crate::engine::bots::{self, Bot, BotSpec, Libraries};
use crate::engine::prepare;
use crate::engine::runner;
use crate::sandbox::{Interrupts, Launcher, Quota};
use crate::support::error::{Error, Result};
use crate::support::progress::OnProgress;
use crate::support::text::printable;
use crate::tournament::manifest::Manifest;
use crate::tournament::store::folder::RunLock;
use crate::web;

/// Ratings are measured from this bot, so it is on every ladder, and never changes.
const ANCHOR: &str = "house:minimax:4";
/// The staff's other bots, unless the teacher names some.
const HOUSE_BOTS: [&str; 3] = ["house:random", "house:greedy", "house:minimax:6"];

pub struct Ladder {
    settings: Settings,
    manifest: Manifest,
    /// The address in links.
    url: String,
    deadline: Deadline,
    database: Database,
    launcher: Launcher,
    staff: Vec<Bot>,
    anchor: Id,
    /// Of challenges, and of rated games.
    logs: Mutex<[GameLog; 2]>,
    schedule: Schedule,
    _lock: RunLock,
}

/// A ladder that is ready to serve.
pub struct Server {
    ladder: Ladder,
    listener: TcpListener,
}

impl Server {
    /// Creates the ladder or reopens it. What can be refused is refused before anything is written.
    pub fn open(settings: Settings, on_progress: OnProgress<'_>) -> Result<Server> {
        let launcher = Launcher::for_uploads(&settings.sandbox)?;
        let students = roster::read(&settings.roster)?;
        let manifest = folder::manifest(&settings, launcher.isolation())?;
        // Now, so that no upload makes the ladder fetch them.
        Libraries::read(&settings.sandbox.libraries)?.provide(true)?;
        let staff = build_staff(&settings, &manifest, on_progress)?;
        let (_lock, database) = folder::claim(&settings.folder, &manifest)?;
        let listener = web::listen(settings.host, Some(settings.port))?;
        let private = [&settings.folder, &settings.roster];
        private.into_iter().for_each(|path| launcher.hide(path));
        staff.iter().flat_map(|(_, place)| place).for_each(|path| launcher.hide(path));
        let staff: Vec<Bot> = staff.into_iter().map(|(bot, _)| bot).collect();
        staff.iter().try_for_each(|bot| bots::keep_copy(bot, &settings.folder))?;

        let (own_url, remote_url) = web::urls_of(&listener)?;
        let (url, deadline) = database.change(|database| {
            settings.url.iter().try_for_each(|url| database.set("url", url))?;
            let url = database.setting("url")?.or(remote_url).unwrap_or(own_url);
            let url = url.trim_end_matches('/').to_owned();
            versions::enter_staff(database, &staff)?;
            enrol(database, &settings, &url, &students)?;
            invitations::write_teacher_link(database, &settings.folder, &url)?;
            Ok::<_, Error>((url, Deadline::update(database, &settings)?))
        })?;
        let sql = "SELECT chosen FROM teams WHERE alias = ?";
        let anchor = database.read().number(sql, [ANCHOR])? as Id;
        let open_log = |is_rated| GameLog::open(&settings.folder, is_rated, &database);
        let logs = Mutex::new([open_log(false)?, open_log(true)?]);
        let schedule = Schedule::default();
        game_log::for_each_result(&database.read(), |pair| schedule.lock().field.add(pair))?;

        let ladder = Ladder {
            settings,
            manifest,
            url,
            deadline,
            database,
            launcher,
            staff,
            anchor,
            logs,
            schedule,
            _lock,
        };
        ladder.catch_up()?.iter().try_for_each(GameLog::trim)?;
        ladder.reload_entries()?;
        ladder.schedule.refit(anchor);
        Ok(Server { ladder, listener })
    }

    /// The address in links, and the one on this machine.
    pub fn urls(&self) -> Result<(&str, String)> {
        Ok((&self.ladder.url, web::urls_of(&self.listener)?.0))
    }

    pub fn deadline(&self) -> Option<String> {
        self.ladder.deadline.sentence()
    }

    /// Serves until it is interrupted. Checks and games that are under way are dropped, and are
    /// made again at the next start.
    pub fn run(self, interrupts: Interrupts) -> Result<()> {
        let ladder = Arc::new(self.ladder);
        workers::start(&ladder, interrupts)?;
        let served = server::serve(Arc::clone(&ladder), self.listener, interrupts);
        ladder.database.checkpoint().and(served)
    }
}

impl Ladder {
    fn folder(&self) -> &Path {
        &self.settings.folder
    }

    /// Whether games may begin elsewhere than at the start.
    fn has_openings(&self) -> bool {
        self.manifest.openings != [Position::start(&self.manifest.settings.rules)]
    }

    /// A settings file with which a student's own commands play as the ladder does.
    fn settings_file(&self) -> String {
        let private = ["--seed", "--openings", "--sprt"];
        let flags = self
            .manifest
            .fixed_flags()
            .into_iter()
            .filter(|it| it.0.starts_with("--") && !private.contains(&it.0));
        let Quota { scratch_bytes, max_processes } = self.settings.sandbox.quota;
        let others = [
            ("--openings", if self.has_openings() { "balanced" } else { "start" }.into()),
            ("--build-time", format!("{}ms", self.settings.sandbox.build_time.as_millis())),
            ("--scratch-size", format!("{scratch_bytes}B")),
            ("--max-processes", max_processes.to_string()),
        ];
        let protocol = self.settings.protocol.map(|it| ("--protocol", it.name().into()));
        let lines = flags.chain(others).chain(protocol).map(|(flag, value)| {
            let is_bare = value.parse::<u32>().is_ok() || value.parse::<bool>().is_ok();
            let quote = if is_bare { "" } else { "\"" };
            format!("{} = {quote}{value}{quote}\n", flag.trim_start_matches('-'))
        });
        let title =
            "# The course's rules. Use them as in: kalah check my-bot --config kalah.toml\n";
        std::iter::once(title.to_owned()).chain(lines).collect()
    }

    /// Brings the index and the field up to date with the logs, which stay locked for the caller.
    fn catch_up(&self) -> Result<MutexGuard<'_, [GameLog; 2]>> {
        let mut logs = locked(&self.logs);
        let [challenges, rated] = &mut *logs;
        challenges.catch_up(&self.database, &self.manifest)?;
        self.schedule.add(rated.catch_up(&self.database, &self.manifest)?);
        Ok(logs)
    }

    /// Call it after any change to which versions count.
    fn reload_entries(&self) -> Result<()> {
        // The reader stays locked, so that an older list cannot replace a newer one.
        let database = self.database.read();
        let entries = versions::in_play(&database)?.into_iter().map(|version| {
            let versions::Version { id, team, alias, is_staff, .. } = version;
            Entry { version: id, team, alias, is_staff }
        });
        self.schedule.lock().field.entries = entries.collect();
        self.schedule.wake();
        Ok(())
    }

    /// Reads the roster's file again, and says what has changed.
    fn reload_roster(&self) -> Result<Vec<String>> {
        let students = roster::read(&self.settings.roster)?;
        let remarks = self.database.change(|it| enrol(it, &self.settings, &self.url, &students))?;
        self.reload_entries().map(|()| remarks)
    }
}

fn enrol(
    database: &rusqlite::Connection,
    settings: &Settings,
    url: &str,
    students: &[Student],
) -> Result<Vec<String>> {
    let changes = roster::enrol(database, &settings.roster, students)?;
    invitations::write(database, &settings.folder, url, &changes.new_tokens)?;
    changes.remarks.iter().for_each(|remark| log::info!("{}", printable(remark)));
    Ok(changes.remarks)
}

/// Each with the place of its source. The teacher's own bots may fetch their crates.
fn build_staff(
    settings: &Settings,
    manifest: &Manifest,
    on_progress: OnProgress<'_>,
) -> Result<Vec<(Bot, Option<std::path::PathBuf>)>> {
    let house = |name: &str| BotSpec::parse(name, Path::new(""));
    let mut specs = settings.staff.clone();
    if specs.is_empty() {
        specs = HOUSE_BOTS.into_iter().map(house).collect::<Result<_>>()?;
    }
    let (mut staff, anchor) = (bots::identify(&specs)?, bots::identify(&[house(ANCHOR)?])?);
    if staff.iter().any(|bot| bot.name == ANCHOR && bot.hash != anchor[0].hash) {
        return Err(Error::input(format!("{ANCHOR} is the ladder's own; choose another name")));
    }
    staff.retain(|bot| bot.name != ANCHOR);
    staff.extend(anchor);
    settings.protocol_rule().apply(&mut staff)?;
    let places: Vec<_> = staff.iter().map(|bot| bot.place().map(Path::to_owned)).collect();
    let staff = prepare::identified(staff, &Launcher::new(&settings.sandbox)?, on_progress)?;
    if let Some((bot, why)) = staff.iter().find_map(|bot| Some((bot, bot.build_failure()?))) {
        return Err(Error::input(format!("the staff bot {} cannot play: {why}", bot.name)));
    }
    runner::admit(&staff, &manifest.settings.rules, &manifest.openings, on_progress)?;
    Ok(staff.into_iter().zip(places).collect())
}

/// Seconds since 1970.
fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// What a lock guards stays whole even if a thread has panicked.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
