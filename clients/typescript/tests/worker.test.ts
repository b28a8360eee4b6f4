import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Failed, type Handler, InvalidRequestError, Kidoku } from "kidoku";
import { startDev, until } from "./support/cluster.js";
import { Relay, refuse } from "./support/relay.js";
import { range, thrown } from "./support/values.js";

const { tokyo } = await startDev("worker");
const kidoku = new Kidoku(tokyo, { onWarning() {} });
await kidoku.putItem("ticket", { executor: "external" });

const ask = (meta: unknown) =>
  kidoku.createRequest({ user: "amy", item: "ticket", meta, timeout_seconds: 600 });

/** Works on one new request, and is stopped while that runs. */
async function workOnce(handler: Handler, worker = kidoku, leaseSeconds = 30) {
  const { id } = await ask(null);
  const stop = new AbortController();
  const stopping: Handler = (request, lease) => {
    stop.abort();
    return handler(request, lease);
  };
  await worker.work(stopping, { signal: stop.signal, leaseSeconds });
  const { status, reason, result } = await kidoku.getRequest(id);
  return [status, reason ?? null, result ?? null];
}

const throwing = (error: Error) => () => Promise.reject(error);

test("what a handler does decides the outcome", async () => {
  assert.deepEqual(await workOnce(() => ({ seat: 2n ** 60n })), ["succeeded", null, { seat: 2n ** 60n }]);
  assert.deepEqual(await workOnce(throwing(new Failed("sold_out", 7))), ["failed", "sold_out", 7]);
  assert.deepEqual(await workOnce(throwing(new Error("a bug"))), ["in_doubt", "handler_raised", null]);
});

test("an outcome is reported even if its details cannot be", async () => {
  assert.deepEqual(await workOnce(() => "x".repeat(70_000)), ["succeeded", null, null]);
  assert.deepEqual(await workOnce(() => Number.NaN), ["succeeded", null, null]);
  assert.deepEqual(await workOnce(throwing(new Failed("x".repeat(300)))), ["failed", null, null]);
});

test("a request runs once when the replies to its claim and its report are dropped", async (t) => {
  const relay = await Relay.start(t, tokyo);
  relay.faults.push("drop", undefined, "drop");
  let runs = 0;
  assert.deepEqual(await workOnce(() => ++runs, new Kidoku(relay.url)), ["succeeded", null, 1]);
  assert.equal(relay.seen.length, 4);
});

test("a handler hears that its lease has ended, and its late report counts", async () => {
  const late: Handler = async ({ id }, lease) => {
    await once(lease, "abort");
    await until("it is in doubt", async () => (await kidoku.getRequest(id)).status === "in_doubt");
    return "late";
  };
  assert.deepEqual(await workOnce(late, kidoku, 1), ["succeeded", null, "late"]);
});

test("a lease that ran on while its claim went unanswered ends that much sooner", async (t) => {
  const relay = await Relay.start(t, tokyo, "drop", refuse(503, "unavailable", 3));
  const timers = t.mock.method(globalThis, "setTimeout");
  // The last timer to be set before the handler runs is its lease.
  const leaseMs = () => timers.mock.calls.at(-1)?.arguments[1];
  const [status, , result] = await workOnce(leaseMs, new Kidoku(relay.url), 600);
  assert.equal(status, "succeeded");
  assert.ok(Number(result) > 540_000 && Number(result) <= 598_000, `the lease had ${result} ms`);
});

test("requests run side by side, each once", async () => {
  await Promise.all(range(12).map(ask));
  const [ran, stop] = [[] as unknown[], new AbortController()];
  const handler: Handler = async ({ meta }) => {
    if (ran.push(meta) === 12) stop.abort();
    await until("four have begun", () => ran.length >= 4);
  };
  await kidoku.work(handler, { concurrency: 4, signal: stop.signal });
  assert.deepEqual(ran.toSorted(), range(12).toSorted());
  assert.deepEqual(await kidoku.listRequests({ status: "is_requested" }).toArray(), []);
});

test("a worker that cannot claim throws", async () => {
  await thrown(
    InvalidRequestError,
    kidoku.work(() => {}, { leaseSeconds: -1, concurrency: 2 }),
  );
});

test("a worker with wrong arguments claims nothing", async (t) => {
  const relay = await Relay.start(t, tokyo);
  const worker = new Kidoku(relay.url);
  await assert.rejects(worker.work({ concurrency: 2 } as never), /the handler first/);
  await assert.rejects(
    worker.work(async function* () {}),
    /cannot be a generator/,
  );
  await assert.rejects(
    worker.work(() => {}, { lease_seconds: 600 } as never),
    /`lease_seconds` is not/,
  );
  assert.equal(relay.seen.length, 0);
});
