// report.html, opened from a file.

import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import {
  HOSTILE_NAME,
  HOSTILE_NOTE,
  PATIENT,
  PHONE,
  assertAccessible,
  assertNoInjectedMarkup,
  heading,
  holes,
  kalah,
  loggedGames,
  pageTest,
  reportOf,
  stores,
  writeBot,
  writeHostileBot,
} from "./harness.mjs";

const clumsy = writeBot("clumsy", "clumsy", "() => ({ pit: 1 })");
const entrants = [writeHostileBot(), clumsy, "greedy=house:greedy", "deep=house:minimax:4"];
kalah(
  "tournament",
  ...entrants,
  "--pits",
  "4",
  "--stones",
  "3",
  "--games",
  "2",
  "--out",
  "run",
  ...PATIENT,
);
kalah("review", "run");
kalah("report", "run");
const games = loggedGames("run");
const REPORT = reportOf("run");
const between = (south, north) =>
  games.find((game) => game.south === south && game.north === north);

pageTest("the table leads to a game, whose last step shows the logged score", async (page) => {
  const game = between("greedy", "deep");
  await page.goto(REPORT);
  await page.getByRole("link", { name: "Cross-table" }).click();
  await page.getByRole("link", { name: "for greedy against deep" }).click();
  await page.getByRole("link", { name: game.id.slice(0, 8) }).click();
  await page.getByText("The position at the start").waitFor();
  assert.deepEqual(await holes(page), [3, 3, 3, 3, 0, 3, 3, 3, 3, 0]);
  for (const move of game.moves) {
    await page.keyboard.press("ArrowRight");
    assert.match(await page.locator(".caption").innerText(), new RegExp(`from pit ${move}`));
  }
  assert.deepEqual(await stores(page), game.scores);
  assert.ok(page.url().includes(`/${game.moves.length}?`));

  await page.getByRole("slider").fill("3");
  const third = await holes(page);
  await page.reload();
  await page.getByRole("link", { name: "Move 3" }).waitFor();
  assert.deepEqual(await holes(page), third);
});

pageTest("the standings are those of the run, and sort", async (page) => {
  const { standings } = JSON.parse(kalah("standings", "run", "--json"));
  const names = () => page.locator(".standings tbody .name").allTextContents();
  await page.goto(REPORT);
  await page.locator(".standings").waitFor();
  assert.deepEqual(
    await names(),
    standings.map((row) => row.bot),
  );
  assert.equal(
    await page.locator(".interval").count(),
    standings.filter((row) => row.rating).length,
  );
  await page.getByRole("button", { name: "Forfeits" }).click();
  assert.equal((await names())[0], "clumsy");
  await page.getByRole("button", { name: "Forfeits" }).click();
  assert.equal((await names()).at(-1), "clumsy");
});

pageTest("a hostile name and note stay text", async (page) => {
  await page.goto(REPORT);
  await page.getByRole("link", { name: HOSTILE_NAME }).click();
  await heading(page, HOSTILE_NAME);
  await assertNoInjectedMarkup(page);
  await page.goto(`${REPORT}#/game/${between(HOSTILE_NAME, "deep").id}/1`);
  assert.equal(await page.locator(".note").textContent(), HOSTILE_NOTE);
  await assertNoInjectedMarkup(page);
});

pageTest("a forfeit shows its ruling, and a blunder the better move", async (page) => {
  const forfeit = between("clumsy", "deep");
  await page.goto(`${REPORT}#/game/${forfeit.id}`);
  await page.getByText(forfeit.faults[0].detail.split("\n")[0]).waitFor();

  assert.match(await page.locator(".move").last().innerText(), /clumsy forfeits: illegal move/);

  await page.goto(`${REPORT}#/bot/${encodeURIComponent(HOSTILE_NAME)}`);
  await page.locator(".worst a").first().click();
  const verdict = await page.locator(".caption .remark").innerText();
  const [, better] = /^blunder.*Better was pit (\d)/.exec(verdict);
  assert.ok((await page.locator(".value-graph .flag").count()) > 0);
  const played = await holes(page);
  await page.getByRole("button", { name: "Show it" }).click();
  assert.match(
    await page.locator(".caption").innerText(),
    new RegExp(`^Instead.*from pit ${better}`),
  );
  assert.notDeepEqual(await holes(page), played);
  await page.keyboard.press("Enter");
  assert.deepEqual(await holes(page), played);

  await page.keyboard.press("Home");
  await page.getByRole("button", { name: "Go to move" }).click();
  assert.match(await page.locator(".caption .remark").innerText(), /^blunder/);
});

