// An operator clears up after a forced failover. The tests run in order, on one cluster and one page.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startCluster } from "./cluster.js";
import { apiAt, eventually, openBrowser } from "./operator.js";
import { ARABIC, BIG, CONFLICTS, DOUBTS, FINE, LONG, MARKUP, splitBrain } from "./split-brain.js";

const PORT = Number(process.env.PORT ?? 17900);
const ATTEMPT = { timeout: 5000 };

const { page, sees, press, isWarned, fitsWidth, screenshot } = await openBrowser();
after((await startCluster(PORT)).stop);
const [tokyo, osaka] = [apiAt(PORT), apiAt(PORT + 1)];
before(() => splitBrain(tokyo, osaka));

/** @param {string} card */
const subjectsIn = (card) =>
  page.locator(`${card} td button`).evaluateAll((all) => all.map((it) => it.dataset.subject));
const focused = () => page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent);
/** @returns {Promise<{id: string}[]>} */
const doubts = async () => (await osaka("GET", "cart/requests?status=in_doubt")).requests;
/** @param {string} id @param {string} to */
const settleElsewhere = (id, to) => eventually(() => tokyo("POST", `cart/requests/${id}/transitions`, { to }));
/** @param {string} id */
const statusOf = async (id) => (await osaka("GET", `cart/requests/${id}`)).status;

/** Opens the review of the row with this text, on whichever of the two pages it is. @param {string} card @param {string} text */
async function review(card, text) {
  if (await page.locator("#review").isVisible()) await press("Close");
  const row = page.locator(`${card} tr`, { hasText: text }).first();
  // A page that is slow to turn may take the row away again, so the click is part of what is repeated.
  await eventually(async () => {
    if (await page.locator("#review").isVisible()) return;
    await page.mouse.move(0, 0);
    if (!(await row.isVisible())) await page.locator(`${card} nav button:not([aria-disabled])`).click(ATTEMPT);
    await row.getByRole("button").click(ATTEMPT);
  });
  await sees("#review legend", "What to do");
}

/** @param {string | RegExp} name */
const choose = (name) => page.getByRole("radio", { name }).first().check();

/** @param {string | RegExp} name */
async function confirm(name) {
  await choose(name);
  await press("Confirm");
  await sees("#review-outcome", "Done");
}

test("what a forced failover left is counted, with its runbooks", async () => {
  await page.goto(`http://127.0.0.1:${PORT + 1}/`);
  await isWarned(`${DOUBTS} requests in doubt`, "operations.md#requests-in-doubt");
  await isWarned(`${CONFLICTS} conflicts wait`, "operations.md#conflicts");
  await sees("#here h2", /osaka.*cart home/);
  await sees("#conflicts td", /./);
  await screenshot("after-failover");
});

test("paging reaches every one of them", async () => {
  for (const [card, noun, total] of /** @type {const} */ ([
    ["#doubts", "requests", DOUBTS],
    ["#conflicts", "conflicts", CONFLICTS],
  ])) {
    await sees(`${card} nav`, "page 1");
    const first = await subjectsIn(card);
    await press(`Next page of ${noun}`);
    await sees(`${card} nav`, "page 2");
    assert.equal(new Set([...first, ...(await subjectsIn(card))]).size, total);
    await press(`Previous page of ${noun}`);
    await sees(`${card} nav`, "page 1");
    assert.deepEqual(await subjectsIn(card), first);
  }
});

test("users' text stays text, and long names fit a phone in the dark", async () => {
  await sees("#doubts tr", `${MARKUP} wants 1 × ticket`);
  await sees("#doubts tr", "\\u{202e}carol");
  assert.equal(
    await page.locator("#doubts bdi", { hasText: ARABIC }).evaluate((it) => getComputedStyle(it).direction),
    "rtl",
  );
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  await sees("#items tr", LONG);
  await fitsWidth(".card");
  await screenshot("phone");
  for (const [name, text] of [
    ["long", LONG],
    ["message", "message 1 "],
  ]) {
    await review("#conflicts", text);
    await fitsWidth("#review");
    await screenshot(`phone-${name}`);
  }
  await sees("#review pre", "<img src=x");
  assert.equal(await page.locator(":is(main, dialog) img").count(), 0);
  await page.setViewportSize({ width: 1280, height: 900 });
  await page.emulateMedia({ colorScheme: "light" });
  await press("Close");
});

