// Which stone lies in which hole. This only moves stones to where an action says they went.

/**
 * @param {number[]} counts
 * @returns {Stones}
 */
export function numberStones(counts) {
  let next = 0;
  return counts.map((count) => Array.from({ length: count }, () => next++));
}

/**
 * @param {Stones} stones
 * @param {Action} action
 * @param {number} [fallen] how many have left the hand
 * @returns {Stones}
 */
export function afterSowing(stones, { from, path }, fallen = path.length) {
  if (path.length === 0) return stones;
  const after = stones.map((hole, index) => (index === from ? [] : [...hole]));
  path.slice(0, fallen).forEach((hole, order) => after[hole].push(stones[from][order]));
  return after;
}

/**
 * @param {Stones} stones
 * @param {Transfer | undefined} transfer
 * @returns {Stones}
 */
export function afterTransfer(stones, transfer) {
  if (!transfer) return stones;
  const after = stones.map((hole, index) => (transfer.from.includes(index) ? [] : hole));
  after[transfer.to] = [...stones[transfer.to], ...transfer.from.flatMap((hole) => stones[hole])];
  return after;
}

/**
 * @param {Stones} stones
 * @param {Action} action
 */
export function afterAction(stones, action) {
  return afterTransfer(afterTransfer(afterSowing(stones, action), action.capture), action.sweep);
}
