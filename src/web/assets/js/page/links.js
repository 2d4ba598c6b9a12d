// The addresses within a page. Bots go by name, so that a link outlives a change of entrants.

import { h } from "./dom.js";

/** @param {(string | number)[]} parts */
export function address(...parts) {
  return `#/${parts.map(encodeURIComponent).join("/")}`;
}

export function currentAddress() {
  try {
    return location.hash.replace(/^#\/?/, "").split("/").map(decodeURIComponent);
  } catch {
    return [location.hash];
  }
}

/**
 * Changes the address without adding to the history. Browsers refuse this when it comes too
 * often, and in some frames.
 * @param {string} target
 */
export function replaceAddress(target) {
  try {
    history.replaceState(null, "", target);
  } catch {
    // The address is then merely behind.
  }
}

/** @param {string} name */
export function botLink(name) {
  return h("a", { class: "name", href: address("bot", name), title: name }, name);
}

/**
 * @param {{bots: {name: string}[]}} run
 * @param {string} name
 */
export function botNamed(run, name) {
  const bot = run.bots.findIndex((other) => other.name === name);
  if (bot < 0) throw new Error(`This run has no bot named ${name}.`);
  return bot;
}