test("a keyboard alone settles a doubt, and nothing changes before it is confirmed", async () => {
  const [first, second] = await doubts();
  await page.reload();
  await page.mouse.move(0, 0);
  await sees("#doubts tr", first.id);
  await eventually(async () => {
    await page.keyboard.press("Tab");
    assert.equal(await focused(), `Review request ${first.id}`);
  });
  await page.keyboard.press("Enter");
  await sees("#review-case", `"seat": ${BIG}`);
  await sees("#review-choices", /buyer is told that it succeeded.*buyer is told that it failed.*cut off returns/);
  for (const key of ["Enter", "Tab", "Tab", "ArrowDown"]) await page.keyboard.press(key);
  await screenshot("doubt");
  assert.equal(await statusOf(first.id), "in_doubt");
  await page.keyboard.press("Enter");
  await sees("#review-outcome", "Done: Settle it as failed");
  assert.equal(await statusOf(first.id), "failed");

  await page.keyboard.press("Enter");
  await sees("#review-case", second.id);
  await page.keyboard.press("Escape");
  await eventually(async () => assert.equal(await focused(), `Review request ${second.id}`));
});

test("the focus follows its row through a refresh, and never passes to another", async () => {
  const [first, second] = await doubts();
  await page.keyboard.press("Tab");
  await settleElsewhere(first.id, "failed");
  await page.locator("#doubts tr", { hasText: first.id }).waitFor({ state: "detached" });
  assert.equal(await focused(), `Review request ${second.id}`);
  await settleElsewhere(second.id, "failed");
  await page.locator("#doubts tr", { hasText: second.id }).waitFor({ state: "detached" });
  assert.ok(await page.evaluate(() => document.activeElement?.matches("#doubts > div")));
});

test("a button stays under the pointer while rows go and warnings come and go", async () => {
  const [first, second] = await doubts();
  const button = page.getByRole("button", { name: `Review request ${second.id}` });
  await button.hover();
  const { y } = (await button.boundingBox()) ?? assert.fail();
  const hasStayed = async () => assert.ok(Math.abs(((await button.boundingBox())?.y ?? 0) - y) < 2);
  await settleElsewhere(first.id, "failed");
  await sees("#doubts tr", "no longer listed");
  await hasStayed();
  await osaka("PUT", "admin/link", { state: "cut" });
  await sees("#warnings", "The link is cut");
  await hasStayed();
  await osaka("PUT", "admin/link", { state: "up" });
  await sees("#health", "2 warnings");
  await hasStayed();
  await page.mouse.move(0, 0);
  await page.locator("#doubts .gone").waitFor({ state: "detached" });
});

test("what another operator settled meanwhile is said in place", async () => {
  const [{ id }] = await doubts();
  await review("#doubts", id);
  await choose("as failed");
  await settleElsewhere(id, "succeeded");
  await sees("#review-outcome", "settled meanwhile, as succeeded");
  await sees("#review-case", id);
  assert.ok(await page.getByRole("button", { name: "Confirm" }).isDisabled());
});

test("a failed call is said in place, the choice stays, and it can be repeated", async () => {
  const [{ id }] = await doubts();
  await review("#doubts", id);
  await choose("as succeeded");
  await page.route("**/v1/batch", (route) =>
    route.request().postData()?.includes("transitions") ? route.abort() : route.fallback(),
  );
  await press("Confirm");
  await sees("#review-outcome", "may not have gone through");
  await page.unroute("**/v1/batch");
  await press("Confirm");
  await sees("#review-outcome", "Done");
  assert.equal(await statusOf(id), "succeeded");
});

test("the rest of the doubts are settled one after another", async () => {
  for (const { id } of await doubts()) {
    await press("Review the next");
    await sees("#review-case", id);
    await confirm("as failed");
  }
  await press("Review the next");
  await page.mouse.move(0, 0);
  await sees("#doubts", "Every worker has reported");
  assert.ok(await page.locator("#review").isHidden());
});

test("both messages are shown, and the lost one is sent again with every digit", async () => {
  await review("#conflicts", `message ${BIG} `);
  for (const title of ["Kept", "Gave way"])
    await sees("#review .side", new RegExp(`${title}Id${BIG}.*"ref": ${BIG}`, "s"));
  await sees("#review-choices", "no expiry of its own");
  await choose("Send the one");
  await page.getByLabel("New id").fill("1");
  await press("Confirm");
  await sees("#review-outcome", "refused");
  await screenshot("message");
  await page.getByLabel("New id").fill("9007199254740995");
  await confirm("Send the one");
  const history = await (await fetch(`http://127.0.0.1:${PORT + 1}/v1/chats/dm:ann,bob/messages?after=100`)).text();
  for (const user of ["ann", "bob"]) {
    assert.ok(history.includes(`{"by":"${user}","ref":${BIG},"share":${FINE}}`), history);
  }
});

