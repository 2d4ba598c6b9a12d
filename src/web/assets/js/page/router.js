// The frame of every page: it shows the view that the address names.

import { heading } from "./controls.js";
import { fill, h } from "./dom.js";
import { address, currentAddress, withState } from "./links.js";
import { trackPlaces } from "./places.js";
import { themeSwitch } from "./theme.js";

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {string} title
 * @param {string} text
 * @returns {View}
 */
export function messageView(title, text) {
  return { title, element: h("div", {}, heading(title, text)) };
}

/**
 * Gives a tab's link some state, for as long as this view is shown.
 * @param {string} route
 * @param {import("./links.js").State} state
 */
export function pointTab(route, state) {
  const link = document.querySelector(`nav [data-route="${route}"]`);
  link?.setAttribute("href", withState(address(route), state));
}

/** @param {Record<string, Route>} routes by the first part of the address */
export function startRouter(routes) {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const siteTitle = document.title;
  const tabs = Object.entries(routes).filter(([, route]) => route.tab);
  const links = tabs.map(([key, { tab }]) => h("a", { "data-route": key }, tab));
  const nav = h("nav", { "aria-label": "Pages" }, ...links);
  const places = trackPlaces();
  document.querySelector("header")?.append(nav, themeSwitch());
  /** @type {View | undefined} */
  let shown;
  let leaving = new AbortController();

  /** @param {boolean} moveFocus */
  async function open(moveFocus) {
    places.leave();
    leaving.abort();
    leaving = new AbortController();
    const { signal } = leaving;
    const [name, ...parts] = currentAddress();
    tabs.forEach(([key], at) => {
      links[at].href = address(key);
      links[at].setAttribute("aria-current", key === name ? "page" : "false");
    });
    let view;
    try {
      if (!Object.hasOwn(routes, name)) throw new Error("This address leads nowhere on this page.");
      view = await routes[name].open(parts, signal);
    } catch (error) {
      view = messageView("Cannot show this", messageOf(error));
    }
    if (signal.aborted) return;
    shown = view;
    fill(main, view.element);
    document.title = view.title ? `${view.title} · ${siteTitle}` : siteTitle;
    if (!places.arrive() && moveFocus) {
      scrollTo(0, 0);
      main.querySelector("h1")?.focus({ preventScroll: true });
    }
  }

  addEventListener("hashchange", () => open(true));
  open(false);
  return {
    /** Tells the view that the run has more games. */
    update: () => shown?.update?.(),
    /** Builds the view anew, unless it does not depend on the run's entrants. */
    reopen: () => shown?.keepOnNewBots || open(false),
  };
}
