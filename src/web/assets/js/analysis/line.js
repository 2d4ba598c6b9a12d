// A position, the moves from it and the players' names, as an address holds them.

import { address, withState } from "../page/links.js";
import { rulesIn, rulesState } from "../rules/settings.js";

/**
 * @param {Line} line
 * @param {string[]} names
 * @returns {import("../page/links.js").State}
 */
export function lineState({ rules, position, moves }, [south, north]) {
  return { position, moves: `${moves}`, south, north, ...rulesState(rules) };
}

/**
 * @param {Line} line
 * @param {string[]} names
 * @param {import("../page/links.js").State} [more]
 */
export function analysisAddress(line, names, more) {
  return withState(address("analyse"), { ...more, ...lineState(line, names) });
}

/**
 * @param {string | undefined} text
 * @returns {Move[]}
 */
export function movesIn(text) {
  return (text?.split(",") ?? []).map((move) => (move === "swap" ? move : Number(move)));
}

/**
 * @param {Record<string, string | undefined>} state
 * @param {Rules} usual for an address that names no rules
 * @returns {Line}
 */
export function lineIn(state, usual) {
  return {
    rules: rulesIn(state) ?? usual,
    position: state.position ?? "",
    moves: movesIn(state.moves),
  };
}

/**
 * Where players may swap, they cannot go by the names of their seats.
 * @param {Record<string, string | undefined>} state
 * @param {Rules} rules
 */
export function namesIn({ south, north }, { pie }) {
  if (south && north) return [south, north];
  return pie === "off" ? ["South", "North"] : ["Player 1", "Player 2"];
}
