// The form that starts a game.

import { button, choice, field, heading } from "../page/controls.js";
import { h } from "../page/dom.js";
import { address, withState } from "../page/links.js";
import { pointTab } from "../page/router.js";
import { rulesState, rulesSummary, sameRules } from "../rules/settings.js";
import { createSeatChoice } from "./seats.js";

/** @type {Record<string, string>} */
const PRESET_NAMES = {
  standard: "Standard",
  "empty-capture": "Capture even from an empty pit",
  finisher: "The finisher takes the rest",
  manchester: "Manchester, with a swap",
};

/** @type {[setting: "capture" | "leftovers" | "pie" | "end_at_majority", label: string, options: [string, string][]][]} */
const RULE_CHOICES = [
  [
    "capture",
    "A last stone in your own empty pit is a capture",
    [
      ["needs-opposite", "If the facing pit has stones"],
      ["always", "Always"],
      ["never", "Never"],
    ],
  ],
  [
    "leftovers",
    "Stones that are left at the end go to",
    [
      ["owner", "The player whose row they are in"],
      ["finisher", "The player who ran out of stones"],
    ],
  ],
  [
    "pie",
    "North may swap seats with South",
    [
      ["off", "Never"],
      ["after-turn", "After South’s whole first turn"],
      ["after-move", "After South’s first move"],
    ],
  ],
  [
    "end_at_majority",
    "The game ends",
    [
      ["false", "When a row is empty"],
      ["true", "Also when a store has over half the stones"],
    ],
  ],
];

/**
 * @param {Offer} lobby
 * @param {Rules} first
 */
function createRulesChoice({ presets }, first) {
  const [summary, learn] = [h("span"), h("a", {}, "How to play")];
  const [pits, stones] = [16, 64].map((max) =>
    h("input", { type: "number", min: 1, max, required: true }),
  );
  const selects = RULE_CHOICES.map(([, , options]) => choice(options, ""));

  /** @returns {Rules} */
  function readRules() {
    const [capture, leftovers, pie, majority] = selects.map((select) => select.value);
    return {
      pits: pits.valueAsNumber,
      stones: stones.valueAsNumber,
      capture,
      leftovers,
      pie,
      end_at_majority: majority === "true",
    };
  }

  function namePreset() {
    const rules = readRules();
    preset.value = presets.find(([, known]) => sameRules(known, rules))?.[0] ?? "";
    if (!pits.validity.valid || !stones.validity.valid) return;
    summary.textContent = `${rulesSummary(rules)} `;
    learn.href = withState(address("rules"), rulesState(rules));
    pointTab("rules", rulesState(rules));
  }

  /** @param {Rules} rules */
  function writeRules(rules) {
    [pits.valueAsNumber, stones.valueAsNumber] = [rules.pits, rules.stones];
    RULE_CHOICES.forEach(([setting], index) => (selects[index].value = `${rules[setting]}`));
    namePreset();
  }

  const named = presets.map(
    ([name]) => /** @type {[string, string]} */ ([name, PRESET_NAMES[name] ?? name]),
  );
  const preset = choice([...named, ["", "Your own rules"]], "", (name) =>
    writeRules(new Map(presets).get(name) ?? readRules()),
  );
  [pits, stones, ...selects].forEach((control) => control.addEventListener("change", namePreset));
  writeRules(first);
  const fields = h(
    "div",
    { class: "fields" },
    field("Kind of game", preset),
    h("div", { class: "pair" }, field("Pits a side", pits), field("Stones in a pit", stones)),
    ...RULE_CHOICES.map(([, label], index) => field(label, selects[index])),
  );
  const details = h("details", {}, h("summary", {}, "Change the rules"), fields);
  // A browser cannot point at a wrong number that is folded away.
  details.addEventListener("invalid", () => (details.open = true), true);
  return {
    element: h("fieldset", {}, h("legend", {}, "Rules"), h("p", {}, summary, learn), details),
    read: readRules,
  };
}

/**
 * @param {Offer} lobby
 * @param {Setup} first
 * @param {(setup: Setup) => void} start
 * @param {string[]} [takenOver] the seats' labels, if the game goes on from the analysis board
 */
export function setupForm(lobby, first, start, takenOver) {
  const labels = takenOver ?? ["South, who moves first", "North"];
  const seats = ["First", "Second"].map((which, player) =>
    createSeatChoice(lobby, labels[player], `${which} player’s name`),
  );
  const seat = (/** @type {Seat[]} */ chosen) =>
    seats.forEach((one, player) => one.write(chosen[player]));
  const seated = () => seats.map((one) => one.read());
  const rules = takenOver ? undefined : createRulesChoice(lobby, first.rules);
  seat(first.seats);

  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    start({ ...first, rules: rules?.read() ?? first.rules, seats: seated() });
  }
  return h(
    "form",
    { class: "setup", submit },
    takenOver
      ? heading("Play on", "The game goes on from the position on the analysis board.")
      : heading("Play", "Play against a bot or a person beside you, or choose two bots and watch."),
    h(
      "fieldset",
      {},
      h("legend", {}, "Players"),
      h("div", { class: "fields" }, ...seats.map((one) => one.element)),
      button("Change sides", () => seat(seated().toReversed())),
    ),
    rules?.element,
    h("button", { type: "submit", class: "primary" }, "Start the game"),
  );
}
