// Walks the kit's board for `boards.rs`.
"use strict";

const kalah = require("./kalah.js");

const seen = new Set();
let checksum = 0;

function walk(board, depth) {
  seen.add(board.key());
  const over = board.isOver();
  const rest = [board.myStore, board.theirStore, board.myTurn && !over, board.canSwap, over];
  for (const number of [...board.myPits, ...board.theirPits, ...rest]) {
    checksum = (checksum * 31 + Number(number)) % 1000003;
  }
  if (depth === 0) return 1;
  return board.legalMoves().reduce((sum, move) => sum + walk(board.play(move), depth - 1), 0);
}

kalah.run((board) => {
  if (board.timeMs === 0) return -1;
  checksum = 0;
  seen.clear();
  const leaves = walk(board, board.timeMs);
  const move = board.legalMoves().at(-1);
  const isStart = Number(board.equals(kalah.Board.start(board.rules)));
  const isSame = Number(board.equals(kalah.Board.fromText(`${board}`, board.rules)));
  const after = kalah.Board.fromText(`${board.play(move)}`, board.rules);
  kalah.note(`"é\\ ${leaves} ${checksum} ${seen.size} ${isStart} ${isSame} ${after}`);
  process.stdout.write("a stray {");
  return move;
});
