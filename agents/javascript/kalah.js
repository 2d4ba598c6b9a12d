// The board, and the talk with the referee. There is no need to change this file.
"use strict";

const fs = require("node:fs");
const readline = require("node:readline");

/** The move that changes seats. It exists only under a pie rule. */
const SWAP = -1;

/**
 * The rules in force.
 * @typedef {object} Rules
 * @property {number} pits
 * @property {number} stones
 * @property {string} capture
 * @property {string} leftovers
 * @property {string} pie
 * @property {boolean} end_at_majority
 */

/** @type {Readonly<Rules>} */
const STANDARD = Object.freeze({
  pits: 6,
  stones: 4,
  capture: "needs-opposite",
  leftovers: "owner",
  pie: "off",
  end_at_majority: false,
});

/**
 * When a swap is on offer.
 * @typedef {"never" | "after this turn" | "now"} Swap
 */

/**
 * A position, which never changes. "My" always means your bot, whoever is to move.
 * Compare boards with equals, and use key() to keep them in a Set or a Map.
 */
class Board {
  #rules;
  #ring;
  #myTurn;
  #isSouth;
  #isOver;
  /** @type {Swap} */
  #swap;
  #timeMs;

  /**
   * To make a board yourself, use Board.start or Board.fromText.
   * @param {Readonly<Rules>} rules
   * @param {number[]} ring my pits, my store, their pits and their store: the order of sowing
   * @param {boolean} myTurn
   * @param {boolean} isSouth
   * @param {Swap} swap
   * @param {number} timeMs
   */
  constructor(rules, ring, myTurn, isSouth, swap, timeMs) {
    this.#isOver = finish(ring, rules);
    this.#rules = rules;
    this.#ring = ring;
    this.#myTurn = myTurn;
    this.#isSouth = isSouth;
    this.#swap = this.#isOver ? "never" : swap;
    this.#timeMs = timeMs;
  }

  /**
   * The board on which a game begins, with you to move.
   * @param {Partial<Rules>} rules whatever differs from the standard game
   */
  static start(rules = {}) {
    const { pits, stones } = { ...STANDARD, ...rules };
    const row = Array(pits).fill(stones);
    return Board.fromText(`${row}/0/${row}/0/s`, rules);
  }

  /**
   * The board for a text such as "4,4,4/0/4,4,4/0/s". You are the side that is to move.
   * @param {string} text
   * @param {Partial<Rules>} rules whatever differs from the standard game
   */
  static fromText(text, rules = {}) {
    const found = /^([\d,]+\/\d+)\/([\d,]+\/\d+)\/([sn])$/.exec(text.replace(/\s/g, "")) ?? [];
    const [south, north] = found.slice(1, 3).map((half) => half.split(/[,/]/));
    if (!south || south.length !== north.length || [...south, ...north].includes("")) {
      throw new Error(`"${text}" is not a position such as 4,4,4/0/4,4,4/0/s`);
    }
    const isSouth = found[3] === "s";
    const ring = (isSouth ? [...south, ...north] : [...north, ...south]).map(Number);
    const sized = Object.freeze({ ...STANDARD, ...rules, pits: south.length - 1 });
    const swap = leadsToSwap(sized, ring, isSouth) ? "after this turn" : "never";
    return new Board(sized, ring, true, isSouth, swap, 1000);
  }

  get rules() {
    return this.#rules;
  }

  /** A copy of my row. Pits are numbered from 1, so the stones in pit 1 are myPits[0]. */
  get myPits() {
    return this.#ring.slice(0, this.#rules.pits);
  }

  get myStore() {
    return this.#ring[this.#rules.pits];
  }

  /** A copy of the opponent's row, which starts with the opponent's pit 1. */
  get theirPits() {
    return this.#ring.slice(this.#rules.pits + 1, -1);
  }

  get theirStore() {
    return this.#ring[this.#ring.length - 1];
  }

  get myTurn() {
    return this.#myTurn;
  }

  get canSwap() {
    return this.#swap === "now";
  }

  /** The most milliseconds that this move may take. */
  get timeMs() {
    return this.#timeMs;
  }

