// One game on the server. The server drops a game that is left alone, so this opens it again.

import { HttpError, callApi } from "../sources/server.js";

/** @typedef {{rules: Rules, players: (number | null)[], moves?: Move[]}} Setup a bot's place in the lobby, or null for a person */

/**
 * @param {Setup} setup
 * @param {AbortSignal} signal
 * @param {(state: GameState) => void} changed
 */
export async function openGame(setup, signal, changed) {
  /** @type {GameState} */
  let state = await callApi("tables", setup);
  const close = () => callApi(`tables/${state.id}`, { do: "close" }, true).catch(() => {});
  if (signal.aborted) close();
  else changed(state);
  signal.addEventListener("abort", close);
  addEventListener("pagehide", close, { signal });

  /** @param {object} request */
  async function send(request) {
    try {
      return await callApi(`tables/${state.id}`, request);
    } catch (error) {
      if (signal.aborted || !(error instanceof HttpError && error.status === 410)) throw error;
      state = await callApi("tables", { ...setup, moves: state.moves });
      return callApi(`tables/${state.id}`, request);
    }
  }

  return {
    state: () => state,

    /** @param {{do: "move", move: Move} | {do: "step" | "undo"}} request */
    async change(request) {
      state = await send(request);
      if (!signal.aborted) changed(state);
    },

    /** @returns {Promise<Hint>} */
    hint: () => send({ do: "hint" }),
  };
}
