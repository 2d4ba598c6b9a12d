// `kalah serve` beside a tournament that is being played.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import {
  assertAccessible,
  kalah,
  loggedGames,
  pageTest,
  serve,
  startKalah,
  stores,
  writeBot,
} from "./harness.mjs";

pageTest("the table changes as games come in", async (page) => {
  await page.goto(await serve("run"));
  await page.getByText("The run has not begun").waitFor();

  // The bot holds the tournament up before its third game, until the gate is there.
  const gate = resolve("gate");
  const waiting = `globalThis.games = (globalThis.games ?? 0) + 1;
    while (games > 2 && !require("fs").existsSync(${JSON.stringify(gate)})) await new Promise((done) => setTimeout(done, 20))`;
  const bot = writeBot("gated", "gated", "(turn) => ({ pit: turn.legal[0] })", waiting);
  const limits = ["--move-time", "1m", "--start-time", "10m", "--sandbox", "off", "--jobs", "1"];
  const begin = () =>
    startKalah("tournament", bot, "house:greedy", "--games", "6", "--out", "run", ...limits);
  const tournament = begin();

  const points = async () =>
    (await page.locator("td.points").allTextContents()).map((text) =>
      Number(text.replace("½", ".5")),
    );
  await page.getByText("2 of 6 games played").waitFor();
  assert.equal(
    (await points()).reduce((sum, one) => sum + one),
    2,
  );
  assert.equal(await page.locator(".latest li").count(), 2);
  await page.locator(".latest-games .board").waitFor();
  await assertAccessible(page);

  tournament.kill("SIGKILL");
  await page.getByRole("status").getByText("This run has stopped").waitFor();
  assert.equal(await page.locator(".latest-games").count(), 0);
  const ended = once(begin(), "exit");
  await page.getByText("(67%) · playing").waitFor();
  await page.locator(".latest a").first().click();
  await page.getByRole("button", { name: "Last position" }).click();
  assert.deepEqual(await stores(page), loggedGames("run").at(-1).scores);
  await page.goBack();

  writeFileSync(gate, "");
  await page.getByText("6 games · finished").waitFor();
  assert.deepEqual(await ended, [0, null]);
  const { standings } = JSON.parse(kalah("standings", "run", "--json"));
  assert.deepEqual(
    await points(),
    standings.map((row) => row.points),
  );

  assert.equal(
    await page.locator(".announcement").innerText(),
    `${standings[0].bot} wins the tournament.`,
  );
  await page.locator(".interval").first().waitFor();
  assert.equal(await page.locator(".latest-games").count(), 0);

  await page.getByRole("link", { name: "gated", exact: true }).click();
  await page.getByText("Slowest move").waitFor();
  assert.equal(await page.locator(".games tbody tr").count(), 6);
});
