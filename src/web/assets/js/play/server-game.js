// One game on the server. The tab keeps all of it, so that it outlasts a reload, an idle hour or a
// restart of the server: a game that the server no longer has is opened again at the next move.

import { keptForThisTab } from "../page/storage.js";
import { HttpError, callApi } from "../sources/server.js";

const kept = keptForThisTab("kalah-saved-game");

/** @returns {SavedGame | null} */
export function savedGame() {
  return JSON.parse(kept.read() ?? "null");
}

/** @param {SavedGame | null} game */
export function saveGame(game) {
  kept.write(JSON.stringify(game));
}

/** Asks first, unless nothing would be lost. */
export function mayLeaveGame() {
  const game = savedGame();
  const isUnderWay = game?.state.turn && game.state.moves.length > game.setup.moves.length;
  return !isUnderWay || confirm("Your game is not over. Give it up, and start a new one?");
}

/**
 * @param {Setup} setup
 * @param {GameState} [state] of a game to take up, whose bots keep the code that began it
 * @returns {Promise<GameState>}
 */
function open({ rules, position, moves, seats }, state) {
  const players = seats.map(({ bot }, at) => (bot ? { bot, version: state?.versions[at] } : null));
  return callApi("tables", { rules, position, moves: state?.moves ?? moves, players });
}

/**
 * @param {Setup} setup
 * @param {AbortSignal} signal
 * @param {GameState} [saved] without it, a new game begins
 */
export async function openGame(setup, signal, saved) {
  let state = saved ?? (await open(setup));
  /** @type {string | undefined} */
  let id = saved ? undefined : state.id;
  const save = () => signal.aborted || saveGame({ setup, state });

  function close() {
    if (id) callApi(`tables/${id}`, { do: "close" }, { keepalive: true }).catch(() => {});
    id = undefined;
  }

  /** @param {object} request */
  async function send(request) {
    try {
      if (id) return await callApi(`tables/${id}`, request);
    } catch (error) {
      if (signal.aborted || !(error instanceof HttpError && error.status === 410)) throw error;
    }
    ({ id } = await open(setup, state));
    if (signal.aborted) close();
    signal.throwIfAborted();
    return callApi(`tables/${id}`, request);
  }

  if (signal.aborted) close();
  signal.addEventListener("abort", close);
  addEventListener("pagehide", close, { signal });
  save();
  return {
    state: () => state,

    /** @param {{do: "move", move: Move} | {do: "step" | "undo"}} request */
    async change(request) {
      state = await send(request);
      save();
      if (!state.turn) close();
    },

    /** @returns {Promise<Hint>} */
    hint: () => send({ do: "hint" }),
  };
}
