import assert from "node:assert/strict";
import { test } from "node:test";
import { InvalidRequestError, Kidoku, type SyncStep } from "kidoku";
import { startDev, until } from "./support/cluster.js";
import { Relay, refuse } from "./support/relay.js";
import { range, thrown } from "./support/values.js";

const { tokyo } = await startDev("sync");
const kidoku = new Kidoku(tokyo);

class Device {
  readonly chats = new Map<string, Map<string, unknown>>();
  cursor: string | undefined;

  async apply(steps: AsyncIterable<SyncStep>): Promise<void> {
    for await (const step of steps) {
      const messages = "chat" in step ? this.chats.get(step.chat) : undefined;
      if (step.type === "reset") this.chats.clear();
      if (step.type === "left") this.chats.delete(step.chat);
      if (step.type === "row") this.chats.set(step.chat, messages ?? new Map());
      if (step.type === "message") messages?.set(step.message.id, step.message.body);
      if (step.type === "removed") messages?.delete(step.id);
      if (step.type === "cursor") this.cursor = step.cursor;
      if (step.type === "cleared") {
        for (const id of messages?.keys() ?? []) {
          if (step.up_to === null || BigInt(id) <= BigInt(step.up_to)) messages?.delete(id);
        }
      }
    }
  }

  sync(user: string): Promise<void> {
    return this.apply(kidoku.syncDevice(user, { cursor: this.cursor }));
  }

  bodies(chat: string): unknown[] {
    return [...(this.chats.get(chat) ?? [])]
      .sort(([a], [b]) => Number(a) - Number(b))
      .map(([, body]) => body);
  }
}

async function sendAll(chat: string, ids: number[]): Promise<void> {
  const path = `/v1/chats/${chat}/messages`;
  await kidoku.batch({
    requests: ids.map((id) => ({ method: "POST", path, body: { sender: "amy", id, body: id } })),
  });
}

test("a device follows sends, edits, unsends, clears, joins and leaves", async () => {
  for (const chat of ["busy", "old"]) await kidoku.putChat(chat, { members: ["amy", "bob"] });
  await kidoku.putChat("new", { members: ["amy"] });
  await sendAll("new", [1, 2]);
  const device = new Device();
  await device.sync("bob");
  assert.deepEqual([...device.chats.keys()].sort(), ["busy", "old"]);

  const ids = range(130).map((index) => index + 1);
  await sendAll("busy", ids);
  await device.sync("bob");
  assert.deepEqual(device.bodies("busy"), ids);

  await kidoku.clearMessages("busy", { up_to: 126 });
  await kidoku.editMessage("busy", 128, { body: "edited" });
  await kidoku.unsendMessage("busy", 129);
  await kidoku.removeMember("old", "bob");
  await kidoku.addMember("new", "bob");
  await device.sync("bob");
  assert.deepEqual([...device.chats.keys()].sort(), ["busy", "new"]);
  assert.deepEqual(
    [device.bodies("busy"), device.bodies("new")],
    [
      [127, "edited", 130],
      [1, 2],
    ],
  );
});

test("a new device gets every row, over several pages", async () => {
  const body = { members: ["popular"] };
  await kidoku.batch({
    requests: range(60).map((index) => ({ method: "PUT", path: `/v1/chats/p${index}`, body })),
  });
  const device = new Device();
  await device.sync("popular");
  assert.equal(device.chats.size, 60);
});

test("a cursor that is refused starts the device over, and other bad input does not", async () => {
  await kidoku.putChat("kept", { members: ["cy"] });
  const device = new Device();
  device.chats.set("lost", new Map());
  device.cursor = "from-another-cluster";
  const misspelt = kidoku.syncDevice("cy", { cursor: device.cursor, include: "reactoins" });
  await thrown(InvalidRequestError, device.apply(misspelt));
  assert.deepEqual([...device.chats.keys()], ["lost"]);
  await device.sync("cy");
  assert.deepEqual([...device.chats.keys()], ["kept"]);
});

test("a device that saw lost writes drops every chat before it stores a cursor", async (t) => {
  const page = JSON.stringify({ reset: true, changes: [], cursor: "after", has_more: false });
  const relay = await Relay.start(t, tokyo, (response) => response.end(page));
  const steps = [];
  for await (const step of new Kidoku(relay.url).syncDevice("cy", { cursor: "before" })) steps.push(step);
  assert.deepEqual(steps, [{ type: "reset" }, { type: "cursor", cursor: "after" }]);
});

test("a page is started again if another proxy answers the rest of a chat stale", async (t) => {
  await kidoku.putChat("moved", { members: ["amy", "eve"] });
  const device = new Device();
  await device.sync("eve");
  const ids = range(30).map((index) => index + 1);
  await sendAll("moved", ids);

  const first = await Relay.start(t, tokyo);
  first.faults.push(undefined, "drop");
  const nothing = JSON.stringify({ changes: [], cursor: "behind", has_more: false });
  const second = await Relay.start(t, tokyo, (response) =>
    response.setHeader("preference-applied", "stale").end(nothing),
  );
  await device.apply(new Kidoku([first.url, second.url]).syncDevice("eve", { cursor: device.cursor }));
  assert.deepEqual(device.bodies("moved"), ids);
});

test("a live device keeps up, also when its stream's events are gone", async (t) => {
  const relay = await Relay.start(t, tokyo);
  const [device, stop] = [new Device(), new AbortController()];
  t.after(() => stop.abort());
  await kidoku.putChat("live", { members: ["amy", "di"] });
  const live = device.apply(new Kidoku(relay.url).syncDevice("di", { live: true }, { signal: stop.signal }));
  await until("it has caught up", () => device.cursor);
  await sendAll("live", [1]);
  await until("the first has come", () => device.bodies("live").length === 1);

  relay.faults.push(refuse(410, "cursor_expired"));
  relay.hangUp();
  await sendAll("live", [2]);
  await until("the second has come", () => device.bodies("live").length === 2);
  stop.abort();
  await assert.rejects(live, { name: "AbortError" });
});
