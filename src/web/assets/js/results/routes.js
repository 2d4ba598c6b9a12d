// The pages of a run, whether it is in a file or on a server.

import { gameView } from "../game/game-view.js";
import { rulesView } from "../rules/rules-view.js";
import { botView } from "./bot-view.js";
import { crossTableView } from "./cross-table.js";
import { gamesView } from "./game-list.js";
import { overviewView } from "./overview.js";

/**
 * @param {RunSource} source
 * @returns {Record<string, Route>}
 */
export function runRoutes(source) {
  return {
    "": { tab: "Standings", open: (_, signal) => overviewView(source, signal) },
    cross: { tab: "Cross-table", open: (_, signal) => crossTableView(source, signal) },
    games: { tab: "Games", open: (names) => gamesView(source, names) },
    rules: {
      tab: "Rules",
      open: async (_, signal) => rulesView(await source.lessons(), source.run().terms, signal),
    },
    bot: { open: ([name]) => botView(source, name) },
    game: { open: (parts, signal) => gameView(source, source.run().bots, parts, signal, true) },
  };
}
