// The field that shows the analysis board's position, and takes a typed one.

import { field, problemBox } from "../page/controls.js";
import { fill, h } from "../page/dom.js";
import { messageOf } from "../page/router.js";
import { callApi } from "../sources/server.js";
import { analysisAddress } from "./line.js";

const HELP =
  "Write South’s pits, South’s store, North’s pits, North’s store, and s or n for who moves, with a / between them. Leave it empty for the start of a game.";

/** @param {Rules} rules */
export function createPositionForm(rules) {
  const input = h("input", { type: "text", spellcheck: "false", autocapitalize: "off" });
  const problem = h("div");

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const line = { rules, position: input.value.trim(), moves: [] };
    try {
      /** @type {BoardState} */
      const checked = await callApi("line", line);
      fill(problem);
      location.hash = analysisAddress({ ...line, rules: checked.rules }, []);
    } catch (error) {
      fill(problem, problemBox(messageOf(error)));
    }
  }

  const controls = h(
    "div",
    {},
    field("Position", input),
    h("button", { type: "submit" }, "Set up"),
  );
  return {
    element: h(
      "form",
      { class: "position", submit },
      controls,
      problem,
      h("p", { class: "remarks" }, HELP),
    ),

    /** @param {string} position */
    show(position) {
      input.value = position;
      fill(problem);
    },
  };
}
