//! Moodle's grading worksheet. Its headings are translated, but its columns keep their order:
//! id, [name, email, ...], status, [group], [marker], grade, maximum or scale, [workflow],
//! whether the grade can be changed, when it was submitted, [text], when it was graded, [comments].

use std::collections::HashSet;

use super::names::{squashed, words};
use super::sheet::{Row, Sheet, parse_number};

/// Each list holds words of the common languages, squashed.
const PARTICIPANT: &str = "participant participante partecipante teilnehmerin teilnehmer deelnemer \
    deltagare deltaker deltager osallistuja uczestnik ucastnik участник учасник 参加者 参与者";
const STATUS: &str = "status statut estado stato estat etat stav stan tila durum статус состояние ステータス 状態 状态";
const GROUP: &str = "group gruppe groupe grupo gruppo groep grup grupp grupa ryhma skupina группа група グループ 小组";
const MARKER: &str = "marker grader allocatedmarker";
const NO: &str = "no nein non nao nee nej nei ei nie ne нет ні いいえ 否";
/// These are the beginnings of words.
const DAY: &str = "day tag jour dia dies dag giorn dzien dni dny den paiv gun ден дн 日 天";
const YEAR: &str = "year jahr an jaar год 年";
const SHORTER: &str =
    "h min sec seg sek std stund uur uren or tim godz tunti saat dk sn час мин сек 時間 小时 分 秒";

pub struct Worksheet {
    pub name: Option<usize>,
    /// The columns between the name and the status, such as the email address.
    pub ids: Vec<usize>,
    status: Option<usize>,
    pub group: Option<usize>,
    /// In a language that is not known here, the column after the status may name a marker.
    pub is_group_guessed: bool,
    pub grade: Option<usize>,
    pub is_english: bool,
}

/// What the worksheet says of a student's submission.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub is_submitted: bool,
    /// The days begun, or else the words that cannot be read.
    pub days_late: Result<f64, String>,
}

/// The word and the number in `Participant 4711`. `s4711` and `student12` have none.
pub fn participant(text: &str) -> Option<(&str, &str)> {
    let word = text.trim_end_matches(|character: char| character.is_ascii_digit());
    let is_word = word.starts_with(char::is_alphabetic)
        && word.len() > 7
        && !word.to_lowercase().starts_with("student")
        && !word.contains(|it: char| it.is_ascii_digit() || ",;\t".contains(it));
    (is_word && word.len() < text.len()).then(|| text.split_at(word.len()))
}

/// Whether this is what Moodle calls every student while marking is anonymous. Release 1 took
/// an anonymous worksheet's status for the name.
pub fn is_anonymous(name: &str) -> bool {
    ["Submitted for grading", "No submission", "Draft (not"].iter().any(|it| name.starts_with(it))
        || is_among(
            PARTICIPANT,
            name.trim_end_matches(|character: char| character.is_ascii_digit()),
        )
}

fn is_among(list: &str, text: &str) -> bool {
    let text = squashed(text);
    list.split_whitespace().any(|word| word == text)
}

