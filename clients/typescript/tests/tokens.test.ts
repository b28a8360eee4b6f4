import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Kidoku, replyOf, TokenNotReachedError } from "kidoku";
import { startDev, until } from "./support/cluster.js";
import { Relay } from "./support/relay.js";
import { range, thrown } from "./support/values.js";

const { tokyo, osaka } = await startDev("tokens");
const admin = new Kidoku(tokyo);

async function linkIs(isUp: boolean): Promise<void> {
  for (const proxy of [tokyo, osaka]) {
    await until(
      "the link has changed",
      async () => ((await new Kidoku(proxy).getStatus()).link.state === "up") === isUp,
    );
  }
}

/** Tokyo's writes from here on are stuck there, so Osaka refuses exactly the tokens that name one. */
async function cutLink(t: TestContext): Promise<void> {
  await admin.setLink({ state: "cut" });
  await linkIs(false);
  t.after(() => admin.setLink({ state: "up" }).then(() => linkIs(true)));
}

async function assertNamesStuckWrite(token: string, chat: string): Promise<void> {
  const reply = await fetch(`${osaka}/v1/chats/${chat}`, { headers: { "kidoku-token": token } });
  assert.equal((await reply.json()).code, "token_not_reached");
}

test("a session's token carries its writes to another client and datacenter", async () => {
  const session = admin.session();
  assert.equal(session.token, "");
  await session.sendMessage("dm:a,b", { sender: "a", body: "hi" });
  const resumed = new Kidoku(osaka).session({ token: session.token });
  assert.equal((await resumed.getChat("dm:a,b")).message_count, 1);
});

test("calls that ran side by side all stay in the token", async (t) => {
  await cutLink(t);
  const session = admin.session();
  const chats = range(8).map((index) => `dm:side,${index}`);
  await Promise.all(chats.map((chat) => session.sendMessage(chat, { sender: "side", body: "hi" })));
  await session.getChat("dm:a,b");
  assert.doesNotMatch(session.token, /,/);
  await Promise.all(chats.map((chat) => assertNamesStuckWrite(session.token, chat)));
});

test("many tokens are merged to fit a header, and none is dropped", async (t) => {
  // Each event brings a token of its own.
  const stream = await admin.session().streamEvents({ chat: "dm:many,tokens" }).open();
  const send = {
    method: "POST",
    path: "/v1/chats/dm:many,tokens/messages",
    body: { sender: "many", body: 0 },
  };
  await admin.batch({ requests: range(300).map(() => send) });
  const tokens: string[] = [];
  for await (const { token } of stream) if (tokens.push(token) === 300) break;
  await cutLink(t);
  const stuck = admin.session();
  await stuck.sendMessage("dm:stuck,write", { sender: "stuck", body: "hi" });

  const relay = await Relay.start(t, tokyo);
  const session = new Kidoku(relay.url, { token: [stuck.token, ...tokens].join(",") });
  assert.ok(session.token.length > 7000);
  await Promise.all(range(200).map(() => session.getChat("dm:a,b")));
  assert.ok(relay.seen.every(({ headers }) => (headers["kidoku-token"]?.length ?? 0) <= 7000));
  await assertNamesStuckWrite(session.token, "dm:stuck,write");
});

test("a token that one datacenter cannot reach is tried on the other before the call goes stale", async (t) => {
  await cutLink(t);
  const writer = admin.session();
  await writer.sendMessage("dm:cut,off", { sender: "cut", body: "hi" });
  const home = await Relay.start(t, tokyo);
  const warnings: string[] = [];
  const options = { token: writer.token, onWarning: (message: string) => void warnings.push(message) };
  const kidoku = new Kidoku([osaka, home.url], options);

  const found = await kidoku.getChat("dm:cut,off");
  assert.deepEqual([found.message_count, replyOf(found).stale, warnings.length], [1, false, 0]);

  home.stop();
  for (const _ of range(2)) {
    const missed = await kidoku.getChat("dm:cut,off");
    assert.deepEqual([missed.message_count, replyOf(missed).stale, warnings.length], [0, true, 1]);
  }
  await thrown(TokenNotReachedError, kidoku.getChat("dm:cut,off", { stale: false, timeoutSeconds: 3 }));
});
