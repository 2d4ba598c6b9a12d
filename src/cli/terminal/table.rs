//! The one look of every table in the terminal.

use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Style};

use crate::support::text::printable;

/// A column's heading, and the side to which its cells keep.
#[derive(Clone, Copy, Debug)]
pub enum Column<'a> {
    Left(&'a str),
    Right(&'a str),
}

/// A table with no newline at its end. Every cell is made safe for a terminal.
pub fn render<Cells: IntoIterator<Item: AsRef<str>>>(
    columns: &[Column<'_>],
    rows: impl IntoIterator<Item = Cells>,
) -> String {
    let mut builder = Builder::new();
    let headings = columns.iter().map(|(Column::Left(heading) | Column::Right(heading))| heading);
    builder.push_record(headings.map(|heading| printable(heading)));
    for cells in rows {
        builder.push_record(cells.into_iter().map(|cell| printable(cell.as_ref()).into_owned()));
    }
    let mut table = builder.build();
    let rule = tabled::settings::style::HorizontalLine::new('-');
    table.with(Style::empty().horizontals([(1, rule)]));
    for (index, column) in columns.iter().enumerate() {
        if matches!(column, Column::Right(_)) {
            table.modify(Columns::one(index), Alignment::right());
        }
    }
    table.to_string().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_aligned_by_their_width_and_escaped() {
        let columns = [Column::Left("Bot"), Column::Right("Points")];
        let table = render(&columns, [["播棋", "1.5"], ["a\nb", "10"]]);
        let lines: Vec<&str> = table.lines().collect();
        assert_eq!(lines, [" Bot   Points", "--------------", " 播棋     1.5", r" a\nb      10"]);
    }
}
