// The first page of a run: how far it is, and the standings.

import { heading } from "../page/controls.js";
import { fill, h } from "../page/dom.js";
import { counted, grouped, percent } from "../page/format.js";
import { createLatestGames } from "./latest-games.js";
import { createStandings } from "./standings.js";

const RATINGS =
  "A rating measures strength. The average bot has 0, and a bot that is 100 above another should take 64% of the points between them.";
const STOPPED =
  "This run has stopped: nothing is playing in its folder. To go on, repeat the command that started it.";

/**
 * @param {RunSource} source
 * @param {AbortSignal} signal
 * @returns {View}
 */
export function overviewView(source, signal) {
  const standings = createStandings(source.run);
  const [facts, remarks] = [h("span"), h("div", { class: "remarks" })];
  const progress = h("progress", { "aria-label": "Games played" });
  const announcement = h("p", { class: "announcement", role: "status" });
  const columns = h("div", {}, h("div", {}, standings.element, remarks));
  /** @type {{latest: ReturnType<typeof createLatestGames>, shown: AbortController} | undefined} */
  let aside;

  /** @param {boolean} playing */
  function showLatestGames(playing) {
    columns.classList.toggle("with-aside", playing);
    if (playing && !aside) {
      const shown = new AbortController();
      aside = { latest: createLatestGames(source, AbortSignal.any([signal, shown.signal])), shown };
      columns.append(aside.latest.element);
    } else if (!playing) {
      aside?.shown.abort();
      aside?.latest.element.remove();
      aside = undefined;
    }
    aside?.latest.update();
  }

  function describe() {
    const { format, bots, played, planned, finished, ending } = source.run();
    const stopped = source.isStopped?.() ?? false;
    const games = finished
      ? counted(played, "game")
      : `${grouped(played)} of ${counted(planned, "game")} played (${percent(played, planned)})`;
    const liveState = finished ? " · finished" : stopped ? " · stopped" : " · playing";
    const state = source.live ? liveState : !finished && " · unfinished";
    fill(facts, `${format} · ${counted(bots.length, "bot")} · ${games}`, state);
    Object.assign(progress, { max: Math.max(planned, 1), value: played, hidden: finished });
    announcement.textContent = ending ?? (stopped ? STOPPED : "");
    announcement.classList.toggle("stopped", stopped);
    fill(
      remarks,
      ...[...source.run().remarks, bots.some((bot) => bot.rating) && RATINGS, source.notice].map(
        (text) => text && h("p", {}, text),
      ),
    );
    showLatestGames(source.live && !finished && !stopped);
  }

  describe();
  return {
    title: "",
    element: h("div", {}, heading("Standings", facts), progress, announcement, columns),
    update() {
      describe();
      standings.update();
    },
  };
}
