// The pages of a run, whether it is in a file or on a server.

import { gameView } from "../game/game-view.js";
import { heading, section } from "../page/controls.js";
import { h } from "../page/dom.js";
import { botView } from "./bot-view.js";
import { crossTableView } from "./cross-table.js";
import { gamesView } from "./game-list.js";
import { overviewView } from "./overview.js";

/**
 * @param {RunSummary} run
 * @returns {View}
 */
function rulesView({ terms }) {
  const sections = terms.map(({ title, items }) =>
    section(
      title,
      h(
        "dl",
        { class: "rule-list" },
        ...items.flatMap(([label, text]) => [h("dt", {}, label), h("dd", {}, text)]),
      ),
    ),
  );
  return { title: "Rules", element: h("div", {}, heading("The rules in force"), ...sections) };
}

/**
 * @param {RunSource} source
 * @returns {Record<string, Route>}
 */
export function runRoutes(source) {
  return {
    "": { tab: "Standings", open: (_, signal) => overviewView(source, signal) },
    cross: { tab: "Cross-table", open: (_, signal) => crossTableView(source, signal) },
    games: { tab: "Games", open: (names) => gamesView(source, names) },
    rules: { tab: "Rules", open: () => rulesView(source.run()) },
    bot: { open: ([name]) => botView(source, name) },
    game: { open: (parts, signal) => gameView(source, source.run().bots, parts, signal, true) },
  };
}