pageTest(
  "a feedback page replays its student's games, with nothing of a classmate's",
  async (page) => {
    writeFileSync(
      "rubric.toml",
      "version = 1\n[[part]]\nname = 'no faults'\nmeasure = 'fault-free'\npoints = 10\n",
    );
    kalah("grade", "run", "--rubric", "rubric.toml");
    const file = readdirSync("run/feedback").find((name) => name.startsWith("clumsy"));
    await page.goto(pathToFileURL(`run/feedback/${file}`).href);
    await page.getByRole("heading", { name: "Your games" }).waitFor();
    await assertAccessible(page);
    const links = await page.locator(".game-id").evaluateAll((all) => all.map((link) => link.href));
    assert.equal(links.length, 6);
    for (const link of links) {
      await page.goto(`${link}/2`);
      await page.locator("code", { hasText: link.split("/").at(-1) }).waitFor();
      await page.getByRole("link", { name: /^Move \d/ }).waitFor();
      assert.equal(await page.locator(".note, [title='Has a note']").count(), 0);
      assert.doesNotMatch(await page.locator("body").innerText(), /onerror/);
    }
  },
);

pageTest(
  "stones are sown one at a time",
  async (page) => {
    await page.goto(`${REPORT}#/game/${between("greedy", "deep").id}`);
    await page.getByLabel("Speed").selectOption("0.5");
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 3_600_000);
    await page.getByRole("button", { name: "Next move" }).dispatchEvent("click");
    const onBoard = new Set();
    for (let tick = 0; tick < 12; tick++) {
      onBoard.add((await holes(page)).reduce((sum, count) => sum + count));
      await page.clock.runFor(200);
    }
    assert.deepEqual([...onBoard], [21, 22, 23, 24]);
  },
  { reducedMotion: "no-preference" },
);

for (const [look, options] of [
  ["light", {}],
  ["dark, on a phone", { colorScheme: "dark", viewport: PHONE }],
]) {
  pageTest(
    `every view is accessible: ${look}`,
    async (page) => {
      const views = [
        ["", "Standings"],
        ["cross", "Cross-table"],
        ["games/deep/clumsy", "deep against clumsy"],
        ["bot/clumsy", "clumsy"],
        [`game/${between(HOSTILE_NAME, "deep").id}/3`, HOSTILE_NAME],
        ["rules", "The rules in force"],
      ];
      for (const [address, title] of views) {
        await page.goto(`${REPORT}#/${address}`);
        await heading(page, title);
        await assertAccessible(page);
      }
      await page.goto(`${REPORT}#/games`);
      assert.ok((await page.locator(".games .name").first().boundingBox()).width > 100);
      await page.goto(`${REPORT}#/game/nonsense`);
      await page.getByText("This page has no game nonsense").waitFor();
    },
    options,
  );
}

pageTest(
  "a large cross-table is crossed by keys",
  async (page) => {
    const bots = Array.from({ length: 22 }, (_, number) => `bot-${number}=house:random`);
    kalah("tournament", ...bots, "--games", "2", "--pits", "2", "--out", "large", ...PATIENT);
    const names = JSON.parse(kalah("standings", "large", "--json")).standings.map((row) => row.bot);
    await page.goto(`${reportOf("large")}#/cross`);
    await page.locator(".cross [tabindex='0']").focus();
    for (const key of ["End", "PageDown"]) await page.keyboard.press(key);
    await page.keyboard.press("Enter");
    await heading(page, `${names[20]} against ${names[21]}`);
    await page.goBack();
    await page.getByLabel("Find a row").selectOption(names[1]);
    await page.getByRole("link", { name: `for ${names[1]} against ${names[21]}` }).waitFor();
  },
  { viewport: PHONE },
);

pageTest(
  "the smallest and largest boards replay to the logged score",
  async (page) => {
    for (const [pits, stones] of [
      [1, 5],
      [16, 64],
    ]) {
      const run = `board-${pits}`;
      kalah(
        "match",
        "house:random",
        "house:greedy",
        "--games",
        "1",
        "--openings",
        "start",
        "--pits",
        pits,
        "--stones",
        stones,
        "--out",
        run,
        ...PATIENT,
      );
      const [game] = loggedGames(run);
      await page.goto(`${reportOf(run)}#/game/${game.id}/${game.moves.length}`);
      await page.locator(".board").waitFor();
      assert.deepEqual(await stores(page), game.scores);
    }
  },
  { viewport: PHONE },
);

pageTest(
  "without its script the page still has the standings",
  async (page) => {
    await page.goto(REPORT);
    assert.equal(await page.getByRole("cell", { name: HOSTILE_NAME }).count(), 1);
  },
  { javaScriptEnabled: false },
);

pageTest("byes and random moves are shown where there are any", async (page) => {
  const flags = ["--format", "swiss", "--rounds", "2", "--games", "2", "--on-fault", "random-move"];
  kalah("tournament", clumsy, "house:first", "house:greedy", ...flags, "--out", "odd", ...PATIENT);
  const columns = async (report) => {
    await page.goto(report);
    await heading(page, "Standings");
    const titles = await page.getByRole("columnheader").allInnerTexts();
    return titles.filter((title) => /byes|buchholz|random/i.test(title)).length;
  };
  assert.deepEqual([await columns(REPORT), await columns(reportOf("odd"))], [0, 3]);
  await assertAccessible(page);
});
