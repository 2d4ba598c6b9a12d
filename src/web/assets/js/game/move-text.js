// A move in words, and in marks on the board.

import { h } from "../page/dom.js";
import { capitalised, counted, duration, faultName } from "../page/format.js";

/** @param {Move} move a pit's number; 0 is a swap too */
export function moveName(move) {
  return move === 0 || move === "swap" ? "swap" : `pit ${move}`;
}

/**
 * @param {AppliedAction} step
 * @param {string} name
 */
export function moveSentence({ action, captured, swept }, name) {
  if (action.pit === 0) return `${name} swaps seats.`;
  const sowing = `${name} sows ${counted(action.path.length, "stone")} from pit ${action.pit}`;
  const gain = captured ? ` and captures ${captured}` : action.again ? " and moves again" : "";
  return `${sowing}${gain}.${swept ? ` The game ends with ${counted(swept, "stone")} left over.` : ""}`;
}

/** @param {MoveLoss} verdict */
export function verdictName({ blunder, exact }) {
  return blunder ? "blunder" : exact ? "slip" : "possible slip";
}

/**
 * @param {MoveLoss} verdict
 * @param {Action} better
 */
function verdictSentence(verdict, better) {
  const cost = `${verdict.exact ? "" : "an estimated "}${counted(verdict.lost, "stone")}`;
  const thrown = verdict.blunder ? ` and ${verdict.blunder}` : "";
  return ` This gives away ${cost}${thrown}. Better was ${moveName(better.pit)}. `;
}

/**
 * What is on record about a move besides the move itself.
 * @param {Step} step
 * @param {import("../page/dom.js").Child} [afterVerdict]
 */
export function moveDetails({ note, substitution, verdict, better }, afterVerdict) {
  return [
    note !== undefined && h("p", { class: "note" }, h("q", {}, note)),
    substitution &&
      h(
        "p",
        { class: "remark" },
        h("b", { class: "badge bad" }, "random move"),
        " ",
        capitalised(substitution.detail),
      ),
    verdict &&
      better &&
      h(
        "p",
        { class: "remark" },
        h("b", { class: verdict.blunder ? "badge bad" : "badge" }, verdictName(verdict)),
        verdictSentence(verdict, better),
        afterVerdict,
      ),
  ];
}

/** @param {Step} step */
export function timeTaken({ micros }) {
  return micros ? duration(micros) : "";
}

/**
 * A forfeit's first line is the ruling; evidence and advice follow it.
 * @param {ReplayFault} fault
 * @param {string} name
 */
export function rulingBox({ reason, detail, turn }, name) {
  const [sentence, ...evidence] = detail.split("\n");
  const when = turn > 0 ? ` on move ${turn}` : "";
  return h(
    "div",
    { class: "notice bad" },
    h(
      "p",
      {},
      h("b", {}, `${name} forfeits${when}: ${faultName(reason)}.`),
      " ",
      capitalised(sentence),
    ),
    evidence.length > 0 &&
      h(
        "details",
        { open: turn === 0 },
        h("summary", {}, "Details"),
        h("pre", {}, evidence.join("\n")),
      ),
  );
}

/**
 * What stays on the board after a move, so that it can be read without its motion.
 * @param {AppliedAction} step
 * @returns {Mark[]}
 */
export function marksOf({ action, captured, swept }) {
  const { from, path, capture, sweep, again } = action;
  if (path.length === 0) return [];
  /** @type {Mark[]} */
  const marks = [{ hole: from, kind: "sown" }, ...path.map((hole) => ({ hole, kind: "reached" }))];
  if (capture) {
    marks.push(...capture.from.map((hole) => ({ hole, kind: "captured", text: "taken" })));
    marks.push({ hole: capture.to, kind: "captured", text: `+${captured}` });
  }
  if (sweep) marks.push({ hole: sweep.to, kind: "swept", text: `+${swept} left` });
  if (again) marks.push({ hole: path[path.length - 1], kind: "again", text: "again" });
  return marks;
}
