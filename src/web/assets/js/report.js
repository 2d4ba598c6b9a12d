// The page `report.html`.

import { startRouter } from "./page/router.js";
import { runRoutes } from "./results/routes.js";
import { embedded, embeddedGames } from "./sources/embedded.js";

export async function showReport() {
  const [summary, gameSource] = await Promise.all([embedded("run"), embeddedGames()]);
  startRouter(
    runRoutes({
      ...gameSource,
      live: false,
      run: () => summary,
      lessons: () => embedded("lessons"),
      meetings: () => embedded("meetings"),
      profile: async (bot) => (await embedded("profiles"))[bot],
    }),
  );
}
