// A list of games, a page at a time.

import { choice, field, heading, plainTable } from "../page/controls.js";
import { fill, h, keepingFocus } from "../page/dom.js";
import { faultName, halves } from "../page/format.js";
import { address, botLink, botNamed, changeState, currentState, withState } from "../page/links.js";
import { createPager } from "../page/pager.js";
import { resultFor } from "../sources/rows.js";
import { scoreFinder } from "./scores.js";

const GAMES_PER_PAGE = 50;
/** @type {[string, string][]} */
const GAME_COLUMNS = [
  ["Game", ""],
  ["Began as South", "player end"],
  ["Score", "score"],
  ["Began as North", "player"],
  ["Result", "result"],
];

/**
 * @param {ListedGame} game
 * @param {{name: string}[]} bots
 * @param {number | undefined} bot from whose side the result is told
 * @param {import("../page/links.js").State} origin what the replay needs to lead back to such a list
 */
function gameCells(game, bots, bot, origin) {
  const [south, north] = game.players.map((player) => {
    const { name } = bots[player];
    return h("span", { class: resultFor(game, player) === "win" ? "name winner" : "name" }, name);
  });
  // A seat cannot name the winner, since the players may have swapped seats.
  const winner = game.players.find((player) => resultFor(game, player) === "win");
  const tie = game.result === "draw" ? "Draw" : "Both lost";
  const neutral = winner === undefined ? tie : `${bots[winner].name} won`;
  const own =
    bot === undefined ? neutral : { win: "Won", draw: "Draw", loss: "Lost" }[resultFor(game, bot)];
  const badges = [
    game.reason !== "finished" && h("span", { class: "badge bad" }, faultName(game.reason)),
    !game.held && h("span", { class: "badge" }, "no replay"),
  ];
  const link = h(
    "a",
    { class: "game-id", href: withState(address("game", game.id), origin) },
    game.id.slice(0, 8),
  );
  return [
    link,
    south,
    game.scores.join("–"),
    north,
    h("span", { class: "verdict" }, h("span", { class: "name" }, own), ...badges),
  ];
}

/**
 * @param {GameSource} gameSource
 * @param {{name: string}[]} bots
 * @param {{bot?: number, opponent?: number}} players
 * @param {boolean} [linked] whether pairings have pages of their own
 */
export async function createGameList(gameSource, bots, players, linked = true) {
  /** @type {[string, string][]} */
  const filters = [
    ["all", "All games"],
    ["draw", "Draws"],
    ["forfeit", "Forfeits"],
  ];
  if (players.bot !== undefined) filters.splice(1, 0, ["win", "Wins"], ["loss", "Losses"]);
  if (gameSource.notice) filters.push(["held", "With a replay"]);
  const [first] = filters.find(([only]) => only === currentState().show) ?? filters[0];
  const table = h("div", { class: "games" });
  const pager = createPager("page", GAMES_PER_PAGE, "game", update);
  const filter = choice(filters, first, (only) => {
    changeState({ show: only !== "all" && only });
    pager.turnTo(1);
  });

  async function update() {
    const [only, offset] = [filter.value, pager.offset()];
    const { total, games } = await gameSource.games({
      ...players,
      only,
      offset,
      limit: GAMES_PER_PAGE,
    });
    if (only !== filter.value || offset !== pager.offset()) return;
    const bot = players.bot === undefined ? undefined : bots[players.bot].name;
    const origin = linked ? { bot, show: only !== "all" && only } : {};
    const cells = games.map((game) => gameCells(game, bots, players.bot, origin));
    keepingFocus(table, () =>
      fill(
        table,
        total ? plainTable("Games", GAME_COLUMNS, cells) : h("p", {}, "There are no such games."),
      ),
    );
    pager.setTotal(total);
  }

  await update();
  const tools = h("div", { class: "list-tools" }, field("Show", filter), ...pager.controls);
  return {
    element: h(
      "div",
      {},
      tools,
      table,
      gameSource.notice && h("p", { class: "remarks" }, gameSource.notice),
    ),
    update,
  };
}

/**
 * All games, or those between two bots.
 * @param {RunSource} source
 * @param {string[]} names
 * @returns {Promise<View>}
 */
export async function gamesView(source, names) {
  const [bot, opponent] = names.slice(0, 2).map((name) => botNamed(source.run(), name));
  const list = await createGameList(source, source.run().bots, { bot, opponent });
  const subtitle = h("span");
  async function describe() {
    const score =
      opponent === undefined ? undefined : scoreFinder(await source.meetings())(bot, opponent);
    if (!score) return;
    const record = `: ${score.wins} won, ${score.draws} drawn, ${score.losses} lost.`;
    fill(
      subtitle,
      botLink(names[0]),
      ` scored ${halves(score.points)} of ${score.games} against `,
      botLink(names[1]),
      record,
    );
  }
  await describe();
  const title = names.slice(0, 2).join(" against ") || "Games";
  return {
    title,
    element: h("div", {}, heading(title, subtitle), list.element),
    update: () => Promise.all([list.update(), describe()]),
  };
}
