// A game being played. The server says what may be done, and does it; this asks and shows.

import { analysisAddress } from "../analysis/line.js";
import { createMoveList } from "../game/move-list.js";
import { moveDetails, moveSentence, rulingBox } from "../game/move-text.js";
import { boardLayout, createBoardPanel, finalStatus, statusFor } from "../game/board-panel.js";
import { unpackGame } from "../game/timeline.js";
import { button, problemBox, setAvailable, versus } from "../page/controls.js";
import { fill, h, pause, prefersReducedMotion } from "../page/dom.js";
import { resultSentence } from "../page/format.js";
import { address, withState } from "../page/links.js";
import { messageOf } from "../page/router.js";
import { listenForKeys } from "../page/shortcuts.js";
import { rulesState, rulesSummary } from "../rules/settings.js";
import { listenForPits } from "./keys.js";

/** @param {Hint} hint */
function hintSentence({ best, value, exact }) {
  const outlook = value === 0 ? "draws" : `${value > 0 ? "wins" : "loses"} by ${Math.abs(value)}`;
  const move = best === "swap" ? "swap seats" : `pit ${best}`;
  return `Hint: ${move}. ${exact ? "If both play perfectly," : "By an estimate,"} it ${outlook}.`;
}

/**
 * @param {Awaited<ReturnType<typeof import("./server-game.js").openGame>>} game
 * @param {Setup} setup
 * @param {string[]} names
 * @param {{rematch: () => void, leave: () => void}} commands
 * @param {AbortSignal} signal
 */
export function createMatch(game, setup, names, { rematch, leave }, signal) {
  const isPerson = setup.seats.map(({ bot }) => !bot);
  let timeline = unpackGame(game.state().pack, 0);
  const pits = timeline.start.length / 2 - 1;
  const watching = !isPerson.includes(true);
  let [busy, paused] = [false, false];
  const panel = createBoardPanel(
    timeline.start,
    names,
    signal,
    (hole) => play((hole % (pits + 1)) + 1),
    isPerson[0] === isPerson[1] ? undefined : isPerson.indexOf(true),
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
   * @param {HTMLElement} [remark]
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
      ownTurn() &&
        timeline.steps.length < 2 &&
        h(
          "p",
          { class: "remark" },
          "Choose a pit with a coloured number, and its stones are sown.",
        ),
      remark,
    );
    fill(rulings, ...timeline.forfeits.map((fault) => rulingBox(fault, names[fault.player])));
    moveList.setGame(timeline);
    moveList.setTurn(timeline.steps.length);
    updateControls();
  }

  function updateControls() {
    const turn = ownTurn();
    panel.board.setPlayable(turn?.holes ?? []);
    const { moves, outcome } = game.state();
    analyse.href = analysisAddress({ ...setup, moves }, names, { at: moves.length });
    rematchButton.hidden = !outcome;
    hintButton.hidden = watching || outcome !== null;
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
    let marks = /** @type {Mark[]} */ ([]);
    let remark;
    try {
      const hint = await work();
      if (hint) remark = h("p", { class: "remark" }, hintSentence(hint));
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
      paused = turn !== null && !isPerson[turn.player];
      remark = problemBox(messageOf(error));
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
  const rematchButton = button("Rematch", rematch);
  rematchButton.title = "The same players, with the sides changed";
  [swap, rematchButton].forEach((control) => control.classList.add("primary"));
  const analyse = h("a", { class: "button" }, "Analyse");
  const { focusNext } = panel.board;
  listenForKeys(
    {
      u: undo,
      h: hint,
      s: () => play("swap"),
      arrowleft: () => focusNext(-1),
      arrowright: () => focusNext(1),
    },
    signal,
  );
  const keys = h(
    "p",
    { class: "keys" },
    `Keys: ${listenForPits(pits, play, signal)} ← and → choose a pit, which Enter sows. U undoes, H hints.`,
    setup.rules.pie !== "off" && " S swaps.",
  );
  const extras = h("span", { class: "extras" }, analyse, button("New game", leave));
  const buttons = h(
    "div",
    { class: "game-controls" },
    swap,
    rematchButton,
    pauseButton,
    undoButton,
    hintButton,
    extras,
  );
  const learn = h(
    "a",
    { href: withState(address("rules"), rulesState(setup.rules)) },
    "How to play",
  );
  const subtitle = h("p", { class: "subtitle" }, `${rulesSummary(setup.rules)} `, learn);
  const element = h(
    "div",
    { class: "match" },
    h("div", { class: "heading compact" }, versus(...names), subtitle),
    boardLayout([panel.element, buttons, rulings, !watching && keys], [caption, moveList.element]),
  );
  show();
  perform(async () => {});
  return element;
}
