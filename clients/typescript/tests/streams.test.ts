import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { CursorExpiredError, InvalidRequestError, Kidoku, UnavailableError } from "kidoku";
import { startDev, until } from "./support/cluster.js";
import { Relay, refuse } from "./support/relay.js";
import { next, thrown } from "./support/values.js";

const { tokyo, osaka } = await startDev("streams");
const writer = new Kidoku(tokyo);
const send = (chat: string, id: number) => writer.sendMessage(chat, { sender: "a", id, body: id });

async function nextId(events: AsyncIterator<{ type: string; id?: string | null }, void>) {
  return (await next(events)).id;
}

test("a stream that is cut resumes in the other datacenter with what it missed", async (t) => {
  const relay = await Relay.start(t, tokyo);
  const reader = new Kidoku([relay.url, osaka]);
  const stream = await reader.streamEvents({ chat: "dm:a,cut" }).open();
  t.after(() => stream.close());
  relay.stop();
  await send("dm:a,cut", 1);
  assert.equal(await nextId(stream[Symbol.asyncIterator]()), "1");
  assert.notEqual(reader.token, "");
  assert.equal((await reader.getMessage("dm:a,cut", 1)).body, 1);
});

test("a stream leaves a connection that has gone silent", async (t) => {
  const relay = await Relay.start(t, tokyo);
  const stream = new Kidoku([relay.url, osaka]).streamEvents({ chat: "dm:a,mute" }, { silenceSeconds: 0.5 });
  t.after(() => stream.close());
  await stream.open();
  relay.silence();
  await send("dm:a,mute", 1);
  assert.equal(await nextId(stream[Symbol.asyncIterator]()), "1");
  await until("the silent connection is closed", () => relay.openReplies === 0);
});

test("a stored id resumes after the last event that was handled, not the last that arrived", async (t) => {
  const first = await writer.streamEvents({ chat: "dm:a,stored" }).open();
  for (const id of [1, 2]) await send("dm:a,stored", id);
  for await (const _ of first) break;
  await assert.rejects(first[Symbol.asyncIterator]().next(), /serves one loop/);
  await assert.rejects(first.open(), { name: "AbortError" });
  const second = writer.streamEvents({ chat: "dm:a,stored", lastEventId: first.lastEventId });
  t.after(() => second.close());
  assert.equal(await nextId(second[Symbol.asyncIterator]()), "2");
});

test("a stream waits out a 503, and throws when its events are gone", async (t) => {
  const relay = await Relay.start(t, tokyo);
  const stream = await new Kidoku(relay.url).streamEvents().open();
  relay.faults.push(refuse(503, "unavailable"), refuse(410, "cursor_expired"));
  relay.hangUp();
  await thrown(CursorExpiredError, stream[Symbol.asyncIterator]().next());
  await thrown(InvalidRequestError, writer.streamEvents({ lastEventId: "nonsense" }).open());
});

test("closing ends the loop quietly, aborting throws, and both hang up", async (t) => {
  const relay = await Relay.start(t, tokyo);
  const [kidoku, abort] = [new Kidoku(relay.url), new AbortController()];
  const closed = await kidoku.streamEvents().open();
  const aborted = await kidoku.streamEvents({}, { signal: abort.signal }).open();
  const unread = await kidoku.streamEvents().open();
  const ends = [closed[Symbol.asyncIterator]().next(), aborted[Symbol.asyncIterator]().next()] as const;
  closed.close();
  unread.close();
  abort.abort();
  await assert.rejects(ends[1], { name: "AbortError" });
  assert.equal((await ends[0]).done, true);
  await until("the connections are closed", () => relay.openReplies === 0);
});

test("a stream that failed to open can be opened again", async (t) => {
  const relay = await Relay.start(t, tokyo, refuse(503, "unavailable", 3600));
  const stream = new Kidoku(relay.url).streamEvents({ chat: "dm:a,again" });
  t.after(() => stream.close());
  await thrown(UnavailableError, stream.open());
  await stream.open();
  await send("dm:a,again", 1);
  assert.equal(await nextId(stream[Symbol.asyncIterator]()), "1");
});

test("calls and streams leave no listener on a signal, which Node would then never free", async () => {
  const signal = AbortSignal.any([new AbortController().signal]);
  await writer.getChat("dm:a,b", { signal });
  await thrown(InvalidRequestError, writer.streamEvents({ lastEventId: "nonsense" }, { signal }).open());
  const stream = await writer.streamEvents({}, { signal }).open();
  assert.equal(getEventListeners(signal, "abort").length, 1);
  stream.close();
  assert.equal(getEventListeners(signal, "abort").length, 0);
});

test("cart events have a stream of their own", async (t) => {
  await writer.putItem("cap", { stock: 1 });
  const stream = await writer.streamCartEvents({ item: "cap", types: "held" }).open();
  t.after(() => stream.close());
  const { id } = await writer.createRequest({ user: "amy", item: "cap" });
  assert.equal((await next(stream[Symbol.asyncIterator]())).request, id);
});
