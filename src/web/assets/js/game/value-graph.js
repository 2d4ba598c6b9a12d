// The value of a reviewed game, move by move: the final margin if both played perfectly from there.

import { h, styled, svg } from "../page/dom.js";
import { counted } from "../page/format.js";

/**
 * @param {ReplayReview} review
 * @param {string[]} names
 * @param {number} turn
 */
function valueSentence({ values, exact_from }, names, turn) {
  const value = values[turn];
  const outcome =
    value === 0 ? "it is a draw" : `${names[value > 0 ? 0 : 1]} wins by ${Math.abs(value)}`;
  return `${turn >= exact_from ? "If both play perfectly from here" : "By an estimate"}, ${outcome}.`;
}

/**
 * @param {ReplayReview} review
 * @param {string[]} names
 * @param {(turn: number) => void} choose
 */
export function createValueGraph(review, names, choose) {
  const { values, exact_from, verdicts } = review;
  const last = Math.max(values.length - 1, 1);
  const reach = Math.max(4, ...values.map(Math.abs));
  /** @type {(turn: number) => Point} in percent */
  const point = (turn) => ({ x: (100 * turn) / last, y: 50 - (33 * values[turn]) / reach });
  const paths = { area: "", exact: "", estimate: "" };
  for (let turn = 1; turn < values.length; turn++) {
    const [from, to] = [point(turn - 1), point(turn)];
    const line = `M${from.x} ${from.y}L${to.x} ${to.y}`;
    paths.area += `${line}V50H${from.x}z`;
    paths[turn > exact_from ? "exact" : "estimate"] += line;
  }
  const drawing = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { class: "level", d: "M0 50H100" }),
    ...Object.entries(paths).map(([style, d]) => svg("path", { class: style, d })),
  );
  const blunders = verdicts.filter((verdict) => verdict.blunder);
  const flags = blunders.map((verdict) => {
    const title = `Move ${verdict.turn}: ${verdict.blunder}`;
    return styled(h("span", { class: "flag", title }, "??"), point(verdict.turn));
  });
  const cursor = h("span", { class: "cursor" });
  const plot = h(
    "div",
    {
      class: "plot",
      role: "img",
      "aria-label": `The value through the game, with ${counted(blunders.length, "blunder")}`,
      click: (/** @type {MouseEvent} */ event) => {
        const { left, width } = plot.getBoundingClientRect();
        choose(Math.round(((event.clientX - left) / width) * last));
      },
    },
    h("span", { class: "axis-label top" }, `${names[0]} ahead`),
    h("span", { class: "axis-label bottom" }, `${names[1]} ahead`),
    drawing,
    cursor,
    ...flags,
  );
  const reading = h("span");
  const key = [flags.length > 0 && "?? changed the result", paths.estimate && "dashed: estimate"];
  return {
    element: h(
      "figure",
      { class: "value-graph" },
      plot,
      h("figcaption", {}, reading, h("span", {}, key.filter(Boolean).join(" · "))),
    ),

    /** @param {number} turn */
    setTurn(turn) {
      styled(cursor, point(turn));
      reading.textContent = valueSentence(review, names, turn);
    },
  };
}
