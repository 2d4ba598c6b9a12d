// The size of a report for 100 bots and 49,500 games, and how soon a browser can use it.
//
//   npm --prefix .config ci
//   CHROMIUM=$(command -v chromium) node benches/report/measure.mjs KALAH RUN
//
// KALAH is a release binary. The tournament is played into the folder RUN, unless it is there.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../../tests/browser/pages/launch.mjs";

const LOADS = 5;
const KINDS = ["random", "greedy", "minimax:1", "minimax:2", "minimax:3", "minimax:4", "first"];

const [binary, run] = process.argv.slice(2);
const kalah = (...args) => execFileSync(binary, args, { stdio: ["ignore", "pipe", "inherit"] });

/** Milliseconds until an action's result has been painted. */
async function time(page, action, selector) {
  const began = performance.now();
  await action();
  await page.waitForFunction((wanted) => document.querySelector(wanted), selector);
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  return performance.now() - began;
}

const bots = Array.from({ length: 100 }, (_, n) => `bot-${n + 1}=house:${KINDS[n % KINDS.length]}`);
if (!existsSync(`${run}/report.html`)) kalah("tournament", ...bots, "--games", "10", "--out", run);
const began = performance.now();
const written = JSON.parse(kalah("report", run, "--json"));
console.log(written, `written in ${Math.round(performance.now() - began)} ms`);

const browser = await launchChromium();
const system = await browser.newBrowserCDPSession();
const loads = [];

/** Milliseconds of processor time in all the browser's processes; other load changes it little. */
async function processorTime() {
  const { processInfo } = await system.send("SystemInfo.getProcessInfo");
  return 1000 * processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

for (let load = 0; load < LOADS; load++) {
  const page = await browser.newPage();
  const click = (selector) => () =>
    page.evaluate((wanted) => document.querySelector(wanted).click(), selector);
  const before = await processorTime();
  loads.push({
    standings: await time(page, () => page.goto(pathToFileURL(written.report).href), ".standings"),
    "standings, processor time": (await processorTime()) - before,
    "cross-table": await time(page, click("nav a[href='#/cross']"), ".cross td a"),
    "a cell's games": await time(page, click(".cross td a"), ".game-id"),
    "a replay": await time(page, click(".game-id"), ".board"),
  });
  await page.close();
}
await browser.close();

for (const step of Object.keys(loads[0])) {
  const times = loads.map((load) => Math.round(load[step])).sort((one, other) => one - other);
  console.log(`${step}: median ${times[LOADS >> 1]} ms, slowest ${times.at(-1)} ms`);
}
