// Your own rules, and your bot. README.md explains the rules.
"use strict";

const kalahIO = require("./kalah_io.js");

/**
 * Plays one of my pits by changing the position. Returns whether I move again.
 * @param {kalahIO.Position} position
 * @param {number} pit
 */
function sow(position, pit) {
  const stones = position.myPits[pit - 1];
  position.myPits[pit - 1] = 0;
  console.log(`${stones} stones are waiting to be sown`);
  return false;
}

/**
 * Returns the pit to play in a game. To try a move first, sow it on kalahIO.copy(position).
 * @param {kalahIO.Position} position
 */
function chooseMove(position) {
  return position.myPits.findIndex((stones) => stones > 0) + 1;
}

kalahIO.run(sow, chooseMove);
