// Each warning, on a cluster whose processes are stopped and started. The tests run in order.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { apiAt, eventually, openBrowser } from "./operator.js";

/** @import {Status} from "../../proxy/src/admin/dashboard/status.js" */

const PORT = Number(process.env.PORT ?? 17900);
const ADDRESS = `http://127.0.0.1:${PORT}/`;

const { page, sees, isWarned, screenshot } = await openBrowser();
const folder = await mkdtemp(join(tmpdir(), "kidoku-browser-"));
const tokyo = apiAt(PORT);
/** @type {(() => Promise<unknown>)[]} */
const stops = [];
after(async () => {
  await Promise.all(stops.map((stop) => stop()));
  await rm(folder, { recursive: true, force: true });
});

/** @param {string[]} command */
function kidoku(...command) {
  const child = spawn(process.env.KIDOKU ?? "kidoku", command, { stdio: "ignore" });
  const exited = once(child, "exit");
  const stop = () => child.kill("SIGKILL") && exited;
  stops.push(async () => stop());
  return { exited, stop };
}

/** @param {string[]} names And any flags. */
const serve = (...names) => kidoku("serve", "--config", join(folder, "cluster", "cluster.toml"), ...names);

/** For what one machine and one binary cannot bring about. @param {(status: Status) => void} amend */
const amendStatus = (amend) =>
  page.route("**/v1/admin/status", async (route) => {
    const json = await eventually(async () => {
      const status = await tokyo("GET", "admin/status");
      amend(status);
      return status;
    });
    await route.fulfill({ json });
  });

/** @type {Record<string, ReturnType<typeof serve>>} */
const running = {};
before(async () => {
  const made = kidoku("init", join(folder, "cluster"), "--witness", "--shards", "2", "--base-port", String(PORT));
  assert.deepEqual(await made.exited, [0, null]);
  const names = ["tokyo", "osaka"].flatMap((site) =>
    ["node0", "node1", "node2", "proxy0"].map((it) => `${site}-${it}`),
  );
  for (const name of [...names, "witness0"]) running[name] = serve(name);
  await eventually(async () => assert.ok((await tokyo("GET", "admin/status")).carts.in_sync));
  await page.goto(ADDRESS);
});

test("a followed backup is shown with its lag", async () => {
  const follower = kidoku("backup", "--follow", join(folder, "backup"), "--every", "1s", "--url", ADDRESS);
  await sees("#safeguards", /BackupFollowing[\d.]+ m?s behind tokyo/);
  // Half a minute after the follower stops, that is a warning.
  await sees("#health", "Healthy");
  await follower.stop();
});

test("the witness is shown as both datacenters see it, and missed when it stops", async () => {
  await sees("#safeguards", "WitnessUpas seen from tokyo and osaka");
  await running.witness0.stop();
  await isWarned("The witness is out of reach from osaka", "monitoring.md#kidokuwitnessdown");
  await sees("#safeguards", "WitnessDown");
});

test("a node that is down is named, and so is one that is refused", async () => {
  await running["tokyo-node2"].stop();
  await isWarned("The node tokyo-node2 is down", "monitoring.md#kidokunodedown");
  await isWarned("Voters are missing", "monitoring.md#kidokushardshortofvoters");
  serve("tokyo-node2", "--set", "failover.automatic=false");
  await isWarned(/refused: .*tokyo-node2/, "monitoring.md#kidokuprocessrefused");
});

test("doubted clocks, unlike versions, a stopped backup and unserved carts each have their runbook", async () => {
  const detail = "the clock of osaka-node0 is 40.0 days ahead of the trusted time";
  await amendStatus((status) => {
    status.clocks = { skewed: [{ process: "osaka-node0", detail }], unsettled: "the clocks disagree" };
    status.shards[0].replicas[0].version = "99.0.0";
    status.refused = [{ peer: "osaka-node1", reason: "protocol", detail: "osaka-node1 speaks protocol 1" }];
    status.backup = { following: false, lag_seconds: 600 };
    status.carts_unserved = "shard 0 cannot reach a cart home that decides";
  });
  await isWarned(detail, "operations.md#a-wrong-clock");
  await isWarned("the clocks disagree", "monitoring.md#kidokutimeunsettled");
  await isWarned(/unlike versions: .* and 99\.0\.0/, "operations.md#unlike-versions");
  await isWarned("speaks protocol 1", "operations.md#unlike-versions");
  await isWarned("The backup has stopped, and may lack the last 10 min", "monitoring.md#kidokubackupbehind");
  await isWarned("Cart writes sent to tokyo fail", "monitoring.md#kidokucartsnotserved");
  await sees("#safeguards", /BackupStopped.*Clocks1 doubtedosaka-node0.*VersionUnlike/);
  await screenshot("warnings");
  await page.unrouteAll({ behavior: "wait" });
});

test("one silent shard is not taken for a link that is down", async () => {
  await amendStatus((status) => {
    Object.assign(status.shards[0], { leader: null, serving: false });
    status.link.state = "down";
  });
  await eventually(async () => {
    const text = await page.locator("main").innerText();
    assert.match(text, /Calls for shard 0 fail.*link unknown/s);
    assert.doesNotMatch(text, /The link is down/);
  });
  await sees("#lanes", "–hot–normal");
  await page.unrouteAll({ behavior: "wait" });
});

test("while no shard answers, nothing is said to be well", async () => {
  await running["tokyo-node1"].stop();
  await isWarned("Calls for shards 0 and 1 fail in tokyo", "monitoring.md#kidokushardnotserving");
  await sees("#safeguards", /BackupUnknown.*ClocksUnknown/);
});
