// What lies over the painted board: counts, pit numbers, marks, and a button for each pit.

import { fill, h, styled } from "../page/dom.js";
import { counted } from "../page/format.js";

export const SEAT_NAMES = ["South", "North"];

/**
 * @param {number} pits
 * @param {((hole: number) => void) | undefined} pick without it, the pits are only to look at
 */
export function createOverlay(pits, pick) {
  const parts = Array.from({ length: 2 * pits + 2 }, (_, hole) => {
    const number = (hole % (pits + 1)) + 1;
    const isStore = number > pits;
    const area =
      pick && !isStore
        ? h("button", {
            type: "button",
            class: "hole",
            click: () => playable.includes(hole) && pick(hole),
          })
        : h("div", { class: isStore ? "hole store" : "hole", role: "img" });
    return {
      name: `${SEAT_NAMES[hole > pits ? 1 : 0]} ${isStore ? "store" : `pit ${number}`}`,
      area,
      count: h("span", { class: isStore ? "count store" : "count", "aria-hidden": "true" }),
      label: h("span", { class: "pit-number", "aria-hidden": "true", hidden: isStore }, number),
    };
  });
  /** @type {number[]} */
  let playable = [];
  const element = h(
    "div",
    { class: "overlay" },
    ...parts.flatMap((part) => [part.area, part.count, part.label]),
  );

  return {
    element,

    /** @param {Layout} layout */
    arrange({ holes }) {
      holes.forEach(({ x, y, width, height, count, label, side }, hole) => {
        styled(parts[hole].area, { x, y, width, height });
        styled(parts[hole].count, count);
        styled(parts[hole].label, label).dataset.side = side;
      });
    },

    /** @param {Stones} stones */
    count(stones) {
      parts.forEach(({ name, area, count }, hole) => {
        const text = String(stones[hole].length);
        if (count.textContent === text) return;
        count.textContent = text;
        count.dataset.digits = text === "0" ? "0" : String(text.length);
        area.setAttribute("aria-label", `${name}, ${counted(stones[hole].length, "stone")}`);
      });
    },

    /** @param {Mark[]} marks */
    mark(marks) {
      parts.forEach(({ area, label }, hole) => {
        const own = marks.filter((mark) => mark.hole === hole);
        area.dataset.marks = label.dataset.marks = own.map((mark) => mark.kind).join(" ");
        const tags = own.filter((mark) => mark.text);
        fill(area, ...tags.map((mark) => h("span", { class: `tag ${mark.kind}` }, mark.text)));
      });
    },

    /** @param {number[]} holes those that may be picked now */
    setPlayable(holes) {
      playable = holes;
      parts.forEach(({ area, label }, hole) => {
        const isPlayable = holes.includes(hole);
        label.classList.toggle("playable", isPlayable);
        if (area.tagName !== "BUTTON") return;
        area.setAttribute("aria-disabled", String(!isPlayable));
        area.tabIndex = isPlayable ? 0 : -1;
      });
    },

    /**
     * Moves the keyboard to the next playable pit.
     * @param {1 | -1} direction
     */
    focusNext(direction) {
      const at = parts.findIndex((part) => part.area === document.activeElement);
      const order = direction > 0 ? playable : [...playable].reverse();
      const next = order.find((hole) => at < 0 || direction * (hole - at) > 0) ?? order[0];
      parts[next]?.area.focus();
    },
  };
}
