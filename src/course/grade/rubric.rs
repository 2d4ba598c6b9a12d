//! A rubric as it is written in TOML, and the checks that need no run.

use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::uncertainty::TOLERANCE;
use crate::course::check::own_rules;
use crate::course::exam;
use crate::course::names::squashed;
use crate::course::scores::ScoreFile;
use crate::course::sheet::round_cents;
use crate::support::error::{Error, Result};
use crate::support::text;

const FORMAT_VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;
const MAX_POINTS: f64 = 1e6;
/// The other columns of `grades.csv`, squashed.
const RESERVED: [&str; 9] =
    ["bot", "student", "id", "grade", "dayslate", "latepenalty", "adjustment", "luck", "note"];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rubric {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub title: Option<String>,
    #[serde(default, rename = "part")]
    pub parts: Vec<Spanned<Part>>,
    pub late: Option<Spanned<Late>>,
    #[serde(default, rename = "override")]
    pub overrides: Vec<Spanned<Override>>,
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    pub text: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Part {
    pub name: Option<String>,
    pub measure: Measure,
    pub against: Option<String>,
    /// What a draw counts for in a win share.
    pub draw: Option<f64>,
    /// The run that it is measured in, if that is not the one being graded.
    pub run: Option<PathBuf>,
    /// The teacher's sheet of marks, the heading of their column, and the highest mark.
    pub file: Option<PathBuf>,
    pub column: Option<String>,
    #[serde(rename = "out-of", alias = "out_of")]
    pub top_mark: Option<f64>,
    /// Without tiers, the part gives this times its share.
    pub points: Option<f64>,
    #[serde(default)]
    pub tiers: Vec<Tier>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Measure {
    WinShare,
    Points,
    Rank,
    FaultFree,
    MoveQuality,
    Exam,
    OwnRules,
    Marks,
}

impl Measure {
    /// The file of a run folder that has each bot's score, for a measure that reads one.
    pub fn score_file(self) -> Option<&'static ScoreFile> {
        match self {
            Measure::Exam => Some(&exam::SCORES),
            Measure::OwnRules => Some(&own_rules::SCORES),
            _ => None,
        }
    }

    pub fn is_from_games(self) -> bool {
        self != Measure::Marks && self.score_file().is_none()
    }

    /// Whether the measure can be taken against one opponent, and needs nothing but those games.
    pub fn takes_against(self) -> bool {
        matches!(self, Measure::WinShare | Measure::Points | Measure::FaultFree)
    }
}

/// A tier gives `points + times * share`. The first tier that a bot reaches counts.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tier {
    #[serde(alias = "at_least")]
    pub at_least: Option<f64>,
    pub top: Option<u32>,
    pub points: Option<f64>,
    pub times: Option<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Late {
    #[serde(default, alias = "points_per_day")]
    pub points_per_day: f64,
    /// Of the points that the bot earned.
    #[serde(default, alias = "percent_per_day")]
    pub percent_per_day: f64,
    #[serde(default, alias = "free_days")]
    pub free_days: f64,
    #[serde(alias = "zero_after_days")]
    pub zero_after_days: Option<f64>,
    /// Whether each run's days late cost only the parts from that run.
    #[serde(default, alias = "per_run")]
    pub per_run: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub student: StudentRef,
    pub grade: Option<f64>,
    pub add: Option<f64>,
    pub reason: String,
}

/// An id may be written without quotes.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a student's id, name or bot")]
pub enum StudentRef {
    Text(String),
    Number(u64),
}

impl StudentRef {
    pub fn text(&self) -> String {
        match self {
            StudentRef::Text(text) => text.clone(),
            StudentRef::Number(number) => number.to_string(),
        }
    }
}

impl Rubric {
    pub fn read(path: &Path) -> Result<Rubric> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ["csv", "xlsx", "xls", "ods"].iter().any(|sheet| ending == *sheet) {
            return Err(Error::input(format!(
                "{} is a sheet, and a rubric is a TOML file. To count marks, name their sheet in a rubric, as `kalah grade --help` shows.",
                path.display()
            )));
        }
        Rubric::parse(path, text::read_text(path, MAX_BYTES)?)
    }

    pub fn parse(path: &Path, text: String) -> Result<Rubric> {
        #[derive(Deserialize)]
        struct Version {
            version: Option<u32>,
        }

        let Version { version } = text::parse_toml(path, &text)?;
        let refusal = |why: &str| Err(Error::input(format!("{}: {why}", path.display())));
        if version > Some(FORMAT_VERSION) {
            return refusal("this version of the rubric format needs a newer kalah");
        }
        let parsed: Rubric = text::parse_toml(path, &text)?;
        let rubric = Rubric { path: path.to_owned(), text, ..parsed };
        if rubric.parts.is_empty() {
            return refusal("a rubric needs at least one [[part]]; `kalah grade --help` shows one");
        }
        let mut names = Vec::from(RESERVED.map(String::from));
        for part in &rubric.parts {
            let name = part.as_ref().name();
            part.as_ref().check().map_err(|why| rubric.error_at(part, why))?;
            if squashed(&name).is_empty() || names.contains(&squashed(&name)) {
                let why = format!(
                    "`{name}` cannot head a column of its own; give this part another `name`"
                );
                return Err(rubric.error_at(part, why));
            }
            names.push(squashed(&name));
            if part.as_ref().rewards_less() {
                let why = "a lower tier of this part can give more points than a higher one, so a bot may gain by losing or by a fault";
                log::warn!("{}", rubric.error_at(part, why));
            }
        }
        if let Some(late) = &rubric.late {
            late.as_ref().check().map_err(|why| rubric.error_at(late, why))?;
        }
        for manual in &rubric.overrides {
            manual.as_ref().check().map_err(|why| rubric.error_at(manual, why))?;
        }
        Ok(rubric)
    }

    pub fn error_at<T>(&self, place: &Spanned<T>, why: impl std::fmt::Display) -> Error {
        let before = self.text.get(..place.span().start).unwrap_or_default();
        Error::input(format!("{}, line {}: {why}", self.path.display(), before.split('\n').count()))
    }

    /// The text without its overrides, which name students.
    pub fn text_without_overrides(&self) -> Result<String> {
        let mut table: toml::Table = text::parse_toml(&self.path, &self.text)?;
        table.remove("override");
        toml::to_string(&table).map_err(Error::host)
    }

    /// Equal for two rubrics that differ only in their layout, comments, title and overrides.
    pub fn digest(&self) -> Result<Digest> {
        let mut table: toml::Table = text::parse_toml(&self.path, &self.text)?;
        table.retain(|key, _| matches!(key, "part" | "late"));
        let mut rules = serde_json::to_value(table).map_err(Error::host)?;
        rules.sort_all_objects();
        Ok(Digest::of(&[rules.to_string().as_bytes()]))
    }

    /// Where a path that the rubric gives leads.
    pub fn beside(&self, path: &Path) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path)
    }

    pub fn out_of(&self) -> f64 {
        round_cents(self.parts.iter().map(|part| round_cents(part.as_ref().out_of())).sum())
    }
}

