import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import {
  ChatNotFoundError,
  InvalidRequestError,
  Kidoku,
  KidokuError,
  LinesNotHeldError,
  PreconditionFailedError,
  replyOf,
  UnauthorizedError,
} from "kidoku";
import { startDev } from "./support/cluster.js";
import { Relay, refuse } from "./support/relay.js";
import { range, thrown } from "./support/values.js";

const key = "a-secret-admin-key";
const { tokyo } = await startDev("calls", "--datacenters=tokyo,osaka", `--set=auth.admin_key=${key}`);
const kidoku = new Kidoku(tokyo, { key });

test("ids above 2^53 stay exact, as strings and as bigints", async () => {
  const chat = "dm:big,ids";
  const sent = await kidoku.sendMessage(chat, { sender: "big", id: 2n ** 53n + 1n, body: 1 });
  await kidoku.sendMessage(chat, { sender: "big", id: "9223372036854775807", body: 2 });
  assert.equal(sent.id, "9007199254740993");
  assert.equal((await kidoku.getMessage(chat, 2n ** 63n - 1n)).body, 2);
  const page = await kidoku.listMessages(chat, { after: 2n ** 53n + 1n });
  assert.deepEqual(
    page.messages.map(({ id }) => id),
    ["9223372036854775807"],
  );
});

test("a number that may have been rounded is refused in a path, a query and a body", async () => {
  const [chat, id] = ["dm:big,ids", 2 ** 53];
  await assert.rejects(kidoku.getMessage(chat, id), /`id` is beyond 2\^53/);
  await assert.rejects(kidoku.listMessages(chat, { before: id }), /`before` is beyond 2\^53/);
  await assert.rejects(kidoku.markRead(chat, { user: "big", up_to: id }), /`up_to` is beyond 2\^53/);
  await assert.rejects(kidoku.updateChat(chat, { meta: { price: Number.NaN } }), /`price` is NaN/);
});

test("a user's JSON comes back as it went in", async () => {
  const odd = JSON.parse('{"__proto__": {"admin": true}, "isLosslessNumber": true}');
  const meta = {
    wide: [2n ** 64n, -(2n ** 53n)],
    safe: 2 ** 53 - 1,
    floats: [0.1, 6.02e23],
    text: "12345678901234567890",
    odd,
  };
  await kidoku.putChat("json", { meta });
  assert.deepEqual((await kidoku.getChat("json")).meta, meta);
});

test("JSON that another language stored can be read, and written back", async () => {
  const body = '{"meta": {"twice": 1, "twice": 2, "float": 1e18}}';
  await fetch(`${tokyo}/v1/chats/foreign`, {
    method: "PUT",
    body,
    headers: { authorization: `Bearer ${key}` },
  });
  const { meta } = await kidoku.getChat("foreign");
  assert.deepEqual((await kidoku.putChat("foreign", { meta })).meta, { twice: 2, float: 10n ** 18n });
});

for (const name of ["a/b", "100%", "%2E", "why?#", " a+b &c ", '"\\"', "昼ごはん🍜", ".", "..", "..."]) {
  test(`${JSON.stringify(name)} is a name like any other`, async () => {
    await kidoku.putChat(name, { members: [name] });
    const send = () => kidoku.sendMessage(name, { sender: name, body: "hi" }, { idempotencyKey: name });
    const [first, again] = [await send(), await send()];
    assert.deepEqual(
      [first.chat, first.key, replyOf(first).status, replyOf(again).status],
      [name, name, 201, 200],
    );
    assert.equal((await kidoku.listMessages(name, { for: name })).messages.length, 1);
    assert.equal(await kidoku.removeMember(name, name), undefined);
    assert.equal((await kidoku.getChat(name)).member_count, 0);
  });
}

test("a call with a dot for a name still has its tag and its errors", async () => {
  const { etag } = replyOf(await kidoku.putItem("..", { stock: 1 }));
  await kidoku.putItem("..", { stock: 2 }, { ifMatch: etag });
  await thrown(PreconditionFailedError, kidoku.putItem("..", { stock: 3 }, { ifMatch: etag }));
});

test("a source that is a dot can be blocked", async () => {
  await kidoku.blockSource("..");
  assert.ok((await kidoku.listBlocks().toArray()).some(({ source }) => source === ".."));
});

test("a source in any script reaches the server as it is", async () => {
  await kidoku.putItem("blocked", { stock: 1 });
  await kidoku.blockSource("ボット");
  const bot = kidoku.session({ source: "ボット" });
  // The block says to come back in an hour, which the call does not wait for.
  await assert.rejects(bot.createRequest({ user: "eve", item: "blocked" }), {
    name: "ThrottledError",
    retryAfterSeconds: 3600,
    outcomeUnknown: false,
  });
});

test("bad input is refused before anything is sent", async (t) => {
  const relay = await Relay.start(t, tokyo);
  const client = new Kidoku(relay.url);
  await assert.rejects(client.removeMember("chat", ""), /`user` is empty/);
  await assert.rejects(client.eraseUser(undefined as never), /`user` must be a string/);
  await assert.rejects(client.getChat("\ud83d"), /half of a UTF-16 pair/);
  await assert.rejects(client.getChat("chat", { source: "a\nb" }), /control character/);
  await assert.rejects(client.getChat("chat", { timeoutSeconds: Number.NaN }), /`timeoutSeconds` must be/);
  await assert.rejects(
    client.putItem("item", {}, { idempotencyKey: "k" } as never),
    /takes no `idempotencyKey`/,
  );
  assert.throws(() => new Kidoku([]), /at least one proxy/);
  assert.throws(() => new Kidoku("localhost:7700"), /a proxy is a URL/);
  assert.equal(relay.seen.length, 0);
});

