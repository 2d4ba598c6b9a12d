// The play page: the form, then the game, then the form again.

import { lineIn, namesIn } from "../analysis/line.js";
import { problemBox } from "../page/controls.js";
import { fill, h } from "../page/dom.js";
import { address, currentState, replaceAddress } from "../page/links.js";
import { messageOf, pointTab } from "../page/router.js";
import { rulesState } from "../rules/settings.js";
import { createMatch } from "./match.js";
import { playerNames } from "./seats.js";
import { mayLeaveGame, openGame, saveGame, savedGame } from "./server-game.js";
import { setupForm } from "./setup.js";

/**
 * @param {Offer} lobby
 * @param {AbortSignal} signal
 * @returns {View}
 */
export function playView(lobby, signal) {
  const [element, problem] = [h("div"), h("div")];
  let current = new AbortController();
  signal.addEventListener("abort", () => current.abort());

  /** @param {Node} content */
  function show(content) {
    fill(problem);
    fill(element, content, problem);
    element.querySelector("h1")?.focus();
  }

  /** @param {Setup} setup */
  function newGame(setup) {
    if (!mayLeaveGame()) return;
    current.abort();
    saveGame(null);
    show(setupForm(lobby, { ...setup, position: "", moves: [] }, start));
  }

  /**
   * @param {Setup} setup
   * @param {GameState} [saved]
   */
  async function start(setup, saved) {
    if (!saved && !mayLeaveGame()) return;
    const playing = new AbortController();
    const before = current;
    try {
      const game = await openGame(setup, AbortSignal.any([signal, playing.signal]), saved);
      if (signal.aborted || current !== before) return playing.abort();
      before.abort();
      current = playing;
      if (location.hash.includes("?")) replaceAddress(address("play"));
      pointTab("rules", rulesState(setup.rules));
      const rematch = () => start({ ...setup, seats: setup.seats.toReversed() });
      const names = playerNames(lobby, setup.seats);
      return show(
        createMatch(game, setup, names, { rematch, leave: () => newGame(setup) }, playing.signal),
      );
    } catch (error) {
      fill(problem, problemBox(messageOf(error)));
      return problem.scrollIntoView({ block: "nearest" });
    }
  }

  const [state, saved] = [currentState(), savedGame()];
  const line = lineIn(state, lobby.rules);
  const seats = [
    { bot: "", name: "" },
    { bot: lobby.bots[0], name: "" },
  ];
  if (state.mover) {
    const mover = Number(state.mover);
    const names = namesIn(state, line.rules);
    seats[1].bot = lobby.bots.find((bot) => bot === names[1 - mover]) ?? seats[1].bot;
    const labels = names.map(
      (name, player) => `Instead of ${name}${player === mover ? ", who is to move" : ""}`,
    );
    show(setupForm(lobby, { ...line, seats: mover ? seats.toReversed() : seats }, start, labels));
  } else if (saved) start(saved.setup, saved.state);
  else show(setupForm(lobby, { ...line, seats }, start));
  return { title: "Play", element, keepOnNewBots: true };
}
