// The form that starts a game.

import { choice, field, heading } from "../page/controls.js";
import { h } from "../page/dom.js";

/** @type {[setting: "capture" | "leftovers" | "pie" | "end_at_majority", label: string, options: [string, string][]][]} */
const RULE_CHOICES = [
  [
    "capture",
    "Capture",
    [
      ["needs-opposite", "If the facing pit has stones"],
      ["always", "Always"],
      ["never", "Never"],
    ],
  ],
  [
    "leftovers",
    "Leftovers go to",
    [
      ["owner", "Their owner"],
      ["finisher", "The side that ran out"],
    ],
  ],
  [
    "pie",
    "North may swap",
    [
      ["off", "Never"],
      ["after-turn", "After the first turn"],
      ["after-move", "After the first move"],
    ],
  ],
  [
    "end_at_majority",
    "The game ends",
    [
      ["false", "When a row is empty"],
      ["true", "Also at a majority"],
    ],
  ],
];

/**
 * @param {Lobby} lobby
 * @param {import("./server-game.js").Setup} first
 * @param {(setup: import("./server-game.js").Setup) => void} start
 */
export function setupForm({ bots, presets }, first, start) {
  /** @type {[string, string][]} */
  const candidates = [
    ["", "A person"],
    ...bots.map((name, bot) => /** @type {[string, string]} */ ([`${bot}`, name])),
  ];
  const seats = first.players.map((player) => choice(candidates, `${player ?? ""}`));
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
    const written = JSON.stringify(readRules());
    preset.value = presets.find(([, rules]) => JSON.stringify(rules) === written)?.[0] ?? "";
  }

  /** @param {Rules} rules */
  function writeRules(rules) {
    [pits.valueAsNumber, stones.valueAsNumber] = [rules.pits, rules.stones];
    RULE_CHOICES.forEach(([setting], index) => (selects[index].value = `${rules[setting]}`));
    namePreset();
  }

  const named = presets.map(([name]) => /** @type {[string, string]} */ ([name, name]));
  const preset = choice([...named, ["", "your own"]], "", (name) =>
    writeRules(new Map(presets).get(name) ?? readRules()),
  );
  [pits, stones, ...selects].forEach((control) => control.addEventListener("change", namePreset));
  writeRules(first.rules);

  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    start({
      rules: readRules(),
      players: seats.map(({ value }) => (value ? Number(value) : null)),
    });
  }
  const ruleFields = RULE_CHOICES.map(([, label], index) => field(label, selects[index]));
  return h(
    "form",
    { class: "setup", submit },
    heading("Play", "Against a bot or a person beside you, or seat two bots and watch."),
    h(
      "fieldset",
      {},
      h("legend", {}, "Players"),
      field("South, who moves first", seats[0]),
      field("North", seats[1]),
    ),
    h(
      "fieldset",
      {},
      h("legend", {}, "Rules"),
      field("Preset", preset),
      h("div", { class: "pair" }, field("Pits", pits), field("Stones", stones)),
      ...ruleFields,
    ),
    h("button", { type: "submit", class: "primary" }, "Start the game"),
  );
}
