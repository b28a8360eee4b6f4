// The API reference at `/docs`, on a cluster that has keys. The tests run in order, on one page.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { ADMIN_KEY, PATIENCE_MS, startCluster } from "./cluster.js";

const PORT = Number(process.env.PORT ?? 17900);
const ADDRESS = `http://127.0.0.1:${PORT}/`;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
const keys = [
  `auth.admin_key=${ADMIN_KEY}`,
  "auth.app_key=app-key",
  "auth.read_key=read-key",
  "auth.metrics_key=metrics-key",
];
const { stop } = await startCluster(PORT, "--datacenters", "tokyo", ...keys.flatMap((key) => ["--set", key]));
after(() => Promise.all([browser.close(), stop()]));

const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
page.setDefaultTimeout(PATIENCE_MS);
/** Errors, breaches of the content security policy, and calls to anywhere else. @type {string[]} */
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on(
  "console",
  (line) => line.type() === "error" && !/status of 40[13]/.test(line.text()) && faults.push(line.text()),
);
page.on("request", (request) => request.url().startsWith(ADDRESS) || faults.push(request.url()));
afterEach(() => assert.deepEqual(faults.splice(0), []));

/** @param {string} selector @param {string | RegExp} text */
const sees = (selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
/** @param {string} name */
const screenshot = async (name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `reference-${name}.png`) });
/** @param {string} id */
async function visit(id) {
  await page.goto(`${ADDRESS}docs#${id}`);
  await page.locator(`nav a[aria-current][href="#${id}"]`).waitFor({ state: "attached" });
}

const reply = await fetch(`${ADDRESS}openapi.json`, { headers: { authorization: "Bearer read-key" } });
/** @type {import("../../proxy/src/admin/reference/openapi.js").OpenApi} */
const api = await reply.json();

test("it asks until it has a key that can read, and then follows the deep link", async () => {
  await page.goto(`${ADDRESS}docs#edit_message`);
  for (const [key, place, text] of [
    ["wrong", "#trouble", "does not know that key"],
    ["metrics-key", "#trouble", "needs the read, app or admin key"],
    ["read-key", "h2:focus", "Edit a message"],
  ]) {
    await page.getByLabel("Key", { exact: true }).fill(key);
    await page.keyboard.press("Enter");
    await sees(place, text);
  }
  await page.reload();
  await sees("h2:focus", "Edit a message");
  assert.ok(Math.abs((await page.locator("#edit_message").boundingBox())?.y ?? Infinity) < 2);
});

test("an operation shows its parameters, body, reply and errors, and links to its types", async () => {
  await visit("send_message");
  await screenshot("wide");
  await sees("#send_message dt", /^chatChatNamein the path$/);
  await sees("#send_message dt", /^senderUserrequired$/);
  for (const [fold, field] of [
    ["Request headers", "Idempotency-Key"],
    ["Reply 201", "edited_at"],
    ["Errors", "id_taken409"],
  ]) {
    await page.locator("#send_message summary", { hasText: fold }).click();
    await sees("#send_message details[open] dt:visible", field);
  }
  await page.locator("#send_message details[open]").getByRole("link", { name: "Reaction", exact: true }).click();
  await sees("h2:focus", /^Reaction$/);
  await page.goBack();
  await sees("h2:focus", "Send a message");
});

test("its curl commands work as they are shown", async () => {
  const replies = [];
  for (const name of ["put_chat", "send_message", "add_reaction", "list_reactors"]) {
    await visit(name);
    const command = await page.locator(`#${name} .request pre`).innerText();
    const env = { PATH: process.env.PATH, KIDOKU_KEY: "app-key" };
    replies.push((await promisify(execFile)("sh", ["-c", `${command} --fail`], { env })).stdout);
  }
  assert.deepEqual(JSON.parse(replies[3]), JSON.parse(await page.locator("#list_reactors .reply pre").innerText()));
});

test("the keyboard alone searches by name, path, field and error", async () => {
  for (const [words, heading] of [
    ["confirm order", "Sell every line of an order"],
    ["delete /pins", "Unpin a message"],
    ["lines_not_held", "Reserve lines as an order"],
    ["lost_stock", "StockOverwrittenConflict"],
  ]) {
    await page.keyboard.press("/");
    await page.keyboard.type(words);
    await page.keyboard.press("Enter");
    await sees("h2:focus", heading);
  }
  await page.keyboard.press("/");
  await page.keyboard.type("<b>no such thing");
  await sees("#found", "Nothing found");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  await sees("a:focus", "Introduction");
});

test("at a phone's width every page fits, has all its operations, and links only to what exists", async () => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  const places = new Set([
    ...api.tags.flatMap((tag) => tag["x-kidoku-operations"]),
    ...Object.keys(api.components.schemas).map((name) => `schema/${name}`),
  ]);
  const shown = [];
  for (const id of ["introduction", ...api.tags.map((tag) => `tag/${tag.name}`), "errors", "schemas"]) {
    await visit(id);
    const { width, sections, links, text } = await page.locator("main").evaluate((main) => {
      for (const fold of main.querySelectorAll("details")) fold.open = true;
      return {
        width: document.documentElement.scrollWidth,
        sections: [...main.querySelectorAll("section")].map((section) => section.id),
        links: [...main.querySelectorAll("a")].map((link) => link.hash.slice(1)),
        text: main.textContent ?? "",
      };
    });
    assert.equal(width, 360, id);
    assert.deepEqual(
      links.filter((link) => !places.has(link)),
      [],
      id,
    );
    assert.doesNotMatch(text, /undefined|\[object /, id);
    shown.push(...sections);
  }
  assert.deepEqual(shown, [...places]);
});

test("on a phone the contents fold away, and dark mode is dark", async () => {
  await page.getByText("Contents", { exact: true }).click();
  await page.getByRole("link", { name: "Orders", exact: true }).click();
  await sees("h1:focus", "Orders");
  assert.equal(await page.locator("#contents").isVisible(), false);
  const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.ok(
    background.match(/\d+/g)?.every((channel) => Number(channel) < 50),
    background,
  );
  await screenshot("phone-dark");
});
