// A knockout on the projector.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { assertAccessible, kalah, pageTest } from "./harness.mjs";

const bots = ["minimax:4", "minimax:2", "greedy", "random", "first"].map((bot) => `house:${bot}`);
kalah("tournament", ...bots, ..."--format knockout --games 2 --move-time 1m --out cup".split(" "));

pageTest("the bracket gives nothing away, and ends by naming the winner", async (page) => {
  const winner = readFileSync("cup/standings.csv", "utf8").split("\n")[1].split(",")[1];
  await page.goto(pathToFileURL("cup/bracket.html").href);
  const scores = page.locator(".points:visible");
  for (let shown = 0; shown < 4; shown++) {
    assert.equal(await scores.count(), 2 * shown);
    assert.equal(await page.locator("#winner").isVisible(), false);
    await page.keyboard.press("PageDown");
    await scores.nth(2 * shown).waitFor();
    await page.reload();
  }
  await page.getByText(`${winner} wins the knockout`).waitFor();
  await assertAccessible(page);
});
