// What each bot scored against each other, and the shade that shows it.

/** @typedef {{wins: number, draws: number, losses: number, games: number, points: number}} Score */

/**
 * @param {number[][]} meetings
 * @returns {(bot: number, opponent: number) => Score | undefined}
 */
export function scoreFinder(meetings) {
  /** @type {(one: number, other: number) => number} */
  const key = (one, other) => Math.min(one, other) * 65536 + Math.max(one, other);
  const byPair = new Map(meetings.map((meeting) => [key(meeting[0], meeting[1]), meeting]));
  return (bot, opponent) => {
    const meeting = byPair.get(key(bot, opponent));
    if (!meeting) return undefined;
    const [first, , firstWins, draws, secondWins, games] = meeting;
    const wins = first === bot ? firstWins : secondWins;
    return { wins, draws, losses: games - wins - draws, games, points: wins + draws / 2 };
  };
}

/** Shades run from 0, all lost, to this, all won. The style sheet has a colour for each. */
export const TOP_SHADE = 8;

/** @param {Score} score */
export function shadeOf({ points, games }) {
  const lead = (points / games - 0.5) * TOP_SHADE;
  return TOP_SHADE / 2 + Math.sign(lead) * Math.round(Math.abs(lead));
}
