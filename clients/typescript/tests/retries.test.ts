import assert from "node:assert/strict";
import { test } from "node:test";
import { Kidoku, NoReplyError, OutcomeUnknownError, replyOf, UnavailableError } from "kidoku";
import { startDev, until } from "./support/cluster.js";
import { Relay, refuse } from "./support/relay.js";
import { range, thrown } from "./support/values.js";

const { tokyo, osaka } = await startDev("retries");
const direct = new Kidoku(tokyo, { consistency: "global" });

test("a send whose reply is dropped is repeated in the other datacenter, and stored once", async (t) => {
  const relay = await Relay.start(t, tokyo, "drop");
  const sent = await new Kidoku([relay.url, osaka]).sendMessage("dm:a,b", { sender: "a", body: "once" });
  assert.equal(replyOf(sent).proxy, osaka);
  assert.equal(relay.seen[0]?.headers["idempotency-key"], `"${replyOf(sent).idempotencyKey}"`);
  assert.equal((await direct.getChat("dm:a,b")).message_count, 1);
});

test("a purchase, a restock and a batch whose replies are dropped count once", async (t) => {
  await direct.putItem("cap", { stock: 10 });
  const relay = await Relay.start(t, tokyo);
  const kidoku = new Kidoku(relay.url);
  const restock = { method: "post", path: "/v1/items/cap/restock", body: { quantity: 100 } };
  const writes = [
    () => kidoku.createRequest({ user: "amy", item: "cap" }, { waitSeconds: 10 }),
    () => kidoku.restockItem("cap", { quantity: 5 }),
    () => kidoku.batch({ requests: [restock, restock] }),
  ];
  for (const write of writes) {
    relay.faults.push("drop");
    await write();
  }
  const { stock, held } = await direct.getItem("cap");
  assert.deepEqual({ stock, held, requests: relay.seen.length }, { stock: 215, held: 1, requests: 6 });
});

test("writes that take no key succeed when they are repeated", async (t) => {
  await direct.putChat("keyless", { members: ["amy", "bob"] });
  await direct.sendMessage("keyless", { sender: "amy", id: 1, body: "oops" });
  await direct.putItem("keyless", { stock: 1 });
  const relay = await Relay.start(t, tokyo);
  const kidoku = new Kidoku(relay.url);
  const writes = [
    () => kidoku.sendMessage("keyless", { sender: "amy", id: 2, body: "own id" }),
    () => kidoku.unsendMessage("keyless", 1, { by: "amy" }),
    () => kidoku.removeMember("keyless", "bob", { by: "bob" }),
    () => kidoku.deleteChat("keyless"),
    () => kidoku.deleteItem("keyless"),
  ];
  for (const write of writes) {
    relay.faults.push("drop");
    await write();
  }
  assert.equal(relay.seen.length, 2 * writes.length);
});

test("setting an item's stock is not repeated once it may have taken effect", async (t) => {
  const relay = await Relay.start(t, tokyo, "drop", "drop");
  const kidoku = new Kidoku([relay.url]);
  const put = { method: "PUT", path: "/v1/items/hat", body: { on_hand: 6 } };
  for (const write of [() => kidoku.putItem("hat", { stock: 5 }), () => kidoku.batch({ requests: [put] })]) {
    assert.equal((await thrown(NoReplyError, write())).outcomeUnknown, true);
  }
  assert.equal(relay.seen.length, 2);
});

test("a batch that empties a chat and then sends is not repeated, which would lose the message", async (t) => {
  const path = "/v1/chats/anew";
  await direct.putChat("anew", {});
  const requests = [
    { method: "DELETE", path },
    { method: "PUT", path, body: { members: ["amy"] } },
    { method: "POST", path: `${path}/messages`, body: { sender: "amy", body: "welcome" } },
  ];
  const relay = await Relay.start(t, tokyo, "drop");
  assert.equal((await thrown(NoReplyError, new Kidoku(relay.url).batch({ requests }))).outcomeUnknown, true);
  assert.equal((await direct.getChat("anew")).last_message?.body, "welcome");
});

test("it does go to the next proxy if the first took no connection", async (t) => {
  const gone = await Relay.start(t, tokyo);
  gone.stop();
  assert.equal((await new Kidoku([gone.url, tokyo]).putItem("scarf", { stock: 5 })).stock, 5);
});

