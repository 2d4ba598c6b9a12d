// A move as up to three phases: sowing, capture and sweep. Each can be drawn at any moment.

import { ease, mix } from "./noise.js";
import { afterSowing, afterTransfer } from "./stones.js";

const HOP_MS = 210;
const LONGEST_SOWING_MS = 3200;
const TRANSFER_MS = 1000;
/** The part of a transfer for which the stones lie still, so that the eye finds them first. */
const TRANSFER_WAIT = 0.35;

/** @typedef {(hole: number, index: number) => Point} PlaceOf */

/**
 * @param {Point} from
 * @param {Point} to
 * @param {number} share
 */
function between(from, to, share) {
  return { x: mix(from.x, to.x, share), y: mix(from.y, to.y, share) };
}

/**
 * A hand lifts the stones, and lets one fall into each hole on its way.
 * @param {Stones} stones
 * @param {Action} action
 * @param {Layout} layout
 * @param {PlaceOf} placeOf
 * @returns {Phase}
 */
function sowingPhase(stones, action, { holes }, placeOf) {
  const { from, path } = action;
  const stops = [from, from, ...path];
  return {
    milliseconds: Math.min(HOP_MS * (path.length + 1), LONGEST_SOWING_MS),
    marks: [],
    at(share) {
      const progress = Math.min(share, 0.999999) * (path.length + 1);
      const hop = Math.floor(progress);
      const within = ease(progress - hop);
      const fallen = Math.max(hop - 1, 0);
      const resting = afterSowing(stones, action, fallen);
      const hand = between(holes[stops[hop]], holes[stops[hop + 1]], within);
      const flying = stones[from].slice(fallen).map((stone, order) => {
        const home = placeOf(from, fallen + order);
        const grip = hop === 0 ? mix(1, 0.8, within) : 0.8;
        const held = {
          x: hand.x + grip * (home.x - holes[from].x),
          y: hand.y + grip * (home.y - holes[from].y),
        };
        if (hop === 0 || order > 0) return { stone, place: held, lift: hop === 0 ? within : 1 };
        const landing = placeOf(path[fallen], resting[path[fallen]].length);
        return { stone, place: between(held, landing, within ** 2), lift: 1 - within ** 2 };
      });
      return { resting, flying };
    },
  };
}

/**
 * Whole pits pour into a store.
 * @param {Stones} stones
 * @param {Transfer} transfer
 * @param {string} kind
 * @param {PlaceOf} placeOf
 * @returns {Phase}
 */
function transferPhase(stones, { from, to }, kind, placeOf) {
  const carried = from.flatMap((hole) =>
    stones[hole].map((stone, index) => ({ stone, hole, index })),
  );
  const emptied = stones.map((hole, index) => (from.includes(index) ? [] : hole));
  return {
    milliseconds: TRANSFER_MS,
    marks: from.filter((hole) => stones[hole].length > 0).map((hole) => ({ hole, kind })),
    at(share) {
      if (share < TRANSFER_WAIT) return { resting: stones, flying: [] };
      const progress = (share - TRANSFER_WAIT) / (1 - TRANSFER_WAIT);
      const flying = carried.map(({ stone, hole, index }, order) => {
        const within = ease((progress - (0.35 * order) / carried.length) / 0.65);
        const place = between(placeOf(hole, index), placeOf(to, stones[to].length + order), within);
        return { stone, place, lift: Math.sin(Math.PI * within) };
      });
      return { resting: emptied, flying };
    },
  };
}

/**
 * @param {Stones} stones before the move
 * @param {Action} action
 * @param {Layout} layout
 * @param {PlaceOf} placeOf
 */
export function phasesOf(stones, action, layout, placeOf) {
  if (action.path.length === 0) return [];
  const sown = afterSowing(stones, action);
  const phases = [sowingPhase(stones, action, layout, placeOf)];
  if (action.capture) phases.push(transferPhase(sown, action.capture, "captured", placeOf));
  if (action.sweep) {
    phases.push(transferPhase(afterTransfer(sown, action.capture), action.sweep, "swept", placeOf));
  }
  return phases;
}
