// Playing on `kalah serve`.

import assert from "node:assert/strict";
import {
  HOSTILE_NAME,
  HOSTILE_NOTE,
  PHONE,
  assertAccessible,
  assertNoInjectedMarkup,
  holes,
  kalah,
  loggedGames,
  pageTest,
  serve,
  stores,
  writeHostileBot,
} from "./harness.mjs";

const PATIENT = ["--move-time", "1m", "--start-time", "1m"];
const url = await serve("--bot", writeHostileBot(), "--bot", "lowest=house:first", ...PATIENT);

async function start(page, choices, address = url) {
  await page.goto(address);
  for (const [label, value] of Object.entries(choices)) {
    const control = page.getByLabel(label, { exact: true });
    await (typeof value === "number" ? control.fill(`${value}`) : control.selectOption(value));
  }
  await page.getByRole("button", { name: "Start the game" }).click();
}

const settled = (page) => page.locator(".match[aria-busy='false']").waitFor();
const offered = (page) => page.locator("button.hole[aria-disabled='false']");

/** A person who always sows the lowest pit plays the same game as `house:first`. */
function scoresOfLowestPits(pits) {
  kalah(
    "match",
    "a=house:first",
    "b=house:first",
    "--games",
    "1",
    "--openings",
    "start",
    "--pits",
    pits,
    "--out",
    `pits-${pits}`,
    ...PATIENT,
  );
  return loggedGames(`pits-${pits}`)[0].scores;
}

pageTest("a whole game by clicks", async (page) => {
  await start(page, { North: HOSTILE_NAME });
  await settled(page);
  await assertAccessible(page);
  const notes = new Set();
  while (await offered(page).count()) {
    await offered(page).first().click();
    await settled(page);
    (await page.locator(".note").allTextContents()).forEach((note) => notes.add(note));
    await assertNoInjectedMarkup(page);
  }
  assert.deepEqual(await stores(page), scoresOfLowestPits(6));
  assert.deepEqual([...notes], [HOSTILE_NOTE]);
  assert.match(await page.locator(".caption").innerText(), /wins \d+–\d+/);
});

pageTest(
  "a whole game by keys alone, with a hint and an undo",
  async (page) => {
    await page.goto(url);
    await page.getByLabel("Pits").waitFor();
    await assertAccessible(page);
    for (const [label, key] of [
      ["North", "ArrowDown"],
      ["Pits", "4"],
    ]) {
      const focused = page.getByLabel(label, { exact: true }).and(page.locator(":focus"));
      for (let tabs = 0; tabs < 10 && !(await focused.count()); tabs++)
        await page.keyboard.press("Tab");
      await page.keyboard.press(key);
    }
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Player against lowest" }).waitFor();
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      await settled(page);
    };
    await press();
    const first = await holes(page);
    await press("h");
    assert.match(await page.locator(".caption").innerText(), /Hint: pit \d/);
    await press("ArrowRight", "ArrowRight", "Enter");
    assert.equal(await page.locator(".move .played").first().innerText(), "pit 2");
    await press("u");
    assert.deepEqual(await holes(page), first);
    while (await offered(page).count())
      await press(`${(await holes(page)).findIndex(Boolean) + 1}`);
    assert.deepEqual(await stores(page), scoresOfLowestPits(4));
    await assertAccessible(page);
  },
  { colorScheme: "dark", viewport: PHONE },
);

pageTest(
  "two people swap seats, and go on after the server has closed their game",
  async (page) => {
    await start(
      page,
      { North: "A person", Preset: "manchester" },
      await serve("--idle-time", "2s"),
    );
    await page.getByRole("button", { name: "South pit 1, 7 stones" }).click();
    await page.getByRole("button", { name: "Swap seats" }).click();
    await settled(page);
    assert.equal(await page.locator(".player-label.near .name").innerText(), "Player 2");
    await page.waitForTimeout(2500);
    await page.getByRole("button", { name: "North pit 7, 7 stones" }).click();
    await page.getByText("Player 1 sows 7 stones from pit 7").waitFor();
    assert.deepEqual(await stores(page), [1, 1]);
    assert.deepEqual(await page.locator(".seat-letter").allInnerTexts(), ["S", "N", "N"]);
  },
  { expected: /status of 410/ },
);

pageTest(
  "two bots are watched to the end",
  async (page) => {
    await start(page, { "South, who moves first": "lowest", North: "lowest", Pits: 2 });
    await page
      .locator(".caption")
      .getByText(/wins|draw/)
      .waitFor();
    assert.deepEqual(await stores(page), scoresOfLowestPits(2));
  },
  { reducedMotion: "no-preference" },
);

pageTest("a game outlasts a reload, until a new one is asked for", async (page) => {
  await start(page, { North: "lowest" });
  await offered(page).first().click();
  await page.locator(".move").nth(1).waitFor();
  await settled(page);
  const before = await holes(page);
  await page.reload();
  await settled(page);
  assert.deepEqual(await holes(page), before);
  await page.getByRole("button", { name: "New game" }).click();
  await page.reload();
  await page.getByRole("button", { name: "Start the game" }).waitFor();
});
