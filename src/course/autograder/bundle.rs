//! Writing the zip file that Gradescope builds its container from.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{BundleSettings, RUBRIC, SETTINGS, STUDENT, binary};
use crate::course::grade::{Part, Rubric, opponent_of};
use crate::course::versioned;
use crate::engine::bots::{self, Bot, BotSpec, ProtocolRule};
use crate::engine::dialect::Protocol;
use crate::engine::planned_game::GameSettings;
use crate::engine::prepare;
use crate::engine::runner;
use crate::sandbox::{Launcher, LibraryFiles, SandboxSettings};
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};
use crate::support::progress::OnProgress;
use crate::support::text::{counted, format_duration};
use crate::tournament::formats::Format;
use crate::tournament::manifest::{Entrant, Manifest, Role};
use crate::tournament::openings::Openings;
use crate::tournament::plan::Plan;

const SETUP: &str = include_str!("setup.sh");
const RUN: &str = include_str!("run_autograder.sh");

pub struct BundleOptions<'a> {
    pub rubric: &'a Path,
    /// If empty, the house bots that the rubric names.
    pub against: Vec<BotSpec>,
    pub settings: GameSettings,
    /// For the bots whose `bot.toml` names none. Without it, each one's is detected.
    pub protocol: Option<Protocol>,
    pub games: u32,
    pub openings: Option<&'a Path>,
    /// Their names, as `setup.sh` knows them.
    pub languages: &'a [&'static str],
    pub libraries: LibraryFiles,
    pub binary: Option<&'a Path>,
    pub time_limit: Duration,
    pub out: &'a Path,
}

#[derive(Serialize)]
pub struct Bundle {
    pub path: String,
    pub opponents: Vec<String>,
    pub games: u64,
    pub out_of: f64,
}

pub fn write_bundle(options: &BundleOptions, on_progress: OnProgress<'_>) -> Result<Bundle> {
    let rubric = Rubric::read(options.rubric)?;
    let needs_more = |part: &Part| !part.measure.takes_against() || part.run.is_some();
    if let Some(part) = rubric.parts.iter().find(|part| needs_more(part.as_ref())) {
        let why = "an autograder sees one submission, and only the games that it plays itself; use \"win-share\", \"points\" or \"fault-free\", with no `run`";
        return Err(rubric.error_at(part, why));
    }
    let is_zip = options.out.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip"));
    if options.out.exists() && !is_zip {
        let out = options.out.display();
        return Err(Error::input(format!("{out} exists, and is no zip; give --out another name")));
    }
    let binary = binary::read(options.binary)?;
    let rule = ProtocolRule { given: options.protocol, limits: options.settings.limits };
    let staff = staff_bots(&rubric, options, &rule, on_progress)?;
    let plan = plan(options, &staff)?;
    runner::admit(&staff, &options.settings.rules, &plan.manifest().openings, on_progress)?;
    for part in 0..rubric.parts.len() {
        opponent_of(&rubric, part, &plan.manifest().entrants[1..])?;
    }
    if rubric.late.is_some() || !rubric.overrides.is_empty() {
        log::warn!("the autograder applies no late penalty and no overrides; use Gradescope's own");
    }
    warn_of_duration(&plan, options.time_limit);

    let draft = tempfile::tempdir().trying_to("make a temporary folder")?;
    staff.iter().try_for_each(|bot| bots::keep_copy(bot, draft.path()))?;
    let settings = BundleSettings {
        plan: plan.manifest().clone(),
        time_limit_ms: options.time_limit.as_millis() as u64,
    };
    versioned::write(&draft.path().join(SETTINGS), &settings)?;
    let of_staff = staff.iter().filter_map(|bot| bot.traits().language);
    let languages: BTreeSet<&str> = options.languages.iter().copied().chain(of_staff).collect();
    let setup = SETUP.replace("@LANGUAGES@", &Vec::from_iter(languages).join(" "));
    let mut files = vec![
        ("setup.sh".into(), setup.replace('\r', "").into_bytes(), 0o755),
        ("run_autograder".into(), RUN.replace('\r', "").into_bytes(), 0o755),
        ("kalah".into(), binary, 0o755),
        (RUBRIC.into(), rubric.text_without_overrides()?.into_bytes(), 0o644),
    ];
    add_folder(draft.path(), "", &mut files)?;
    atomic::write(options.out, &zipped(files).map_err(Error::host)?)?;
    Ok(Bundle {
        path: options.out.to_string_lossy().into_owned(),
        opponents: staff.into_iter().map(|bot| bot.name).collect(),
        games: plan.manifest().game_count,
        out_of: rubric.out_of(),
    })
}

