//! The little HTML that is written here and not by a script.

use std::fmt::{self, Display, Write};

pub use crate::course::grade::page::Cell;

/// Text that stays text, in an element or in a quoted attribute.
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::support::text::printable_lines(self.0).chars().try_for_each(|character| {
            match character {
                '&' => f.write_str("&amp;"),
                '<' => f.write_str("&lt;"),
                '>' => f.write_str("&gt;"),
                '"' => f.write_str("&quot;"),
                '\'' => f.write_str("&#39;"),
                _ => f.write_char(character),
            }
        })
    }
}

impl Cell {
    fn class(&self) -> &'static str {
        if matches!(self, Cell::Number(_)) { " class=\"number\"" } else { "" }
    }
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<td{}>", self.class())?;
        match self {
            Cell::Text(text) | Cell::Number(text) => Escaped(text).fmt(f)?,
            Cell::Game { text, id, turn } => {
                write!(
                    f,
                    "<a href=\"#/game/{}/{turn}\">{}</a>",
                    super::data::short_id(*id),
                    Escaped(text)
                )?;
            }
        }
        f.write_str("</td>")
    }
}

pub fn heading(title: &str, lede: &str) -> String {
    format!(
        "<div class=\"heading\"><h1 tabindex=\"-1\">{}</h1><p class=\"lede\">{}</p></div>\n",
        Escaped(title),
        Escaped(lede)
    )
}

pub fn table(columns: &[impl AsRef<str>], rows: &[Vec<Cell>]) -> String {
    let mut html = String::from("<div class=\"scroller\" tabindex=\"0\"><table><thead><tr>");
    for (index, title) in columns.iter().enumerate() {
        let class = rows.first().and_then(|row| row.get(index)).map_or("", Cell::class);
        let _ = write!(html, "<th scope=\"col\"{class}>{}</th>", Escaped(title.as_ref()));
    }
    html.push_str("</tr></thead><tbody>\n");
    for row in rows {
        let cells: String = row.iter().map(Cell::to_string).collect();
        let _ = writeln!(html, "<tr>{cells}</tr>");
    }
    html + "</tbody></table></div>\n"
}
