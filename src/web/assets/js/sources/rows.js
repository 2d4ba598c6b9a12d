// A game as lists show it.

/**
 * @param {GameRow} row
 * @param {boolean} held whether its replay can be shown
 * @returns {ListedGame}
 */
export function listedGame([id, number, players, result, scores, reason], held = true) {
  return { id, number, players, result, scores, reason, held };
}

/**
 * @param {ListedGame} game
 * @param {number} bot
 */
export function resultFor({ result, players }, bot) {
  if (result === "draw") return "draw";
  return result === ["south", "north"][players.indexOf(bot)] ? "win" : "loss";
}
