//! The board, drawn with each player's store on their right.

use anstyle::Style;
use mancala_referee::record::Step;
use mancala_referee::rules::{BySide, Game, Move, Place, Position, Side};

use super::style::{self, paint};
use crate::support::text::printable;

pub const LEGEND: &str = "Marks: * sown from here, + got a stone, x captured.";

/// On a wider board the cells lose their margin, so that it fits in 80 columns.
const MAX_PITS_WITH_MARGIN: u8 = 12;

#[derive(Clone, Copy)]
pub struct Board<'a> {
    pub position: &'a Position,
    /// Whether the players have changed seats.
    pub swapped: bool,
    /// By player, not by seat.
    pub names: BySide<&'a str>,
    /// The move that led here, whose path is marked.
    pub last: Option<&'a Step>,
    /// The seat at the bottom.
    pub near: Side,
    /// Whether pits show a letter as well as a number.
    pub letters: bool,
}

impl<'a> Board<'a> {
    /// With no marks and no letters.
    pub fn plain(position: &'a Position, names: BySide<&'a str>, near: Side) -> Board<'a> {
        Board { position, swapped: false, names, last: None, near, letters: false }
    }

    pub fn of(game: &'a Game, names: BySide<&'a str>, near: Side) -> Board<'a> {
        Board { swapped: game.swapped(), ..Board::plain(game.position(), names, near) }
    }

    pub fn draw(&self) -> String {
        let (near, far) = (self.near, self.near.other());
        let (pit, store) = ("─".repeat(self.pit_width()), "─".repeat(self.store_width()));
        let pits = |joint: &str| vec![pit.as_str(); self.pits().into()].join(joint);
        let edge = |left, joint, right| {
            paint(style::FAINT, format!("{left}{store}{joint}{}{joint}{store}{right}", pits(joint)))
        };
        let border = paint(style::FAINT, "│");
        let row = |seat| {
            let cells: Vec<String> =
                self.order(seat).map(|pit| self.cell(Place::Pit(seat, pit))).collect();
            let gap = " ".repeat(self.store_width());
            format!("{border}{gap}{border}{}{border}{gap}{border}", cells.join(&border))
        };
        let stores = format!(
            "{border}{}{}{}{border}",
            self.cell(Place::Store(far)),
            paint(style::FAINT, format!("├{}┤", pits("┼"))),
            self.cell(Place::Store(near))
        );
        let lines = [
            self.title(far),
            self.labels(far),
            edge("┌", "┬", "┐"),
            row(far),
            stores,
            row(near),
            edge("└", "┴", "┘"),
            self.labels(near),
            self.title(near),
        ];
        lines.map(|line| format!("  {line}")).join("\n")
    }

    fn pits(&self) -> u8 {
        self.position.pits()
    }

    /// A seat's pits from left to right. Sowing runs counter-clockwise.
    fn order(&self, seat: Side) -> impl Iterator<Item = u8> {
        let (pits, near) = (self.pits(), seat == self.near);
        (1..=pits).map(move |column| if near { column } else { pits + 1 - column })
    }

    fn pit_width(&self) -> usize {
        let rows = Side::BOTH.map(|seat| self.position.row(seat));
        self.width_for(rows.into_iter().flatten().copied())
    }

    fn store_width(&self) -> usize {
        self.width_for(Side::BOTH.into_iter().map(|seat| self.position.store(seat)))
    }

    /// Room for the largest count and a mark.
    fn width_for(&self, counts: impl Iterator<Item = u16>) -> usize {
        let digits = counts.max().unwrap_or(0).to_string().len().max(2);
        usize::from(self.pits() <= MAX_PITS_WITH_MARGIN) + digits + 1
    }

    fn cell(&self, place: Place) -> String {
        let position = self.position;
        let (seat, stones, width) = match place {
            Place::Pit(seat, pit) => {
                (seat, position.row(seat)[usize::from(pit - 1)], self.pit_width())
            }
            Place::Store(seat) => (seat, position.store(seat), self.store_width()),
        };
        let mark = self.last.map_or(' ', |step| mark(step, place));
        let colour = match mark {
            'x' => style::BAD,
            ' ' if matches!(place, Place::Pit(..)) => self.colour(seat),
            _ => self.colour(seat).bold(),
        };
        paint(colour, format!("{stones:>0$}{mark}", width - 1))
    }

    fn labels(&self, seat: Side) -> String {
        let digits = self.pit_width() - 1;
        let label = |pit| format!("{pit:>digits$}{}", if self.letters { letter(pit) } else { ' ' });
        let labels: Vec<String> = self.order(seat).map(label).collect();
        format!("{}{}", self.margin(), paint(style::FAINT, labels.join(" ").trim_end()))
    }

    fn title(&self, seat: Side) -> String {
        let name = printable(self.names[self.player_in(seat)]);
        let title = if seat == self.near {
            format!("{seat}: {name} →")
        } else {
            format!("← {seat}: {name}")
        };
        format!("{}{}", self.margin(), paint(self.colour(seat), title))
    }

    fn player_in(&self, seat: Side) -> Side {
        if self.swapped { seat.other() } else { seat }
    }

    fn margin(&self) -> String {
        " ".repeat(self.store_width() + 2)
    }

    fn colour(&self, seat: Side) -> Style {
        style::of_player(self.player_in(seat))
    }
}

