// The solver's values of a position and its moves, in words and on the board.

import { moveName } from "../game/move-text.js";
import { h } from "../page/dom.js";
import { signed } from "../page/format.js";

/** @param {Bounds} bounds */
const isProven = ({ lower, upper }) => lower === upper;

/** @param {Values} values */
export function isSolved({ position, moves }) {
  return isProven(position) && moves.every(([, bounds]) => isProven(bounds));
}

/** @param {Bounds} bounds */
function outlook(bounds) {
  const { estimate, lower, upper } = bounds;
  const result = estimate === 0 ? "draws" : estimate > 0 ? "wins" : "loses";
  const isCertain = isProven(bounds) || lower > 0 || upper < 0;
  const margin = estimate ? ` by ${isProven(bounds) ? "" : "about "}${Math.abs(estimate)}` : "";
  return `${isCertain ? "" : "probably "}${result}${margin}`;
}

/** @param {Values} values */
function topValue({ moves }) {
  return Math.max(...moves.map(([, { estimate }]) => estimate));
}

/**
 * @param {Values} values
 * @param {string} name of the player to move
 */
export function valueSentence({ position }, name) {
  return `If both play perfectly, ${name} ${outlook(position)}.`;
}

/**
 * @param {Values} values
 * @param {(pit: number) => number} holeOf
 * @returns {Mark[]}
 */
export function valueMarks(values, holeOf) {
  return values.moves.flatMap(([move, bounds]) => {
    const kind = bounds.estimate === topValue(values) ? "better" : "value";
    const text = `${isProven(bounds) ? "" : "≈"}${signed(bounds.estimate)}`;
    return move === "swap" ? [] : [{ hole: holeOf(move), kind, text }];
  });
}

/**
 * One row for each legal move. The rows keep their order, so that none moves under the pointer.
 * @param {Move[]} moves
 * @param {Move | undefined} played in the game that is being analysed
 * @param {(move: Move) => void} choose
 */
export function createValueRows(moves, played, choose) {
  const cells = moves.map(() => h("span", { class: "events" }, "…"));
  const rows = moves.map((move, at) =>
    h(
      "button",
      { type: "button", class: "move", click: () => choose(move) },
      h("b", {}, moveName(move)),
      " ",
      cells[at],
      " ",
      move === played && h("span", { class: "badge" }, "played"),
    ),
  );
  return {
    rows: rows.map((row) => h("li", {}, row)),

    /** @param {Values} values */
    show(values) {
      for (const [move, bounds] of values.moves) {
        const isBest = bounds.estimate === topValue(values);
        const cell = cells[moves.indexOf(move)];
        cell.textContent = `${outlook(bounds)}${isBest && isSolved(values) ? " (best)" : ""}`;
        cell.classList.toggle("best", isBest);
      }
    },
  };
}
