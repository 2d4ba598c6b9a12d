// The page that `kalah serve` shows. It asks every second whether the run has changed.

import { h, pause } from "./page/dom.js";
import { messageOf, messageView, startRouter } from "./page/router.js";
import { playView } from "./play/play-view.js";
import { runRoutes } from "./results/routes.js";
import { callApi, serverSource } from "./sources/server.js";

const POLL_MS = 1000;

export async function showServer() {
  /** @type {SiteInfo} */
  const { has_run: hasRun, lobby } = await callApi("site");
  /** @type {RunStatus} */
  let status = hasRun ? await callApi("run") : { revision: "" };

  const source = serverSource(() => {
    if (!status.run) throw new Error(status.waiting);
    return status.run;
  });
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
    routes.play = { tab: "Play", open: (_, signal) => playView(lobby, signal) };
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
