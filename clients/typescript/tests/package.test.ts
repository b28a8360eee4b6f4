// The package as a user gets it: installed outside the checkout, and used as the README shows.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { PACKAGE, startDev, temporaryFolder } from "./support/cluster.js";

const { tokyo, osaka } = await startDev("package");
const example = (name: string) => readFileSync(join(PACKAGE, "examples", `${name}.ts`), "utf8");

async function run(cwd: string, command: string, ...parameters: string[]): Promise<string> {
  // Inside a git hook these would point git at the real repository.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  return (await promisify(execFile)(command, parameters, { cwd, env })).stdout;
}

/** Compiles the example against the installed package's types, and returns what it prints. */
async function installAndRun(source: string, name: string): Promise<string> {
  const project = temporaryFolder();
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  await run(project, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", source);
  const text = example(name).replace("http://127.0.0.1:7700", tokyo).replace("http://127.0.0.1:7701", osaka);
  writeFileSync(join(project, "main.ts"), text);
  const flags = ["--strict", "--module", "nodenext", "--skipDefaultLibCheck"];
  await run(project, join(PACKAGE, "node_modules/.bin/tsc"), ...flags, "main.ts");
  return run(project, process.execPath, "main.js");
}

test("the chat example runs on the packed package", async () => {
  const folder = temporaryFolder();
  // It is built already, and other tests are reading that build.
  const file = await run(
    PACKAGE,
    "npm",
    "pack",
    "--silent",
    "--ignore-scripts",
    "--pack-destination",
    folder,
  );
  assert.equal(await installAndRun(join(folder, file.trim()), "chat"), "alice { text: 'Ramen?' }\n");
});

test("the checkout example runs on the package from a git URL", async () => {
  const repository = temporaryFolder();
  const filter = (path: string) => !["node_modules", "dist", "build"].includes(basename(path));
  cpSync(PACKAGE, join(repository, "clients/typescript"), { recursive: true, filter });
  cpSync(join(PACKAGE, "../../package.json"), join(repository, "package.json"));
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"];
  await run(repository, "git", "init");
  await run(repository, "git", "add", ".");
  await run(repository, "git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "--message=test");
  assert.equal(await installAndRun(`git+file://${repository}`, "checkout"), "confirmed\n");
});

test("the README shows both examples as they are", () => {
  const readme = readFileSync(join(PACKAGE, "README.md"), "utf8");
  for (const name of ["chat", "checkout"])
    assert.ok(readme.includes(`\`\`\`ts\n${example(name)}\`\`\``), name);
});
