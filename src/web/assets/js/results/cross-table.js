// The cross-table. A large one shows a part at a time, which the arrow keys and a map move.

import { choice, field, heading } from "../page/controls.js";
import { fill, h, screenReaderText } from "../page/dom.js";
import { halves } from "../page/format.js";
import { address, botLink, changeState, countIn, currentState } from "../page/links.js";
import { onThemeChange } from "../page/theme.js";
import { createCrossMap } from "./cross-map.js";
import { TOP_SHADE, scoreFinder, shadeOf } from "./scores.js";

const MOST_ROWS = 20;
/** @type {Record<string, [rows: number, columns: number]>} */
const CROSS_STEPS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-MOST_ROWS, 0],
  PageDown: [MOST_ROWS, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(Math.min(value, most), least);

/** @param {RunSummary} run */
function axesOf({ order, bots, gauntlet }) {
  const withRole = (/** @type {boolean} */ opponent) =>
    order.filter((bot) => !gauntlet || bots[bot].opponent === opponent);
  return { rows: withRole(false), columns: withRole(true) };
}

/**
 * @param {string} name
 * @param {string} opponent
 * @param {import("./scores.js").Score | undefined} score
 */
function crossCell(name, opponent, score) {
  if (!score)
    return h(
      "td",
      { class: name === opponent ? "self" : "unmet" },
      h("span", {}, screenReaderText("no games")),
    );
  const label = `${halves(score.points)} of ${score.games} for ${name} against ${opponent}`;
  const link = h(
    "a",
    { href: address("games", name, opponent), title: label, "aria-label": label },
    halves(score.points),
  );
  return h("td", { class: `shade-${shadeOf(score)}` }, link);
}

function shadeKey() {
  const swatches = Array.from({ length: TOP_SHADE + 1 }, (_, shade) =>
    h("i", { class: `shade-${shade}` }),
  );
  return h(
    "p",
    { class: "shade-key", "aria-hidden": "true" },
    "lost all",
    h("span", {}, ...swatches),
    "won all",
  );
}

/**
 * @param {RunSource} source
 * @param {AbortSignal} signal
 * @returns {Promise<View>}
 */
export async function crossTableView(source, signal) {
  let { rows, columns } = axesOf(source.run());
  let scoreOf = scoreFinder(await source.meetings());
  const nameOf = (/** @type {number} */ bot) => source.run().bots[bot].name;
  const rankOf = (/** @type {number} */ bot) =>
    h("span", { class: "rank" }, source.run().bots[bot].rank);
  const state = currentState();
  const place = {
    row: rows.findIndex((bot) => nameOf(bot) === state.row),
    column: columns.findIndex((bot) => nameOf(bot) === state.column),
    top: countIn(state.top),
    left: countIn(state.left),
  };
  const height = Math.min(rows.length, MOST_ROWS);
  let width = columns.length;
  const table = h("table", { class: "cross", keydown });
  const map = createCrossMap(rows.length, columns.length, centre);
  const byName = (/** @type {number[]} */ bots) =>
    bots
      .map((bot) => /** @type {[string, string]} */ ([`${bot}`, nameOf(bot)]))
      .sort((one, other) => one[1].localeCompare(other[1]));
  const rowChoice = choice(byName(rows), "", (bot) =>
    centre(rows.indexOf(Number(bot)), place.column),
  );
  const columnChoice = choice(byName(columns), "", (bot) =>
    centre(place.row, columns.indexOf(Number(bot))),
  );
  const minimap = h(
    "div",
    { class: "minimap" },
    map.element,
    field("Find a row", rowChoice),
    field("Find a column", columnChoice),
  );
  const widthProbe = h("div");

  /** @type {(row: number, column: number) => void} */
  function centre(row, column) {
    Object.assign(place, {
      row,
      column,
      top: row - (height >> 1),
      left: column - (width >> 1),
    });
    drawAndLink();
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    if (!Object.hasOwn(CROSS_STEPS, event.key) || event.altKey) return;
    event.preventDefault();
    place.row += CROSS_STEPS[event.key][0];
    place.column += CROSS_STEPS[event.key][1];
    drawAndLink();
  }

  function drawAndLink() {
    draw();
    changeState({ ...place, row: nameOf(rows[place.row]), column: nameOf(columns[place.column]) });
  }

  function draw() {
    const row = clamp(place.row, 0, rows.length - 1);
    const column = clamp(place.column, 0, columns.length - 1);
    const top = clamp(clamp(place.top, row - height + 1, row), 0, rows.length - height);
    const left = clamp(clamp(place.left, column - width + 1, column), 0, columns.length - width);
    Object.assign(place, { row, column, top, left });
    const shown = columns.slice(left, left + width);
    const headings = shown.map((bot) =>
      h("th", { scope: "col" }, h("span", { class: "name" }, nameOf(bot)), rankOf(bot)),
    );
    const lines = rows.slice(top, top + height).map((bot) => {
      const cells = shown.map((opponent) =>
        crossCell(nameOf(bot), nameOf(opponent), scoreOf(bot, opponent)),
      );
      return h(
        "tr",
        {},
        h("th", { scope: "row" }, h("span", {}, botLink(nameOf(bot)), rankOf(bot))),
        ...cells,
      );
    });
    const hadFocus = table.contains(document.activeElement);
    fill(table, h("thead", {}, h("tr", {}, h("td"), ...headings)), h("tbody", {}, ...lines));
    table.querySelectorAll("a").forEach((link) => (link.tabIndex = -1));
    const current = /** @type {HTMLElement} */ (
      lines[row - top].children[column - left + 1].firstElementChild
    );
    current.tabIndex = 0;
    if (hadFocus) current.focus();
    minimap.hidden = height === rows.length && width === columns.length;
    if (!minimap.hidden)
      [lines[row - top], headings[column - left]].forEach((part) => part.classList.add("found"));
    [rowChoice.value, columnChoice.value] = [`${rows[row]}`, `${columns[column]}`];
    map.outline({ top, left, height, width });
  }

  function paint() {
    map.paint((row, column) => {
      const score = scoreOf(rows[row], columns[column]);
      return score && shadeOf(score);
    });
  }

  function fit() {
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const space = widthProbe.clientWidth / rem;
    const digits = String(source.run().games_per_pairing - 1).length;
    const [names, cell] =
      space < 38
        ? [8.5, Math.max(1.83, 0.45 * digits + 1)]
        : [16, Math.max(2.45, 0.52 * digits + 1.25)];
    const fitting = (/** @type {number} */ room) => Math.max(Math.floor((room - names) / cell), 1);
    const whole = rows.length <= MOST_ROWS && columns.length <= fitting(space);
    table.classList.toggle(
      "roomy",
      rows.length <= 12 && columns.length * (cell + 1.6) + names + 2 <= space,
    );
    width = Math.min(columns.length, fitting(whole || space < 52 ? space : space - 20));
    draw();
    // A name that takes several lines widens its column.
    while (width > 1 && table.offsetWidth > widthProbe.clientWidth) {
      width--;
      draw();
    }
    paint();
  }

  const resizes = new ResizeObserver(() => signal.aborted || fit());
  resizes.observe(widthProbe);
  signal.addEventListener("abort", () => resizes.disconnect());
  onThemeChange(paint, signal);
  const header = heading(
    "Cross-table",
    "The points that each row scored against each column. A cell leads to its games; the arrow keys move between cells.",
  );
  return {
    title: "Cross-table",
    element: h(
      "div",
      {},
      header,
      widthProbe,
      h("div", { class: "cross-layout" }, minimap, h("div", {}, table, shadeKey())),
    ),
    async update() {
      scoreOf = scoreFinder(await source.meetings());
      ({ rows, columns } = axesOf(source.run()));
      fit();
    },
  };
}
