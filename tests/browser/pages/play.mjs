// Playing on `kalah serve`.

import assert from "node:assert/strict";
import {
  HOSTILE_NAME,
  HOSTILE_NOTE,
  PATIENT,
  PHONE,
  assertAccessible,
  assertNoInjectedMarkup,
  follow,
  heading,
  holes,
  kalah,
  loggedGames,
  offered,
  pageTest,
  press,
  restart,
  serve,
  settled,
  startGame,
  stores,
  writeBot,
  writeHostileBot,
} from "./harness.mjs";

const url = await serve("--bot", writeHostileBot(), "--bot", "lowest=house:first", ...PATIENT);

async function start(page, choices, address = url) {
  await page.goto(address);
  await startGame(page, choices);
}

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
    await page.getByText("Change the rules").press("Enter");
    await page.getByRole("heading", { level: 1 }).focus();
    await assertAccessible(page);
    for (const [label, key] of [
      ["North", "ArrowDown"],
      ["Pits a side", "4"],
    ]) {
      const focused = page.getByLabel(label, { exact: true }).and(page.locator(":focus"));
      for (let tabs = 0; tabs < 10 && !(await focused.count()); tabs++)
        await page.keyboard.press("Tab");
      await page.keyboard.press(key);
    }
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Player against lowest" }).waitFor();
    const type = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      await settled(page);
    };
    await type();
    const first = await holes(page);
    await type("h");
    assert.match(await page.locator(".caption").innerText(), /Hint: pit \d/);
    await type("ArrowRight", "ArrowRight", "Enter");
    assert.equal(await page.locator(".move .played").first().innerText(), "pit 2");
    await type("u");
    assert.deepEqual(await holes(page), first);
    while (await offered(page).count()) await type(`${(await holes(page)).findIndex(Boolean) + 1}`);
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
      { North: "A person", "Kind of game": "manchester" },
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
    await start(page, { "South, who moves first": "lowest", North: "lowest", "Pits a side": 2 });
    await page
      .locator(".caption")
      .getByText(/wins|draw/)
      .waitFor();
    assert.deepEqual(await stores(page), scoresOfLowestPits(2));
  },
  { reducedMotion: "no-preference" },
);

pageTest("a game outlasts a reload, and is given up only after a question", async (page) => {
  await start(page, { North: "lowest" });
  await page.locator(".pit-number.playable").first().click();
  await page.locator(".move").nth(1).waitFor();
  await settled(page);
  assert.deepEqual(await page.locator(".store-label").allInnerTexts(), [
    "Your store",
    "North’s store",
  ]);
  const before = await holes(page);
  await page.reload();
  await settled(page);
  page.once("dialog", (dialog) => dialog.dismiss());
  await press(page, "New game");
  assert.deepEqual(await holes(page), before);
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "New game");
  await page.reload();
  await startGame(page, { North: "Easy: takes the most stones at once (house:greedy)" });
  await heading(page, "Player against Easy bot (house:greedy)");
});

pageTest("two people have names, choose who starts, and play a rematch", async (page) => {
  await page.goto(await serve("--max-games", "1"));
  await page.getByLabel("North", { exact: true }).selectOption("A person");
  await page.getByLabel("First player’s name").fill("Ada");
  await page.getByLabel("Second player’s name").fill("Bo");
  await press(page, "Change sides");
  await startGame(page, { "Pits a side": 1, "Stones in a pit": 2 });
  await heading(page, "Bo against Ada");
  await offered(page).click();
  await page.getByText("Ada wins 3–1").waitFor();
  await page.reload();
  await page.getByText("Ada wins 3–1").waitFor();
  await press(page, "Undo");
  await offered(page).click();
  await press(page, "Rematch");
  await heading(page, "Ada against Bo");
});

pageTest("keys reach every pit of a long row, and arrows go the way they point", async (page) => {
  await start(page, { North: "A person", "Pits a side": 16, "Stones in a pit": 2 });
  for (const keys of [[], ["1", "2"], ["ArrowRight", "ArrowRight", "Enter"], ["1", "Enter"]]) {
    for (const key of keys) await page.keyboard.press(key);
    await settled(page);
  }
  assert.deepEqual(await page.locator(".move .played").allInnerTexts(), [
    "pit 12",
    "pit 15",
    "pit 1",
  ]);
});

pageTest(
  "a game goes on with the code that began it, and a new one takes the new code",
  async (page) => {
    const talker = (name, note) =>
      writeBot(name, name, `(turn) => ({ pit: turn.legal[0], note: "${note}" })`);
    const [a, b] = [talker("a", "a, first"), talker("b", "b")];
    const address = await serve("--bot", a, ...PATIENT);
    const answer = async () => {
      await offered(page).first().click();
      await settled(page);
      const caption = await page.locator(".caption").innerText();
      return /^Player sows .* again/.test(caption) && !/other code/.test(caption)
        ? answer()
        : caption;
    };
    await start(page, { North: "a" }, address);
    assert.match(await answer(), /a, first/);
    await restart(address, "--bot", b, "--bot", a, ...PATIENT);
    assert.match(await answer(), /a, first/);

    talker("a", "a, edited");
    await page.reload();
    assert.match(await answer(), /a, first/);
    await restart(address, "--bot", a, ...PATIENT);
    assert.match(await answer(), /a has other code than when this game began/);
    await page.getByRole("main").getByRole("link", { name: "Analyse" }).click();
    await follow(page, "Play on from here");
    page.once("dialog", (dialog) => dialog.accept());
    await startGame(page, {});
    assert.match(await answer(), /a, edited/);

    writeBot("a", "a", "() => { throw new Error('out of ideas'); }");
    page.once("dialog", (dialog) => dialog.accept());
    await press(page, "New game");
    await startGame(page, {});
    await answer();
    await page.reload();
    await page.getByText("a forfeits on move 2: crash").waitFor();
    assert.match(await page.locator(".notice.bad").textContent(), /out of ideas/);
  },
  { expected: /status of (410|422)|ERR_CONNECTION/ },
);
