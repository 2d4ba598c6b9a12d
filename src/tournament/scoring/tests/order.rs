//! The order of the table, and the ratings in it.

use mancala_referee::record::GameResult;

use super::simulation::{Dice, Model, earlier_entrant_wins, manifest, play, standings};
use crate::tournament::formats::Format;
use crate::tournament::scoring::{Row, Standings, TieBreak};

/// The standings of one game for each cell. `names` gives each row of the cross-table its name.
fn of_crosstable(rows: &[&str], names: &str) -> Standings {
    let mut manifest = manifest(Format::RoundRobin, rows.len(), 1);
    for (entrant, name) in manifest.entrants.iter_mut().zip(names.chars()) {
        entrant.name = name.into();
    }
    let games =
        play(&manifest, |slot| match rows[slot.players.south].as_bytes()[slot.players.north] {
            b'1' => GameResult::South,
            b'0' => GameResult::North,
            b'=' => GameResult::Draw,
            _ => GameResult::None,
        });
    standings(&manifest, &games)
}

fn column<T: ToString>(standings: &Standings, cell: fn(&Row) -> T) -> String {
    standings.rows.iter().map(|row| cell(row).to_string()).collect::<Vec<_>>().join(" ")
}

/// The UzChess Cup Masters 2025.
#[test]
fn a_real_crosstable_comes_out_in_its_published_order() {
    #[rustfmt::skip]
    let rows = [
        "x11100=1==", "0x==1101=1", "0=x==1==11", "0==x==11==", "10==x=10==",
        "100==x===1", "=1=00=x==1", "00=01==x1=", "==0====0x=", "=00==00==x",
    ];
    let table = of_crosstable(&rows, "zyxwvutsrq");
    assert_eq!(column(&table, |row| row.entrant), "0 1 2 3 4 5 6 7 8 9");
    assert_eq!(column(&table, |row| row.rank), "1 2 3 4 5 6 7 8 9 10");
    assert_eq!(column(&table, |row| row.points), "5.5 5.5 5.5 5 4.5 4.5 4.5 4 3.5 2.5");
    assert_eq!(
        column(&table, |row| row.sonneborn_berger),
        "25.25 22.5 22.25 21.5 20.5 18.75 19.5 16.5 16 11.25"
    );
    // The winner beat both others with 5.5 points, and those two drew.
    let expected = [Some(TieBreak::HeadToHead), Some(TieBreak::SonnebornBerger), None, None];
    assert_eq!(table.tie_breaks()[..4], expected);
}

#[test]
fn points_among_the_tied_are_counted_again_among_those_still_tied() {
    // The first four are level. Among them 0 and 1 are level again, and 0 won their game.
    let table =
        of_crosstable(&["x11010", "0x11==", "00x111", "100x11", "0=00x=", "1=00=x"], "dcbaef");
    let level: Vec<&Row> = table.rows.iter().filter(|row| row.entrant < 4).collect();
    assert!(level.iter().all(|row| row.points == level[0].points));
    assert_eq!(level.iter().map(|row| row.entrant).collect::<Vec<_>>(), [0, 1, 2, 3]);
    assert!(level[1].sonneborn_berger > level[0].sonneborn_berger);
    assert_eq!(table.tie_breaks()[0], Some(TieBreak::HeadToHead));
}

#[test]
fn wins_are_the_last_tie_break_and_then_a_rank_is_shared() {
    let table = of_crosstable(&["x===", "=x10", "=0x1", "=10x"], "adcb");
    assert_eq!(column(&table, |row| row.bot.clone()), "b c d a");
    assert_eq!(column(&table, |row| row.rank), "1 1 1 4");
    let wins = Some(TieBreak::Wins);
    assert_eq!(table.tie_breaks(), [None, wins, wins, wins]);
}

#[test]
fn a_game_that_both_forfeit_is_a_loss_for_each() {
    let table = of_crosstable(&["x.", ".x"], "ab");
    for row in &table.rows {
        assert_eq!((row.rank, row.games, row.draws, row.losses, row.forfeits), (1, 1, 0, 1, 1));
        assert_eq!((row.points.as_f64(), row.rating), (0.0, None));
    }
}

#[test]
fn bots_that_win_or_lose_everything_are_finite_and_blur_no_other() {
    let manifest = manifest(Format::RoundRobin, 4, 2_000);
    let games = play(&manifest, |slot| match (slot.players.south, slot.players.north) {
        (1, 2) | (2, 1) if slot.pair % 4 == 0 => GameResult::Draw,
        (south, north) if south < north => GameResult::South,
        _ => GameResult::North,
    });
    let table = standings(&manifest, &games);
    let [top, second, third, last] = [0, 1, 2, 3].map(|place| table.rows[place].rating.unwrap());
    // A score of 7/8 is a lead of 338.
    assert_eq!((second.elo, third.elo), (169, -169));
    assert!(second.high - second.low < 40, "{second:?}");
    assert!(top.low > second.high + 500 && top.high < 5_000, "{top:?}");
    assert_eq!((last.low, last.elo, last.high), (-top.high, -top.elo, -top.low));
    assert_eq!(column(&table, |row| row.clear_of_next), "true true true false");
}

#[test]
fn ten_wins_in_ten_are_a_clear_lead_in_any_field() {
    for bots in 2..6 {
        let manifest = manifest(Format::RoundRobin, bots, 10);
        let rows = standings(&manifest, &play(&manifest, earlier_entrant_wins)).rows;
        assert!(rows[..bots - 1].iter().all(|row| row.clear_of_next), "{rows:#?}");
        assert!(rows[0].rating.unwrap().low > 0, "{rows:#?}");
    }
}

#[test]
fn a_long_ladder_of_sweeps_keeps_its_order() {
    let manifest = manifest(Format::RoundRobin, 120, 10);
    let games = play(&manifest, earlier_entrant_wins);
    let ratings: Vec<_> =
        standings(&manifest, &games).rows.iter().flat_map(|row| row.rating).collect();
    assert!(ratings.is_sorted_by(|a, b| a.elo > b.elo), "{ratings:?}");
    assert!(ratings.iter().all(|rating| (2..6_000).contains(&(rating.high - rating.low))));
    assert_eq!(ratings[0].elo, -ratings[119].elo);
}

#[test]
fn the_order_of_the_entrants_changes_no_row() {
    let (bots, mut random) = (12, Dice(5));
    let strengths: Vec<f64> = (0..bots).map(|_| 200.0 * random.normal()).collect();
    let result = |south: usize, north: usize, pair: u32| {
        let mut luck = Dice((south * bots + north) as u64 * 10 + u64::from(pair));
        Model::ALL[1].pairs(strengths[south] - strengths[north]).draw(&mut luck)[0]
    };
    let rows = |bot_at: &dyn Fn(usize) -> usize| -> Vec<Row> {
        let mut manifest = manifest(Format::RoundRobin, bots, 4);
        manifest.entrants = (0..bots).map(|at| manifest.entrants[bot_at(at)].clone()).collect();
        let games = play(&manifest, |slot| {
            result(bot_at(slot.players.south), bot_at(slot.players.north), slot.pair)
        });
        standings(&manifest, &games).rows.into_iter().map(|row| Row { entrant: 0, ..row }).collect()
    };
    assert_eq!(rows(&|at| at), rows(&|at| (5 * at + 3) % bots));
}
