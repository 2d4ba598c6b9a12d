// What the Chromium tests share. `browsers.rs` starts them in an empty folder.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { launchChromium, requirePackage } from "./launch.mjs";

export * from "./programs.mjs";

export const HOSTILE_NAME = "<img src=x onerror=alert(1)>";
export const HOSTILE_NOTE = "</script><script>alert(2)</script><b>bold</b>";
export const PHONE = { width: 360, height: 740 };
export const LAPTOP = { width: 1366, height: 650 };

const browser = await launchChromium();
after(() => browser.close());

/** A bot whose replies are what `choose`, the text of a function, makes of each turn. */
export function writeBot(folder, name, choose, onStart = "") {
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/bot.toml`, `name = '${name}'\nrun = ['node', 'bot.js']\n`);
  writeFileSync(
    `${folder}/bot.js`,
    `const say = (reply) => console.log(JSON.stringify(reply));
    require("readline").createInterface(process.stdin).on("line", async (line) => {
      const message = JSON.parse(line);
      if (message.type === "start") { ${onStart}; say({ type: "ready", reuse: true }); }
      if (message.type === "turn") say({ type: "move", turn_id: message.turn_id, ...(${choose})(message) });
    });`,
  );
  return folder;
}

export function writeHostileBot() {
  return writeBot(
    "hostile",
    HOSTILE_NAME,
    `(turn) => ({ pit: turn.legal[0], note: "${HOSTILE_NOTE}" })`,
  );
}

/** A test that also fails on a console error, a dialog that it does not await, or a request to anywhere else. */
export function pageTest(name, body, { expected, ...options } = {}) {
  test(name, async () => {
    const context = await browser.newContext({ reducedMotion: "reduce", ...options });
    context.setDefaultTimeout(60_000);
    const page = await context.newPage();
    const problems = [];
    page.on("console", (line) => line.type() === "error" && problems.push(line.text()));
    page.on("pageerror", (error) => problems.push(error.stack || error.message));
    page.on("dialog", (dialog) => {
      if (page.listenerCount("dialog") > 1) return;
      problems.push(`dialog: ${dialog.message()}`);
      dialog.dismiss();
    });
    page.on("request", (request) => {
      if (!/^(file:|http:\/\/127\.0\.0\.1:)/.test(request.url())) problems.push(request.url());
    });
    try {
      await body(page);
    } finally {
      await context.close();
      assert.deepEqual(
        problems.filter((problem) => !expected?.test(problem)),
        [],
      );
    }
  });
}

export async function assertAccessible(page) {
  await page.evaluate(requirePackage("axe-core").source);
  const { violations, passes } = await page.evaluate(() => window.axe.run());
  const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
  assert.deepEqual(found, [], page.url());
  assert.ok(passes.length > 10);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `${page.url()} is ${overflow} pixels too wide`);
}

export async function assertNoInjectedMarkup(page) {
  assert.equal(await page.locator("img, main script, b:text-is('bold')").count(), 0);
}

/** The stones in every hole, as a screen reader is told: South's pits and store, then North's. */
export async function holes(page) {
  const labels = await page.locator(".hole").evaluateAll((all) => all.map((one) => one.ariaLabel));
  return labels.map((label) => Number(/([\d,]+) stones?$/.exec(label)[1].replace(",", "")));
}

export async function stores(page) {
  const counts = await holes(page);
  return [counts[counts.length / 2 - 1], counts.at(-1)];
}

export const heading = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();
export const settled = (page) => page.locator("main [aria-busy='false']").waitFor();
export const offered = (page) => page.locator("button.hole[aria-disabled='false']");

/** Fills in the form that is shown, by its labels, and starts the game. */
export async function startGame(page, choices) {
  await page.getByRole("button", { name: "Start the game" }).waitFor();
  for (const [label, value] of Object.entries(choices)) {
    const control = page.getByLabel(label, { exact: true });
    if (!(await control.isVisible())) await page.getByText("Change the rules").click();
    const isChoice = await control.evaluate((element) => element.matches("select"));
    await (isChoice ? control.selectOption(value) : control.fill(`${value}`));
  }
  await press(page, "Start the game");
}

export async function assertOnScreen(locator) {
  const [top, bottom] = await locator.evaluate((element) => {
    const box = element.getBoundingClientRect();
    return [box.top, innerHeight - box.bottom];
  });
  assert.ok(
    top > -1 && bottom > -1,
    `${locator} is ${top} from the top, ${bottom} from the bottom`,
  );
}
