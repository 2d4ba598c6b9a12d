// What a reader looks for in a run's pages is there, is true, and is still there after Back.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import {
  LAPTOP,
  PATIENT,
  PHONE,
  assertOnScreen,
  follow,
  heading,
  holes,
  kalah,
  loggedGames,
  pageTest,
  press,
  reportOf,
  writeBot,
} from "./harness.mjs";

const words = (line) => line.split(" ");
const results = (page) => page.locator(".games .verdict .name").allInnerTexts();
const KINDS = ["first", "greedy", "minimax:1", "minimax:2", "minimax:3", "minimax:4"];
const GROUPS = Array.from({ length: 18 }, (_, n) => `cs4701-project2-group-${n + 10}`);
const entrants = GROUPS.map((name, n) => `${name}=house:${KINDS[n % KINDS.length]}`);
kalah("tournament", ...entrants, ...words("--games 2 --pits 4 --stones 3 --out class"), ...PATIENT);
const CLASS = reportOf("class");

pageTest(
  "names are whole on a phone, and the address and the history hold a list's state",
  async (page) => {
    for (const view of ["cross", `bot/${GROUPS[0]}`, "games", ""]) {
      await page.goto(`${CLASS}#/${view}`);
      await page
        .locator(view === "cross" ? ".cross .name" : view ? ".games" : ".standings")
        .first()
        .waitFor();
      const cut = await page
        .locator("main .name")
        .evaluateAll((all) =>
          all.filter(
            (one) =>
              one.scrollWidth > one.clientWidth + 1 || one.scrollHeight > one.clientHeight + 3,
          ),
        );
      assert.equal(cut.length, 0, view);
    }
    assert.equal(
      await page.locator(".scroller").evaluate((it) => it.scrollWidth - it.clientWidth),
      0,
    );
    const { standings } = JSON.parse(kalah("standings", "class", "--json"));
    const ties = standings.filter((row) =>
      standings.some(({ points, rank }) => points === row.points && rank > row.rank),
    );
    assert.ok(ties.length > 0);
    assert.equal(await page.getByText("Wins the tie").count(), ties.length);
    await press(page, "Won");
    await page.getByRole("button", { name: "Forfeits" }).waitFor();
    await press(page, "Bot");
    await page.getByLabel("Find a bot").fill("GROUP-2");
    await page.reload();
    const names = page.locator(".standings .name");
    await names.first().waitFor();
    assert.deepEqual(await names.allInnerTexts(), GROUPS.slice(10));
    await page.getByLabel("Find a bot").fill("");

    await names.last().scrollIntoViewIfNeeded();
    const scrolled = await page.evaluate(() => scrollY);
    await names.last().click();
    await heading(page, GROUPS.at(-1));
    await page.goBack();
    await names.last().and(page.locator(":focus")).waitFor();
    assert.deepEqual(await names.allInnerTexts(), GROUPS);
    assert.ok(scrolled > 100 && (await page.evaluate(() => scrollY)) === scrolled);

    await follow(page, "Games");
    await press(page, "Next");
    await page.reload();
    await page.getByText("51–100 of 306 games").waitFor();
  },
  { viewport: PHONE },
);

pageTest(
  "a bot's losses stay its own, and a replay can be read and steered",
  async (page) => {
    const lost = loggedGames("class").find((game) => game.result === "south");
    await page.goto(`${CLASS}#/bot/${lost.north}`);
    await page.getByLabel("Show").selectOption("Losses");
    await page.reload();
    await follow(page, lost.id.slice(0, 8));
    await press(page, "Next move");
    await page.getByRole("slider").click();
    await assertOnScreen(page.locator(".caption"));
    await page.keyboard.press("f");
    assert.equal(await page.locator(".player-label.near .name").innerText(), lost.north);
    await press(page, "Previous move");
    await page.keyboard.press("Space");
    await press(page, "Pause");

    await page.setViewportSize(PHONE);
    const before = await holes(page);
    await page.locator(".move").last().click();
    await assertOnScreen(page.locator(".board"));
    assert.notDeepEqual(await holes(page), before);
    await follow(page, "all their games");
    await heading(page, `${lost.north} against ${lost.south}`);
    assert.equal(await page.getByLabel("Show").inputValue(), "loss");
    assert.deepEqual([...new Set(await results(page))], ["Lost"]);
  },
  { viewport: LAPTOP },
);

