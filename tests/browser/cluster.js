// A `kidoku dev` on loopback, in a folder of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const ADMIN_KEY = "admin-key";
/** How long any one wait may take. Only a test that fails, or a very slow machine, needs much of it. */
export const PATIENCE_MS = 120_000;
/** A loaded machine must not turn into a 503. */
export const LONG_DEADLINE = ["--set", "proxy.deadline=30s"];

/** @param {number} port @param {string[]} flags */
export async function startCluster(port, ...flags) {
  const folder = await mkdtemp(join(tmpdir(), "kidoku-browser-"));
  const command = ["dev", "--data", join(folder, "data"), "--listen", `127.0.0.1:${port}`, ...LONG_DEADLINE, ...flags];
  const server = spawn(process.env.KIDOKU ?? "kidoku", command, { stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(server, "exit");
  let log = "";
  for (const output of [server.stdout, server.stderr]) output.on("data", (text) => (log += text));

  /** @param {number} port */
  const proxy =
    (port) =>
    /** @param {string} method @param {string} path @param {object} [body] @param {Record<string, string>} [headers] */
    async (method, path, body, headers) => {
      const request = {
        method,
        body: JSON.stringify(body),
        headers: { authorization: `Bearer ${ADMIN_KEY}`, ...headers },
      };
      const reply = await fetch(`http://127.0.0.1:${port}${path}`, request);
      await reply.arrayBuffer();
      return reply.status;
    };
  const stop = async () => {
    server.kill("SIGKILL");
    await exited;
    await rm(folder, { recursive: true, force: true });
  };

  const deadline = Date.now() + PATIENCE_MS;
  // Only its own greeting shows that the port is not some other cluster's.
  while (!log.includes("is running") || (await proxy(port)("GET", "/readyz").catch(() => 0)) !== 200) {
    if (server.exitCode !== null || Date.now() > deadline) {
      await stop();
      throw new Error(`kidoku did not start:\n${log}`);
    }
    await sleep(100);
  }
  return { url: `http://127.0.0.1:${port}/`, tokyo: proxy(port), osaka: proxy(port + 1), stop };
}
