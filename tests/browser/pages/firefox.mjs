// One pass through the report, a replay, a game and the analysis board in Firefox.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchFirefox } from "./launch.mjs";
import { PATIENT, kalah, loggedGames, reportOf, serve } from "./programs.mjs";

const SMALL = ["--pits", "3", "--stones", "2", ...PATIENT];
const OFFERED = "button.hole[aria-disabled='false']";
const browser = await launchFirefox();
after(() => browser.close());

test("report, replay, play and analysis", async () => {
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.setDefaultTimeout(60_000);
  const click = (selector) => page.locator(selector).click();
  const texts = async (selector) => {
    await page.waitForSelector(selector);
    return page.$$eval(selector, (all) => all.map((one) => one.textContent));
  };
  const stores = async () => (await texts(".count.store")).map(Number);

  kalah("tournament", "a=house:first", "b=house:greedy", "--games", "2", "--out", "run", ...SMALL);
  const [game] = loggedGames("run");
  await page.goto(reportOf("run"));
  assert.deepEqual((await texts(".standings .name")).sort(), ["a", "b"]);
  await click("nav a[href='#/cross']");
  await click(".cross a[href='#/games/a/b']");
  await click(`a[href^='#/game/${game.id.slice(0, 8)}']`);
  await click("[aria-label='Last position']");
  assert.deepEqual(await stores(), game.scores);
  await click("[aria-label='First position']");
  await page.keyboard.press(" ");
  await page.waitForSelector(".caption a::-p-text(Move 2)");
  await page.evaluate(() => history.back());
  await page.waitForSelector(".game-id:focus");

  await page.goto(await serve(...SMALL));
  await click("button[type=submit]");
  while ((await page.waitForSelector(".match[aria-busy='false']")) && (await page.$(OFFERED))) {
    await click(OFFERED);
  }
  const [south, north] = await stores();
  assert.equal(south + north, 12);
  await click("main a[href^='#/analyse']");
  await click("[aria-label='Previous move']");
  await page.waitForSelector(".values ::-p-text(best)");
  assert.deepEqual(problems, []);
});
