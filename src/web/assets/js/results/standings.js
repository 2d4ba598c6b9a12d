// The table of standings, which sorts by any column and finds bots by name.

import { field, scroller } from "../page/controls.js";
import { fill, h, keepingFocus, prefersReducedMotion } from "../page/dom.js";
import { grouped, halves, signed } from "../page/format.js";
import { botLink, changeState, currentState } from "../page/links.js";
import { ratingScale } from "./bars.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} style
 * @property {(bot: BotRow) => number | string} key sorts in the order that people want first
 * @property {(bot: BotRow) => import("../page/dom.js").Child} cell
 * @property {(bot: BotRow) => boolean} [matters] without a bot for which it does, it is hidden
 */

/**
 * @param {string} title
 * @param {"games" | "wins" | "draws" | "losses" | "forfeits" | "byes" | "substituted"} count
 * @param {string} style
 * @returns {Column}
 */
function countColumn(title, count, style) {
  const cell = (/** @type {BotRow} */ bot) =>
    h("span", { class: bot[count] ? count : "zero" }, grouped(bot[count]));
  return { title, style: `number ${count} ${style}`, key: (bot) => -bot[count], cell };
}

/** @param {BotRow} bot */
function nameCell({ name, built, opponent, tie_break }) {
  const badges = [
    !built && h("span", { class: "badge bad" }, "did not build"),
    opponent && h("span", { class: "badge" }, "opponent"),
    tie_break && h("small", { class: "tie-break" }, `Wins the tie: ${tie_break}`),
  ];
  return h("span", { class: "entrant" }, botLink(name), ...badges);
}

/** @type {Column[]} */
const STANDINGS_COLUMNS = [
  { title: "Rank", style: "number rank", key: (bot) => bot.rank, cell: (bot) => bot.rank },
  { title: "Bot", style: "bot", key: (bot) => bot.name, cell: nameCell },
  {
    title: "Points",
    style: "number points",
    key: (bot) => -bot.points,
    cell: (bot) => halves(bot.points),
  },
  countColumn("Games", "games", "minor"),
  countColumn("Won", "wins", ""),
  countColumn("Drawn", "draws", "minor"),
  countColumn("Lost", "losses", "middling"),
  countColumn("Forfeits", "forfeits", ""),
  {
    ...countColumn("Random moves", "substituted", "middling"),
    matters: (bot) => bot.substituted > 0,
  },
  { ...countColumn("Byes", "byes", "middling"), matters: (bot) => bot.byes > 0 },
  {
    title: "Buchholz",
    style: "number minor",
    key: (bot) => -(bot.buchholz ?? 0),
    cell: (bot) => halves(bot.buchholz ?? 0),
    matters: (bot) => bot.buchholz !== null,
  },
  {
    title: "Rating",
    style: "number middling",
    key: (bot) => -(bot.rating?.elo ?? -1e9),
    cell: (bot) => (bot.rating ? signed(bot.rating.elo) : "–"),
    matters: (bot) => bot.rating !== null,
  },
];

const FEWEST_TO_SEARCH = 9;
const NAME_ORDER = new Intl.Collator(undefined, { numeric: true });

/** @param {() => RunSummary} run */
export function createStandings(run) {
  const state = currentState();
  let sortedBy =
    STANDINGS_COLUMNS.find(({ title }) => title === state.sort) ?? STANDINGS_COLUMNS[0];
  let reversed = Boolean(state.reversed);
  const search = h("input", { type: "search", value: state.find, autocomplete: "off" });
  search.addEventListener("input", () => {
    changeState({ find: search.value });
    draw();
  });
  const tools = h("div", { class: "list-tools" }, field("Find a bot", search));
  const nobody = h("p", { role: "status" });
  const chartHeading = h("th", { scope: "col", class: "chart" }, "Likely range of the rating");
  const body = h("tbody");
  /** @type {Map<string, HTMLElement>} */
  let lines = new Map();

  const headings = STANDINGS_COLUMNS.map((column) => {
    const click = () => {
      [sortedBy, reversed] = [column, sortedBy === column && !reversed];
      changeState({ sort: column.title, reversed });
      draw();
    };
    return h(
      "th",
      { scope: "col", class: column.style },
      h("button", { type: "button", class: "sort", click }, column.title),
    );
  });

  /** @type {(one: BotRow, other: BotRow) => number} */
  function compare(one, other) {
    const [first, second] = [sortedBy.key(one), sortedBy.key(other)];
    const order =
      typeof first === "string" ? NAME_ORDER.compare(first, `${second}`) : first - Number(second);
    return reversed ? -order : order;
  }

  function draw() {
    const { bots, order } = run();
    const interval = ratingScale(bots);
    STANDINGS_COLUMNS.forEach((column, index) => {
      headings[index].hidden = !!column.matters && !bots.some(column.matters);
      const ascending = index < 2 !== reversed;
      headings[index].ariaSort =
        column === sortedBy ? (ascending ? "ascending" : "descending") : null;
    });
    const shown = STANDINGS_COLUMNS.filter((_, index) => !headings[index].hidden);
    chartHeading.hidden = !bots.some((bot) => bot.rating);
    const wanted = search.value.trim().toLowerCase();
    const found = order
      .map((bot) => bots[bot])
      .filter((bot) => bot.name.toLowerCase().includes(wanted));
    const sorted = found.sort(compare);
    tools.hidden = bots.length < FEWEST_TO_SEARCH && !state.find;
    nobody.textContent = found.length > 0 ? "" : `No bot has “${search.value}” in its name.`;
    lines = new Map(
      sorted.map((bot) => {
        const cells = shown.map(({ style, cell }) =>
          style === "bot"
            ? h("th", { scope: "row", class: style }, cell(bot))
            : h("td", { class: style }, cell(bot)),
        );
        return [
          bot.name,
          h(
            "tr",
            {},
            ...cells,
            h(
              "td",
              { class: "chart", hidden: chartHeading.hidden },
              bot.rating && interval(bot.rating),
            ),
          ),
        ];
      }),
    );
    keepingFocus(body, () => fill(body, ...lines.values()));
  }

  /** Redraws, and slides each row from where it was, so that a room can follow who passed whom. */
  function update() {
    const tops = new Map([...lines].map(([name, line]) => [name, line.offsetTop]));
    draw();
    if (prefersReducedMotion()) return;
    const shifts = [...lines].map(([name, line]) => ({
      line,
      by: (tops.get(name) ?? line.offsetTop) - line.offsetTop,
    }));
    for (const { line, by } of shifts.filter((shift) => shift.by)) {
      line.animate({ translate: [`0 ${by}px`, "0 0"] }, { duration: 600, easing: "ease-in-out" });
    }
  }

  draw();
  const table = h(
    "table",
    { class: "standings" },
    h("thead", {}, h("tr", {}, ...headings, chartHeading)),
    body,
  );
  return { element: h("div", {}, tools, scroller("Standings", table), nobody), update };
}
