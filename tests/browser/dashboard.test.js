// The dashboard as an operator meets it. The tests run in order, on one cluster and one page.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ADMIN_KEY, startCluster } from "./cluster.js";
import { apiAt, eventually, openBrowser } from "./operator.js";

const PORT = Number(process.env.PORT ?? 17900);

const { page, sees, press, isWarned, fitsWidth, screenshot } = await openBrowser();
const { url, tokyo, stop } = await startCluster(
  PORT,
  "--set",
  `auth.admin_key=${ADMIN_KEY}`,
  "--set",
  "auth.app_key=app-key",
);
after(stop);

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
  await sees("#peer", /standby.*osaka-node0/);
  await sees("#link", "link up");
  await sees("#safeguards", /In syncosaka has every cart write.*WitnessNone.*BackupNone.*ClocksAgreed/);
});

test("a cut link shows, with the standby that it leaves behind", async () => {
  await tokyo("PUT", "/v1/admin/link", { state: "cut" });
  await tokyo("POST", "/v1/chats/dm:a,b/messages", { sender: "a", body: "one" });
  await sees("#link", /link cut.*[1-9]\d* pending/);
  await sees("#peer", "out of reach");
  await isWarned("The link is cut", "monitoring.md#kidokulinkdown");
  await isWarned("The standby, osaka, may lack", "monitoring.md#kidokustandbyoutofsync");
  await screenshot("cut");
  await tokyo("PUT", "/v1/admin/link", { state: "up" });
  await sees("#health", "Healthy");
});

test("a drill runs once it is confirmed", async () => {
  await press("Run a drill");
  await press("Cancel");
  assert.ok(await page.locator("#drill-report").isHidden());
  // A drill refuses to start while a shard is slow to answer.
  await eventually(async () => {
    await press("Run a drill");
    await Promise.all([page.waitForResponse("**/v1/admin/drill"), press("Cut the link")]);
    const verdict = page.locator("#drill-report .badge", { hasNotText: "running" });
    assert.equal(await verdict.textContent(), "passed");
  });
});

test("a split is shown while it is under way", async () => {
  const api = apiAt(PORT);
  // Splits wait for the link, so the page cannot miss them. If they outran the cut, more are asked for.
  const count = await eventually(async () => {
    const count = (await api("PUT", "admin/link", { state: "up" })).shards.length + 6;
    await api("PUT", "admin/shards", { count });
    assert.ok((await api("PUT", "admin/link", { state: "cut" })).shards.length < count - 1);
    return count;
  });
  await isWarned(new RegExp(`splitting: tokyo has \\d+ of ${count}`), "operations.md#a-split-that-stalls");
  await sees("#safeguards", new RegExp(`Shards\\d+ of ${count}`));
  await tokyo("PUT", "/v1/admin/link", { state: "up" });
  await sees("#safeguards", `Shards${count}no split is under way`);
});

test("one datacenter without keys needs no key and has no link, and says when it is gone", async (context) => {
  const alone = await startCluster(PORT + 30, "--datacenters", "tokyo");
  context.after(alone.stop);
  await page.goto(alone.url);
  await sees("#health", "Healthy");
  assert.ok((await page.locator("#link").isHidden()) && (await page.locator("#drill").isHidden()));
  await alone.stop();
  await isWarned("the proxy does not answer", "monitoring.md#kidokuproxydown");
});

test("every runbook, and every link that leads on from one, lands on its section without a key", async () => {
  await page.goto(url);
  /** @param {string} selector */
  const linksIn = (selector) =>
    page.locator(`${selector} a`).evaluateAll((all) => all.map((it) => /** @type {HTMLAnchorElement} */ (it).href));
  /** @type {typeof import("../../proxy/src/admin/dashboard/runbooks.js").RUNBOOKS} */
  const RUNBOOKS = await page.evaluate(
    async (module) => (await import(module)).RUNBOOKS,
    `${url}dashboard/runbooks.js`,
  );
  const runbooks = Object.values(RUNBOOKS).map((runbook) => `${url}dashboard/${runbook}`);
  const links = new Set([...runbooks, `${url}dashboard/dashboard.md`]);
  /** The ids in each page that has been visited. @type {Map<string, string[]>} */
  const sections = new Map();
  for (const link of links) {
    const [address, section] = link.split("#");
    if (!sections.has(address)) {
      assert.equal((await page.goto(address))?.status(), 200, address);
      sections.set(address, await page.locator(":is(h1, h2, h3, h4)[id]").evaluateAll((all) => all.map((it) => it.id)));
      if (address.endsWith(".md")) for (const further of await linksIn("body")) links.add(further);
    }
    assert.ok(section === undefined || sections.get(address)?.includes(section), `${link} names no heading`);
  }

  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto(`${url}dashboard/${RUNBOOKS.conflicts}`);
  await sees("h2:target, h3:target", "Conflicts");
  await fitsWidth("main");
});

test("the header leads to the manual and the API reference", async () => {
  for (const name of ["Manual", "API reference"]) {
    await page.goto(url);
    const address = (await page.locator("body > header a", { hasText: name }).getAttribute("href")) ?? "";
    assert.equal((await page.goto(url + address))?.status(), 200, name);
  }
});
