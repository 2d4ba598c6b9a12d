// The replay viewer.

import { button } from "../page/controls.js";
import { fill, h, pause, prefersReducedMotion } from "../page/dom.js";
import { resultSentence } from "../page/format.js";
import { address, changeState, currentState, replaceAddress, withState } from "../page/links.js";
import { createMoveList } from "./move-list.js";
import { moveDetails, moveName, moveSentence, rulingBox, timeTaken } from "./move-text.js";
import { boardLayout, createBoardPanel, statusAfter, statusFor } from "./board-panel.js";
import { applyAction } from "./timeline.js";
import { createPlaybackControls } from "./playback-controls.js";
import { createValueGraph } from "./value-graph.js";

/**
 * @param {ListedGame} game
 * @param {Timeline} timeline
 * @param {string[]} names
 * @param {number} firstTurn
 * @param {AbortSignal} signal
 * @param {(turn: number) => string} [analysisAt] the address of the analysis board, if there is one
 */
export function createViewer(game, timeline, names, firstTurn, signal, analysisAt) {
  const { steps, review } = timeline;
  let at = 0;
  /** Set while the replay runs by itself; a new object each time, so that an old loop ends. */
  let autoplay = /** @type {object | null} */ (null);
  const panel = createBoardPanel(timeline.start, names, signal);
  const playback = createPlaybackControls(
    steps.length,
    { go: seek, toggle, flip: () => changeState({ turned: panel.viewFrom() }) },
    signal,
  );
  const moveList = createMoveList(names, (turn) => {
    seek(turn);
    panel.element.scrollIntoView({ block: "nearest" });
  });
  const graph = review && createValueGraph(review, names, seek);
  const caption = h("div", { class: "caption", "aria-live": "polite" });

  /** @param {Step | undefined} step */
  function showCaption(step) {
    const ending =
      at === steps.length && h("b", { class: "ending" }, ` ${resultSentence(game, names)}.`);
    if (!step) {
      const start = h("p", { class: "sentence" }, "The position at the start.", ending);
      return fill(caption, start, losingMove(), analysisLinks());
    }
    const sentence = moveSentence(step, names[step.action.player]);
    const link = h(
      "a",
      { href: address("game", game.id, step.turn), title: "A link to this move" },
      `Move ${step.turn}`,
    );
    const time = h("span", { class: "time" }, timeTaken(step));
    const details = moveDetails(
      step,
      button("Show it", () => showBetter(step)),
    );
    return fill(
      caption,
      h("p", { class: "sentence" }, link, ": ", sentence, ending, " ", time),
      ...details,
      analysisLinks(),
    );
  }

  function analysisLinks() {
    if (!analysisAt) return false;
    const before = at > 0 && h("a", { href: analysisAt(at - 1) }, "this move");
    const after = h("a", { href: analysisAt(at) }, "this position");
    return h("p", { class: "remark" }, "Analyse ", before, before && " or ", after);
  }

  /** The loser's last blunder, after which the game could not be saved. */
  function losingMove() {
    const loser = ["north", "south"].indexOf(game.result);
    const step = steps.findLast(({ verdict }) => verdict?.blunder);
    if (game.reason !== "finished" || step?.action.player !== loser) return false;
    const show = button(`Go to move ${step.turn}`, () => seek(step.turn));
    return h(
      "p",
      { class: "remark" },
      `${names[loser]} lost the game on move ${step.turn}. `,
      show,
    );
  }

  /** @param {number} turn */
  function showPosition(turn) {
    const step = steps[turn - 1];
    const better = step?.better?.pit
      ? [{ hole: step.better.from, kind: "better", text: "better" }]
      : [];
    panel.show(step, statusAfter(timeline, game, turn), better);
  }

  /** @param {number} turn */
  async function go(turn) {
    const step = steps[turn - 1];
    const sow = turn === at + 1;
    if (sow) showPosition(at);
    at = turn;
    playback.setTurn(turn, autoplay !== null);
    moveList.setTurn(turn);
    graph?.setTurn(turn);
    showCaption(step);
    if (!sow || (await panel.board.animate(step.before, step.action, playback.speed())))
      showPosition(turn);
  }

  /** @param {number} turn */
  function goAndLink(turn) {
    replaceAddress(withState(address("game", game.id, turn), currentState()));
    return go(turn);
  }

  /** @param {number} turn */
  function seek(turn) {
    autoplay = null;
    goAndLink(Math.min(Math.max(turn, 0), steps.length));
  }

  async function toggle() {
    const mine = (autoplay = autoplay ? null : {});
    if (mine && at === steps.length) goAndLink(0);
    playback.setTurn(at, mine !== null);
    while (mine && autoplay === mine && !signal.aborted) {
      if (at === steps.length) return seek(at);
      await goAndLink(at + 1);
      await pause((prefersReducedMotion() ? 1400 : 550) / playback.speed());
    }
    return undefined;
  }

  /** @param {Step} step */
  async function showBetter({ before, better, turn }) {
    if (!better) return;
    autoplay = null;
    playback.setTurn(at, false);
    const instead = applyAction(before, better);
    const swapped = better.pit === 0 || (steps[turn - 2]?.swapped ?? false);
    const status = statusFor(better.player, `if ${moveName(better.pit)}`);
    const back = button("Back to the game", () => {
      seek(turn);
      caption.querySelector("button")?.focus();
    });
    const sentence = moveSentence(instead, names[better.player]);
    fill(
      caption,
      h("p", { class: "sentence" }, h("b", {}, "Instead: "), sentence),
      h("p", { class: "remark" }, back),
    );
    back.focus();
    panel.show(steps[turn - 2], status);
    if (await panel.board.animate(before, better, playback.speed())) {
      panel.show({ ...instead, swapped }, status);
    }
  }

  moveList.setGame(timeline);
  if (currentState().turned) panel.viewFrom(1);
  at = Math.min(firstTurn, steps.length);
  go(at);
  const rulings = timeline.forfeits.map((fault) => rulingBox(fault, names[fault.player]));
  const replaced =
    timeline.replaced &&
    h("p", { class: "notice" }, `This game replaces an earlier one: ${timeline.replaced}`);
  const keys = h(
    "p",
    { class: "keys" },
    "Keys: ← and → step, Home and End jump, Space plays, F turns the board.",
  );
  const controls = [playback.buttons, playback.slider, graph?.element];
  const layout = boardLayout([panel.element, ...controls, keys], [caption, moveList.element]);
  return h("div", {}, ...rulings, replaced, layout);
}