  /** The pits that the side to move may play, and then SWAP if it is on offer. */
  legalMoves() {
    const moves = [];
    for (let pit = 1; pit <= this.#rules.pits && !this.#isOver; pit++) {
      if (this.#ring[this.#indexOf(pit)] > 0) moves.push(pit);
    }
    return this.canSwap ? [...moves, SWAP] : moves;
  }

  /**
   * The board after a move by the side to move. This board stays as it is.
   * @param {number} move
   * @returns {Board}
   */
  play(move) {
    const rules = this.#rules;
    if (move === SWAP && this.canSwap) {
      const turned = [...this.theirPits, this.theirStore, ...this.myPits, this.myStore];
      return new Board(rules, turned, !this.#myTurn, !this.#isSouth, "never", this.#timeMs);
    }
    const isPit = Number.isInteger(move) && move >= 1 && move <= rules.pits;
    if (this.#isOver || !isPit || this.#ring[this.#indexOf(move)] === 0) {
      const given = JSON.stringify(move);
      throw new Error(`${given} is not among the legal moves [${this.legalMoves()}] of ${this}`);
    }
    const ring = this.#ring.slice();
    let again = sow(ring, this.#indexOf(move), rules);
    /** @type {Swap} */
    let swap = "never";
    if (this.#swap === "after this turn") {
      again &&= rules.pie !== "after-move";
      swap = again ? "after this turn" : "now";
    }
    return new Board(rules, ring, this.#myTurn === again, this.#isSouth, swap, this.#timeMs);
  }

  /** Whether the game has ended. The stores are then the final score. */
  isOver() {
    return this.#isOver;
  }

  /** How many more stones my store holds than theirs. */
  lead() {
    return this.myStore - this.theirStore;
  }

  /** @param {Board} other */
  equals(other) {
    return this.key() === other.key();
  }

  /** A text that two boards share only if they are equal. */
  key() {
    return `${this.#ring} ${this.#myTurn} ${this.#isSouth} ${this.#swap}`;
  }

  /** The text that `kalah solve` takes: South's pits and store, North's, and the mover. */
  toString() {
    const halves = [`${this.myPits}/${this.myStore}`, `${this.theirPits}/${this.theirStore}`];
    if (!this.#isSouth) halves.reverse();
    return `${halves.join("/")}/${this.#myTurn === this.#isSouth ? "s" : "n"}`;
  }

  /** What JSON.stringify gives. */
  toJSON() {
    return this.toString();
  }

  /** What console.log shows. */
  [Symbol.for("nodejs.util.inspect.custom")]() {
    return this.toString();
  }

  /**
   * Where a pit of the side to move is in the ring.
   * @param {number} pit
   */
  #indexOf(pit) {
    return this.#myTurn ? pit - 1 : this.#rules.pits + pit;
  }
}

/**
 * Sows from a place in the ring, and says whether the last stone fell in the mover's store.
 * @param {number[]} ring
 * @param {number} at
 * @param {Rules} rules
 */
function sow(ring, at, { pits, capture }) {
  const store = at < pits ? pits : 2 * pits + 1;
  const skipped = at < pits ? 2 * pits + 1 : pits;
  let stones = ring[at];
  ring[at] = 0;
  while (stones > 0) {
    at = (at + 1) % ring.length;
    if (at !== skipped) {
      ring[at]++;
      stones--;
    }
  }

  const facing = 2 * pits - at;
  const mayCapture = store - pits <= at && at < store && ring[at] === 1 && capture !== "never";
  if (mayCapture && (ring[facing] > 0 || capture === "always")) {
    ring[store] += 1 + ring[facing];
    ring[at] = ring[facing] = 0;
  }
  return at === store;
}

/**
 * Says whether the game is over, and banks the leftovers if a row is empty.
 * @param {number[]} ring
 * @param {Rules} rules
 */
function finish(ring, { pits, leftovers, end_at_majority }) {
  const last = ring.length - 1;
  let mine = 0;
  let theirs = 0;
  for (let at = 0; at < pits; at++) {
    mine += ring[at];
    theirs += ring[pits + 1 + at];
  }
  if (mine > 0 && theirs > 0) {
    return end_at_majority && Math.abs(ring[pits] - ring[last]) > mine + theirs;
  }
  ring[pits] += leftovers === "finisher" ? theirs : mine;
  ring[last] += leftovers === "finisher" ? mine : theirs;
  ring.fill(0, 0, pits).fill(0, pits + 1, last);
  return true;
}

/**
 * Whether a game that begins with this ring, and me to move, has a swap to come.
 * @param {Rules} rules
 * @param {number[]} ring
 * @param {boolean} isSouth
 */
function leadsToSwap({ pits, stones, pie }, ring, isSouth) {
  const isFull = ring.every((count, at) => count === (at % (pits + 1) < pits ? stones : 0));
  return pie !== "off" && isSouth && isFull;
}

let remark = "";
let randomState = 1;

/**
 * Adds a short remark to the move that you are about to return. Replays show it.
 * @param {unknown} text
 */
function note(text) {
  remark = String(text);
}

/**
 * A random item. Unlike Math.random, it is the same whenever a game is played again.
 * @template T
 * @param {T[]} items
 */
function pick(items) {
  randomState = (Math.imul(randomState, 1664525) + 1013904223) >>> 0;
  return items[Math.floor((randomState / 2 ** 32) * items.length)];
}

function openInput() {
  const saved = process.argv.slice(2).find(isSavedInput);
  if (saved) return fs.createReadStream(saved);
  if (!process.env.KALAH_SCRATCH) {
    console.error("No argument names a saved input file, so the bot reads stdin.");
    console.error("To see it play, run `kalah play .` in its folder.");
  }
  return process.stdin;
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
 * Plays a game with the referee, or from saved input if an argument names such a file.
 * @param {(board: Board) => number | Promise<number>} chooseMove
 */
async function run(chooseMove) {
  const input = openInput();
  /** @param {object} reply */
  const send = (reply) => process.stdout.write(JSON.stringify(reply) + "\n");
  let rules = STANDARD;
  let beforeSwap = false;
  for await (const line of readline.createInterface({ input })) {
    const message = JSON.parse(line.trim() || "{}");
    if (message.type === "start") {
      const { pits, stones, capture, leftovers, pie, end_at_majority } = message;
      rules = Object.freeze({ pits, stones, capture, leftovers, pie, end_at_majority });
      randomState = message.seed;
      send({ type: "ready" });
    } else if (message.type === "turn") {
      const { turn_id, my_pits, my_store, their_pits, their_store } = message;
      const ring = [...my_pits, my_store, ...their_pits, their_store];
      const isSouth = message.side === "south";
      // Under a pie rule, the swap is offered after South's first turn from the start.
      if (turn_id === 1) beforeSwap = leadsToSwap(rules, ring, isSouth);
      beforeSwap &&= isSouth && message.their_moves.length === 0;
      const swap = message.can_swap ? "now" : beforeSwap ? "after this turn" : "never";
      const board = new Board(rules, ring, true, isSouth, swap, message.time_ms);

      remark = "";
      const move = await chooseMove(board);
      const swaps = board.canSwap && move === SWAP;
      const choice = swaps ? { type: "swap" } : { type: "move", pit: move };
      send({ ...choice, turn_id, note: remark || undefined });
    }
  }
}

module.exports = { Board, SWAP, note, pick, run };
