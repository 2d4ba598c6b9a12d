//! A run's table.

use serde::Serialize;

use super::ratings::{Meeting, Ratings};
use super::tally::{Tally, placings, placings_by};
use super::{EloEstimate, Points, Rating, Verdict, samples};
use crate::tournament::formats::Format;
use crate::tournament::manifest::{BuildStatus, Manifest, Role};
use crate::tournament::plan::Slot;
use crate::tournament::store::run::{Outcome, Run};

#[derive(Clone, Debug)]
pub struct Standings {
    /// One for every entrant, the best first. Bots that share a rank are in order of name,
    /// or in a knockout of seed.
    pub rows: Vec<Row>,
    /// The games that do not repeat, move for move, another of the same bots in the same seats.
    pub distinct_games: u64,
    tally: Tally,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Row {
    pub rank: u32,
    pub bot: String,
    /// The bot's place among the manifest's entrants.
    #[serde(skip)]
    pub entrant: usize,
    pub games: u32,
    pub wins: u32,
    pub draws: u32,
    /// Forfeits included, even in a game that both bots forfeited.
    pub losses: u32,
    pub forfeits: u32,
    /// Byes included.
    pub points: Points,
    /// Only in a Swiss.
    pub buchholz: Option<Points>,
    /// Its points against the bots that were level with it before this tie-break.
    pub head_to_head: Points,
    pub sonneborn_berger: Points,
    /// Nothing until it has played an opening from both seats.
    pub rating: Option<Rating>,
    /// Whether its rating, or their own games, show it stronger than the bot in the next row.
    pub clear_of_next: bool,
    pub distinct_games: u32,
    pub byes: u32,
    pub substituted_moves: u64,
    pub role: Role,
    pub build: BuildStatus,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub host_lacks: bool,
}

impl Standings {
    pub fn of(run: &Run) -> Standings {
        Standings::of_games(run.manifest(), || run.games())
    }

    /// `games` gives the games that count, in plan order.
    pub(super) fn of_games<'a, Games: Iterator<Item = (Slot, &'a Outcome)>>(
        manifest: &Manifest,
        games: impl Fn() -> Games,
    ) -> Standings {
        let entrants = &manifest.entrants;
        let mut by_name: Vec<usize> = (0..entrants.len()).collect();
        by_name.sort_by_key(|&bot| &entrants[bot].name);
        let mut name_order = vec![0; entrants.len()];
        by_name.iter().enumerate().for_each(|(place, &bot)| name_order[bot] = place);

        let tally = Tally::of(manifest, games());
        let swiss = manifest.format.uses_buchholz();
        let placings = match &manifest.format {
            Format::Knockout { knockout } => {
                let bracket = knockout.bracket(manifest, games());
                placings_by(&knockout.seeds, |bot| bracket.rounds_won(bot))
            }
            _ => placings(&tally, &by_name, swiss),
        };
        let mut next_in_table = vec![None; entrants.len()];
        placings.windows(2).for_each(|pair| next_in_table[pair[0].bot] = Some(pair[1].bot));

        let mut clearly_beat_next = vec![false; entrants.len()];
        let (mut meetings, mut distinct) = (Vec::new(), vec![0; entrants.len()]);
        let follow = |a, b| if name_order[a] < name_order[b] { [a, b] } else { [b, a] };
        samples::for_each_pairing(games(), follow, |samples| {
            samples.bots.iter().for_each(|&bot| distinct[bot] += samples.distinct_games);
            let [a, b] = samples.bots;
            for (upper, lower, lead) in [(a, b, Verdict::Stronger), (b, a, Verdict::Weaker)] {
                if next_in_table[upper] == Some(lower) {
                    let elo = EloEstimate::of(&samples::histogram(samples.pair_counts));
                    clearly_beat_next[upper] = Verdict::of(elo) == lead;
                }
            }
            let bots = samples.bots.map(|bot| name_order[bot]);
            meetings.extend(Meeting::new(bots, samples.pair_counts));
        });
        meetings.sort_unstable_by_key(|meeting| meeting.bots);
        let ratings = Ratings::fit(entrants.len(), &meetings);

        let rows = placings.iter().map(|placing| {
            let (bot, totals) = (placing.bot, tally.totals[placing.bot]);
            Row {
                rank: placing.rank,
                bot: entrants[bot].name.clone(),
                entrant: bot,
                games: totals.wins + totals.draws + totals.losses,
                wins: totals.wins,
                draws: totals.draws,
                losses: totals.losses,
                forfeits: totals.forfeits,
                points: totals.points,
                buchholz: swiss.then(|| tally.buchholz(bot)),
                head_to_head: placing.head_to_head,
                sonneborn_berger: tally.sonneborn_berger(bot),
                rating: ratings.of(name_order[bot]),
                clear_of_next: clearly_beat_next[bot]
                    || next_in_table[bot].is_some_and(|next| {
                        ratings.is_clearly_above(name_order[bot], name_order[next])
                    }),
                distinct_games: distinct[bot],
                byes: totals.byes,
                substituted_moves: totals.substituted_moves,
                role: entrants[bot].role,
                build: entrants[bot].build,
                host_lacks: entrants[bot].host_lacks,
            }
        });
        let rows = rows.collect();
        let distinct_games = distinct.iter().map(|&games| u64::from(games)).sum::<u64>() / 2;
        Standings { rows, distinct_games, tally }
    }

    /// For each entrant, what puts it above the next rank, if that has the same points.
    pub fn tie_breaks(&self) -> Vec<Option<super::TieBreak>> {
        let order: Vec<usize> = self.rows.iter().map(|row| row.entrant).collect();
        let swiss = self.rows.iter().any(|row| row.buchholz.is_some());
        super::tally::tie_breaks(&self.tally, &order, swiss)
    }

    /// A cell of the cross-table: the points that one bot took from another, if they have met.
    pub fn points_against(&self, bot: &Row, opponent: &Row) -> Option<Points> {
        self.tally.against(bot.entrant, opponent.entrant)
    }
}
