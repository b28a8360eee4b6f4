// Real clusters on loopback, each in a folder of its own.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** This file runs from build/tests/support. */
export const PACKAGE = fileURLToPath(new URL("../../../", import.meta.url));
const KIDOKU = process.env.KIDOKU ?? join(PACKAGE, "../../target/debug/kidoku");

/** Test files may run side by side, so each has 20 ports of its own. */
const FILES = [
  "calls",
  "retries",
  "streams",
  "sync",
  "worker",
  "failover",
  "browser",
  "package",
  "tokens",
] as const;
type TestFile = (typeof FILES)[number];

const firstPort = (file: TestFile) => Number(process.env.PORT ?? 24000) + 20 * FILES.indexOf(file);
const url = (port: number) => `http://127.0.0.1:${port}`;

const running = new Set<ChildProcess>();
const folders: string[] = [];

function cleanUp(): void {
  for (const child of running) child.kill("SIGKILL");
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
after(cleanUp);
process.on("exit", cleanUp);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "kidoku-typescript-"));
  folders.push(folder);
  return folder;
}

export async function until(what: string, holds: () => unknown): Promise<void> {
  const deadline = Date.now() + 60_000;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await sleep(25);
  }
}

function start(...command: string[]) {
  const child = spawn(KIDOKU, command, { stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "exit");
  let log = "";
  running.add(child);
  for (const output of [child.stdout, child.stderr]) output.on("data", (text) => (log += text));
  return {
    /** With the log so far. */
    assertRunning(): string {
      assert.equal(child.exitCode, null, log);
      return log;
    },
    async kill(): Promise<void> {
      child.kill("SIGKILL");
      await exited;
    },
  };
}

async function isReady(proxy: string): Promise<boolean> {
  const reply = await fetch(`${proxy}/readyz?for=carts`).catch(() => undefined);
  await reply?.text();
  return reply?.ok ?? false;
}

/** A `kidoku dev`, until the file's tests end. */
export async function startDev(
  file: TestFile,
  ...flags: string[]
): Promise<{ tokyo: string; osaka: string }> {
  const port = firstPort(file);
  const dev = start(
    "dev",
    "--data",
    join(temporaryFolder(), "data"),
    "--listen",
    `127.0.0.1:${port}`,
    ...flags,
  );
  const proxies = { tokyo: url(port), osaka: url(port + 1) };
  // Only its own greeting shows that the port is not some other cluster's.
  await until("kidoku greets", () => dev.assertRunning().includes("is running"));
  for (const proxy of Object.values(proxies)) await until(`${proxy} is ready`, () => isReady(proxy));
  return proxies;
}

/** Two datacenters and a witness, with each of Tokyo's three parts in a process that can be killed. */
export async function startProcesses(file: TestFile) {
  const [port, folder] = [firstPort(file), join(temporaryFolder(), "cluster")];
  const shape = ["--nodes=1", "--shards=2", "--proxies=2", "--witness", `--base-port=${port}`];
  execFileSync(KIDOKU, ["init", folder, ...shape], { stdio: "pipe" });
  const serve = (...names: string[]) => start("serve", "--config", join(folder, "cluster.toml"), ...names);
  const processes = {
    firstProxy: serve("tokyo-proxy0"),
    secondProxy: serve("tokyo-proxy1"),
    tokyoNode: serve("tokyo-node0"),
    osaka: serve("osaka-node0", "osaka-proxy0"),
    witness: serve("witness0"),
  };
  const proxies = [url(port), url(port + 1), url(port + 2)] as const;
  for (const proxy of proxies) {
    await until(`${proxy} is ready`, () => {
      for (const each of Object.values(processes)) each.assertRunning();
      return isReady(proxy);
    });
  }
  return { proxies, processes };
}