impl Worksheet {
    /// `rows` are the sheet's students. In a worksheet, all begin with one word and a number.
    pub fn recognise<'a>(
        sheet: &Sheet,
        rows: impl Iterator<Item = Row<'a>> + Clone,
    ) -> Option<Worksheet> {
        let (header, first) = (sheet.header(), rows.clone().next()?);
        // A row that is no participant's, such as a note at the end, says nothing of the columns.
        let rows = rows.filter(|row| row.cells().filter(|cell| !cell.is_empty()).count() > 1);
        let (prefix, _) = participant(first.text(0))?;
        let has_prefix =
            |row: Row| participant(row.text(0)).is_some_and(|it| it.0.eq_ignore_ascii_case(prefix));
        if header.width() < 3 || !rows.clone().all(has_prefix) {
            return None;
        }
        // The grade stands before the last column that has one maximum, or one scale, for all.
        let is_grade = |&column: &usize| {
            let maximum = first.text(column + 1);
            let holds_points = |row: Row| {
                matches!(row.text(column), "" | "-") || parse_number(row.text(column)).is_some()
            };
            rows.clone().all(|row| row.text(column + 1) == maximum)
                && (maximum.contains('\n')
                    || parse_number(maximum).is_some() && rows.clone().all(holds_points))
        };
        let by_place = (2..header.width()).rfind(is_grade);
        if !is_anonymous(prefix) && (by_place.is_none() || header.width() < 7) {
            return None;
        }
        let grade = header.column(&["grade"]).or(by_place);
        let before_grade = 1..grade.unwrap_or(header.width());
        let headed = |list| (1..header.width()).find(|&it| is_among(list, header.text(it)));
        let repeats_itself = |&column: &usize| {
            let states =
                rows.clone().take(1000).filter_map(|row| row.text(column).split(" - ").next());
            let kinds: HashSet<&str> = states.clone().collect();
            !kinds.contains("") && kinds.len() < states.count().min(6)
        };
        let status = (headed(STATUS).or((grade == Some(2)).then_some(1)))
            .or_else(|| before_grade.clone().find(repeats_itself));
        let after_status = status.map(|status| status + 1).filter(|it| before_grade.contains(it));
        let group = headed(GROUP).or(after_status.filter(|&it| !is_among(MARKER, header.text(it))));
        Some(Worksheet {
            name: header
                .column(&["fullname"])
                .or((status != Some(1) && !first.text(1).contains('@')).then_some(1)),
            ids: (2..status.unwrap_or(usize::MAX).min(before_grade.end)).collect(),
            status,
            group,
            is_group_guessed: group != headed(GROUP),
            grade,
            is_english: header.column(&["grade"]).is_some(),
        })
    }

    /// Whether a sheet that is not recognised has a worksheet's participants and status all the same.
    pub fn is_rearranged(header: Row, first: Row) -> bool {
        header.cells().any(|heading| is_among(STATUS, heading))
            && first.cells().any(|cell| {
                cell.contains([' ', '/']) && participant(cell).is_some_and(|it| is_anonymous(it.0))
            })
    }

    pub fn status(&self, row: Row) -> Option<Status> {
        let text = row.text(self.status?);
        // The first cell after the grade that is a time or a dash says when it was handed in.
        let mut after_grade = row.cells().skip(self.grade.map_or(usize::MAX, |grade| grade + 2));
        let has_time = after_grade.find(|cell| *cell == "-" || is_time(cell)).is_some_and(is_time);
        let is_submitted = if self.is_english { text.starts_with("Submitted") } else { has_time };
        Some(Status { is_submitted, days_late: days_late(text) })
    }

    /// Whether "Grade can be changed" says no.
    pub fn is_locked(&self, row: Row) -> bool {
        self.grade.is_some_and(|grade| (grade + 2..grade + 4).any(|it| is_among(NO, row.text(it))))
    }

    /// "Last modified (grade)", and the feedback comments if the worksheet has them.
    pub fn last_columns<'a>(
        &self,
        header: Row,
        rows: impl Iterator<Item = Row<'a>> + Clone,
    ) -> (Option<usize>, Option<usize>) {
        let after_grade = self.grade.map_or(0..0, |grade| grade + 2..header.width());
        let holds_times = |&column: &usize| {
            rows.clone().all(|row| row.text(column) == "-" || is_time(row.text(column)))
        };
        let graded = after_grade.rev().find(holds_times);
        let comments = graded.map(|it| it + 1).filter(|&it| !header.text(it).is_empty());
        (
            header.column(&["lastmodifiedgrade"]).or(graded),
            header.column(&["feedbackcomments"]).or(comments),
        )
    }
}

/// Whether it holds a year, as `Sunday, 1 March 2026, 9:26 PM` does in every language.
fn is_time(text: &str) -> bool {
    text.len() < 100 && text.split(|it: char| !it.is_ascii_digit()).any(|digits| digits.len() == 4)
}

/// The days begun in `Submitted for grading - 2 days 3 hours late - Graded`. Of the other remarks,
/// only an extension's date and the time that missing work is overdue hold a number.
fn days_late(status: &str) -> Result<f64, String> {
    let is_span = |part: &&str| {
        part.contains(|it: char| it.is_ascii_digit()) && !is_time(part) && !part.contains("overdue")
    };
    let Some(span) = status.split(" - ").find(is_span) else { return Ok(0.0) };
    let (mut days, mut rest) = (0.0, span);
    while let Some(start) = rest.find(|it: char| it.is_ascii_digit()) {
        let after = rest[start..].trim_start_matches(|it: char| it.is_ascii_digit());
        let count: f64 = rest[start..rest.len() - after.len()].parse().map_err(|_| span)?;
        let unit = words(after).into_iter().next().unwrap_or_default();
        let is = |list: &str| list.split_whitespace().any(|word| unit.starts_with(word));
        days += match () {
            () if is(DAY) => count,
            () if is(SHORTER) && count < 60.0 => 0.01,
            () if is(YEAR) => count * 365.0,
            () => return Err(span.into()),
        };
        rest = after;
    }
    Ok(days.ceil().min(10_000.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn participants_are_numbered_in_any_language() {
        let numbers = ["Participant 4711", "Teilnehmer/in12", "4711", "s4711"]
            .map(|text| participant(text).map(|it| it.1));
        assert_eq!(numbers, [Some("4711"), Some("12"), None, None]);
    }

    #[test]
    fn lateness_is_read_in_the_common_languages_and_never_guessed() {
        for (status, days) in [
            ("Submitted for grading - 3 days 2 hours late - Graded", 4.0),
            ("Submitted for grading - 5 mins 1 sec late", 1.0),
            ("Submitted for grading - Extension granted until: Monday, 2 March 2026, 9:00 AM", 0.0),
            ("No submission - Assignment is overdue by: 9 days", 0.0),
            ("Zur Bewertung abgegeben - 1 Tag 3 Stunden später", 2.0),
            ("Remis pour évaluation - En retard de 2 jours 1 heure", 3.0),
            ("Enviado para calificar - 2 días 4 horas después", 3.0),
            ("Ответы для оценки - Срок выполнения закончился 2 дн. 3 час. назад", 3.0),
            ("評定のために提出済み - 1 日 2 時間 遅れ", 2.0),
        ] {
            assert_eq!(days_late(status), Ok(days), "{status}");
        }
        assert_eq!(days_late("Đã nộp - Muộn 2 ngày"), Err("Muộn 2 ngày".into()));
    }
}
