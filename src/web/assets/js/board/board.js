// The board: it fits itself to its space, shows stones, and animates a move.

import { h, prefersReducedMotion, styled } from "../page/dom.js";
import { layOut, mustStandUpright, restingPlaces, stoneRadius } from "./layout.js";
import { phasesOf } from "./animation.js";
import { createOverlay } from "./overlay.js";
import { contextOf, paintWood, stonePainter } from "./paint.js";

/**
 * @param {Stones} first the stones to begin with
 * @param {AbortSignal} signal
 * @param {(hole: number) => void} [pick]
 */
export function createBoard(first, signal, pick) {
  const pits = first.length / 2 - 1;
  const total = first.flat().length;
  const overlay = createOverlay(pits, pick);
  const [woodCanvas, stoneCanvas] = [
    h("canvas", { "aria-hidden": "true" }),
    h("canvas", { "aria-hidden": "true" }),
  ];
  const surface = h("div", { class: "surface" }, woodCanvas, stoneCanvas, overlay.element);
  const element = h("div", { class: "board", role: "group", "aria-label": "Board" }, surface);
  let layout = layOut(pits, false, false);
  let flipped = false;
  /** @type {Point[][]} */
  let places = [];
  /** @type {ReturnType<typeof stonePainter> | undefined} */
  let paintStone;
  /** @type {Frame} */
  let frame = { resting: first, flying: [] };
  /** Counts what the board was asked to show, so that a move under way can tell it is stale. */
  let requests = 0;

  /** @type {import("./animation.js").PlaceOf} */
  function placeOf(hole, index) {
    places[hole] ??= restingPlaces(layout.holes[hole], stoneRadius(layout, total), hole);
    return places[hole][index % places[hole].length];
  }

  function draw() {
    overlay.count(frame.resting);
    const paint = paintStone;
    if (!paint) return;
    contextOf(stoneCanvas).clearRect(0, 0, layout.width, layout.height);
    frame.resting.forEach((stones, hole) =>
      stones.forEach((stone, index) => paint(stone, placeOf(hole, index))),
    );
    for (const { stone, place, lift } of frame.flying) paint(stone, place, lift);
  }

  function fit() {
    if (element.clientWidth === 0) return;
    layout = layOut(pits, flipped, mustStandUpright(pits, element.clientWidth));
    places = [];
    element.classList.toggle("upright", layout.upright);
    styled(element, { "board-width": layout.width, "board-height": layout.height });
    overlay.arrange(layout);
    const scale =
      (surface.clientWidth / layout.width) * Math.min(Math.max(devicePixelRatio, 1.5), 3);
    for (const canvas of [woodCanvas, stoneCanvas]) {
      canvas.width = Math.round(layout.width * scale);
      canvas.height = Math.round(layout.height * scale);
      contextOf(canvas).scale(scale, scale);
    }
    paintWood(contextOf(woodCanvas), layout);
    paintStone = stonePainter(contextOf(stoneCanvas), stoneRadius(layout, total));
    draw();
  }

  // The probe has no height, so fitting the board cannot set the observer off again.
  const widthProbe = element.appendChild(h("div"));
  const resizes = new ResizeObserver(fit);
  resizes.observe(widthProbe);
  signal.addEventListener("abort", () => resizes.disconnect());
  overlay.count(first);
  overlay.arrange(layout);

  return {
    element,
    setPlayable: overlay.setPlayable,
    focusNext: overlay.focusNext,
    labelStores: overlay.labelStores,

    /**
     * @param {Stones} stones
     * @param {Mark[]} marks
     */
    show(stones, marks) {
      requests++;
      frame = { resting: stones, flying: [] };
      overlay.mark(marks);
      draw();
    },

    /**
     * Resolves to false if something else was shown before the move came to its end.
     * @param {Stones} stones before the move
     * @param {Action} action
     * @param {number} speed
     */
    async animate(stones, action, speed) {
      const request = ++requests;
      if (prefersReducedMotion() || document.hidden) return true;
      for (const phase of phasesOf(stones, action, layout, placeOf)) {
        overlay.mark([{ hole: action.from, kind: "sown" }, ...phase.marks]);
        const began = performance.now();
        for (
          let share = 0;
          share < 1;
          share = ((performance.now() - began) * speed) / phase.milliseconds
        ) {
          frame = phase.at(share);
          draw();
          await new Promise(requestAnimationFrame);
          if (request !== requests || signal.aborted) return false;
        }
      }
      return true;
    },

    /** @param {boolean} northNearest */
    flip(northNearest) {
      if (flipped === northNearest) return;
      flipped = northNearest;
      fit();
    },
  };
}
