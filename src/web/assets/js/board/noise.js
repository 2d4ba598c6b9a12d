// Seeded random numbers, so that a board looks the same each time it is drawn.

/**
 * A number from 0 to 1 that depends only on these two whole numbers.
 * @param {number} first
 * @param {number} second
 */
export function seededRandom(first, second) {
  let bits = Math.imul(first + 1, 0x9e3779b1) ^ Math.imul(second + 1, 0x85ebca77);
  bits = Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d);
  bits = Math.imul(bits ^ (bits >>> 13), 0x297a2d39);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/**
 * As `seededRandom`, but smooth between whole numbers.
 * @param {number} x
 * @param {number} y
 */
export function smoothNoise(x, y) {
  const [left, top] = [Math.floor(x), Math.floor(y)];
  const across = ease(x - left);
  const upper = mix(seededRandom(left, top), seededRandom(left + 1, top), across);
  const lower = mix(seededRandom(left, top + 1), seededRandom(left + 1, top + 1), across);
  return mix(upper, lower, ease(y - top));
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} share
 */
export function mix(from, to, share) {
  return from + (to - from) * share;
}

/** @param {number} share */
export function ease(share) {
  const within = Math.min(Math.max(share, 0), 1);
  return within * within * (3 - 2 * within);
}