impl Part {
    /// Its column in `grades.csv`.
    pub fn name(&self) -> String {
        let measure = match (self.measure, &self.against, &self.column) {
            (Measure::WinShare, Some(against), _) => against.clone(),
            (Measure::WinShare, None, _) => "wins".into(),
            (measure, Some(against), _) => format!("{measure} {against}"),
            (_, _, Some(column)) if !RESERVED.contains(&&*squashed(column)) => column.clone(),
            (measure, ..) => measure.to_string(),
        };
        match (&self.name, self.run.as_deref().and_then(Path::file_name)) {
            (Some(name), _) => name.trim().to_owned(),
            (None, Some(run)) if *run != *measure => format!("{} {measure}", run.display()),
            (None, _) => measure,
        }
    }

    /// Equal for two parts that measure the same thing, whatever points they give for it.
    pub fn digest(&self) -> Digest {
        let Part { measure, against, draw, run, file, column, top_mark, .. } = self;
        let keys = serde_json::json!([measure, against, draw, run, file, column, top_mark]);
        Digest::of(&[keys.to_string().as_bytes()])
    }

    /// Whether a share just below a tier gives more than one that reaches it.
    fn rewards_less(&self) -> bool {
        self.tiers.windows(2).any(|pair| {
            // Where a rank's tier ends depends on the size of the class, so it may be anywhere.
            let edge = pair[0].at_least.unwrap_or(0.0);
            pair[1].value(edge) > pair[0].value(edge) + TOLERANCE
        })
    }