/// They are built once here, so that the teacher and not a student finds one that is broken.
fn staff_bots(
    rubric: &Rubric,
    BundleOptions { against, libraries, .. }: &BundleOptions,
    rule: &ProtocolRule,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Bot>> {
    let mut specs = against.to_vec();
    let mut seen = BTreeSet::new();
    for part in rubric.parts.iter().filter(|_| against.is_empty()) {
        let Some(name) = &part.as_ref().against else { continue };
        let house = format!("house:{}", name.trim_start_matches("house:"));
        let why = format!("`{name}` is no house bot; give every opponent as --against NAME=BOT");
        let spec =
            BotSpec::parse(&house, Path::new(".")).map_err(|_| rubric.error_at(part, why))?;
        specs.extend(seen.insert(house).then_some(spec));
    }
    if specs.is_empty() {
        return Err(Error::input(
            "the rubric names no opponent; give one, as in --against house:random",
        ));
    }
    let sandbox = SandboxSettings { libraries: libraries.clone(), ..SandboxSettings::default() };
    let staff = prepare::named(&specs, rule, &Launcher::new(&sandbox)?, on_progress)?;
    match staff.iter().find_map(|bot| Some((&bot.name, bot.build_failure()?))) {
        Some((name, why)) => Err(Error::input(format!("{name} does not build: {why}"))),
        None => Ok(staff),
    }
}

fn plan(options: &BundleOptions, staff: &[Bot]) -> Result<Plan> {
    let BundleOptions { settings, games, .. } = *options;
    let openings = Openings::chosen(options.openings, &settings.rules);
    let student = Entrant::new(STUDENT, Default::default(), Role::Player, serde_json::Value::Null);
    let student = Entrant { protocol: options.protocol, ..student };
    let opponent = |bot: &Bot| Entrant {
        protocol: bot.protocol_to_store(),
        ..Entrant::new(&bot.name, bot.hash, Role::Opponent, bot.source())
    };
    let entrants = std::iter::once(student).chain(staff.iter().map(opponent)).collect();
    let manifest = Manifest::new(settings, Format::Gauntlet, games, &openings, entrants)?;
    Plan::new(manifest).map_err(Error::input)
}

fn warn_of_duration(plan: &Plan, time_limit: Duration) {
    let GameSettings { rules, limits, .. } = plan.manifest().settings;
    // About one move of the student's for each stone on its side; on half a core, each takes double.
    let changes = u64::from(rules.pits()) * u64::from(rules.stones());
    let by_clock = limits.game_time_ms.map(|bank| bank + changes * limits.increment_ms);
    let per_game = limits.move_time_ms.map(|each| each * changes).into_iter().chain(by_clock).min();
    let total = Duration::from_millis(
        per_game.unwrap_or(u64::MAX).saturating_mul(2 * plan.game_count() as u64),
    );
    if total > time_limit {
        log::warn!(
            "on half a core, a bot that uses all of its time cannot finish {} within {}, and loses the rest. Lower --move-time or --games, or raise --time-limit here and the timeout in Gradescope.",
            counted(plan.game_count(), "game"),
            format_duration(time_limit)
        );
    }
}

/// A path in the zip, its content and its mode.
type ZipEntry = (String, Vec<u8>, u32);

fn add_folder(folder: &Path, prefix: &str, files: &mut Vec<ZipEntry>) -> Result<()> {
    let mut paths: Vec<PathBuf> =
        folder.read_dir().reading(folder)?.flatten().map(|it| it.path()).collect();
    paths.sort();
    for path in paths {
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().to_string_lossy());
        match path.is_dir() {
            true => add_folder(&path, &format!("{name}/"), files)?,
            false => files.push((name, fs::read(&path).reading(&path)?, 0o644)),
        }
    }
    Ok(())
}

fn zipped(files: Vec<ZipEntry>) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes, mode) in files {
        let options =
            SimpleFileOptions::default().compression_level(Some(1)).unix_permissions(mode);
        zip.start_file(name, options)?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
