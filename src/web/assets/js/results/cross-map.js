// The whole cross-table as one small picture, with a frame around the part that is shown in full.

import { contextOf } from "../board/paint.js";
import { h, styled } from "../page/dom.js";
import { TOP_SHADE } from "./scores.js";

/**
 * @param {number} rows
 * @param {number} columns
 * @param {(row: number, column: number) => void} choose
 */
export function createCrossMap(rows, columns, choose) {
  const canvas = h("canvas", { width: columns, height: rows });
  const frame = h("span", { class: "window" });
  /** @param {PointerEvent} event */
  const point = (event) => {
    if (event.buttons !== 1) return;
    const { left, top, width, height } = canvas.getBoundingClientRect();
    choose(
      Math.floor(((event.clientY - top) / height) * rows),
      Math.floor(((event.clientX - left) / width) * columns),
    );
  };
  const label = "Every pairing as one picture. The table shows the framed part.";
  const element = h(
    "div",
    {
      class: "cross-map",
      role: "img",
      "aria-label": label,
      pointerdown: point,
      pointermove: point,
    },
    canvas,
    frame,
  );
  return {
    element,

    /** @param {(row: number, column: number) => number | undefined} shadeAt */
    paint(shadeAt) {
      const context = contextOf(canvas);
      const colours = Array.from({ length: TOP_SHADE + 1 }, (_, shade) => {
        canvas.style.color = `var(--shade-${shade})`;
        return getComputedStyle(canvas).color;
      });
      context.clearRect(0, 0, columns, rows);
      for (let row = 0; row < rows; row++) {
        for (let column = 0; column < columns; column++) {
          const shade = shadeAt(row, column);
          if (shade === undefined) continue;
          context.fillStyle = colours[shade];
          context.fillRect(column, row, 1, 1);
        }
      }
    },

    /** @param {{top: number, left: number, height: number, width: number}} part */
    outline({ top, left, height, width }) {
      styled(frame, {
        top: top / rows,
        left: left / columns,
        height: height / rows,
        width: width / columns,
      });
    },
  };
}
