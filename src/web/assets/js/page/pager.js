// The controls of a list that shows a page at a time. The address holds the page.

import { button, setAvailable } from "./controls.js";
import { h } from "./dom.js";
import { counted, grouped } from "./format.js";
import { changeState, countIn, currentState } from "./links.js";

/**
 * @param {string} key its name in the address
 * @param {number} size rows on a page
 * @param {string} noun what a row is
 * @param {() => unknown} redraw
 */
export function createPager(key, size, noun, redraw) {
  let [page, pages] = [Math.max(countIn(currentState()[key]), 1), 1];
  const range = h("span", { class: "quiet", role: "status" });

  /** @param {number} wanted */
  function turnTo(wanted) {
    if (wanted < 1 || wanted > pages) return;
    page = wanted;
    changeState({ [key]: page > 1 && page });
    redraw();
  }

  const previous = button("Previous", () => turnTo(page - 1));
  const next = button("Next", () => turnTo(page + 1));
  return {
    controls: [range, previous, next],
    offset: () => (page - 1) * size,
    turnTo,

    /** @param {number} total rows; if this page is beyond them, the last one is drawn */
    setTotal(total) {
      pages = Math.max(Math.ceil(total / size), 1);
      if (page > pages) return turnTo(pages);
      const span = `${grouped((page - 1) * size + 1)}–${grouped(Math.min(page * size, total))} of `;
      range.textContent = `${pages > 1 ? span : ""}${counted(total, noun)}`;
      previous.hidden = next.hidden = pages === 1;
      setAvailable(previous, page > 1);
      return setAvailable(next, page < pages);
    },
  };
}
