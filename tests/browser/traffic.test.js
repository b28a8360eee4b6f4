// The dashboard's figures against a known load, on four proxies in two datacenters. The tests run in order.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { eventually, openBrowser } from "./operator.js";
import { startProcesses } from "./processes.js";

const PORT = Number(process.env.PORT ?? 17900) + 60;
const MARKUP = `<img src=x onerror="alert(1)">`;
const WINDOW_MS = 5000;

const { page, sees, isWarned, screenshot } = await openBrowser();
// The delay gives a global read a latency beside which this machine's own noise is small.
const cluster = await startProcesses(PORT, ["link.delay=170ms", "insights.bot_per_minute=12"]);
after(cluster.stop);
const { call } = cluster;

await page.goto(`http://127.0.0.1:${PORT}/`);

/** NaN for a gap. A time is in milliseconds. */
const figure = (text = "") => Number.parseFloat(text.replace(/[≥,]/g, "")) * (text.endsWith(" s") ? 1000 : 1);

/** A card's newest values. @param {string} card */
const figures = async (card) => (await page.locator(`${card} .legend b`).allTextContents()).map(figure);

/**
 * Makes twenty calls a second for the rest of a test, and keeps its own record of them.
 * @param {import("node:test").TestContext} context @param {(turn: number) => Promise<Response>} send
 */
function startLoad(context, send) {
  /** @type {{ended: number, took: number, reply: Response}[]} */
  const calls = [];
  const began = performance.now();
  let [turn, underWay] = [0, 0];
  const timer = setInterval(async () => {
    // On a busy machine the load gives way, rather than pile up.
    if (underWay === 16) return;
    const sent = performance.now();
    underWay += 1;
    // A call that a killed proxy leaves unanswered is no part of the record.
    const reply = await send(turn++).catch(() => null);
    underWay -= 1;
    if (reply) calls.push({ ended: performance.now(), took: performance.now() - sent, reply });
  }, 50);
  context.after(() => clearInterval(timer));
  return {
    /** The calls that ended in the last window, once the load has run for that long. */
    recent() {
      assert.ok(performance.now() - began > WINDOW_MS, "the load has only just begun");
      return calls.filter(({ ended }) => ended > performance.now() - WINDOW_MS);
    },
    /**
     * The lowest and highest rate that a proxy can have counted in a window that began after `since`.
     * Both are twenty, unless the machine is so busy that the load falters.
     * @param {number} since
     */
    range(since) {
      const counts = [20 * 5];
      for (let from = Math.max(began, since); from + WINDOW_MS < performance.now(); from += 100) {
        const to = from + WINDOW_MS;
        counts.push(
          calls.filter(({ ended, took }) => ended - took >= from && ended <= to).length,
          calls.filter(({ ended, took }) => ended >= from && ended - took <= to).length + underWay,
        );
      }
      return [Math.min(...counts) / 5, Math.max(...counts) / 5];
    },
  };
}

/**
 * Waits until a card's figure is within 10% of what the load itself has recorded.
 * @param {import("node:test").TestContext} context @param {string} card @param {number} line @param {() => number} measure
 */
const agrees = (context, card, line, measure) =>
  eventually(async () => {
    const [shown, known] = [(await figures(card))[line], measure()];
    const outcome = `${card} shows ${shown} for ${known.toFixed(1)}`;
    assert.ok(known > 0 && Math.abs(shown - known) <= known / 10, outcome);
    context.diagnostic(outcome);
  });

test("an idle cluster shows no traffic, though the page polls it", async () => {
  await sees("#coverage", /all 4 proxies, over 5 seconds.$/);
  await eventually(async () => {
    assert.deepEqual(await figures("#throughput"), [0, 0, 0]);
    assert.deepEqual(await figures("#latency"), [NaN, NaN]);
  });
});

test("throughput, cache hits and the busiest chat agree with a load on all proxies", async (context) => {
  const chat = `/v1/chats/${encodeURIComponent(MARKUP)}`;
  await call(0, "PUT", chat, { members: ["alice"] }, { "kidoku-durability": "remote" });
  // The second is a route that the page itself polls.
  const paths = [chat, "/v1/items", chat, chat, "/v1/cart/requests"];
  const { recent } = startLoad(context, (turn) => call(turn % 4, "GET", paths[Math.floor(turn / 4) % paths.length]));
  /** @param {number} status */
  const rate = (status) => recent().filter(({ reply }) => reply.status === status).length / 5;
  /** @param {string} result */
  const reads = (result) => recent().filter(({ reply }) => reply.headers.get("kidoku-cache") === result).length;
  await agrees(context, "#throughput", 0, () => rate(200));
  await agrees(context, "#throughput", 1, () => rate(400));
  await agrees(context, "#cache", 0, () => (100 * reads("hit")) / (reads("hit") + reads("miss")));
  await sees("#busiest .name", MARKUP);
  assert.equal(await page.locator("main img").count(), 0);
});

test("the busiest user's count is that of all proxies", async () => {
  for (let turn = 0; turn < 44; turn++) await call(turn % 4, "GET", "/v1/users/bob/unread");
  await page.selectOption("#busiest select", "user");
  await page.locator("#busiest tr", { hasText: "bob" }).getByRole("cell", { name: "44", exact: true }).waitFor();
});

test("latency agrees with what callers measure, without those who ask to wait", async (context) => {
  const { recent } = startLoad(context, (turn) =>
    turn % 10 === 0
      ? call(0, "POST", "/v1/cart/claims", {}, { prefer: "wait=2" })
      : call(turn % 4, "GET", "/v1/chats/absent", undefined, { "kidoku-consistency": "global" }),
  );
  for (const [line, share] of [0.5, 0.99].entries()) {
    await agrees(context, "#latency", line, () => {
      const times = recent().flatMap(({ reply, took }) => (reply.status === 404 ? [took] : []));
      return times.sort((a, b) => a - b)[Math.ceil(share * times.length) - 1];
    });
  }
});

