// The analysis board and the page of rules, on `kalah serve`.

import assert from "node:assert/strict";
import {
  PATIENT,
  PHONE,
  assertAccessible,
  assertOnScreen,
  follow,
  heading,
  holes,
  kalah,
  loggedGames,
  offered,
  pageTest,
  press,
  serve,
  settled,
  startGame,
  stores,
} from "./harness.mjs";

const SMALL = ["--pits", "4", "--stones", "3"];
kalah("match", "house:first", "house:greedy", "--games", "2", ...SMALL, "--out", "run", ...PATIENT);
const url = await serve("run", ...PATIENT);

/** Asserts that the board shows what `kalah solve` says of its position, which it returns. */
async function assertValues(page) {
  await settled(page);
  await page.locator(".values").getByText("(best)").first().waitFor();
  const position = await page.getByLabel("Position").inputValue();
  const { moves } = JSON.parse(kalah("solve", position, "--json"));
  const tags = await page.locator(".tag:is(.value, .better)").allInnerTexts();
  assert.deepEqual(
    tags.map((text) => Number(text.replace("−", "-"))),
    Object.values(moves),
  );
  return position;
}

pageTest("from a replay, a line is tried and then played on against a bot", async (page) => {
  const [game] = loggedGames("run");
  await page.goto(`${url}#/game/${game.id}/3`);
  await page.getByRole("link", { name: "Move 3" }).waitFor();
  const replayed = await holes(page);
  await follow(page, "this move");
  const branch = await assertValues(page);
  await assertAccessible(page);
  await page.locator(".values button", { hasText: "played" }).click();
  await assertValues(page);
  assert.deepEqual(await holes(page), replayed);

  await page.keyboard.press("ArrowLeft");
  await settled(page);
  await page.locator(".values button", { hasNotText: "played" }).first().click();
  const tried = await assertValues(page);
  assert.notDeepEqual(await holes(page), replayed);
  await page.reload();
  assert.equal(await assertValues(page), tried);
  const board = await holes(page);
  const address = page.url();
  await press(page, "Back to the game’s moves");
  assert.equal(await assertValues(page), branch);
  assert.equal(await page.locator(".moves .move").count(), game.moves.length);

  await page.goto(address);
  await page.getByRole("button", { name: "Back to the game’s moves" }).waitFor();
  await follow(page, "Play on from here");
  await startGame(page, {});
  await settled(page);
  assert.deepEqual(await holes(page), board);
  await offered(page).first().click();
  await page.locator(".move").nth(3).waitFor();
});

pageTest(
  "a typed position is valued, and a wrong one is explained",
  async (page) => {
    const setUp = async (text) => {
      await page.getByLabel("Position").fill(text);
      await press(page, "Set up");
    };
    await page.goto(`${url}#/analyse?position=1,2/0/2,1/0/s`);
    await assertValues(page);
    await setUp("1,x/0/2,1/0/s");
    await page.getByRole("alert").getByText('South\'s pit 2 is "x"').waitFor();
    await setUp(" 3, 0, 2 / 4 / 1, 5, 1 / 2 / N ");
    await page.getByText("North to move. If both play perfectly").waitFor();
    assert.equal(await assertValues(page), "3,0,2/4/1,5,1/2/n");
    await setUp("0,0/3/1,1/2/s");
    await page.getByText("North wins 4–3").waitFor();
    await page.goto(`${url}#/analyse?moves=9`);
    await page.getByText("Move 1 is illegal").waitFor();
  },
  { expected: /status of 422/, viewport: PHONE },
);

pageTest(
  "the rules are those of the game at hand, and are shown on the board",
  async (page) => {
    await page.goto(`${url}#/play`);
    await startGame(page, { "Kind of game": "manchester" });
    await settled(page);
    await follow(page, "Rules");
    await page.getByText("Every pit starts with 7 stones").waitFor();
    await press(page, "Show me: Swapping seats");
    await assertOnScreen(page.locator(".board"));
    await press(page, "Show me: A capture");
    const [before] = await stores(page);
    const sentence = await page.getByText(/^South sows .* captures/).innerText();
    await page.locator(".tag.captured").first().waitFor();
    assert.ok((await stores(page))[0] >= before + Number(/captures (\d+)/.exec(sentence)[1]));
    await press(page, "Before the move");
    assert.equal((await stores(page))[0], before);

    await follow(page, "Standings");
    await heading(page, "Standings");
    await follow(page, "Rules");
    await page.getByText("Every pit starts with 3 stones").waitFor();
    await page.getByText("Your game has other rules").waitFor();
  },
  { viewport: PHONE },
);
