// A list of games, a page at a time.

import { button, choice, field, heading, plainTable, setAvailable } from "../page/controls.js";
import { fill, h, keepingFocus } from "../page/dom.js";
import { counted, faultName, grouped, halves } from "../page/format.js";
import { address, botLink, botNamed } from "../page/links.js";
import { resultFor } from "../sources/rows.js";
import { scoreFinder } from "./scores.js";

const GAMES_PER_PAGE = 50;
/** @type {[string, string][]} */
const GAME_COLUMNS = [
  ["Game", ""],
  ["South", "player end"],
  ["Score", "score"],
  ["North", "player"],
  ["Result", ""],
];

/** Each list's filter and page, so that coming back from a game finds the same place. */
const listPlaces = /** @type {Map<string, {only: string, offset: number}>} */ (new Map());

/**
 * @param {ListedGame} game
 * @param {{name: string}[]} bots
 * @param {number | undefined} bot from whose side the result is told
 */
function gameCells(game, bots, bot) {
  const [south, north] = game.players.map((player) => {
    const { name } = bots[player];
    return h(
      "span",
      { class: resultFor(game, player) === "win" ? "name winner" : "name", title: name },
      name,
    );
  });
  const neutral =
    { south: "South won", north: "North won", draw: "Draw" }[game.result] ?? "Both lost";
  const own =
    bot === undefined ? neutral : { win: "Won", draw: "Draw", loss: "Lost" }[resultFor(game, bot)];
  const badges = [
    game.reason !== "finished" && h("span", { class: "badge bad" }, faultName(game.reason)),
    !game.held && h("span", { class: "badge" }, "no replay"),
  ];
  const link = h("a", { class: "game-id", href: address("game", game.id) }, game.id.slice(0, 8));
  return [
    link,
    south,
    game.scores.join("–"),
    north,
    h("span", { class: "verdict" }, own, ...badges),
  ];
}

/**
 * @param {GameSource} gameSource
 * @param {{name: string}[]} bots
 * @param {{bot?: number, opponent?: number}} players
 */
export async function createGameList(gameSource, bots, players) {
  const key = JSON.stringify(players);
  const place = listPlaces.get(key) ?? { only: "all", offset: 0 };
  listPlaces.set(key, place);
  /** @type {[string, string][]} */
  const filters = [
    ["all", "All games"],
    ["draw", "Draws"],
    ["forfeit", "Forfeits"],
  ];
  if (players.bot !== undefined) filters.splice(1, 0, ["win", "Wins"], ["loss", "Losses"]);
  if (gameSource.notice) filters.push(["held", "With a replay"]);
  let total = 0;
  const [table, range] = [
    h("div", { class: "games" }),
    h("span", { class: "quiet", role: "status" }),
  ];

  async function update() {
    const asked = { ...place };
    const page = await gameSource.games({ ...players, ...asked, limit: GAMES_PER_PAGE });
    if (asked.only !== place.only || asked.offset !== place.offset) return;
    total = page.total;
    const cells = page.games.map((game) => gameCells(game, bots, players.bot));
    keepingFocus(table, () =>
      fill(
        table,
        total ? plainTable("Games", GAME_COLUMNS, cells) : h("p", {}, "There are no such games."),
      ),
    );
    const paged = total > GAMES_PER_PAGE;
    const span = `${grouped(place.offset + 1)}–${grouped(place.offset + cells.length)} of `;
    range.textContent = `${paged ? span : ""}${counted(total, "game")}`;
    previous.hidden = next.hidden = !paged;
    setAvailable(previous, place.offset > 0);
    setAvailable(next, place.offset + GAMES_PER_PAGE < total);
  }

  /** @param {number} by */
  function turnPage(by) {
    const offset = place.offset + by * GAMES_PER_PAGE;
    if (offset < 0 || offset >= total) return;
    place.offset = offset;
    update();
  }

  const [previous, next] = [
    button("Previous", () => turnPage(-1)),
    button("Next", () => turnPage(1)),
  ];
  const filter = choice(filters, place.only, (only) => {
    Object.assign(place, { only, offset: 0 });
    update();
  });
  await update();
  const tools = h("div", { class: "list-tools" }, field("Show", filter), range, previous, next);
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