    pub fn out_of(&self) -> f64 {
        let mut ceiling = 1.0;
        let best = self
            .tiers
            .iter()
            .map(|tier| tier.value(std::mem::replace(&mut ceiling, tier.at_least.unwrap_or(1.0))));
        best.fold(self.points.unwrap_or(0.0), f64::max)
    }

    fn check(&self) -> Result<(), String> {
        let is_rank = self.measure == Measure::Rank;
        if self.points.is_some() != self.tiers.is_empty() {
            return Err("a part needs either `points` or `tiers`".into());
        }
        if self.against.is_some() && !self.measure.takes_against() {
            return Err(format!("the measure \"{}\" takes no `against`", self.measure));
        }
        let sheet_keys = [self.file.is_some(), self.column.is_some(), self.top_mark.is_some()];
        match self.measure {
            Measure::Marks if sheet_keys.contains(&false) => {
                return Err("the measure \"marks\" needs `file`, `column` and `out-of`, as in file = \"reports.xlsx\", column = \"Report\" and out-of = 20".into());
            }
            Measure::Marks if self.run.is_some() => {
                return Err("marks come from their `file`, so this part takes no `run`".into());
            }
            Measure::Marks if self.column.as_deref().is_some_and(|it| squashed(it).is_empty()) => {
                return Err("`column` is the heading of the marks, such as \"Report\"".into());
            }
            Measure::Marks => within("out-of", self.top_mark, 0.01, MAX_POINTS)?,
            _ if sheet_keys.contains(&true) => {
                return Err("`file`, `column` and `out-of` belong to the measure \"marks\"".into());
            }
            _ => {}
        }
        if self.draw.is_some() && self.measure != Measure::WinShare {
            return Err("`draw` belongs to the measure \"win-share\"".into());
        }
        within("points", self.points, 0.0, MAX_POINTS)?;
        within("draw", self.draw, 0.0, 1.0)?;
        for tier in &self.tiers {
            if is_rank && (tier.at_least.is_some() || tier.top == Some(0)) {
                return Err(
                    "a tier of a rank begins with `top`, as in { top = 3, points = 10 }".into()
                );
            }
            if !is_rank && tier.top.is_some() {
                return Err("`top` belongs to the measure \"rank\"; use `at-least`".into());
            }
            if tier.points.is_none() && tier.times.is_none() {
                return Err("each tier needs `points`, `times` or both".into());
            }
            within("at-least", tier.at_least, 0.0, 1.0)
                .map_err(|why| format!("{why}; it is a share, so write 0.9 for 90%"))?;
            within("points", tier.points, 0.0, MAX_POINTS)?;
            within("times", tier.times, 0.0, MAX_POINTS)?;
        }
        let difficulty = |tier: &Tier| match tier.top {
            Some(top) => 1.0 / f64::from(top),
            None => tier.at_least.unwrap_or(0.0),
        };
        if !self.tiers.is_sorted_by(|higher, lower| difficulty(higher) > difficulty(lower)) {
            return Err(
                "a tier can never count; list the tiers from the hardest to the easiest".into()
            );
        }
        Ok(())
    }
}

impl Tier {
    pub fn value(&self, share: f64) -> f64 {
        self.points.unwrap_or(0.0) + self.times.unwrap_or(0.0) * share
    }
}

impl Late {
    fn check(&self) -> Result<(), String> {
        within("points-per-day", Some(self.points_per_day), 0.0, MAX_POINTS)?;
        within("percent-per-day", Some(self.percent_per_day), 0.0, 100.0)?;
        within("free-days", Some(self.free_days), 0.0, MAX_POINTS)?;
        within("zero-after-days", self.zero_after_days, 0.0, MAX_POINTS)
    }
}

impl Override {
    fn check(&self) -> Result<(), String> {
        if self.grade.is_some() == self.add.is_some() {
            return Err("an override needs either `grade` or `add`".into());
        }
        if self.reason.trim().is_empty() {
            return Err("an override needs a reason, which the student will read".into());
        }
        within("grade", self.grade, 0.0, MAX_POINTS)?;
        within("add", self.add, -MAX_POINTS, MAX_POINTS)
    }
}

fn within(key: &str, value: Option<f64>, least: f64, most: f64) -> Result<(), String> {
    match value.filter(|value| !(least..=most).contains(value)) {
        Some(value) => Err(format!("`{key}` must be from {least} to {most}, not {value}")),
        None => Ok(()),
    }
}
