// Your bot. README.md lists all that a board can tell you.
"use strict";

const kalah = require("./kalah.js");

/**
 * Returns the pit to play. Pit 1 is the furthest from your store.
 * @param {kalah.Board} board
 */
function chooseMove(board) {
  const moves = board.legalMoves();
  for (const move of moves) {
    const after = board.play(move);
    if (after.myTurn) {
      kalah.note("an extra turn");
      return move;
    }
  }
  return kalah.pick(moves);
}

kalah.run(chooseMove);
