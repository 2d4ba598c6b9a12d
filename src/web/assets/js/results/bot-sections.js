// The sections of a bot's page.

import { moveName } from "../game/move-text.js";
import { figureRow, plainTable, section } from "../page/controls.js";
import { h } from "../page/dom.js";
import {
  capitalised,
  counted,
  duration,
  faultName,
  grouped,
  halves,
  percent,
} from "../page/format.js";
import { address } from "../page/links.js";
import { shareBar } from "./bars.js";
import { shadeOf } from "./scores.js";

/**
 * @param {MoveRef} moment
 * @param {string} text
 */
function moveLink({ game, turn }, text) {
  return h("a", { href: address("game", game, turn) }, text);
}

/**
 * @param {BotProfile} profile
 * @param {BotRow} bot
 */
function sampleNote({ games_read }, { games }) {
  return (
    games_read < games &&
    h("p", { class: "remarks" }, `From ${grouped(games_read)} of its ${counted(games, "game")}.`)
  );
}

/**
 * @param {BotProfile} profile
 * @param {BotRow} bot
 */
export function faultSection(profile, bot) {
  const boxes = profile.faults.map(({ reason, substituted, count, detail, first, mixed }) => {
    const cost = substituted
      ? `a random move stood in ${counted(count, "time")}`
      : `lost ${counted(count, "game")}`;
    const example = moveLink(first, count === 1 ? "See the game" : "See one of the games");
    const others = mixed && " These had several further causes. This is the first:";
    const title = h(
      "p",
      {},
      h("b", {}, capitalised(faultName(reason))),
      `: ${cost}. `,
      example,
      mixed && ".",
      others,
    );
    return h("div", { class: "notice bad" }, title, h("pre", {}, capitalised(detail)));
  });
  if (profile.build_detail && boxes.length === 0) {
    boxes.push(
      h(
        "div",
        { class: "notice bad" },
        h("p", {}, h("b", {}, "Did not build")),
        h("pre", {}, profile.build_detail),
      ),
    );
  }
  return boxes.length > 0 && section("Forfeits and faults", ...boxes, sampleNote(profile, bot));
}

/**
 * @param {BotProfile} profile
 * @param {BotRow} bot
 */
export function timeSection(profile, bot) {
  const { moves, total, slowest, slowest_at, slowest_timed_out, timeouts, limit, decades } =
    profile.time;
  if (!slowest_at) return false;
  /** @type {(label: string, count: number) => import("../page/dom.js").Child[]} */
  const line = (label, count) => [
    label,
    shareBar(count / (moves + timeouts)),
    percent(count, moves + timeouts),
  ];
  const used = decades.flatMap((count, decade) => (count ? [decade] : []));
  const bands = decades
    .map((count, decade) => {
      const band =
        decade === decades.length - 1
          ? `${duration(10 ** (decade + 1))} or more`
          : `under ${duration(10 ** (decade + 2))}`;
      return line(band, count);
    })
    .slice(used[0], (used.at(-1) ?? -1) + 1);
  if (timeouts > 0) bands.push(line("too long", timeouts));
  const figures = figureRow([
    ["Average move", moves ? duration(total / moves) : "–"],
    [
      "Slowest move",
      moveLink(slowest_at, `${slowest_timed_out ? "over " : ""}${duration(slowest)}`),
    ],
    ["Limit", limit === null ? "none" : duration(limit)],
  ]);
  const table = plainTable(
    "Time per move",
    [["Moves that took"], ["Share", "chart"], ["Percent", "number"]],
    bands,
  );
  return section("Time used", figures, table, sampleNote(profile, bot));
}

/** @param {BotProfile} profile */
export function qualitySection({ quality }) {
  if (!quality) return false;
  const { moves, exact_moves, best_moves, stones_lost, blunders, worst } = quality;
  const figures = figureRow([
    ["Best moves", percent(best_moves, exact_moves)],
    ["Stones lost per move", exact_moves ? (stones_lost / exact_moves).toFixed(2) : "–"],
    ["Blunders", grouped(blunders)],
  ]);
  const items = worst.map(({ at, played, best, lost, blunder }) => {
    const cost = `gives away ${counted(lost, "stone")}${blunder ? ` and ${blunder}` : ""}`;
    return h(
      "li",
      {},
      moveLink(at, `Move ${at.turn}, ${moveName(played)},`),
      ` ${cost}. Better was ${moveName(best)}.`,
    );
  });
  const basis = `Each move is compared with the best one. That could be worked out for ${grouped(exact_moves)} of its ${counted(moves, "move")}. A blunder is a move that turns a win into a draw or a loss, or a draw into a loss.`;
  return section(
    "Move quality",
    figures,
    items.length > 0 && h("ol", { class: "worst" }, ...items),
    h("p", { class: "remarks" }, basis),
  );
}

/**
 * @param {RunSummary} run
 * @param {number} bot
 * @param {(bot: number, opponent: number) => import("./scores.js").Score | undefined} scoreOf
 */
export function opponentSection({ order, bots }, bot, scoreOf) {
  const items = order.flatMap((opponent) => {
    const score = scoreOf(bot, opponent);
    if (!score) return [];
    const { name } = bots[opponent];
    const points = h(
      "span",
      { class: `points shade-${shadeOf(score)}` },
      `${halves(score.points)} / ${score.games}`,
    );
    const link = h(
      "a",
      { href: address("games", bots[bot].name, name) },
      h("span", { class: "name" }, name),
      " ",
      points,
    );
    return [h("li", {}, link)];
  });
  return (
    items.length > 0 &&
    section("Points against each opponent", h("ol", { class: "opponents" }, ...items))
  );
}
