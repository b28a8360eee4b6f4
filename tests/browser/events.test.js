// A browser's `EventSource`, on a stream whose connection breaks.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { PATIENCE_MS, startCluster } from "./cluster.js";

const PORT = Number(process.env.PORT ?? 17900) + 60;
const RELAY_PORT = PORT + 39;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
const { tokyo, osaka, stop } = await startCluster(PORT);

/** @type {Set<import("node:net").Socket>} */
const sockets = new Set();
const relay = createServer((client) => {
  const server = connect(PORT, "127.0.0.1");
  for (const socket of [client, server]) sockets.add(socket.on("error", () => {}));
  client.pipe(server).pipe(client);
});
await once(relay.listen(RELAY_PORT, "127.0.0.1"), "listening");
const breakConnections = () => {
  for (const socket of sockets) socket.destroy();
};
after(() => Promise.all([browser.close(), stop(), relay.close(), breakConnections()]));

const page = await browser.newPage();
page.setDefaultTimeout(PATIENCE_MS);
await page.goto(`http://127.0.0.1:${RELAY_PORT}/healthz`);

/** @typedef {{ type: string, id?: string, lastEventId: string }} Heard */

/** Opens a stream, and gives a way to wait for its first events. @param {string} query */
async function listen(query) {
  const heard = await page.evaluateHandle((query) => {
    /** @type {Heard[]} */
    const heard = [];
    const source = new EventSource(`/v1/events?${query}`);
    for (const name of ["cursor", "message"]) {
      source.addEventListener(name, ({ data, lastEventId }) => heard.push({ ...JSON.parse(data), lastEventId }));
    }
    return heard;
  }, query);
  /** @param {number} count */
  return async (count) => {
    await page.waitForFunction(({ heard, count }) => heard.length >= count, { heard, count });
    return (await heard.jsonValue()).slice(0, count);
  };
}

/** @param {typeof tokyo} site @param {string} chat @param {number} id */
const send = async (site, chat, id) =>
  assert.equal(await site("POST", `/v1/chats/${chat}/messages`, { sender: "a", id }), 201);
/** @param {Heard[]} events */
const brief = (events) => events.map(({ type, id }) => id ?? type);

test("it starts at lastEventId, and after a break goes on from its newest id", async () => {
  const [{ lastEventId }] = await (await listen("user=b"))(1);
  await send(tokyo, "dm:a,b", 1);
  const first = await listen(`user=b&lastEventId=${lastEventId}`);
  assert.deepEqual(brief(await first(2)), ["cursor", "1"]);
  breakConnections();
  await send(tokyo, "dm:a,b", 2);
  assert.deepEqual(brief(await first(4)), ["cursor", "1", "cursor", "2"]);
});

test("it hears only the types and the origin that it asked for", async () => {
  const first = await listen("chat=dm:a,c&types=message&origin=osaka");
  await first(1);
  await send(tokyo, "dm:a,c", 1);
  await send(osaka, "dm:a,c", 2);
  await first(2);
  assert.equal(await osaka("DELETE", "/v1/chats/dm:a,c/messages/2"), 204);
  await send(osaka, "dm:a,c", 3);
  assert.deepEqual(brief(await first(3)), ["cursor", "2", "3"]);
});
