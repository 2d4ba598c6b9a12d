// A student and a teacher on a real ladder.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import {
  assertAccessible,
  assertNoInjectedMarkup,
  HOSTILE_NAME,
  HOSTILE_NOTE,
  kalah,
  pageTest,
  PHONE,
  startKalah,
  stores,
} from "./harness.mjs";

writeFileSync("roster.csv", `student,id\nAda Lovelace,1\n${HOSTILE_NAME},2\n`);
const flags = "--port 0 --json --pits 4 --stones 3 --move-time 30s --start-time 1m --jobs 1";
const ladder = startKalah("ladder", "ladder", "--roster", "roster.csv", ...flags.split(" "));
await once(createInterface(ladder.stdout), "line");
const linkIn = (file) => /http:\S+/.exec(readFileSync(`ladder/${file}`, "utf8"))[0];

async function upload(page, label, files) {
  await page.getByRole("link", { name: "My bot" }).click();
  await page.getByLabel(label).setInputFiles(files);
  await page.getByRole("button", { name: "Upload" }).click();
}

pageTest("a student signs in, mends a bot, is ranked, replays and challenges", async (page) => {
  await page.goto(linkIn("invitations.csv"));
  await page.getByText("No upload has passed its check yet").waitFor();
  assert.doesNotMatch(page.url(), /#/);

  kalah("new", "python", "good");
  writeFileSync("bot.py", `import kalah\nraise SystemExit(${JSON.stringify(HOSTILE_NOTE)})\n`);
  await upload(page, "A zip, or all", ["bot.py", "good/kalah.py"]);
  await page.getByText("failed its check").waitFor();
  await page.getByText(HOSTILE_NOTE).first().waitFor();
  await assertNoInjectedMarkup(page);
  await assertAccessible(page);

  await upload(page, "whole folder", "good");
  await page.getByText("Its slowest move on the ladder's machine").waitFor();
  await page.getByRole("link", { name: "Leaderboard" }).click();
  await page.getByRole("row", { name: /^1 .* you/ }).waitFor();
  await assertAccessible(page);

  await page.getByRole("link", { name: "My bot" }).click();
  await page.getByLabel("Play two games").selectOption("house:greedy");
  await page.getByRole("button", { name: "Challenge" }).click();
  const game = page
    .getByRole("row", { name: /^Version 2 house:greedy/ })
    .getByText(/ to /)
    .first();
  const scores = (await game.textContent()).match(/\d+/g).map(Number);
  await page.setViewportSize(PHONE);
  await assertAccessible(page);
  await game.click();
  await page.getByRole("link", { name: "Replay this game" }).first().click();
  await page.locator(".hole").first().waitFor();
  await page.keyboard.press("End");
  assert.deepEqual(await stores(page), scores);
});

pageTest(
  "the teacher sees names and replaces a link",
  async (page) => {
    const old = linkIn("invitations.csv");
    await page.goto(linkIn("teacher-link.txt"));
    await page.getByRole("row", { name: HOSTILE_NAME }).getByText("no upload").waitFor();
    await assertNoInjectedMarkup(page);
    await assertAccessible(page);
    page.removeAllListeners("dialog").on("dialog", (dialog) => dialog.accept());
    await page.getByRole("row", { name: "Ada Lovelace" }).getByRole("button").click();
    const fresh = await page.locator("#link").textContent();

    await page.goto(old);
    await page.getByText("You are signed in as Teacher").waitFor();
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.getByText("has been replaced").waitFor();
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("Your personal link").fill(fresh);
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.getByText("The bot of Ada Lovelace").waitFor();
  },
  { expected: /401/ },
);
