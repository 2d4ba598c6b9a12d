// The list of a game's moves.

import { fill, h, screenReaderText } from "../page/dom.js";
import { moveName, timeTaken, verdictName } from "./move-text.js";

/**
 * @param {Step} step
 * @param {string} name
 */
function moveCells(step, name) {
  const { action, captured, substitution, verdict, note } = step;
  // A swap itself is made from the old seat.
  const seat = step.swapped && action.pit !== 0 ? 1 - action.player : action.player;
  const events = [
    captured && `takes ${captured}`,
    action.again && "again",
    substitution && "random",
  ];
  return [
    h("span", { class: "turn" }, step.turn),
    screenReaderText(` ${name} `),
    h(
      "span",
      { class: "seat-letter", "data-player": action.player, "aria-hidden": "true" },
      "SN"[seat],
    ),
    h("span", { class: "played" }, moveName(action.pit)),
    h(
      "span",
      { class: "events" },
      ` ${events.filter(Boolean).join(", ")} `,
      note !== undefined && h("span", { title: "Has a note", "aria-hidden": "true" }, "❝ "),
      verdict &&
        h(
          "b",
          { class: verdict.blunder && "blunder", title: verdictName(verdict) },
          verdict.blunder ? "??" : "?",
        ),
      verdict && screenReaderText(` ${verdictName(verdict)} `),
    ),
    h("span", { class: "time" }, timeTaken(step)),
  ];
}

/**
 * @param {string[]} names
 * @param {(turn: number) => void} [choose] without it, the moves are only to read
 */
export function createMoveList(names, choose) {
  const list = h("ol", { class: "moves", tabindex: choose ? null : 0, "aria-label": "Moves" });
  /** @type {HTMLElement[]} */
  let lines = [];
  return {
    element: h("section", { class: "move-list" }, h("h2", {}, "Moves"), list),

    /** @param {Step[]} steps */
    setSteps(steps) {
      lines = steps.map((step) => {
        const cells = moveCells(step, names[step.action.player]);
        if (!choose) return h("div", { class: "move" }, ...cells);
        return h(
          "button",
          { type: "button", class: "move", click: () => choose(step.turn) },
          ...cells,
        );
      });
      fill(list, ...lines.map((line) => h("li", {}, line)));
    },

    /** @param {number} turn */
    setTurn(turn) {
      const current = lines[Math.max(turn - 1, 0)];
      lines.forEach((line, index) => {
        line.setAttribute("aria-current", String(index + 1 === turn));
        if (choose) line.tabIndex = line === current ? 0 : -1;
      });
      if (!current) return;
      if (choose && list.contains(document.activeElement)) current.focus({ preventScroll: true });
      requestAnimationFrame(() => list.scrollTo(0, current.offsetTop - list.clientHeight / 2));
    },
  };
}
