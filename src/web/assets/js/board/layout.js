// Where a board's holes and stones lie, in the board's own units. Holes are numbered as Rust sends
// them: South's pits from 0, South's store, North's pits, North's store.

import { seededRandom } from "./noise.js";

const RIM = 22;
const PIT_LENGTH = 102;
const STORE_WIDTH = 104;
const GAP = 14;
/** The room for a count, which needs more when it stands beside its pit. */
const COUNT_BAND = { lying: 40, upright: 72 };
const STONE_LAYERS = 6;
const TRIES_PER_LAYER = 700;

/** @param {number} pits */
function pitchOf(pits) {
  return pits > 9 ? 76 : 102;
}

/** @param {number} pits */
export function boardLength(pits) {
  return 2 * (RIM + STORE_WIDTH) + pits * pitchOf(pits) + GAP;
}

/**
 * Whether pits would be too small to read and touch with the board lying across this many pixels.
 * @param {number} pits
 * @param {number} pixels
 */
export function mustStandUpright(pits, pixels) {
  return (pixels / boardLength(pits)) * pitchOf(pits) < 32;
}

/**
 * @param {number} pits
 * @param {boolean} flipped North is nearest
 * @param {boolean} upright the stores are at the top and the bottom
 * @returns {Layout}
 */
export function layOut(pits, flipped, upright) {
  const length = boardLength(pits);
  const pitch = pitchOf(pits);
  const band = upright ? COUNT_BAND.upright : COUNT_BAND.lying;
  const depth = 2 * (RIM + PIT_LENGTH + band) - 4;
  const holes = [0, 1].flatMap((seat) => {
    const far = (seat === 1) !== flipped;
    /** @type {(along: number, across: number) => Point} as seen from the hole's own seat */
    const point = (along, across) => {
      const [x, y] = far ? [length - along, depth - across] : [along, across];
      return upright ? { x: depth - y, y: x } : { x, y };
    };
    /** @type {(along: number, across: number) => {width: number, height: number}} */
    const size = (along, across) =>
      upright ? { width: across, height: along } : { width: along, height: across };
    const side = upright ? (far ? "right" : "left") : far ? "top" : "bottom";
    const row = Array.from({ length: pits }, (_, index) => {
      const along = RIM + STORE_WIDTH + GAP / 2 + pitch * (index + 0.5);
      return {
        ...point(along, depth - RIM + 2 - PIT_LENGTH / 2),
        ...size(pitch - GAP + 2, PIT_LENGTH),
        count: point(along, depth / 2 + band / 2),
        label: point(along, depth),
        side,
      };
    });
    const along = length - RIM - STORE_WIDTH / 2;
    const storeLength = depth - 2 * RIM - band - 10;
    const store = {
      ...point(along, RIM + storeLength / 2),
      ...size(STORE_WIDTH - 4, storeLength),
      count: point(along - 6, depth - RIM - band / 2),
      label: point(along, depth),
      side,
    };
    return [...row, store];
  });
  const [width, height] = upright ? [depth, length] : [length, depth];
  return { width, height, upright, holes };
}

/**
 * The size of a stone, so that a pit's share of them about covers its floor.
 * @param {Layout} layout
 * @param {number} total
 */
export function stoneRadius({ holes }, total) {
  const perPit = total / (holes.length - 2);
  const floor = holes[0].width * holes[0].height;
  return Math.min(Math.max(Math.sqrt(floor / (perPit * 7 + 28)), 5), 12.5);
}

/**
 * The places for stones in a hole, in the order in which they fill: from the middle outward, then
 * on top of each other. Only the count shows any further stones.
 * @param {HoleLayout} hole
 * @param {number} radius
 * @param {number} seed
 */
export function restingPlaces({ x, y, width, height }, radius, seed) {
  const bend = Math.min(width, height) / 2;
  /** @type {Point[]} */
  const places = [];
  for (let layer = 0; layer < STONE_LAYERS; layer++) {
    const reach = (bend - radius - 3) * (1 - layer * 0.09);
    const [straightX, straightY] = [width / 2 - bend, height / 2 - bend];
    const tries = Array.from({ length: TRIES_PER_LAYER }, (_, index) => ({
      x: (2 * seededRandom(seed * 31 + layer, 2 * index) - 1) * (straightX + reach),
      y: (2 * seededRandom(seed * 31 + layer, 2 * index + 1) - 1) * (straightY + reach),
    }));
    /** @param {Point} point */
    const outward = (point) => Math.hypot(point.x / Math.sqrt(width), point.y / Math.sqrt(height));
    /** @param {Point} point */
    const inside = (point) =>
      Math.hypot(
        Math.max(Math.abs(point.x) - straightX, 0),
        Math.max(Math.abs(point.y) - straightY, 0),
      ) <= reach;
    // Leaving the very middle free lets a few stones lie as a group, not as a ring around one.
    const free = tries.filter(
      (point) => inside(point) && Math.hypot(point.x, point.y) > radius * 0.9,
    );
    /** @type {Point[]} */
    const taken = [];
    for (const point of free.sort((one, other) => outward(one) - outward(other))) {
      const clear = taken.every(
        (other) => Math.hypot(point.x - other.x, point.y - other.y) > radius * 1.9,
      );
      if (clear) taken.push(point);
    }
    places.push(...taken.map((point) => ({ x: x + point.x, y: y + point.y })));
  }
  return places;
}
