// The list of a game's moves.

import { fill, h, screenReaderText } from "../page/dom.js";
import { faultName } from "../page/format.js";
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
 * @param {ReplayFault} fault
 * @param {string} name
 */
function forfeitCells({ turn, reason }, name) {
  return [
    h("span", { class: "turn" }, turn || ""),
    h("span", { class: "name" }, ` ${name} forfeits: ${faultName(reason)}`),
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
  let moves = 0;
  return {
    element: h("section", { class: "move-list" }, h("h2", {}, "Moves"), list),

    /** @param {Timeline} timeline */
    setGame({ steps, forfeits }) {
      /** @type {(style: string, turn: number, cells: import("../page/dom.js").Child[]) => HTMLElement} */
      const line = (style, turn, cells) =>
        choose
          ? h("button", { type: "button", class: style, click: () => choose(turn) }, ...cells)
          : h("div", { class: style }, ...cells);
      lines = [
        ...steps.map((step) => line("move", step.turn, moveCells(step, names[step.action.player]))),
        ...forfeits.map((fault) =>
          line("move forfeit", steps.length, forfeitCells(fault, names[fault.player])),
        ),
      ];
      fill(list, ...lines.map((one) => h("li", {}, one)));
      moves = steps.length;
    },

    /** @param {number} turn */
    setTurn(turn) {
      const current = lines[Math.max(turn - 1, 0)];
      lines.forEach((line, index) => {
        line.setAttribute(
          "aria-current",
          String(index < moves ? index + 1 === turn : turn === moves),
        );
        if (choose) line.tabIndex = line === current ? 0 : -1;
      });
      if (!current) return;
      if (choose && list.contains(document.activeElement)) current.focus({ preventScroll: true });
      requestAnimationFrame(() => list.scrollTo(0, current.offsetTop - list.clientHeight / 2));
    },
  };
}
