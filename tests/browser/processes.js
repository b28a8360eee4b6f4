// A cluster on loopback whose nodes and proxies are each a process: one node and two proxies in each datacenter.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LONG_DEADLINE, PATIENCE_MS } from "./cluster.js";

const KIDOKU = process.env.KIDOKU ?? "kidoku";
const NODES = ["tokyo-node0", "osaka-node0"];
/** In the order of their ports. */
const PROXIES = ["tokyo-proxy0", "tokyo-proxy1", "osaka-proxy0", "osaka-proxy1"];

/** @param {number} port The first proxy's. @param {string[]} settings */
export async function startProcesses(port, settings) {
  const folder = await mkdtemp(join(tmpdir(), "kidoku-browser-"));
  execFileSync(KIDOKU, ["init", "--nodes=1", "--proxies=2", "--shards=2", `--base-port=${port}`, folder]);
  const flags = [...LONG_DEADLINE, ...settings.flatMap((setting) => ["--set", setting])];
  /** @type {Map<string, () => Promise<unknown>>} */
  const killers = new Map();

  /** @param {number} proxy @param {string} method @param {string} path @param {object} [body] @param {Record<string, string>} [headers] */
  async function call(proxy, method, path, body, headers) {
    const reply = await fetch(`http://127.0.0.1:${port + proxy}${path}`, {
      method,
      body: JSON.stringify(body),
      headers,
    });
    await reply.arrayBuffer();
    return reply;
  }

  /** @param {string} name */
  async function start(name) {
    const server = spawn(KIDOKU, ["serve", "--config", join(folder, "cluster.toml"), ...flags, name]);
    const exited = once(server, "exit");
    killers.set(name, () => {
      server.kill("SIGKILL");
      return exited;
    });
    let log = "";
    for (const output of [server.stdout, server.stderr]) output.on("data", (text) => (log += text));
    const isReady = async () =>
      NODES.includes(name) || (await call(PROXIES.indexOf(name), "GET", "/readyz?for=carts")).ok;
    const deadline = Date.now() + PATIENCE_MS;
    // Only its own greeting shows that the port is not some other cluster's.
    while (!log.includes("is listening") || !(await isReady().catch(() => false))) {
      if (server.exitCode !== null || Date.now() > deadline) throw new Error(`${name} did not start:\n${log}`);
      await sleep(100);
    }
  }

  /** @param {string} name */
  const kill = (name) => killers.get(name)?.();

  async function stop() {
    await Promise.all([...killers.keys()].map(kill));
    await rm(folder, { recursive: true, force: true });
  }

  await Promise.all([...NODES, ...PROXIES].map(start)).catch(async (error) => {
    await stop();
    throw error;
  });
  return { call, start, kill, stop };
}