/// Pit 1 is `a`.
pub fn letter(pit: u8) -> char {
    char::from(b'a' + pit - 1)
}

fn mark(step: &Step, place: Place) -> char {
    let Move::Pit(sown) = step.played else { return ' ' };
    let before = step.before.position();
    let mover = before.mover();
    let captured = step.effect.capture_pit.is_some_and(|pit| {
        place == Place::Pit(mover, pit)
            || place == Place::Pit(mover.other(), before.pits() + 1 - pit)
    });
    let gained = match place {
        Place::Store(seat) => step.after.position().store(seat) > before.store(seat),
        Place::Pit(seat, pit) => {
            step.after.position().row(seat)[usize::from(pit - 1)] > 0
                && before.sowing_path(sown).any(|reached| reached == place)
        }
    };
    match place {
        _ if captured => 'x',
        _ if place == Place::Pit(mover, sown) => '*',
        _ if gained => '+',
        _ => ' ',
    }
}

#[cfg(test)]
mod tests {
    use mancala_referee::record::GameRecord;
    use mancala_referee::rules::{Position, Rules};
    use unicode_width::UnicodeWidthStr;

    use super::*;

    fn after(position: &str, pit: u8, near: Side) -> String {
        let start: Position = position.parse().unwrap();
        let rules = Rules::default().with_board(start.pits(), 4).unwrap();
        let mut record = GameRecord::new(BySide::default(), rules, start);
        record.moves.push(Move::Pit(pit));
        let step = record.steps().unwrap()[0];
        let names = BySide::new("ada", "bob");
        let board = Board { last: Some(&step), ..Board::of(&step.after, names, near) };
        anstream::adapter::strip_str(&board.draw()).to_string()
    }

    #[test]
    fn a_capture_is_marked_without_colour() {
        let expected = "        ← North: bob
          4    3    2    1
  ┌────┬────┬────┬────┬────┬────┐
  │    │  8 │  7 │  0x│  5 │    │
  │ 11 ├────┼────┼────┼────┤ 17+│
  │    │  0*│  2+│  0x│  3 │    │
  └────┴────┴────┴────┴────┴────┘
          1    2    3    4
        South: ada →";
        assert_eq!(after("2,1,0,3/10/5,6,7,8/11/s", 1, Side::South), expected);
    }

    #[test]
    fn from_north_the_board_is_turned_round() {
        let drawn = after("2,1,0,3/10/5,6,7,8/11/s", 1, Side::North);
        assert!(drawn.contains("│ 17+├────┼────┼────┼────┤ 11 │\n  │    │  5 │  0x│  7 │  8 │"));
    }

    #[test]
    fn the_widest_board_lines_up() {
        let row = "1000,2,3,4,5,6,7,8,9,10,11,12,13,14,15,100";
        let drawn = after(&format!("{row}/1024/{row}/7/s"), 2, Side::South);
        let borders = |line: &str| -> Vec<usize> {
            line.match_indices(['│', '┌', '┬', '┐', '├', '┼', '┤', '└', '┴', '┘'])
                .map(|(at, _)| line[..at].width())
                .collect()
        };
        let lines: Vec<&str> = drawn.lines().collect();
        assert_eq!(borders(lines[2]).len(), 19);
        assert!(lines[2..7].iter().all(|line| borders(line) == borders(lines[2])), "{drawn}");
    }
}
