// The page that teaches the game: each rule in words, and as a move on the board.

import { createBoardPanel, statusFor } from "../game/board-panel.js";
import { moveSentence } from "../game/move-text.js";
import { unpackGame } from "../game/timeline.js";
import { button, heading, section } from "../page/controls.js";
import { fill, h, pause } from "../page/dom.js";
import { changeState, currentState } from "../page/links.js";
import { rulesSummary } from "./settings.js";

/** How long a position stays before its move is played. */
const LOOK_MS = 1400;

/**
 * @param {Timeline} timeline
 * @param {AbortSignal} signal
 */
function createExample({ start, steps }, signal) {
  const names = steps.some((step) => step.swapped) ? ["Player 1", "Player 2"] : ["South", "North"];
  const panel = createBoardPanel(start, names, signal);
  const sentence = h("p", { class: "sentence", "aria-live": "polite" });
  const toggle = button("", () => (isAtStart ? play() : rewind()));
  let isAtStart = true;
  /** Counts the requests, so that a move under way can tell that it is stale. */
  let requests = 0;

  function rewind() {
    requests++;
    isAtStart = true;
    toggle.textContent = "Play the move";
    const first = steps.at(0)?.action;
    const marks = first ? [{ hole: first.from, kind: "better", text: "from here" }] : [];
    panel.show(undefined, statusFor(0, "to move"), marks);
    sentence.textContent = first
      ? `${names[0]} is about to sow pit ${first.pit}.`
      : "The board at the start of a game.";
  }

  async function play() {
    const request = ++requests;
    isAtStart = false;
    toggle.textContent = "Before the move";
    for (const step of steps) {
      if (step.turn > 1) await pause(LOOK_MS);
      if (request !== requests) return;
      sentence.textContent = moveSentence(step, names[step.action.player]);
      if (!(await panel.board.animate(step.before, step.action, 0.6))) return;
      panel.show(step, []);
    }
  }

  rewind();
  return {
    element: h(
      "div",
      {},
      panel.element,
      h("div", { class: "example-text" }, sentence, steps.length > 0 && toggle),
    ),

    async playSoon() {
      const request = requests;
      await pause(LOOK_MS);
      if (request === requests && !signal.aborted) await play();
    },
  };
}

/** @param {RulesSection} terms */
function termsSection({ title, items }) {
  const entries = items.flatMap(([label, text]) => [h("dt", {}, label), h("dd", {}, text)]);
  return section(title, h("dl", { class: "rule-list" }, ...entries));
}

/**
 * @param {Lessons} lessons
 * @param {RulesSection[]} terms what else holds in a run
 * @param {AbortSignal} signal
 * @param {import("../page/dom.js").Child} [notice]
 * @returns {View}
 */
export function rulesView({ rules, topics, pack }, terms, signal, notice) {
  const slot = h("div", { class: "example" });
  let shown = new AbortController();

  /** @param {Lesson} lesson */
  function choose(lesson) {
    shown.abort();
    shown = new AbortController();
    const timeline = unpackGame(pack, lesson.example ?? 0);
    const example = createExample(timeline, AbortSignal.any([signal, shown.signal]));
    fill(slot, example.element);
    items.forEach((item, at) => item.setAttribute("aria-current", String(topics[at] === lesson)));
    return example;
  }

  const items = topics.map((lesson) => {
    const show = button("Show me", () => {
      changeState({ topic: lesson.topic });
      choose(lesson).playSoon();
      slot.scrollIntoView({ block: "nearest" });
    });
    show.ariaLabel = `Show me: ${lesson.title}`;
    const title = h("div", {}, h("h2", {}, lesson.title), lesson.example !== null && show);
    return h("li", {}, title, h("p", {}, lesson.text));
  });
  choose(topics.find(({ topic }) => topic === currentState().topic) ?? topics[0]);
  const lessons = h("div", { class: "lessons" }, slot, h("ol", {}, ...items));
  const header = heading("The rules in force", rulesSummary(rules));
  return {
    title: "Rules",
    element: h("div", {}, header, notice, lessons, ...terms.map(termsSection)),
  };
}