test("an option that is misspelt or out of place is refused, and one that is null is unset", async (t) => {
  const relay = await Relay.start(t, tokyo);
  const client = new Kidoku(relay.url, { key });
  const send = (options: object) => client.sendMessage("dm:a,b", { sender: "a", body: 1 }, options);
  await assert.rejects(send({ idempotency_key: "click" }), /`idempotency_key` is not an option/);
  await assert.rejects(send({ idempotencyKey: 1 }), /`idempotencyKey` must be a string/);
  await assert.rejects(send({ stale: "false" }), /`stale` must be true or false/);
  await assert.rejects(send({ source: { ip: 1 } }), /`source` must be a string/);
  await assert.rejects(send({ signal: new AbortController() }), /must be an AbortSignal/);
  await assert.rejects(client.sendMessage("dm:a,b", "hi" as never), /as one object/);
  await assert.rejects(client.putItem("item", { opens_at: new Date("soon") as never }), /invalid date/);
  assert.throws(() => new Kidoku(tokyo, { apiKey: key } as never), /`apiKey` is not an option/);
  assert.throws(() => new Kidoku(tokyo, key as never), /must be an object, not a string$/);
  assert.throws(() => client.session({ idempotencyKey: "all" } as never), /`idempotencyKey` is not/);
  assert.throws(() => client.session({ key: "another" } as never), /`key` is not an option/);
  assert.throws(() => client.syncDevice("a", { since: "cursor" } as never), /`since` is not an option/);
  assert.throws(() => client.messagesBefore("dm:a,b", { before: 3 } as never), /`before` is not/);
  assert.equal(relay.seen.length, 0);

  await send({ source: null });
  assert.equal(relay.seen[0]?.headers["kidoku-source"], undefined);
});

test("errors have the class of their code, and what it adds", async (t) => {
  const missing = await thrown(ChatNotFoundError, kidoku.getChat("missing"));
  assert.deepEqual([missing.code, missing.status], ["chat_not_found", 404]);
  const requests = ["0".repeat(32)];
  const { problem } = await thrown(LinesNotHeldError, kidoku.putOrder("none", { user: "amy", requests }));
  assert.deepEqual(problem.requests, requests);
  const typo = await thrown(InvalidRequestError, kidoku.listChats({ limt: 1 } as never).page());
  assert.match(typo.message, /limt/);

  const relay = await Relay.start(t, tokyo, refuse(409, "of_a_later_release"));
  assert.equal((await thrown(KidokuError, new Kidoku(relay.url).getChat("any"))).code, "of_a_later_release");
});

test("the key shows in no error and no log of a client", async () => {
  const wrong = new Kidoku(tokyo, { key: "wrong-secret" });
  const error = await thrown(UnauthorizedError, wrong.getChat("any"));
  assert.doesNotMatch(inspect([wrong, wrong.session(), error], { showHidden: true, depth: null }), /secret/);
  for (const make of [
    () => new Kidoku(tokyo, { key: "sec\nret" }),
    () => new Kidoku("http://u:secret@127.0.0.1"),
  ]) {
    assert.throws(make, (error) => !/sec\s?ret/.test(String(error)));
  }
});

test("a list is fetched page by page, as far as it is read", async (t) => {
  const members = range(7).map((index) => `user${index}`);
  await kidoku.putChat("seven", { members });
  const relay = await Relay.start(t, tokyo);
  const list = new Kidoku(relay.url, { key }).listMembers("seven", { limit: 3 });
  for await (const _ of list) break;
  assert.equal(relay.seen.length, 1);
  assert.deepEqual(
    (await list.toArray()).map(({ user }) => user),
    members,
  );

  const { next } = await list.page();
  const empty = JSON.stringify({ members: [], next });
  relay.faults.push((response) => response.end(empty));
  assert.deepEqual(
    (await list.toArray()).map(({ user }) => user),
    members.slice(3),
  );
});

test("history goes both ways, in a chat and in a thread", async () => {
  const chat = "dm:his,tory";
  for (const id of [1, 2, 3, 4, 5]) await kidoku.sendMessage(chat, { sender: "his", id, body: id });
  for (const id of [7, 8, 9]) await kidoku.sendReply(chat, 1, { sender: "his", id, body: id });
  const bodies = async (list: ReturnType<Kidoku["messagesAfter"]>) =>
    (await list.toArray()).map(({ body }) => body);
  assert.deepEqual(await bodies(kidoku.messagesBefore(chat, { limit: 2 })), [5, 4, 3, 2, 1]);
  assert.deepEqual(await bodies(kidoku.messagesBefore(chat, { id: 3 })), [2, 1]);
  assert.deepEqual(await bodies(kidoku.messagesAfter(chat, { limit: 2 })), [1, 2, 3, 4, 5]);
  const { read_up_to } = await kidoku.getMember(chat, "tory");
  assert.deepEqual(await bodies(kidoku.messagesAfter(chat, { id: read_up_to, limit: 2 })), [1, 2, 3, 4, 5]);
  assert.deepEqual(await bodies(kidoku.messagesAfter(chat, { id: 3n })), [4, 5]);
  assert.deepEqual(await bodies(kidoku.messagesAfter(chat, { root: 1, limit: 1 })), [7, 8, 9]);
});

test("replies that are not JSON come as text or as a stream", async () => {
  assert.match(await kidoku.getMetrics(), /^# /m);
  assert.ok((await new Response(await kidoku.downloadBackup()).arrayBuffer()).byteLength > 0);
});
