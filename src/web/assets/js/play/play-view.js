// The play page: the form, then the game, then the form again.

import { fill, h } from "../page/dom.js";
import { messageOf } from "../page/router.js";
import { createMatch } from "./match.js";
import { setupForm } from "./setup.js";
import { openGame } from "./server-game.js";

/** Holds the tab's unfinished game, so that a reload or a look at the standings does not lose it. */
const GAME_KEY = "kalah-game";

/**
 * @param {Lobby} lobby
 * @param {import("./server-game.js").Setup | null} setup
 */
function rememberGame({ bots }, setup) {
  try {
    sessionStorage.setItem(GAME_KEY, JSON.stringify({ bots, setup }));
  } catch {
    // A browser may forbid storage, and the game goes on without.
  }
}

/**
 * Bots are known by their place, so a game from a server with other bots is not taken up.
 * @param {Lobby} lobby
 * @returns {import("./server-game.js").Setup | null}
 */
function rememberedGame(lobby) {
  try {
    const { bots, setup } = JSON.parse(sessionStorage.getItem(GAME_KEY) ?? "{}");
    return JSON.stringify(bots) === JSON.stringify(lobby.bots) ? setup : null;
  } catch {
    return null;
  }
}

/**
 * @param {Lobby} lobby
 * @param {AbortSignal} signal
 * @returns {View}
 */
export function playView(lobby, signal) {
  const element = h("div");
  let current = new AbortController();
  signal.addEventListener("abort", () => current.abort());

  /** @param {(Node | false)[]} parts */
  function show(...parts) {
    fill(element, ...parts);
    element.querySelector("h1")?.focus();
  }

  /**
   * @param {import("./server-game.js").Setup} setup
   * @param {string} [problem]
   */
  function showForm(setup, problem) {
    current.abort();
    rememberGame(lobby, null);
    show(
      setupForm(lobby, setup, start),
      !!problem && h("p", { class: "notice bad", role: "alert" }, problem),
    );
  }

  /** @param {import("./server-game.js").Setup} setup */
  async function start(setup) {
    current.abort();
    const { signal: playing } = (current = new AbortController());
    const isPerson = setup.players.map((bot) => bot === null);
    const plain = setup.players.map((bot) => (bot === null ? "Player" : lobby.bots[bot]));
    const names = plain.map((name, player) =>
      plain[0] === plain[1] ? `${name} ${player + 1}` : name,
    );
    try {
      const game = await openGame(setup, playing, ({ turn, moves }) =>
        rememberGame(lobby, turn && { ...setup, moves }),
      );
      if (!playing.aborted)
        show(createMatch(game, names, isPerson, () => showForm(setup), playing));
    } catch (error) {
      if (!playing.aborted) showForm(setup, messageOf(error));
    }
  }

  const unfinished = rememberedGame(lobby);
  if (unfinished) start(unfinished);
  else showForm({ rules: lobby.rules, players: [null, 0] });
  return { title: "Play", element, keepOnNewBots: true };
}
