// Where the reader was on each page of the history, so that Back and a reload find it again.

import { keptForThisTab } from "./storage.js";

/** @typedef {{top: number, link: string | null, index: number}} Place the focus is on the control with this index among those with this link */

const MOST_PLACES = 100;
const kept = keptForThisTab("kalah-places");

/** @param {string | null} link */
function controlsWith(link) {
  const controls = document.querySelectorAll("main :is(a, button, input, select, [tabindex])");
  return /** @type {HTMLElement[]} */ ([...controls]).filter(
    (control) => control.getAttribute("href") === link,
  );
}

export function trackPlaces() {
  /** @type {Map<number, Place>} by a number that each entry of the history is given */
  const places = new Map(JSON.parse(kept.read() ?? "[]"));
  /** @type {number | undefined} */
  let entry;
  history.scrollRestoration = "manual";

  function leave() {
    if (entry === undefined) return;
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const link = focused.getAttribute("href");
    places.set(entry, { top: scrollY, link, index: controlsWith(link).indexOf(focused) });
    kept.write(JSON.stringify([...places].slice(-MOST_PLACES)));
  }
  addEventListener("pagehide", leave);

  return {
    leave() {
      leave();
      entry = undefined;
    },

    /** Returns whether the reader has been here before. */
    arrive() {
      const here = (entry = history.state ?? Math.random());
      try {
        history.replaceState(here, "");
      } catch {
        // Some frames refuse this, and every visit is then a first one.
      }
      const place = places.get(here);
      if (!place) return false;
      const restore = () => {
        if (entry !== here) return;
        scrollTo(0, place.top);
        controlsWith(place.link)[place.index]?.focus({ preventScroll: true });
      };
      restore();
      // Boards and the cross-table take their size in the first frame.
      requestAnimationFrame(() => requestAnimationFrame(restore));
      return true;
    },
  };
}
