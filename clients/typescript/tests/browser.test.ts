import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { PACKAGE, startDev } from "./support/cluster.js";
import { Relay } from "./support/relay.js";

const imports = {
  kidoku: "/files/dist/index.js",
  "eventsource-parser/stream": "/files/node_modules/eventsource-parser/dist/stream.js",
  "lossless-json": "/files/node_modules/lossless-json/lib/esm/index.js",
};
const PAGE = `<!doctype html><link rel="icon" href="data:,"><script type="importmap">${JSON.stringify({ imports })}</script>`;

test("the built client works in Chromium, behind the page's own server", async (t) => {
  const { tokyo } = await startDev("browser");
  const gateway = await Relay.start(t, tokyo);
  gateway.serve = ({ url = "" }, response) => {
    if (url.startsWith("/v1/")) return false;
    const file = url.match(/^\/files\/(.*)/)?.[1];
    response.setHeader("content-type", file ? "text/javascript" : "text/html");
    response.end(file ? readFileSync(join(PACKAGE, file)) : PAGE);
    return true;
  };
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.exposeFunction("breakConnections", () => gateway.hangUp());
  await page.goto(gateway.url);

  const seen = await page.evaluate(async () => {
    const { Kidoku, ChatNotFoundError, replyOf } = await import("kidoku");
    const kidoku = new Kidoku(location.origin, { source: "携帯" });
    await kidoku.putChat("..", { members: ["ありす"] });
    await kidoku.putChat("a/b", { members: ["ありす"] });
    const stream = await kidoku.streamEvents({ user: "ありす", types: "message" }).open();
    await (globalThis as unknown as { breakConnections(): Promise<void> }).breakConnections();
    const message = { sender: "ありす", id: 2n ** 63n - 1n, body: { wide: 2n ** 64n } };
    const sent = await kidoku.sendMessage("a/b", message, { idempotencyKey: "鍵" });
    let heard: unknown;
    for await (const event of stream) {
      heard = event.type === "message" && event.id;
      break;
    }
    return {
      heard,
      key: sent.key,
      status: replyOf(sent).status,
      bodies: (await kidoku.messagesBefore("a/b").toArray()).map(({ body }) => body),
      dots: (await kidoku.getChat("..")).chat,
      isTyped: await kidoku.getChat("missing").catch((error) => error instanceof ChatNotFoundError),
      hasToken: kidoku.token !== "",
    };
  });
  assert.deepEqual(seen, {
    heard: "9223372036854775807",
    key: "鍵",
    status: 201,
    bodies: [{ wide: 2n ** 64n }],
    dots: "..",
    isTyped: true,
    hasToken: true,
  });
});
