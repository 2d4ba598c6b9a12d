// The addresses within a page, such as `#/games/ada?show=loss`: a view, and then that view's state.
// Bots go by name, so that a link outlives a change of entrants.

import { h } from "./dom.js";

/** @param {(string | number)[]} parts */
export function address(...parts) {
  return `#/${parts.map(encodeURIComponent).join("/")}`;
}

export function currentAddress() {
  try {
    return location.hash
      .replace(/^#\/?|\?.*/g, "")
      .split("/")
      .map(decodeURIComponent);
  } catch {
    return [location.hash];
  }
}

/** @typedef {Record<string, string | number | boolean | undefined>} State */

/**
 * Empty values, 0 and false are left out.
 * @param {string} target
 * @param {State} state
 */
export function withState(target, state) {
  const given = Object.entries(state).filter(([, value]) => value);
  const query = `${new URLSearchParams(given.map(([key, value]) => [key, `${value}`]))}`;
  return query ? `${target}?${query.replaceAll("%2C", ",").replaceAll("%2F", "/")}` : target;
}

/** @returns {Record<string, string | undefined>} */
export function currentState() {
  return Object.fromEntries(new URLSearchParams(location.hash.replace(/^[^?]*/, "")));
}

/** @param {State} changes */
export function changeState(changes) {
  replaceAddress(withState(address(...currentAddress()), { ...currentState(), ...changes }));
}

/** @param {string | undefined} text from an address; whatever is not a count stands for 0 */
export function countIn(text) {
  return Math.max(Number.parseInt(text ?? "", 10) || 0, 0);
}

/**
 * Changes the address without adding to the history. Browsers refuse this when it comes too
 * often, and in some frames.
 * @param {string} target
 */
export function replaceAddress(target) {
  try {
    history.replaceState(history.state, "", target);
  } catch {
    // The address is then merely behind.
  }
}

/** @param {string} name */
export function botLink(name) {
  return h("a", { class: "name", href: address("bot", name) }, name);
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