test("a proxy that leaves is named, and neither that nor its return bends the line", async (context) => {
  let proxies = 4;
  const { recent, range } = startLoad(context, (turn) => call(turn % proxies, "GET", "/v1/items"));
  await agrees(context, "#throughput", 0, () => recent().length / 5);
  // The page's figure may be some seconds old.
  const since = performance.now() - 2 * WINDOW_MS;
  /** Every figure on the way must be right, or a gap. @param {RegExp} legend */
  const watchUntil = async (legend) => {
    /** @type {string[]} */
    const wrong = [];
    await eventually(async () => {
      const shown = (await page.locator("#throughput b").allTextContents())[0];
      const [least, most] = range(since);
      // Until the others have reached a proxy that is back, its calls are rightly missing from a floor.
      const mayBeLow = proxies === 4 && shown?.startsWith("≥");
      if ((figure(shown) < 0.85 * least && !mayBeLow) || figure(shown) > 1.15 * most)
        wrong.push(`${shown} for ${least} to ${most}`);
      assert.match(shown, legend);
    });
    assert.deepEqual(wrong, []);
  };

  proxies = 3;
  await cluster.kill("osaka-proxy1");
  await watchUntil(/^≥ \d/);
  await sees("#coverage", "3 of 4 proxies No answer from osaka-proxy1");
  await sees("#sources", "Without osaka-proxy1");
  await isWarned("No answer comes from osaka-proxy1", "monitoring.md#kidokuproxydown");
  await screenshot("silent");

  await cluster.start("osaka-proxy1");
  proxies = 4;
  await watchUntil(/^\d/);
  await sees("#coverage", "all 4 proxies");
});

test("a bot that spreads its calls is named, and blocked and let in again whatever its name", async () => {
  await call(0, "PUT", "/v1/items/socks", { stock: 0 });
  const bots = [".", "..", "10.0.0.1/#?&+ 100%", "%2E%2E", "既読".repeat(42), MARKUP];
  /** @param {number} proxy @param {string} user */
  const order = async (proxy, user) => (await call(proxy, "POST", "/v1/cart/requests", { user, item: "socks" })).status;
  /** @param {string} label @param {string} bot */
  const button = (label, bot) => page.locator("#sources").getByRole("button", { name: `${label} ${bot}`, exact: true });
  /** @param {string} label @param {string} bot */
  async function press(label, bot) {
    await button(label, bot).click();
    // If a row ages out from under the pointer, the page holds the table still. The first bot's row is alone.
    if (bot !== bots[0]) await page.mouse.move(0, 0);
  }
  for (const bot of bots) {
    await page.mouse.move(0, 0);
    await Promise.all(Array.from({ length: 12 }, (_, turn) => order(turn % 4, bot)));
    await press("Block", bot);
    await button("Unblock", bot).waitFor();
    await eventually(async () => assert.equal(await order(0, bot), 429, bot));
    await press("Unblock", bot);
    await button("Block", bot).waitFor();
    await eventually(async () => assert.equal(await order(0, bot), 201, bot));
  }
});

test("a source can be blocked by typing its name, and a refusal is shown", async () => {
  for (const [name, place, text] of [
    ["x".repeat(256), "#notice", "255"],
    ["a typed/name", "#sources tr", "a typed/nameblocked"],
  ]) {
    await page.fill("#sources input", name);
    await page.press("#sources input", "Enter");
    await sees(place, text);
  }
});

test("the queues are plotted, and the figures stay whole while the link is cut", async () => {
  await call(0, "PUT", "/v1/items/sneakers", { stock: 100, popular: true, rate: 0 });
  for (const user of ["a", "b", "c"])
    await call(0, "POST", "/v1/cart/requests", { user, item: "sneakers", timeout_seconds: 600 });
  await sees("#lanes", "3hot");
  await call(0, "PUT", "/v1/admin/link", { state: "cut" });
  for (let turn = 0; turn < 20; turn++) await call(2 + (turn % 2), "GET", "/v1/users/carol/unread");
  await page.locator("#busiest tr", { hasText: "carol" }).getByRole("cell", { name: "20", exact: true }).waitFor();
  await sees("#coverage", "all 4 proxies");
});

test("of a botnet, only the busiest are listed", async () => {
  const bot = { per_minute: 99, items: ["socks"], blocked: false };
  const sources = Array.from({ length: 4000 }, (_, index) => ({ ...bot, source: `drone${index}` }));
  await page.route("**/v1/insights/bots", (route) => route.fulfill({ json: { sources, silent: [] } }));
  await sees("#sources", "Only the busiest 50 of 4,000 bots");
  assert.equal(await page.locator("#sources tr", { hasText: "drone" }).count(), 50);
  await page.unrouteAll({ behavior: "wait" });
});

test("a call that fails, and a datacenter whose shards are silent, leave gaps in the queues", async () => {
  const stretches = () => page.locator("#lanes g.warn polyline").count();
  await page.reload();
  await sees("#lanes", "3hot");
  await page.route("**/v1/admin/status", (route) => route.abort());
  await sees("#lanes", "Not available");
  await page.unrouteAll({ behavior: "wait" });
  await eventually(async () => assert.ok((await stretches()) > 1));

  await cluster.kill("tokyo-node0");
  await sees("#here", "0 of 2 shards serving");
  await sees("#lanes", "–hot–normal");
  const lines = await page
    .locator("#lanes g.warn polyline")
    .evaluateAll((all) => all.map((it) => it.getAttribute("points")));
  assert.doesNotMatch(lines.join(" "), /,100\b/, "the line never touches zero");
});
