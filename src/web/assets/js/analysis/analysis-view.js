// The analysis board: the value of every move, and any line that the reader tries.

import { boardLayout, createBoardPanel, finalStatus, statusFor } from "../game/board-panel.js";
import { createMoveList } from "../game/move-list.js";
import { unpackGame } from "../game/timeline.js";
import { button, iconButton, problemBox, setAvailable } from "../page/controls.js";
import { fill, h } from "../page/dom.js";
import { resultSentence } from "../page/format.js";
import { address, changeState, countIn, currentState, withState } from "../page/links.js";
import { messageOf, pointTab } from "../page/router.js";
import { listenForKeys } from "../page/shortcuts.js";
import { listenForPits } from "../play/keys.js";
import { rulesState } from "../rules/settings.js";
import { callApi } from "../sources/server.js";
import { lineIn, lineState, movesIn, namesIn } from "./line.js";
import { createPositionForm } from "./position-form.js";
import { createValueRows, isSolved, valueMarks, valueSentence } from "./values.js";

/** In milliseconds. A quick answer comes first. The last is enough for the standard start. */
const SEARCHES = [500, 5_000, 30_000];
const LONG_SEARCH = 120_000;

/**
 * @param {Offer} lobby
 * @param {AbortSignal} signal
 * @returns {Promise<View>}
 */
