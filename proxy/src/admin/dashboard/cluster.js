// The two datacenters and the link between them, and all else that is drawn from their status.

import { explain, get } from "./api.js";
import { badge, find, html, note, show, table } from "./dom.js";
import { offerDrill } from "./drill.js";
import { count, duration, words } from "./format.js";
import { showSafeguards } from "./safeguards.js";
import { isDown, isPartial, linkState, replicasOn } from "./status.js";
import { showWarnings } from "./warnings.js";

/** @import {Sites, Status} from "./status.js" */

const TONES = /** @type {const} */ ({ voter: "good", catching_up: "warn", down: "bad" });
/** @type {Status | undefined} */
let here;
/** @type {Status | undefined} */
let peer;

/** @param {Status} status @param {string} node */
function nodeRow(status, node) {
  const held = replicasOn(status, node);
  const marks = held.map(({ shard: { shard, slots, leader }, state, lag }) => {
    const role = leader === node ? "leader" : words(state);
    const title = `shard ${shard}, slots ${slots.join("–")}: ${role}, ${count(lag)} entries behind`;
    return html(
      "span",
      { class: `replica ${TONES[state]} ${leader === node ? "leader" : ""}`, role: "img", title },
      String(shard),
    );
  });
  const version = held.find(({ version }) => version)?.version ?? "–";
  const behind = count(Math.max(0, ...held.map(({ lag }) => lag)));
  return [
    node,
    html("span", { class: "replicas" }, ...marks),
    behind,
    isDown(status, node) ? badge("bad", "down") : version,
  ];
}

/** @param {string} selector @param {Status} status @param {string} where */
function showSite(selector, status, where) {
  const [serving, all] = [status.shards.filter((shard) => shard.serving).length, status.shards.length];
  const shards = badge(serving === all ? "good" : "bad", `${serving} of ${all} shards serving`);
  // The two sides are asked at different moments; going by one, a failover never shows two homes.
  const home = here?.cart_home;
  const role = home === status.datacenter ? badge("info", "cart home") : home ? badge("faint", "standby") : "";
  const carts = status.carts_unserved ? badge("bad", "carts not served") : "";
  const rows = status.nodes.map((node) => nodeRow(status, node));
  show(
    selector,
    html("h2", {}, status.datacenter, html("small", {}, where), shards, role, carts),
    table(["Node", "Shards (filled: leader)", "Behind", "Version"], rows, "No nodes are listed."),
  );
}

/** @param {Sites} sites */
function showLink(sites) {
  const [state, { lag_seconds, pending }] = [linkState(sites), sites[0].link];
  const tone = state === "up" ? "good" : state === "unknown" ? "faint" : "bad";
  show(
    "#link",
    html("div", { class: `wire ${tone}` }, badge(tone, `link ${state}`)),
    note(isPartial(sites[0]) ? "a shard is silent" : `${duration(lag_seconds)} lag · ${count(pending)} pending`),
  );
  for (const part of ["#link", "#peer"]) find(part, HTMLElement).hidden = state === "none";
}

export async function refreshHere() {
  here = /** @type {Status} */ (await get("v1/admin/status"));
  /** @type {Sites} */
  const sites = peer ? [here, peer] : [here];
  showWarnings(sites);
  showSite("#here", here, "here");
  if (peer) showSite("#peer", peer, "over the link");
  showLink(sites);
  showSafeguards(sites);
  show("#doubts h2 small", here.in_doubt ? `${count(here.in_doubt)} in all, oldest first` : "");
  show("#conflicts h2 small", here.conflicts ? `${count(here.conflicts)} open` : "");
  offerDrill(here.link.state);
}

export async function refreshPeer() {
  const name = here?.datacenters.find((name) => name !== here?.datacenter);
  if (name === undefined) return;
  try {
    peer = /** @type {Status} */ (await get("v1/admin/peer"));
    showSite("#peer", peer, "over the link");
  } catch (error) {
    peer = undefined;
    const role = here?.cart_home === name ? badge("info", "cart home") : "";
    show("#peer", html("h2", {}, name, badge("bad", "out of reach"), role), note(`Not available: ${explain(error)}.`));
  }
}
