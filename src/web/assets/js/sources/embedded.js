// Data inside the page. Each part is deflated JSON, and is unpacked only when a view needs it.

import { unpackGame } from "../game/timeline.js";
import { listedGame, resultFor } from "./rows.js";

/**
 * @param {string} name
 * @returns {Promise<any>}
 */
export function embedded(name) {
  const text = document.getElementById(`data-${name}`)?.textContent;
  if (!text) throw new Error("This file is incomplete. Download it again.");
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw")),
  ).json();
}

/**
 * @param {ListedGame} game
 * @param {GameQuery} query
 */
function isWanted(game, { bot, opponent, only }) {
  if ([bot, opponent].some((one) => one !== undefined && !game.players.includes(one))) return false;
  if (only === "held") return game.held;
  if (only === "forfeit") {
    const isOwn = bot === undefined || opponent !== undefined || resultFor(game, bot) === "loss";
    return game.reason !== "finished" && isOwn;
  }
  return only === "all" || resultFor(game, bot ?? game.players[0]) === only;
}

/** @returns {Promise<GameSource>} */
export async function embeddedGames() {
  /** @type {ReplayIndex} */
  const replays = await embedded("replay-index");
  /** @type {Promise<ListedGame[]> | undefined} */
  let listing;
  const list = () =>
    (listing ??= embedded("games").then((/** @type {GameRow[]} */ rows) =>
      rows.map((row, index) => listedGame(row, index < replays.held)),
    ));
  return {
    notice: replays.notice,

    async games(query) {
      const wanted = (await list()).filter((game) => isWanted(game, query));
      wanted.sort((one, other) => one.number - other.number);
      return {
        total: wanted.length,
        games: wanted.slice(query.offset, query.offset + query.limit),
      };
    },

    async replay(id) {
      const games = await list();
      const found = games.filter((game) => game.id.startsWith(id) || id.startsWith(game.id));
      if (found.length > 1) throw new Error(`Several games begin with “${id}”. Give more digits.`);
      if (found.length === 0)
        throw new Error(`This page has no game ${id}. ${replays.notice ?? ""}`);
      const [game] = found;
      if (!game.held) return { game, timeline: null };
      const place = games.indexOf(game);
      const pack = replays.packs.findLastIndex((first) => first <= place);
      return {
        game,
        timeline: unpackGame(await embedded(`pack-${pack}`), place - replays.packs[pack]),
      };
    },
  };
}
