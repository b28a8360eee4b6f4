// The two datacenters, the link between them, and drills.

import { call, explain, get } from "./api.js";
import { badge, find, html, note, show, table } from "./dom.js";
import { count, duration } from "./format.js";

/** @typedef {{node: string, state: "voter" | "catching_up" | "down", lag: number, version: ?string}} Replica */
/** @typedef {{shard: number, slots: [number, number], leader: ?string, serving: boolean, replicas: Replica[], missing_voters: number}} Shard */
/** @typedef {{state: "up" | "down" | "cut" | "none", lag_seconds: number, pending: number}} Link */
/** @typedef {{deciding: boolean, in_sync: boolean, witness: "up" | "down" | "none"}} Carts */
/** @typedef {{datacenter: string, datacenters: string[], cart_home: ?string, carts: Carts, carts_unserved: ?string, in_doubt: number, conflicts: number, link: Link, shards: Shard[], nodes: string[], refused: {detail: string}[], carts_waiting: ?string, clocks: {skewed: {detail: string}[], unsettled: ?string}}} Status */
/** @typedef {{passed: boolean, steps: {name: string, seconds: number, lost: number, error?: string}[]}} Drill */

const TONES = /** @type {const} */ ({ voter: "good", catching_up: "warn", down: "bad" });
const drillButton = find("#drill", HTMLButtonElement);
let isDrilling = false;
/** @type {Status | undefined} */
let here;
/** @type {Status | undefined} */
let peer;

/** @param {Status} status @param {string} node */
function nodeRow({ shards }, node) {
  const held = shards.flatMap(({ shard, slots, leader, replicas }) =>
    replicas
      .filter((replica) => replica.node === node)
      .map((replica) => ({ ...replica, shard, slots, leads: leader === node })),
  );
  const marks = held.map(({ shard, slots, leads, state, lag }) => {
    const title = `shard ${shard}, slots ${slots.join("–")}: ${leads ? "leader" : state.replace("_", " ")}, ${count(lag)} entries behind`;
    return html("span", { class: `replica ${TONES[state]} ${leads ? "leader" : ""}`, title }, String(shard));
  });
  const isDown = held.length > 0 && held.every(({ state }) => state === "down");
  const version = held.find(({ version }) => version)?.version ?? "–";
  const behind = count(Math.max(0, ...held.map(({ lag }) => lag)));
  return [node, html("span", { class: "replicas" }, ...marks), behind, isDown ? badge("bad", "down") : version];
}

/** @param {Status} status */
function cartBadges({ carts, carts_unserved, link }) {
  return [
    carts_unserved
      ? badge("bad", "carts not served")
      : badge("good", carts.deciding ? "deciding carts" : "forwarding carts"),
    link.state === "none"
      ? ""
      : carts.in_sync
        ? badge("good", "standby in sync")
        : badge("warn", "standby not in sync"),
    carts.witness === "none" ? "" : badge(carts.witness === "up" ? "good" : "warn", `witness ${carts.witness}`),
  ];
}

/** @param {string} selector @param {Status} status @param {string} where */
function showSite(selector, status, where) {
  const [serving, all] = [status.shards.filter((shard) => shard.serving).length, status.shards.length];
  // The two sides are asked at different moments; going by one, a failover never shows two homes.
  const home = here?.cart_home === status.datacenter ? badge("info", "cart home") : "";
  const shards = badge(serving === all ? "good" : "bad", `${serving} of ${all} shards serving`);
  const cartsWait = status.carts_waiting ?? status.carts_unserved;
  const rows = status.nodes.map((node) => nodeRow(status, node));
  show(
    selector,
    html("h2", {}, status.datacenter, html("small", {}, where), shards, home),
    table(["Node", "Shards (filled: leader)", "Behind", "Version"], rows, "No nodes are listed."),
    html("p", { class: "badges" }, ...cartBadges(status)),
    ...status.refused.map(({ detail }) => note(`Refused: ${detail}.`)),
    ...status.clocks.skewed.map(({ detail }) => note(`Clocks: ${detail}.`)),
    ...(status.clocks.unsettled ? [note(`Clocks: ${status.clocks.unsettled}.`)] : []),
    ...(cartsWait ? [note(`Carts wait: ${cartsWait}.`)] : []),
  );
}

/** The worst thing that is so. @param {Status} status */
function verdict({ shards, link, cart_home, carts, carts_unserved }) {
  if (shards.some((shard) => !shard.serving)) return badge("bad", "Some shards are not serving");
  if (carts_unserved) return badge("bad", "Carts are not served");
  if (link.state === "down" || link.state === "cut") return badge("bad", `The link is ${link.state}`);
  if (cart_home === null) return badge("warn", "Shards disagree on the cart home");
  if (carts.witness === "down") return badge("warn", "The witness is down");
  if (link.state !== "none" && !carts.in_sync) return badge("warn", "The standby is not in sync");
  const isWhole = shards.every((shard) => shard.replicas.every((replica) => replica.state === "voter"));
  if (!isWhole) return badge("warn", "Some replicas are down or behind");
  return shards.some((shard) => shard.missing_voters > 0)
    ? badge("warn", "Some shards lack replicas")
    : badge("good", "Healthy");
}

export async function refreshHere() {
  const status = /** @type {Status} */ (await get("v1/admin/status"));
  here = status;
  const { state, lag_seconds, pending } = status.link;
  const tone = state === "up" ? "good" : "bad";
  document.title = `Kidoku · ${status.datacenter}`;
  show("#health", verdict(status));
  show("#doubts h2 small", `${count(status.in_doubt)} in all, oldest first`);
  show("#conflicts h2 small", `${count(status.conflicts)} open`);
  showSite("#here", status, "here");
  if (peer) showSite("#peer", peer, "over the link");
  show(
    "#link",
    html("div", { class: `wire ${tone}` }, badge(tone, `link ${state}`)),
    note(`${duration(lag_seconds)} lag · ${count(pending)} pending`),
  );
  find("#link", HTMLElement).hidden = find("#peer", HTMLElement).hidden = drillButton.hidden = state === "none";
  drillButton.disabled = isDrilling || state !== "up";
}

export async function refreshPeer() {
  const name = here?.datacenters.find((name) => name !== here?.datacenter);
  if (name === undefined) return;
  try {
    peer = /** @type {Status} */ (await get("v1/admin/peer"));
    showSite("#peer", peer, "over the link");
  } catch (error) {
    peer = undefined;
    show("#peer", html("h2", {}, name, badge("bad", "out of reach")), note(explain(error)));
  }
}

export async function runDrill() {
  /** @param {import("./dom.js").Tone} tone @param {string} state @param {Node} content */
  const report = (tone, state, content) => show("#drill-report", html("h2", {}, "Drill", badge(tone, state)), content);
  isDrilling = drillButton.disabled = true;
  find("#drill-report", HTMLElement).hidden = false;
  report("info", "running", note("Cutting the link, healing it, failing over and back."));
  try {
    const { passed, steps } = /** @type {Drill} */ (await (await call("POST", "v1/admin/drill")).json());
    const rows = steps.map(({ name, error, seconds, lost }) => [
      error ? `${name}: ${error}` : name,
      duration(seconds),
      count(lost),
    ]);
    report(
      passed ? "good" : "bad",
      passed ? "passed" : "failed",
      table(["Step", "Took", "Writes lost"], rows, "No step ran."),
    );
  } catch (error) {
    report("bad", "did not finish", note(explain(error)));
  }
  isDrilling = false;
}
