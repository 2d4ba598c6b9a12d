// Reads the referee's lines and writes your answers. It knows no rules. Leave it as it is.
"use strict";

const fs = require("node:fs");
const readline = require("node:readline");

/**
 * The stones, as the side to move sees them, and the rules in force.
 * @typedef {object} Position
 * @property {number[]} myPits
 * @property {number} myStore
 * @property {number[]} theirPits
 * @property {number} theirStore
 * @property {string} capture
 * @property {string} leftovers
 * @property {boolean} endAtMajority
 * @property {number} timeMs
 */

/**
 * @param {Position} position
 * @returns {Position}
 */
function copy(position) {
  return { ...position, myPits: [...position.myPits], theirPits: [...position.theirPits] };
}

/** @param {string} path */
function isSavedInput(path) {
  const head = Buffer.alloc(32);
  try {
    const file = fs.openSync(path, "r");
    fs.readSync(file, head);
    fs.closeSync(file);
  } catch {
    return false;
  }
  return head.includes('"type":"start"');
}

/**
 * Answers the referee, or saved input if an argument names such a file.
 * @param {(position: Position, pit: number) => boolean} sow
 * @param {(position: Position) => number} chooseMove
 */
async function run(sow, chooseMove) {
  const saved = process.argv.slice(2).find(isSavedInput);
  const input = saved ? fs.createReadStream(saved) : process.stdin;
  /** @param {object} reply */
  const send = (reply) => process.stdout.write(JSON.stringify(reply) + "\n");
  let start;
  for await (const line of readline.createInterface({ input })) {
    const message = JSON.parse(line.trim() || "{}");
    const { type, turn_id } = message;
    if (type === "start") {
      start = message;
      send({ type: "ready" });
    } else if (type === "sow" || type === "turn") {
      const position = {
        myPits: message.my_pits,
        myStore: message.my_store,
        theirPits: message.their_pits,
        theirStore: message.their_store,
        capture: start.capture,
        leftovers: start.leftovers,
        endAtMajority: start.end_at_majority,
        timeMs: message.time_ms ?? 0,
      };
      if (type === "turn") {
        send({ type: "move", turn_id, pit: chooseMove(position) });
      } else {
        const again = Boolean(sow(position, message.pit));
        const mine = { my_pits: position.myPits, my_store: position.myStore };
        const theirs = { their_pits: position.theirPits, their_store: position.theirStore };
        send({ type: "board", turn_id, ...mine, ...theirs, again });
      }
    }
  }
}

module.exports = { copy, run };
