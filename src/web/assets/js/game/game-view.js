// One game of a run: its result, and its replay if the page has it.

import { analysisAddress } from "../analysis/line.js";
import { versus } from "../page/controls.js";
import { h } from "../page/dom.js";
import { faultName, resultSentence } from "../page/format.js";
import { address, countIn, currentState, withState } from "../page/links.js";
import { lineOf } from "./timeline.js";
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
  // From one bot's list, "won" and "lost" stay that bot's.
  const { bot, show } = currentState();
  const pairing = bot === names[1] ? names.toReversed() : names;
  const theirGames = withState(address("games", ...pairing), { show });
  const header = h(
    "div",
    { class: "heading compact" },
    versus(south, north),
    h(
      "p",
      { class: "subtitle" },
      h("b", { class: "result" }, resultSentence(game, names)),
      `${reason} · game `,
      h("code", {}, game.id),
      " · ",
      h(
        "a",
        { href: linked ? theirGames : address("") },
        linked ? "all their games" : "back to your games",
      ),
    ),
  );
  const rules = gameSource.rulesToAnalyse?.();
  const line = timeline && rules && { rules, ...lineOf(timeline) };
  const analysisAt = line
    ? (/** @type {number} */ at) => analysisAddress(line, names, { at, game: game.id })
    : undefined;
  const body = timeline
    ? createViewer(game, timeline, names, countIn(move), signal, analysisAt)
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
