// A game's settings, in an address and in a few words.

import { counted } from "../page/format.js";

/**
 * @param {Rules} rules
 * @returns {import("../page/links.js").State}
 */
export function rulesState(rules) {
  return { ...rules };
}

/**
 * The rules in an address, if it has any. The server checks them.
 * @param {Record<string, string | undefined>} state
 * @returns {Rules | undefined}
 */
export function rulesIn({ pits, stones, capture, leftovers, pie, end_at_majority }) {
  if (!(pits && stones && capture && leftovers && pie)) return undefined;
  const size = { pits: Number(pits), stones: Number(stones) };
  return { ...size, capture, leftovers, pie, end_at_majority: Boolean(end_at_majority) };
}

/** @type {(one: Rules, other: Rules) => boolean} */
export const sameRules = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @param {Rules} rules */
export function rulesSummary({ pits, stones, capture, leftovers, pie, end_at_majority }) {
  const unusual = [
    capture === "always" && "A capture needs no stones in the facing pit.",
    capture === "never" && "Nothing is captured.",
    leftovers === "finisher" && "Whoever runs out of stones first takes the rest.",
    pie !== "off" && "North may swap seats.",
    end_at_majority && "More than half of all stones wins at once.",
  ];
  const board = `${counted(pits, "pit")} a side, with ${counted(stones, "stone")} in each.`;
  return [board, ...unusual.filter(Boolean)].join(" ");
}
