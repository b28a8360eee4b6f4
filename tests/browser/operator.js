// A browser with the dashboard in it, and the moves of someone who uses it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { ADMIN_KEY, PATIENCE_MS } from "./cluster.js";

/** Any script error, breach of the content policy or call to another host fails the test that it happens in. */
export async function openBrowser() {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
  after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (line) => line.type() === "error" && !line.text().startsWith("Failed to load") && faults.push(line.text()),
  );
  page.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || faults.push(request.url()));
  afterEach(() => assert.deepEqual(faults.splice(0), []));

  return {
    page,
    /** @param {string} selector @param {string | RegExp} text */
    sees: (selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor(),
    /** @param {string} name */
    press: (name) => page.getByRole("button", { name, exact: true }).first().click(),
    /** Waits for the warning, and checks where it leads. @param {string | RegExp} text @param {string} runbook */
    async isWarned(text, runbook) {
      const link = page.locator("#warnings li", { hasText: text }).first().getByRole("link", { name: "Runbook" });
      assert.equal(await link.getAttribute("href"), `dashboard/${runbook}`);
    },
    /** Nothing in the page, or in the elements named, needs scrolling sideways. @param {string} selector */
    async fitsWidth(selector) {
      const overflowing = await page
        .locator(`html, ${selector}`)
        .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.id || it.tagName));
      assert.deepEqual(overflowing, []);
    },
    /** @param {string} name */
    async screenshot(name) {
      const fullPage = (await page.locator("dialog[open]").count()) === 0;
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage });
    },
  };
}

/** Calls a proxy, and gives the reply's JSON. Anything but a 2xx throws. @param {number} port */
export const apiAt =
  (port) =>
  /** @param {string} method @param {string} path @param {object | string} [body] @param {Record<string, string>} [headers] @returns {Promise<any>} */
  async (method, path, body, headers) => {
    const reply = await fetch(`http://127.0.0.1:${port}/v1/${path}`, {
      method,
      body: typeof body === "string" ? body : JSON.stringify(body),
      headers: { authorization: `Bearer ${ADMIN_KEY}`, "kidoku-consistency": "fresh", ...headers },
    });
    const text = await reply.text();
    assert.ok(reply.ok, `${method} ${path}: ${text}`);
    return text && JSON.parse(text);
  };

/** Repeats a check until it stops throwing. @template T @param {() => Promise<T>} check */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
