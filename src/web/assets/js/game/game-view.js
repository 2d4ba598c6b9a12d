// One game of a run: its result, and its replay if the page has it.

import { h } from "../page/dom.js";
import { faultName, resultSentence } from "../page/format.js";
import { address } from "../page/links.js";
import { createViewer } from "./viewer.js";

/**
 * @param {GameSource} gameSource
 * @param {{name: string}[]} bots
 * @param {string[]} parts of the address: the game's id, and perhaps a move
 * @param {AbortSignal} signal
 * @param {boolean} linked whether bots and pairings have pages of their own
 * @returns {Promise<View>}
 */
export async function gameView(gameSource, bots, [id = "", move], signal, linked) {
  const { game, timeline } = await gameSource.replay(id.toLowerCase());
  const names = game.players.map((bot) => bots[bot].name);
  const [south, north] = names.map((name) =>
    linked ? h("a", { href: address("bot", name) }, name) : name,
  );
  const reason = game.reason === "finished" ? "" : ` (${faultName(game.reason)})`;
  const header = h(
    "div",
    { class: "heading compact" },
    h("h1", { tabindex: -1 }, south, h("span", { class: "versus" }, " against "), north),
    h(
      "p",
      { class: "subtitle" },
      h("b", { class: "result" }, resultSentence(game, names)),
      `${reason} · game `,
      h("code", {}, game.id),
      " · ",
      h(
        "a",
        { href: linked ? address("games", ...names) : address("") },
        linked ? "all their games" : "back to the feedback",
      ),
    ),
  );
  const body = timeline
    ? createViewer(game, timeline, names, Math.max(Number.parseInt(move, 10) || 0, 0), signal)
    : h(
        "p",
        { class: "notice" },
        "This page has no room for this replay. With the run folder, see it with ",
        h("code", {}, "kalah serve RUN"),
        " or ",
        h("code", {}, `kalah replay RUN ${game.id}`),
        ".",
      );
  return {
    title: names.join(" against "),
    element: h("div", {}, header, body),
    keepOnNewBots: true,
  };
}
