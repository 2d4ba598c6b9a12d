// One bot's page.

import { figureRow, heading, section } from "../page/controls.js";
import { fill, h, keepingFocus } from "../page/dom.js";
import { counted, grouped, halves, percent, signed } from "../page/format.js";
import { botNamed } from "../page/links.js";
import { faultSection, opponentSection, qualitySection, timeSection } from "./bot-sections.js";
import { createGameList } from "./game-list.js";
import { ratingRange } from "./bars.js";
import { scoreFinder } from "./scores.js";

/**
 * @param {BotRow} bot
 * @returns {[string, HTMLElement][]}
 */
function ratingFigure({ rating }) {
  if (!rating) return [];
  return [
    ["Rating", h("span", {}, signed(rating.elo), h("small", {}, ` likely ${ratingRange(rating)}`))],
  ];
}

/**
 * @param {RunSource} source
 * @param {string} name
 * @returns {Promise<View>}
 */
export async function botView(source, name) {
  const index = botNamed(source.run(), name);
  const [subtitle, details] = [h("span"), h("div")];

  async function describe() {
    const [profile, meetings] = await Promise.all([source.profile(index), source.meetings()]);
    const run = source.run();
    const bot = run.bots[index];
    fill(
      subtitle,
      `Rank ${bot.rank} of ${run.bots.length} · ${halves(bot.points)} point${bot.points === 1 ? "" : "s"} from ${counted(bot.games, "game")}`,
      bot.byes > 0 && ` and ${counted(bot.byes, "bye")}`,
    );
    const figures = figureRow([
      ["Score", percent(bot.wins + bot.draws / 2, bot.games)],
      ["Won", grouped(bot.wins)],
      ["Drawn", grouped(bot.draws)],
      ["Lost", grouped(bot.losses)],
      ["Forfeits", grouped(bot.forfeits)],
      ...ratingFigure(bot),
    ]);
    const pair = h(
      "div",
      { class: "side-by-side" },
      timeSection(profile, bot),
      qualitySection(profile),
    );
    const withheld = run.withheld && h("p", { class: "notice" }, run.withheld);
    const opponents = opponentSection(run, index, scoreFinder(meetings));
    keepingFocus(details, () =>
      fill(details, figures, withheld, faultSection(profile, bot), pair, opponents),
    );
  }

  const [list] = await Promise.all([
    createGameList(source, source.run().bots, { bot: index }),
    describe(),
  ]);
  return {
    title: name,
    element: h("div", {}, heading(name, subtitle), details, section("Games", list.element)),
    update: () => Promise.all([describe(), list.update()]),
  };
}
