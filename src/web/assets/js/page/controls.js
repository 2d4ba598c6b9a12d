// Small parts that many views share.

import { h, svg } from "./dom.js";

const ICONS = {
  first: "M6 5v14M19 5l-9 7 9 7z",
  back: "M15 5l-7 7 7 7",
  play: "M8 5l11 7-11 7z",
  pause: "M8 5v14M16 5v14",
  forward: "M9 5l7 7-7 7",
  last: "M18 5v14M5 5l9 7-9 7z",
  flip: "M8 20V5M4 9l4-4 4 4M16 4v15M12 15l4 4 4-4",
  theme: "M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5z",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const frame = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", frame, svg("path", { d: ICONS[name] }));
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {() => void} click
 */
export function iconButton(name, label, click) {
  return h(
    "button",
    { type: "button", class: "square", "aria-label": label, title: label, click },
    icon(name),
  );
}

/**
 * @param {string} label
 * @param {() => void} click
 */
export function button(label, click) {
  return h("button", { type: "button", click }, label);
}

/**
 * Unlike `disabled`, this leaves the keyboard's place on the control.
 * @param {Element} control
 * @param {boolean} available
 */
export function setAvailable(control, available) {
  control.setAttribute("aria-disabled", String(!available));
}

/**
 * @param {[value: string, label: string][]} options
 * @param {string} chosen
 * @param {(value: string) => void} [change]
 */
export function choice(options, chosen, change) {
  const select = h("select", {}, ...options.map(([value, label]) => h("option", { value }, label)));
  select.value = chosen;
  select.addEventListener("change", () => change?.(select.value));
  return select;
}

let fieldCount = 0;

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  control.id = `field-${++fieldCount}`;
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control);
}

/**
 * @param {string} title
 * @param {import("./dom.js").Child[]} subtitle
 */
export function heading(title, ...subtitle) {
  const below = subtitle.some(Boolean) && h("p", { class: "subtitle" }, ...subtitle);
  return h("div", { class: "heading" }, h("h1", { tabindex: -1 }, title), below);
}

/** @param {import("./dom.js").Child[]} names of a game's two players */
export function versus(...names) {
  return h("h1", { tabindex: -1 }, names[0], h("span", { class: "versus" }, " against "), names[1]);
}

/** @param {string} text */
export function problemBox(text) {
  return h("p", { class: "notice bad problem", role: "alert" }, text);
}

/**
 * @param {string} title
 * @param {import("./dom.js").Child[]} children
 */
export function section(title, ...children) {
  return h("section", {}, h("h2", {}, title), ...children);
}

/** @param {[label: string, value: import("./dom.js").Child][]} figures */
export function figureRow(figures) {
  const items = figures.map(([label, value]) =>
    h("div", {}, h("dt", {}, label), h("dd", {}, value)),
  );
  return h("dl", { class: "figures" }, ...items);
}

/**
 * A table that scrolls sideways, by keyboard too, when the screen is too narrow for it.
 * @param {string} label
 * @param {HTMLElement} table
 */
export function scroller(label, table) {
  return h("div", { class: "scroller", role: "region", "aria-label": label, tabindex: 0 }, table);
}

/**
 * @param {string} label
 * @param {[heading: string, style?: string][]} columns
 * @param {import("./dom.js").Child[][]} rows
 */
export function plainTable(label, columns, rows) {
  const headings = columns.map(([text, style]) => h("th", { scope: "col", class: style }, text));
  const lines = rows.map((row) =>
    h("tr", {}, ...row.map((cell, index) => h("td", { class: columns[index][1] }, cell))),
  );
  return scroller(
    label,
    h("table", {}, h("thead", {}, h("tr", {}, ...headings)), h("tbody", {}, ...lines)),
  );
}
