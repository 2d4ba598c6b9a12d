// What lies over the painted board: counts, labels, arrows, marks, and a button for each pit.

import { fill, h, styled } from "../page/dom.js";
import { counted } from "../page/format.js";

export const SEAT_NAMES = ["South", "North"];
/** Beside a longer row, a store's label has room for one word. */
const MOST_PITS_FOR_OWNER = 7;

/**
 * @param {number} pits
 * @param {((hole: number) => void) | undefined} pick without it, the pits are only to look at
 */
export function createOverlay(pits, pick) {
  const parts = Array.from({ length: 2 * pits + 2 }, (_, hole) => {
    const number = (hole % (pits + 1)) + 1;
    const isStore = number > pits;
    const click = () => playable.includes(hole) && pick?.(hole);
    const area =
      pick && !isStore
        ? h("button", { type: "button", class: "hole", click })
        : h("div", { class: isStore ? "hole store" : "hole", role: "img" });
    return {
      name: `${SEAT_NAMES[hole > pits ? 1 : 0]} ${isStore ? "store" : `pit ${number}`}`,
      area,
      count: h("span", { class: isStore ? "count store" : "count", "aria-hidden": "true" }),
      label: isStore
        ? h("span", { class: "store-label", "aria-hidden": "true" })
        : h("span", { class: "pit-number", "aria-hidden": "true", click }, number),
      arrow: number < pits && h("span", { class: "arrow" }),
    };
  });
  /** @type {HoleLayout[]} */
  let places = [];
  /** @type {number[]} */
  let playable = [];
  const element = h(
    "div",
    { class: "overlay" },
    ...parts.flatMap((part) => [part.area, part.count, part.label, part.arrow]),
  );

  /** @param {number} hole */
  function describe(hole) {
    const { name, area, count } = parts[hole];
    const tags = [...area.children].map((tag) => `${tag.textContent}: `).join("");
    area.ariaLabel = `${tags}${name}, ${counted(Number(count.textContent), "stone")}`;
  }

  return {
    element,

    /** @param {Layout} layout */
    arrange({ holes }) {
      places = holes;
      holes.forEach(({ x, y, width, height, count, label, side }, hole) => {
        styled(parts[hole].area, { x, y, width, height });
        styled(parts[hole].count, count);
        styled(parts[hole].label, label).dataset.side = side;
        const { arrow } = parts[hole];
        if (!arrow) return;
        const next = holes[hole + 1].count;
        const angle = Math.atan2(next.y - count.y, next.x - count.x);
        styled(arrow, { x: (count.x + next.x) / 2, y: (count.y + next.y) / 2, angle });
      });
    },

    /** @param {string[]} owners a word such as “Your” for each seat */
    labelStores(owners) {
      owners.forEach((owner, seat) =>
        fill(
          parts[seat * (pits + 1) + pits].label,
          pits <= MOST_PITS_FOR_OWNER && h("span", {}, `${owner} `),
          "store",
        ),
      );
    },

    /** @param {Stones} stones */
    count(stones) {
      parts.forEach(({ count }, hole) => {
        const text = String(stones[hole].length);
        if (count.textContent === text) return;
        count.textContent = text;
        count.dataset.digits = text === "0" ? "0" : String(text.length);
        describe(hole);
      });
    },

    /** @param {Mark[]} marks */
    mark(marks) {
      parts.forEach(({ area, label }, hole) => {
        const own = marks.filter((mark) => mark.hole === hole);
        area.dataset.marks = label.dataset.marks = own.map((mark) => mark.kind).join(" ");
        const tags = own.filter((mark) => mark.text);
        fill(area, ...tags.map((mark) => h("span", { class: `tag ${mark.kind}` }, mark.text)));
        describe(hole);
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
     * Moves the keyboard to the next playable pit on the screen.
     * @param {1 | -1} direction 1 is to the right, or down on an upright board
     */
    focusNext(direction) {
      const along = (/** @type {number} */ hole) => direction * (places[hole].x + places[hole].y);
      const order = playable.toSorted((one, other) => along(one) - along(other));
      const at = parts.findIndex((part) => part.area === document.activeElement);
      const isInRow = places[at]?.side === places[order[0]]?.side && at >= 0;
      const next = order.find((hole) => !isInRow || along(hole) > along(at)) ?? order[0];
      parts[next]?.area.focus();
    },
  };
}