test("a conditional write that meets its own effect is not reported as a lost race", async (t) => {
  const { etag } = replyOf(await direct.putChat("tagged", { meta: 1 }));
  const relay = await Relay.start(t, tokyo, "drop");
  await thrown(OutcomeUnknownError, new Kidoku(relay.url).putChat("tagged", { meta: 2 }, { ifMatch: etag }));
  assert.equal((await direct.getChat("tagged")).meta, 2);
});

test("a conflict that is gone after a dropped reply counts as dismissed", async (t) => {
  const relay = await Relay.start(t, tokyo, "drop", refuse(404, "not_found"), refuse(404, "not_found"));
  const dismiss = () => new Kidoku(relay.url).dismissConflict("0".repeat(32));
  await dismiss();
  await assert.rejects(dismiss(), { name: "NotFoundError" });
});

test("an error carries the key with which to finish the write", async (t) => {
  const relay = await Relay.start(t, tokyo, "drop", refuse(503, "unavailable", 3600));
  const message = { sender: "c", body: "once" };
  const error = await thrown(UnavailableError, new Kidoku(relay.url).sendMessage("dm:c,d", message));
  assert.equal(error.outcomeUnknown, true);
  const sent = await direct.sendMessage("dm:c,d", message, { idempotencyKey: error.idempotencyKey });
  assert.equal(replyOf(sent).status, 200);
});

test("a 429 is waited out on the same proxy, for as long as it asks", async (t) => {
  const relay = await Relay.start(t, tokyo, refuse(429, "throttled", 1));
  const began = performance.now();
  const chat = await new Kidoku([relay.url, osaka]).getChat("dm:a,b");
  assert.ok(performance.now() - began >= 990);
  assert.equal(replyOf(chat).proxy, relay.url);
});

test("a client leaves a proxy that hangs or is unavailable, and stays with the next", async (t) => {
  for (const fault of ["hang", refuse(503, "unavailable")] as const) {
    const relay = await Relay.start(t, tokyo, ...range(20).map(() => fault));
    const kidoku = new Kidoku([relay.url, osaka]);
    await kidoku.getChat("dm:a,b", { attemptTimeoutSeconds: 1 });
    assert.equal(replyOf(await kidoku.session().getChat("dm:a,b")).proxy, osaka);
  }
});

test("a call that is about one datacenter never goes to the other", async (t) => {
  const [first, second] = [await Relay.start(t, tokyo, "drop"), await Relay.start(t, osaka)];
  await thrown(NoReplyError, new Kidoku([first.url, second.url]).setLink({ state: "up" }));
  assert.deepEqual([first.seen.length, second.seen.length], [1, 0]);
});

test("a client has a hundred calls on the wire, and one signal ends those and the ones that queue", async (t) => {
  const relay = await Relay.start(t, tokyo, ...range(100).map(() => "hang" as const));
  const [kidoku, abort] = [
    new Kidoku(relay.url, { attemptTimeoutSeconds: 60, timeoutSeconds: 60 }),
    new AbortController(),
  ];
  const calls = range(150).map(() =>
    assert.rejects(kidoku.getChat("dm:a,b", { signal: abort.signal }), { name: "AbortError" }),
  );
  await until("they have arrived", () => relay.seen.length >= 100);
  const late = await thrown(
    NoReplyError,
    kidoku.sendMessage("dm:a,b", { sender: "a" }, { timeoutSeconds: 0.1 }),
  );
  assert.deepEqual([late.outcomeUnknown, relay.seen.length], [false, 100]);
  abort.abort();
  await Promise.all(calls);
  assert.equal((await kidoku.getChat("dm:a,b")).chat, "dm:a,b");
});

test("a call ends at its deadline, or when its signal aborts", async (t) => {
  const relay = await Relay.start(t, tokyo, "hang", "hang", refuse(429, "throttled", 20));
  const kidoku = new Kidoku(relay.url);
  for (const calls of [1, 2, 3]) {
    const [abort, reason] = [new AbortController(), new Error("the user has left")];
    const call = kidoku.getChat("dm:a,b", { signal: abort.signal, timeoutSeconds: calls === 2 ? 2 : 30 });
    const ended = assert.rejects(
      call,
      calls === 2 ? { name: "NoReplyError", outcomeUnknown: false } : reason,
    );
    await until("the call has arrived", () => relay.seen.length === calls);
    if (calls !== 2) abort.abort(reason);
    await ended;
  }
});
