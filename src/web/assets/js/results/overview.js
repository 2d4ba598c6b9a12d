// The first page of a run: how far it is, and the standings.

import { heading } from "../page/controls.js";
import { fill, h } from "../page/dom.js";
import { counted, grouped, percent } from "../page/format.js";
import { createLatestGames } from "./latest-games.js";
import { createStandings } from "./standings.js";

/**
 * @param {RunSource} source
 * @param {AbortSignal} signal
 * @returns {View}
 */
export function overviewView(source, signal) {
  const standings = createStandings(source.run);
  const latestGames =
    source.live && !source.run().finished ? createLatestGames(source, signal) : undefined;
  const [facts, remarks] = [h("span"), h("div", { class: "remarks" })];
  const progress = h("progress", { "aria-label": "Games played" });

  function describe() {
    const { format, bots, played, planned, finished } = source.run();
    const games = finished
      ? counted(played, "game")
      : `${grouped(played)} of ${counted(planned, "game")} played (${percent(played, planned)})`;
    const state = finished ? source.live && " · finished" : !source.live && " · unfinished";
    fill(facts, `${format} · ${counted(bots.length, "bot")} · ${games}`, state);
    Object.assign(progress, { max: Math.max(planned, 1), value: played, hidden: finished });
    fill(
      remarks,
      ...[...source.run().remarks, source.notice].map((text) => text && h("p", {}, text)),
    );
  }

  describe();
  const columns = h(
    "div",
    { class: latestGames && "with-aside" },
    h("div", {}, standings.element, remarks),
    latestGames?.element,
  );
  return {
    title: "",
    element: h("div", {}, heading("Standings", facts), progress, columns),
    update() {
      describe();
      standings.update();
      latestGames?.update();
    },
  };
}