test("a reply that gave way goes back into its thread", async () => {
  await review("#conflicts", "message 77 ");
  await confirm("Send the one");
  /** @type {{messages: {body: string}[]}} */
  const { messages } = await osaka("GET", "chats/dm:ann,bob/threads/50/messages");
  assert.deepEqual(messages.map(({ body }) => body).sort(), ["reply of ann", "reply of bob"]);
});

test("an oversold item is mended by taking a sale back", async () => {
  await review("#conflicts", "jacket is 1 beyond");
  await sees("#review-case", /Stock1.*In all2.*Sold2/);
  await screenshot("oversold");
  await confirm("Return 1 × jacket sold to bob");
  const { stock, sold, oversold } = await osaka("GET", "items/jacket");
  assert.deepEqual({ stock, sold, oversold }, { stock: 1, sold: 1, oversold: 0 });
});

test("a choice that no longer fits is dropped, and the new figures are shown", async () => {
  const path = `items/${encodeURIComponent(LONG)}`;
  await review("#conflicts", LONG);
  await choose("Raise the stock by 1");
  await osaka("PUT", path, { on_hand: 0 });
  await sees("#review-choices", "Raise the stock by 2");
  assert.equal(await page.locator("#review :checked").count(), 0);
  await choose("Dismiss it");
  await osaka("PUT", path, { on_hand: 1 });
  await sees("#review-choices", "Raise the stock by 1");
  assert.equal(await page.locator("#review :checked").count(), 0);
  await osaka("PUT", path, { on_hand: 0 });
  await sees("#review-choices", "Raise the stock by 2");
  await confirm("Release 1");
  await confirm("Raise the stock by 1");
  await eventually(async () => {
    const { stock, held } = await osaka("GET", path);
    assert.deepEqual({ stock, held }, { stock: 1, held: 1 });
  });
});

test("a restock that comes between the last look and the change is not overwritten", async () => {
  /** @param {string} method @param {string} path @param {object} [body] */
  const item = async (method, path, body) =>
    (await osaka("POST", "batch", { requests: [{ method, path: `/v1/items/..${path}`, body }] })).responses[0].body;
  await review("#conflicts", "stock_overwritten");
  await choose("Set the stock");
  await page.route("**/v1/batch", async (route) => {
    if (route.request().postData()?.includes('"PUT"')) await item("POST", "/restock", { quantity: 500 });
    await route.fallback();
  });
  await press("Confirm");
  await sees("#review-outcome", "has changed since you chose");
  await page.unrouteAll({ behavior: "wait" });
  assert.equal((await item("GET", "")).stock, 550);
});

test("an overwritten stock is set again, even of an item named ..", async () => {
  await review("#conflicts", "stock_overwritten");
  await sees("#review-case", /KeptStock50Gave wayStock70/);
  await choose("Set the stock");
  await screenshot("overwritten");
  await confirm("Set the stock");
  const { responses } = await osaka("POST", "batch", { requests: [{ method: "GET", path: "/v1/items/.." }] });
  assert.equal(responses[0].body.stock, 70);
});

test("a sale under an order that does not have it is returned", async () => {
  await review("#conflicts", "order_incomplete");
  await sees("#review-case", /Statusconfirmed.*Sold, not ordered1 × cap/);
  await screenshot("order");
  await confirm("Return 1 × cap");
  assert.equal((await osaka("GET", "items/cap")).sold, 1);
});

test("a request that ran or was settled twice shows both outcomes, and is dismissed", async () => {
  for (const kind of ["request_ran_twice", "request_settled_twice"]) {
    await review("#conflicts", kind);
    for (const outcome of ["succeeded", "failed"]) await sees("#review .side", `Outcome${outcome}`);
    await screenshot(kind);
    await confirm("Dismiss it");
  }
});

test("a conflict that another operator dismissed says so, and the last ones leave it healthy", async () => {
  await review("#conflicts", "message 1 ");
  /** @type {{conflicts: {id: string, kind: string}[]}} */
  const { conflicts } = await tokyo("GET", "admin/conflicts");
  for (const { id, kind } of conflicts) if (kind === "message_id") await tokyo("DELETE", `admin/conflicts/${id}`);
  await sees("#review-outcome", "dismissed meanwhile");
  await eventually(async () => assert.equal((await osaka("GET", "admin/conflicts")).conflicts.length, 1));
  await press("Review the next");
  await sees("#review-title", "An order disagrees");
  await confirm("Dismiss it");
  await press("Close");
  await sees("#health", "Healthy");
});
