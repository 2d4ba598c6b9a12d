// A student's feedback page. Its text is in the page already; this adds the games.

import { gameView } from "./game/game-view.js";
import { section } from "./page/controls.js";
import { fill, h } from "./page/dom.js";
import { createPager } from "./page/pager.js";
import { startRouter } from "./page/router.js";
import { createGameList } from "./results/game-list.js";
import { embedded, embeddedGames } from "./sources/embedded.js";

const ROWS_PER_PAGE = 25;

/**
 * Shows a long table a page at a time. Returns what sets it to the page that the address names.
 * @param {HTMLTableSectionElement} body
 * @param {number} number
 */
function pageThrough(body, number) {
  const rows = [...body.rows];
  const tools = h("div", { class: "list-tools" });
  body.closest(".scroller")?.before(tools);
  return () => {
    const pager = createPager(`table${number + 1}`, ROWS_PER_PAGE, "row", draw);
    function draw() {
      fill(body, ...rows.slice(pager.offset(), pager.offset() + ROWS_PER_PAGE));
      pager.setTotal(rows.length);
    }
    fill(tools, ...pager.controls);
    draw();
  };
}

export async function showFeedback() {
  /** @type {[string[], GameSource]} the student's own bot comes first */
  const [names, gameSource] = await Promise.all([embedded("bots"), embeddedGames()]);
  const bots = names.map((name) => ({ name }));
  const feedback = document.querySelector("main > *");
  const longTables = [...document.querySelectorAll("tbody")]
    .filter((body) => body.rows.length > ROWS_PER_PAGE)
    .map(pageThrough);

  async function feedbackView() {
    longTables.forEach((show) => show());
    const games =
      bots.length > 1 &&
      section("Your games", (await createGameList(gameSource, bots, { bot: 0 }, false)).element);
    return { title: "", element: h("div", {}, feedback, games) };
  }

  startRouter({
    "": { open: feedbackView },
    game: { open: (parts, signal) => gameView(gameSource, bots, parts, signal, false) },
  });
}
