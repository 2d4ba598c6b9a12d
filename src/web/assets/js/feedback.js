// A student's feedback page. Its text is in the page already; this adds the games.

import { gameView } from "./game/game-view.js";
import { section } from "./page/controls.js";
import { h } from "./page/dom.js";
import { startRouter } from "./page/router.js";
import { createGameList } from "./results/game-list.js";
import { embedded, embeddedGames } from "./sources/embedded.js";

export async function showFeedback() {
  /** @type {[string[], GameSource]} the student's own bot comes first */
  const [names, gameSource] = await Promise.all([embedded("bots"), embeddedGames()]);
  const bots = names.map((name) => ({ name }));
  const feedback = document.querySelector("main > *");

  async function feedbackView() {
    const games =
      bots.length > 1 &&
      section("Your games", (await createGameList(gameSource, bots, { bot: 0 })).element);
    return { title: "", element: h("div", {}, feedback, games) };
  }

  startRouter({
    "": { open: feedbackView },
    game: { open: (parts, signal) => gameView(gameSource, bots, parts, signal, false) },
  });
}