pageTest("a bot's page has each of its errors, and the time that it ran out of", async (page) => {
  const failing = writeBot(
    "failing",
    "failing",
    `(turn) => { if (turn.turn_id === 1) throw new Error("no opening book"); null.length; }`,
  );
  const stuck = writeBot(
    "stuck",
    "stuck",
    "() => { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20000); }",
  );
  const flags = words("--games 2 --openings start --start-time 1m --move-time");
  kalah("match", failing, "house:first", ...flags, "1m", "--out", "crashes");
  kalah("match", stuck, "house:first", ...flags, "400ms", "--out", "slow");
  await page.goto(`${reportOf("crashes")}#/bot/failing`);
  await page.getByText("Error: no opening book").waitFor();
  await page.getByText("TypeError").waitFor();
  await page.goto(`${reportOf("crashes")}#/games/house:first/failing?show=forfeit`);
  await heading(page, "house:first against failing");
  assert.deepEqual(await results(page), ["Won", "Won"]);
  await page.goto(`${reportOf("slow")}#/bot/stuck`);
  await page.getByRole("link", { name: "over 400 ms" }).waitFor();
});

pageTest("a match has one verdict, and a game with a swap one winner", async (page) => {
  const swapper = writeBot(
    "swapper",
    "swapper",
    `(turn) => turn.can_swap ? { type: "swap" } : { pit: turn.legal[0] }`,
  );
  const flags = words("--games 2 --openings start --pits 4 --pie after-move --out swap");
  const said = kalah("match", "house:minimax:4", swapper, ...flags, ...PATIENT);
  const game = loggedGames("swap").find(({ moves }) => moves.includes("swap"));
  await page.goto(reportOf("swap"));
  const verdict = await page.locator(".remarks p").last().innerText();
  assert.ok(said.replace(/\s+/g, " ").includes(verdict), verdict);
  assert.equal(await page.locator(".interval").count(), 0);
  await follow(page, "Games");
  await page
    .getByRole("row", { name: game.id.slice(0, 8) })
    .getByText(`${game[game.result]} won`)
    .waitFor();
  await page.goto(`${reportOf("swap")}#/game/${game.id}/${game.moves.length}`);
  const winner = page.locator(".player-label", { hasText: "wins" });
  assert.equal(await winner.locator(".name").innerText(), game[game.result]);
});

pageTest("many faults come in pages, whose games are in the published report", async (page) => {
  // A shell starts far sooner than Node, and the bot is started for every game.
  mkdirSync("clumsy");
  writeFileSync("clumsy/bot.toml", "run = ['sh', 'bot.sh']");
  writeFileSync(
    "clumsy/bot.sh",
    `read start; echo '{"type":"ready"}'; while read turn; do echo '{"type":"move"}'; done`,
  );
  const flags =
    "--games 430 --pits 2 --stones 3 --openings start --seed 42 --on-fault random-move --sandbox off";
  kalah(
    "tournament",
    "clumsy",
    "--against",
    "house:random",
    ...words(`${flags} --out graded`),
    ...PATIENT,
  );
  writeFileSync("rubric.toml", "version = 1\n[[part]]\nmeasure = 'fault-free'\npoints = 10\n");
  kalah("grade", "graded", "--rubric", "rubric.toml");
  kalah("publish", "graded", "--out", "public");
  const feedback = pathToFileURL(`graded/feedback/${readdirSync("graded/feedback")[0]}`).href;

  await page.goto(feedback);
  const faults = page.locator("section", { has: page.getByRole("heading", { name: "Faults" }) });
  await faults.getByRole("button", { name: "Next" }).click();
  await faults.getByText(/^26–50 of/).waitFor();
  assert.equal(await faults.locator("tbody tr").count(), 25);
  const link = await faults.locator("tbody a").first().getAttribute("href");
  await page.goto(`${page.url().replace(/=2$/, "=999")}`);
  await faults.getByText("(no replay)").first().waitFor();
  assert.equal(await faults.locator("tbody a").count(), 0);

  kalah("report", "public");
  await page.goto(`${reportOf("public")}${link}`);
  await page.locator(".board").waitFor();
  await follow(page, "Standings");
  await page.getByText("does not say where a random move stood in").waitFor();
  await follow(page, "Rules");
  await page.getByText("Withheld").waitFor();
});
