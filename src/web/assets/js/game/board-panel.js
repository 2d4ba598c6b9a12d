// A board with its two players' names, each at the seat that the player has now.

import { createBoard } from "../board/board.js";
import { SEAT_NAMES } from "../board/overlay.js";
import { fill, h } from "../page/dom.js";
import { marksOf } from "./move-text.js";

/**
 * @param {Stones} start
 * @param {string[]} names
 * @param {AbortSignal} signal
 * @param {(hole: number) => void} [pick]
 * @param {number} [reader] the player whose store is “your store”
 */
export function createBoardPanel(start, names, signal, pick, reader) {
  const board = createBoard(start, signal, pick);
  const [farLabel, nearLabel] = [
    h("div", { class: "player-label far" }),
    h("div", { class: "player-label near" }),
  ];
  let nearSeat = 0;
  /** @type {{stones: Stones, swapped: boolean, status: string[]}} */
  let shown = { stones: start, swapped: false, status: [] };

  function drawLabels() {
    const { stones, swapped, status } = shown;
    [nearLabel, farLabel].forEach((label, distance) => {
      const seat = nearSeat ^ distance;
      const player = swapped ? 1 - seat : seat;
      const store = ((seat + 1) * stones.length) / 2 - 1;
      fill(
        label,
        h("span", { class: "score" }, stones[store].length),
        h("span", { class: "name" }, names[player]),
        names[player] !== SEAT_NAMES[seat] &&
          h("span", { class: "seat" }, SEAT_NAMES[seat], swapped && " since the swap"),
        status[player] && h("span", { class: "badge" }, status[player]),
      );
      label.dataset.player = String(player);
    });
    const isOwn = (/** @type {number} */ seat) => (seat ^ Number(swapped)) === reader;
    board.labelStores(SEAT_NAMES.map((name, seat) => (isOwn(seat) ? "Your" : `${name}’s`)));
  }

  return {
    element: h("div", { class: "board-panel" }, farLabel, board.element, nearLabel),
    board,

    /**
     * @param {(AppliedAction & {swapped: boolean}) | undefined} step the last move, if there was one
     * @param {string[]} status a word beside each player's name
     * @param {Mark[]} [marks] besides those of the move
     */
    show(step, status, marks = []) {
      shown = { stones: step?.after ?? start, swapped: step?.swapped ?? false, status };
      board.show(shown.stones, [...(step ? marksOf(step) : []), ...marks]);
      drawLabels();
    },

    /** @param {number} [seat] the one to bring nearest; without it, the other one */
    viewFrom(seat = 1 - nearSeat) {
      nearSeat = seat;
      board.flip(seat === 1);
      drawLabels();
      return seat;
    },
  };
}

/**
 * A board and all that goes with it. On a wide screen, the words stand beside it.
 * @param {import("../page/dom.js").Child[]} board
 * @param {import("../page/dom.js").Child[]} words
 */
export function boardLayout(board, words) {
  return h(
    "div",
    { class: "viewer" },
    h("div", { class: "board-column" }, ...board),
    h("div", { class: "side-column" }, ...words),
  );
}

/**
 * @param {number} player
 * @param {string} word
 */
export function statusFor(player, word) {
  return [0, 1].map((other) => (other === player ? word : ""));
}

/** @param {Outcome} outcome */
export function finalStatus({ result, reason }) {
  const loser = reason === "finished" ? "" : "forfeits";
  return ["south", "north"].map((side) =>
    result === side ? "wins" : result === "draw" ? "draw" : loser,
  );
}

/**
 * Who is to move after this many moves of a finished game, or how it ended.
 * @param {Timeline} timeline
 * @param {Outcome} outcome
 * @param {number} turn
 */
export function statusAfter({ steps }, outcome, turn) {
  return turn < steps.length
    ? statusFor(steps[turn].action.player, "to move")
    : finalStatus(outcome);
}