export async function analysisView(lobby, signal) {
  const state = currentState();
  const game = lineIn(state, lobby.rules);
  /** The game's own moves, until the reader tries another. */
  let moves = state.tried ? movesIn(state.tried) : game.moves;
  let at = Math.min(countIn(state.at), moves.length);
  /** @type {(some: Move[], until: AbortSignal) => Promise<BoardState>} */
  const boardAfter = (some, until) => callApi("line", { ...game, moves: some }, { signal: until });
  const whole = await boardAfter(moves, signal);
  const { rules } = whole;
  const names = namesIn(state, rules);
  /** The moves that are legal on the board as it is shown. */
  let legal = /** @type {Move[]} */ ([]);
  let current = new AbortController();
  signal.addEventListener("abort", () => current.abort());

  const pitOf = (/** @type {number} */ hole) => (hole % (rules.pits + 1)) + 1;
  const panel = createBoardPanel(unpackGame(whole.pack, 0).start, names, signal, (hole) =>
    play(pitOf(hole)),
  );
  const moveList = createMoveList(names, choosing(go));
  const form = createPositionForm(rules);
  const [verdict, progress] = [h("p", { class: "sentence", "aria-live": "polite" }), h("div")];
  const valueList = h("ol", { class: "values", "aria-label": "The value of each move" });
  const back = iconButton("back", "Previous move", () => go(at - 1));
  const forward = iconButton("forward", "Next move", () => go(at + 1));
  const flip = () => changeState({ turned: panel.viewFrom() });
  const playOn = h("a", { class: "button primary" }, "Play on from here");
  const restore = button("Back to the game’s moves", () => {
    const shared = sharedMoves();
    moves = game.moves;
    go(shared);
    forward.focus();
  });

  /**
   * On a phone the lists lie below the board, which a choice then brings back.
   * @template T
   * @param {(chosen: T) => unknown} act
   */
  function choosing(act) {
    return (/** @type {T} */ chosen) => {
      act(chosen);
      panel.element.scrollIntoView({ block: "nearest" });
    };
  }

  /** How many of the moves, from the first on, are the game's. */
  function sharedMoves() {
    const first = moves.findIndex((move, turn) => move !== game.moves[turn]);
    return first < 0 ? moves.length : first;
  }

  /** @param {Move} move */
  function play(move) {
    if (!legal.includes(move)) return;
    if (move !== moves[at]) {
      const isPlayed = at <= sharedMoves() && move === game.moves[at];
      moves = isPlayed ? game.moves : [...moves.slice(0, at), move];
    }
    go(at + 1, true);
  }

  /**
   * @param {number} turn
   * @param {boolean} [sow] whether to show the move that leads there
   */
  async function go(turn, sow = false) {
    if (turn < 0 || turn > moves.length) return;
    current.abort();
    const { signal: shown } = (current = new AbortController());
    [at, legal] = [turn, []];
    changeState({ at, tried: moves !== game.moves && `${moves}` });
    setAvailable(back, at > 0);
    setAvailable(forward, at < moves.length);
    restore.hidden = moves === game.moves || game.moves.length === 0;
    element.ariaBusy = "true";
    try {
      const [line, board] = await Promise.all(
        [moves, moves.slice(0, at)].map((some) => boardAfter(some, shown)),
      );
      const timeline = unpackGame(line.pack, 0);
      const step = timeline.steps[at - 1];
      if (sow) await panel.board.animate(step.before, step.action, 2.5);
      if (!shown.aborted) show(timeline, board, shown);
    } catch (error) {
      if (!shown.aborted) fill(progress, problemBox(messageOf(error)));
    }
  }

  /**
   * @param {Timeline} timeline
   * @param {BoardState} board
   * @param {AbortSignal} shown
   */
  function show(timeline, { turn, outcome, position }, shown) {
    const hadFocus = [valueList, moveList.element].find((list) =>
      list.contains(document.activeElement),
    );
    const step = timeline.steps[at - 1];
    const status = outcome ? finalStatus(outcome) : statusFor(turn?.player ?? 0, "to move");
    const holes = turn?.holes ?? [];
    legal = [...holes.map(pitOf), ...(turn?.can_swap ? [/** @type {Move} */ ("swap")] : [])];
    panel.show(step, status);
    panel.board.setPlayable(holes);
    moveList.setGame(timeline);
    moveList.setTurn(at);
    form.show(position);
    const rows = createValueRows(
      legal,
      at <= sharedMoves() ? game.moves[at] : undefined,
      choosing(play),
    );
    fill(valueList, ...rows.rows);
    hadFocus
      ?.querySelector(/** @type {"button"} */ ("button:not([tabindex='-1'])"))
      ?.focus({ preventScroll: true });
    const line = { ...game, rules, moves: moves.slice(0, at) };
    playOn.href = withState(address("play"), {
      mover: `${turn?.player}`,
      ...lineState(line, names),
    });
    playOn.hidden = !turn;
    const toMove = turn && `${names[turn.player]} to move.`;
    fill(verdict, h("b", {}, outcome ? `${resultSentence(outcome, names)}.` : toMove));
    fill(progress);
    element.ariaBusy = "false";

    /** @param {number[]} searches */
    async function think(searches) {
      fill(progress, h("p", { class: "quiet" }, "Working out the values…"));
      try {
        for (const milliseconds of searches) {
          /** @type {Values} */
          const values = await callApi("values", { ...line, milliseconds }, { signal: shown });
          const holeOf = (/** @type {number} */ pit) => holes[legal.indexOf(pit)];
          panel.show(step, status, valueMarks(values, holeOf));
          rows.show(values);
          fill(verdict, h("b", {}, toMove), ` ${valueSentence(values, names[turn?.player ?? 0])}`);
          if (isSolved(values)) return fill(progress);
        }
        return fill(progress, h("p", { class: "quiet" }, "A value with ≈ is an estimate. ", again));
      } catch (error) {
        return shown.aborted || fill(progress, problemBox(messageOf(error)), again);
      }
    }
    const again = button("Think longer", () => think([LONG_SEARCH]));
    if (turn) think(SEARCHES);
  }

  const pitKeys = listenForPits(rules.pits, play, signal);
  listenForKeys(
    {
      arrowleft: () => go(at - 1),
      arrowright: () => go(at + 1),
      home: () => go(0),
      end: () => go(moves.length),
      s: () => play("swap"),
      f: flip,
    },
    signal,
  );
  const keys = h("p", { class: "keys" }, `Keys: ← and → step, F turns the board. ${pitKeys}`);
  const extras = h("span", { class: "extras" }, iconButton("flip", "Turn the board around", flip));
  const controls = h("div", { class: "game-controls" }, back, forward, playOn, restore, extras);
  const replay =
    state.game && h("a", { href: address("game", state.game, at) }, "Back to the replay");
  const header = h(
    "div",
    { class: "heading compact" },
    h("h1", { tabindex: -1 }, "Analysis"),
    h(
      "p",
      { class: "subtitle" },
      "Choose a pit to try it. Its number is the lead at the end, if both play perfectly after it. ",
      replay,
    ),
  );
  const caption = h("div", { class: "caption" }, verdict, valueList, progress);
  const layout = boardLayout([panel.element, controls, keys], [caption, moveList.element]);
  const element = h("div", { class: "analysis" }, header, layout, form.element);
  if (state.turned) panel.viewFrom(1);
  pointTab("rules", rulesState(rules));
  await go(at);
  return { title: "Analysis", element, keepOnNewBots: true };
}
