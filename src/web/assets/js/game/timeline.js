// A replay, unpacked: the stones at every moment, and what is on record for each move.

import { afterAction, afterSowing, numberStones } from "../board/stones.js";

/**
 * @param {Stones} before
 * @param {Action} action
 */
export function applyAction(before, action) {
  const after = afterAction(before, action);
  const sown = afterSowing(before, action);
  /** @type {(stones: Stones, transfer?: Transfer) => number} */
  const moved = (stones, transfer) =>
    transfer?.from.reduce((sum, hole) => sum + stones[hole].length, 0) ?? 0;
  return {
    action,
    before,
    after,
    captured: moved(sown, action.capture),
    swept: moved(sown, action.sweep),
  };
}

/**
 * @param {Pack} pack
 * @param {number} index of the game in the pack
 * @returns {Timeline}
 */
export function unpackGame({ actions, games }, index) {
  const replay = games[index];
  const start = numberStones(replay.start);
  const notes = new Map(replay.notes);
  const verdicts = new Map(replay.review?.verdicts.map((verdict) => [verdict.turn, verdict]));
  const faults = replay.faults ?? [];
  let [stones, swapped] = [start, false];
  const steps = replay.moves.map((move, order) => {
    const turn = order + 1;
    const applied = applyAction(stones, actions[move]);
    const verdict = verdicts.get(turn);
    stones = applied.after;
    swapped ||= applied.action.pit === 0;
    return {
      ...applied,
      turn,
      swapped,
      micros: replay.times[order],
      note: notes.get(turn),
      substitution: faults.find((fault) => fault.substituted && fault.turn === turn),
      verdict,
      better: verdict && actions[verdict.better],
    };
  });
  const forfeits = faults.filter((fault) => !fault.substituted);
  const { review, replaced } = replay;
  return { start, northStarts: replay.north_starts ?? false, steps, forfeits, review, replaced };
}

/**
 * A game's first position in notation, and its moves.
 * @param {Timeline} timeline
 * @returns {{position: string, moves: Move[]}}
 */
export function lineOf({ start, northStarts, steps }) {
  const counts = start.map((stones) => stones.length);
  const sides = [counts.slice(0, counts.length / 2), counts.slice(counts.length / 2)];
  const written = sides.map((side) => `${side.slice(0, -1)}/${side.at(-1)}`);
  return {
    position: [...written, northStarts ? "n" : "s"].join("/"),
    moves: steps.map(({ action }) => action.pit || "swap"),
  };
}
