//! Days late from Moodle's worksheet, which is the only place where Moodle tells them.

use super::Gradebook;
use crate::course::grade::imports::Imports;
use crate::course::import::Layout;
use crate::course::matching::Fit;
use crate::course::names::listed;
use crate::course::roster::Student;
use crate::course::sheet::format_number;
use crate::support::error::Result;

impl Gradebook<'_> {
    /// Gives each student the worksheet's days, unless the teacher has entered their own.
    /// `has_late_rule` says whether days that cannot be read would change a grade.
    pub fn count_lateness(
        &self,
        students: &mut [Student],
        imports: &Imports,
        has_late_rule: bool,
    ) -> Result<()> {
        let Some(worksheet) = &self.list.worksheet else { return Ok(()) };
        let (mut changed, mut overruled) = (Vec::new(), Vec::new());
        let matches = self.list.find(students)?;
        for (student, found) in
            students.iter_mut().zip(matches).filter(|it| it.1.fit != Fit::Stranger)
        {
            let Some(place) = found.place.or(found.group.first().copied()) else { continue };
            let row = self.list.sheet.row(place);
            let Some(status) = worksheet.status(row) else {
                log::warn!("the worksheet has no column Status, so it does not say who was late");
                return Ok(());
            };
            let imported = imports.of_id(&student.id);
            // Of work that never reached Moodle, the status tells only how long it is overdue.
            let is_from_moodle = match imported {
                Some(it) if it.downloaded != Some(it.written) => false,
                Some(_) if matches!(imports.layout, None | Some(Layout::Moodle)) => true,
                _ => status.is_submitted,
            };
            if !is_from_moodle {
                continue;
            }
            let own = student.days_late.unwrap_or(0.0);
            let is_edited = student.days_late.is_some()
                && (imports.is_gone || own != imported.map_or(0.0, |it| it.days_late));
            let days = match status.days_late {
                Ok(days) => days,
                Err(words) if has_late_rule && own == 0.0 => {
                    return Err(self.list.sheet.error_at(row, format!(
                        "kalah cannot read how late `{words}` is. Download the worksheet with Moodle set to English, or enter the days of {} in roster.csv.",
                        student.label()
                    )));
                }
                Err(_) => continue,
            };
            let (label, shown) = (student.label(), format_number(days));
            // Days from a class list that was no worksheet are the teacher's own too.
            if is_edited || own > days && !imports.had_worksheet {
                overruled.extend(
                    (own != days)
                        .then(|| format!("{label} has {}, and not {shown}", format_number(own))),
                );
            } else {
                changed.extend((own != days).then(|| format!("{label} {shown}")));
                student.days_late = Some(days);
            }
        }
        if !changed.is_empty() {
            log::info!(
                "Days late, from the worksheet: {}. To change them, import with the worksheet as --roster, and then edit roster.csv.",
                listed(&changed, 20)
            );
        }
        if !overruled.is_empty() {
            log::warn!(
                "the roster's days late stand, although the worksheet has others: {}",
                listed(&overruled, 20)
            );
        }
        Ok(())
    }
}
