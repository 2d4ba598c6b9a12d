// A game being played. The server says what may be done, and does it; this asks and shows.

import { createMoveList } from "../game/move-list.js";
import { moveDetails, moveSentence, rulingBox } from "../game/move-text.js";
import { createBoardPanel, finalStatus, statusFor } from "../game/board-panel.js";
import { unpackGame } from "../game/timeline.js";
import { button, setAvailable } from "../page/controls.js";
import { fill, h, pause, prefersReducedMotion } from "../page/dom.js";
import { resultSentence } from "../page/format.js";
import { messageOf } from "../page/router.js";
import { listenForPlayKeys } from "./keys.js";

/** @param {Hint} hint */
function hintSentence({ best, value, exact }) {
  const outlook = value === 0 ? "draws" : `${value > 0 ? "wins" : "loses"} by ${Math.abs(value)}`;
  const move = best === "swap" ? "swap seats" : `pit ${best}`;
  return `Hint: ${move}. ${exact ? "With perfect play" : "By an estimate"} it ${outlook}.`;
}

/**
 * @param {Awaited<ReturnType<typeof import("./server-game.js").openGame>>} game
 * @param {string[]} names
 * @param {boolean[]} isPerson
 * @param {() => void} leave
 * @param {AbortSignal} signal
 */
export function createMatch(game, names, isPerson, leave, signal) {
  let timeline = unpackGame(game.state().pack, 0);
  const pits = timeline.start.length / 2 - 1;
  const watching = !isPerson.includes(true);
  let [busy, paused] = [false, false];
  const panel = createBoardPanel(timeline.start, names, signal, (hole) =>
    play((hole % (pits + 1)) + 1),
  );
  const moveList = createMoveList(names);
  const [caption, rulings] = [h("div", { class: "caption", "aria-live": "polite" }), h("div")];
  const ownTurn = () => {
    const { turn } = game.state();
    return !busy && turn && isPerson[turn.player] ? turn : null;
  };
  const canUndo = () =>
    !busy && timeline.steps.some((step) => watching || isPerson[step.action.player]);

  /**
   * @param {Mark[]} [marks]
   * @param {string} [remark]
   */
  function show(marks, remark) {
    const { turn, outcome } = game.state();
    const step = timeline.steps.at(-1);
    const word = turn && (isPerson[turn.player] || paused) ? "to move" : "thinking";
    panel.show(step, outcome ? finalStatus(outcome) : statusFor(turn?.player ?? 0, word), marks);
    if (isPerson[0] !== isPerson[1])
      panel.viewFrom(isPerson.indexOf(true) ^ Number(step?.swapped ?? false));
    const prompt = outcome
      ? `${resultSentence(outcome, names)}.`
      : ownTurn() && `${names[turn?.player ?? 0]} to move.`;
    const sentence = step && `${moveSentence(step, names[step.action.player])} `;
    const details = step ? moveDetails(step) : [];
    fill(
      caption,
      h("p", { class: "sentence" }, sentence, prompt && h("b", {}, prompt)),
      ...details,
      remark && h("p", { class: "remark" }, remark),
    );
    fill(rulings, ...timeline.forfeits.map((fault) => rulingBox(fault, names[fault.player])));
    moveList.setSteps(timeline.steps);
    moveList.setTurn(timeline.steps.length);
    updateControls();
  }

  function updateControls() {
    const turn = ownTurn();
    panel.board.setPlayable(turn?.holes ?? []);
    swap.hidden = !turn?.can_swap;
    setAvailable(hintButton, turn !== null);
    setAvailable(undoButton, canUndo());
    setAvailable(pauseButton, game.state().turn !== null);
    pauseButton.textContent = paused ? "Go on" : "Pause";
    pauseButton.hidden = !watching && !paused;
    element.ariaBusy = String(busy);
  }

  /** @param {Parameters<typeof game.change>[0]} request */
  async function change(request) {
    const known = timeline.steps.length;
    await game.change(request);
    timeline = unpackGame(game.state().pack, 0);
    const step = timeline.steps[known];
    if (step) await panel.board.animate(step.before, step.action, 1.25);
  }

  /**
   * Does one thing, and then lets the bots move until it is a person's turn.
   * @param {() => Promise<Hint | void>} work
   */
  async function perform(work) {
    if (busy) return;
    busy = true;
    updateControls();
    let [marks, remark] = [/** @type {Mark[]} */ ([]), ""];
    try {
      const hint = await work();
      if (hint) remark = hintSentence(hint);
      const hole = game
        .state()
        .turn?.holes.find((legal) => (legal % (pits + 1)) + 1 === hint?.best);
      if (hole !== undefined) marks = [{ hole, kind: "better", text: "hint" }];
      for (let turn; (turn = game.state().turn) && !isPerson[turn.player] && !paused;) {
        show();
        await pause(
          prefersReducedMotion() && !watching ? 300 : prefersReducedMotion() ? 1200 : 450,
        );
        if (signal.aborted) return;
        if (!paused) await change({ do: "step" });
      }
    } catch (error) {
      const { turn } = game.state();
      [paused, remark] = [turn !== null && !isPerson[turn.player], messageOf(error)];
    }
    busy = false;
    show(marks, remark);
    if (remark) caption.scrollIntoView({ block: "nearest" });
  }

  /** @param {Move} move */
  function play(move) {
    const turn = ownTurn();
    const allowed =
      move === "swap"
        ? turn?.can_swap
        : turn?.holes.some((hole) => (hole % (pits + 1)) + 1 === move);
    if (allowed) perform(() => change({ do: "move", move }));
  }

  function undo() {
    if (!canUndo()) return;
    paused = watching;
    perform(() => change({ do: "undo" }));
  }

  function togglePause() {
    paused = !paused;
    updateControls();
    perform(async () => {});
  }

  const hint = () => ownTurn() && perform(game.hint);
  const swap = button("Swap seats", () => play("swap"));
  const [hintButton, undoButton, pauseButton] = [
    button("Hint", hint),
    button("Undo", undo),
    button("Pause", togglePause),
  ];
  swap.classList.add("primary");
  hintButton.hidden = watching;
  const keys = listenForPlayKeys({ play, undo, hint, focusNext: panel.board.focusNext }, signal);
  const buttons = h(
    "div",
    { class: "game-controls" },
    swap,
    pauseButton,
    undoButton,
    hintButton,
    h("span", { class: "extras" }, button("New game", leave)),
  );
  const title = h(
    "h1",
    { tabindex: -1 },
    names[0],
    h("span", { class: "versus" }, " against "),
    names[1],
  );
  const top = h(
    "div",
    { class: "board-column" },
    panel.element,
    buttons,
    caption,
    rulings,
    !watching && keys,
  );
  const element = h(
    "div",
    { class: "match" },
    h("div", { class: "heading compact" }, title),
    h("div", { class: "viewer" }, top, moveList.element),
  );
  show();
  perform(async () => {});
  return element;
}
