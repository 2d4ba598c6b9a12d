// The page that `kalah serve` shows. It asks every second whether the run has changed.

import { analysisView } from "./analysis/analysis-view.js";
import { h, pause } from "./page/dom.js";
import { address, currentState, withState } from "./page/links.js";
import { messageOf, messageView, startRouter } from "./page/router.js";
import { playView } from "./play/play-view.js";
import { savedGame } from "./play/server-game.js";
import { runRoutes } from "./results/routes.js";
import { rulesView } from "./rules/rules-view.js";
import { rulesIn, rulesState, sameRules } from "./rules/settings.js";
import { callApi, lessonsFor, serverSource } from "./sources/server.js";

const POLL_MS = 1000;

/**
 * The rules that the address names, which are those of the board that led here, or else the usual.
 * @param {Offer} lobby
 * @param {RunSummary | undefined} run
 * @param {AbortSignal} signal
 */
async function chosenRulesView(lobby, run, signal) {
  const own = savedGame()?.setup.rules;
  const rules = rulesIn(currentState()) ?? run?.rules ?? own ?? lobby.rules;
  /** @type {(other: Rules | undefined, whose: string) => import("./page/dom.js").Child} */
  const pointer = (other, whose) =>
    other &&
    !sameRules(other, rules) &&
    h(
      "p",
      { class: "notice" },
      `${whose} has `,
      h("a", { href: withState(address("rules"), rulesState(other)) }, "other rules"),
      ".",
    );
  const notices = h("div", {}, pointer(own, "Your game"), pointer(run?.rules, "The run"));
  const terms = run && sameRules(run.rules, rules) ? run.terms : [];
  return rulesView(await lessonsFor(rules), terms, signal, notices);
}

export async function showServer() {
  /** @type {SiteInfo} */
  const { has_run: hasRun, lobby } = await callApi("site");
  /** @type {RunStatus} */
  let status = hasRun ? await callApi("run") : { revision: "" };

  const source = serverSource(() => {
    if (!status.run) throw new Error(status.waiting);
    return status.run;
  });
  source.isStopped = () => status.stopped ?? false;
  /** @type {Record<string, Route>} */
  const routes = {};
  for (const [name, { tab, open }] of Object.entries(hasRun ? runRoutes(source) : {})) {
    routes[name] = {
      tab,
      open: (...args) =>
        status.run ? open(...args) : messageView("Waiting for the run", `${status.waiting}`),
    };
  }
  if (lobby) {
    // The server may have been started again with other bots.
    routes.play = {
      tab: "Play",
      open: async (_, signal) => playView((await callApi("site")).lobby ?? lobby, signal),
    };
    routes.analyse = { tab: "Analyse", open: (_, signal) => analysisView(lobby, signal) };
    routes.rules = {
      tab: "Rules",
      open: (_, signal) => chosenRulesView(lobby, status.run, signal),
    };
    source.rulesToAnalyse = () => source.run().rules;
    routes[""] ??= { open: routes.play.open };
  }
  const router = startRouter(routes);
  const banner = h("p", { class: "banner", role: "status" });
  document.querySelector("header")?.append(banner);

  /** Views know bots by their place, so they start anew when this changes. */
  const botList = () => JSON.stringify([status.waiting, status.run?.bots.map((bot) => bot.name)]);

  while (hasRun) {
    await pause(POLL_MS);
    try {
      const latest = await callApi(`run?after=${status.revision}`);
      banner.textContent = "";
      // A link that is drawn anew between the press and the release would lose the click.
      if (document.querySelector("main a:active")) continue;
      if (latest.revision === status.revision) continue;
      const before = botList();
      status = latest;
      await (botList() === before ? router.update() : router.reopen());
    } catch (error) {
      banner.textContent = messageOf(error);
    }
  }
}
