// Sowing a pit by typing its number.

import { listenForKeys } from "../page/shortcuts.js";

/**
 * Returns the sentence that tells of the keys.
 * @param {number} pits
 * @param {(pit: number) => void} play
 * @param {AbortSignal} signal
 */
export function listenForPits(pits, play, signal) {
  /** On a board of ten pits or more, a 1 waits for the next key. */
  let isWaiting = false;

  /** @param {number} digit */
  function type(digit) {
    const pit = isWaiting ? 10 + digit : digit || 10;
    isWaiting = pit === 1 && pits >= 10;
    if (!isWaiting) play(pit);
  }

  /** @param {KeyboardEvent} event */
  function endNumber(event) {
    if (!isWaiting || /^(\d|Shift)$/.test(event.key)) return;
    isWaiting = false;
    if (event.key !== "Enter") return;
    event.preventDefault();
    play(1);
  }

  const digits = Array.from({ length: 10 }, (_, digit) => [digit, () => type(digit)]);
  listenForKeys(Object.fromEntries(digits), signal);
  addEventListener("keydown", endNumber, { signal });
  addEventListener("pointerdown", () => (isWaiting = false), { signal });
  return `A pit’s number sows it${pits >= 10 ? "; for pit 1, press 1 and Enter" : ""}.`;
}
