// The dashboard as an operator meets it. The tests run in order, on one cluster and one page.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { chromium } from "playwright-core";
import { ADMIN_KEY, startCluster } from "./cluster.js";

const PORT = Number(process.env.PORT ?? 17900);

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
const settings = [`auth.admin_key=${ADMIN_KEY}`, "auth.app_key=app-key", "insights.bot_per_minute=10"];
const { url, tokyo, osaka, stop } = await startCluster(PORT, ...settings.flatMap((setting) => ["--set", setting]));
after(() => Promise.all([browser.close(), stop()]));

const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
/** @type {string[]} */
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on(
  "console",
  (line) => line.type() === "error" && !line.text().startsWith("Failed to load") && faults.push(line.text()),
);
page.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || faults.push(request.url()));
afterEach(() => assert.deepEqual(faults.splice(0), []));

/** @param {string} selector @param {string | RegExp} text */
const sees = (selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
/** @param {string} name */
const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
/** @param {string} name */
const screenshot = async (name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
/** @param {string} user @param {string} item */
const order = (user, item) => tokyo("POST", "/v1/cart/requests", { user, item, timeout_seconds: 600 });

test("it loads without a key, and asks until it has the admin's", async () => {
  const reply = await page.goto(url);
  assert.match(reply?.headers()["content-security-policy"] ?? "", /default-src 'none'/);
  for (const [reason, key] of [
    ["kept in this tab", "wrong"],
    ["not accepted", "app-key"],
    ["needs the admin key", ADMIN_KEY],
  ]) {
    await sees("#key-dialog", reason);
    await page.fill("#key", key);
    await press("Open");
  }
  await sees("#health", "Healthy");
  await page.reload();
  await sees("#here", /tokyo.*2 of 2 shards serving.*cart home.*tokyo-node0/);
  await sees("#here", /deciding carts.*standby in sync/);
  await sees("#peer", /osaka-node0.*forwarding carts.*standby in sync/);
  await sees("#link", "link up");
});

test("a request whose worker fell silent is listed", async () => {
  await tokyo("PUT", "/v1/items/ticket", { executor: "external" });
  await order("\u202ecarol", "ticket");
  await tokyo("POST", "/v1/cart/claims", { lease_seconds: 0.1 }, { prefer: "wait=5" });
  await sees("#doubts", "\\u{202e}carol · 1 × ticket");
  await sees("#doubts h2", "1 in all");
});

test("a cut link shows, and so does the conflict that it leaves", async () => {
  await tokyo("PUT", "/v1/admin/link", { state: "cut" });
  await tokyo("POST", "/v1/chats/dm:a,b/messages", { sender: "a", id: 1, body: "one" });
  await osaka("POST", "/v1/chats/dm:a,b/messages", { sender: "b", id: 1, body: "other" });
  await sees("#link", /link cut.*[1-9]\d* pending/);
  await sees("#peer", "out of reach");
  await sees("#here", "standby not in sync");
  await screenshot("cut");
  await tokyo("PUT", "/v1/admin/link", { state: "up" });
  await sees("#conflicts", "In dm:a,b, message 1");
  await sees("#conflicts h2", "1 open");
  await page.getByRole("button", { name: "Dismiss" }).click();
  await sees("#conflicts", "No merge has left");
});

test("a drill runs once it is confirmed", async () => {
  await sees("#link", "link up");
  await press("Run a drill");
  await press("Cancel");
  assert.ok(await page.locator("#drill-report").isHidden());
  await press("Run a drill");
  await press("Cut the link");
  await sees("#drill-report", "passed");
  await page.emulateMedia({ colorScheme: "dark" });
  await screenshot("drill");
});

test("it fits a phone", async () => {
  await page.setViewportSize({ width: 390, height: 800 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await screenshot("phone");
});

test("one datacenter without keys needs no key and has no link, and says when it is gone", async (context) => {
  const alone = await startCluster(PORT + 50, "--datacenters", "tokyo");
  context.after(alone.stop);
  await page.goto(alone.url);
  await sees("#health", "Healthy");
  assert.ok((await page.locator("#link").isHidden()) && (await page.locator("#drill").isHidden()));
  await alone.stop();
  await sees("#health", "the proxy does not answer");
});
