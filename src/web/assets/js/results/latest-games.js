// While a tournament runs: the latest games, and one of them played out on a board.

import { createBoardPanel, statusAfter } from "../game/board-panel.js";
import { button } from "../page/controls.js";
import { fill, h, keepingFocus, pause, prefersReducedMotion } from "../page/dom.js";
import { resultSentence } from "../page/format.js";
import { address } from "../page/links.js";
import { listedGame } from "../sources/rows.js";

/**
 * @param {RunSource} source
 * @param {AbortSignal} signal
 */
export function createLatestGames(source, signal) {
  const list = h("ol", { class: "latest" });
  const boardSlot = h("div");
  let moving = !prefersReducedMotion();
  const label = () => (moving ? "Pause the board" : "Play the board");
  const toggle = button(label(), () => {
    moving = !moving;
    toggle.textContent = label();
  });
  const latest = () => source.run().latest.map((row) => listedGame(row));
  /** @param {ListedGame} game */
  const namesIn = (game) => game.players.map((bot) => source.run().bots[bot].name);

  /**
   * @param {string} id
   * @param {AbortSignal} shown
   */
  async function replay(id, shown) {
    const { game, timeline } = await source.replay(id);
    if (!timeline) return;
    const panel = createBoardPanel(timeline.start, namesIn(game), shown);
    fill(boardSlot, panel.element, toggle);
    panel.show(undefined, statusAfter(timeline, game, 0));
    for (const step of timeline.steps) {
      do await pause(prefersReducedMotion() ? 1200 : 250);
      while (!moving && !shown.aborted);
      if (shown.aborted) return;
      await panel.board.animate(step.before, step.action, 1.6);
      panel.show(step, statusAfter(timeline, game, step.turn));
    }
    await pause(3000);
  }

  async function keepPlaying() {
    let played = "";
    while (!signal.aborted) {
      const done = new AbortController();
      try {
        const game = latest().find(({ reason }) => reason === "finished");
        if (game && game.id !== played)
          await replay((played = game.id), AbortSignal.any([signal, done.signal]));
      } catch {
        // The page's banner tells of a lost server; here the next game is simply tried.
        played = "";
      }
      await pause(500);
      done.abort();
    }
  }

  function update() {
    const lines = latest().map((game) => {
      const names = namesIn(game);
      const loser = game.result === "north" ? names[0] : names[1];
      const rest = ["south", "north"].includes(game.result)
        ? `against ${loser}`
        : names.join(" and ");
      const link = h("a", { href: address("game", game.id) }, resultSentence(game, names));
      return h("li", {}, link, " ", h("span", { class: "quiet" }, rest));
    });
    keepingFocus(list, () => fill(list, ...lines));
  }

  update();
  keepPlaying();
  return {
    element: h("section", { class: "latest-games" }, h("h2", {}, "Latest games"), boardSlot, list),
    update,
  };
}
