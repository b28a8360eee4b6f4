// All that is wrong, each with its runbook. The thresholds are those of `deploy/alerts.yml`.

import { badge, find, html, show } from "./dom.js";
import { count, duration, list, plural } from "./format.js";
import { manualLink } from "./runbooks.js";
import { backedUp, isDown, isSilent, linkState, standbyOf, versionsOf } from "./status.js";
import { silentProxies } from "./traffic.js";

/** @import {Runbook} from "./runbooks.js" */
/** @import {Shard, Sites, Status} from "./status.js" */
/** @typedef {[tone: "bad" | "warn" | "info", runbook: Runbook, text: string, panel?: string]} Warning */

const LINK_LAG_SECONDS = 10;
export const BACKUP_LAG_SECONDS = 300;
/** After this long, a follower is taken to have been stopped on purpose. */
const BACKUP_FORGOTTEN_SECONDS = 86_400;
const MOST_SHARDS_NAMED = 6;
const LABELS = { bad: "Critical", warn: "Warning", info: "Under way" };

/** @param {Shard[]} shards */
const nameShards = (shards) =>
  shards.length > MOST_SHARDS_NAMED
    ? plural(shards.length, "shard")
    : `shard${shards.length > 1 ? "s" : ""} ${list(shards.map(({ shard }) => shard))}`;

/** @param {Status} site @returns {Generator<Warning>} */
function* aboutShards(site) {
  const { datacenter, shards, shards_wanted } = site;
  const idle = shards.filter((shard) => !shard.serving);
  if (idle.length > 0) yield ["bad", "shardNotServing", `Calls for ${nameShards(idle)} fail in ${datacenter}.`];

  // A shard with no leader has nobody to report on its replicas, and lists them all as down.
  const led = { ...site, shards: shards.filter((shard) => shard.leader !== null) };
  const down = site.nodes.filter((node) => isDown(led, node));
  for (const node of down) yield ["warn", "nodeDown", `The node ${node} is down.`];
  const unwell = led.shards.filter((shard) =>
    shard.replicas.some((it) => it.state !== "voter" && !down.includes(it.node)),
  );
  if (unwell.length > 0) {
    yield ["warn", "replicasUnwell", `Replicas of ${nameShards(unwell)} are down or catching up in ${datacenter}.`];
  }
  const short = led.shards.filter((shard) => shard.missing_voters > 0);
  if (short.length > 0)
    yield ["warn", "shortOfVoters", `Voters are missing from ${nameShards(short)} in ${datacenter}.`];
  if (shards_wanted > shards.length) {
    yield ["info", "splitting", `Shards are splitting: ${datacenter} has ${shards.length} of ${shards_wanted}.`];
  }
}

/** @param {Status} site @returns {Generator<Warning>} */
function* aboutSite({ datacenter, carts, carts_waiting, carts_unserved, link, refused, clocks }) {
  const why = carts_waiting ?? carts_unserved;
  if (why) yield ["bad", "cartsNotServed", `Cart writes sent to ${datacenter} fail: ${why}.`];
  if (carts.witness === "down") yield ["warn", "witnessDown", `The witness is out of reach from ${datacenter}.`];
  if (link.state === "up" && link.lag_seconds > LINK_LAG_SECONDS) {
    yield ["warn", "linkLagging", `Writes of the last ${duration(link.lag_seconds)} exist only in ${datacenter}.`];
  }
  for (const { reason, detail } of refused) {
    yield ["bad", reason === "protocol" ? "versions" : "refused", `A process is refused: ${detail}.`];
  }
  for (const { detail } of clocks.skewed) yield ["warn", "clocks", `A clock is doubted: ${detail}.`];
  if (clocks.unsettled) yield ["warn", "timeUnsettled", `Nothing is deleted by age: ${clocks.unsettled}.`];
}

/** @param {Sites} sites @returns {Generator<Warning>} */
function* aboutCluster(sites) {
  const [here] = sites;
  const { carts, shards, in_doubt, conflicts } = here;
  const link = linkState(sites);
  if (link === "down" || link === "cut") {
    yield ["bad", "linkDown", `The link is ${link}, so neither datacenter sees the other's writes.`];
  }
  if (here.cart_home === null && shards.some((shard) => shard.cart_home !== null)) {
    yield ["warn", "homeSplit", "The shards disagree on the cart home."];
  }
  if (silentProxies.length > 0) yield ["warn", "proxyDown", `No answer comes from ${list(silentProxies)}.`];
  const standby = standbyOf(here);
  if (standby && !carts.in_sync) {
    yield ["warn", "outOfSync", `The standby, ${standby}, may lack cart writes. A forced failover would lose them.`];
  }
  if (in_doubt > 0)
    yield ["warn", "doubts", `${plural(in_doubt, "request")} in doubt may or may not have run.`, "#doubts"];
  if (conflicts > 0) {
    yield [
      "warn",
      "conflicts",
      `${count(conflicts)} ${conflicts > 1 ? "conflicts wait" : "conflict waits"} for you.`,
      "#conflicts",
    ];
  }
  const versions = versionsOf(sites);
  if (versions.length > 1) yield ["warn", "versions", `The nodes run unlike versions: ${list(versions)}.`];

  const backup = backedUp(sites)?.backup;
  const lag = backup?.lag_seconds ?? 0;
  if (backup && (backup.following ? lag > BACKUP_LAG_SECONDS : lag < BACKUP_FORGOTTEN_SECONDS)) {
    const state = backup.following ? "is behind" : "has stopped";
    yield ["warn", "backupBehind", `The backup ${state}, and may lack the last ${duration(lag)} of writes.`];
  }
}

/** @param {Warning[]} warnings */
function draw(warnings) {
  const rows = warnings.map(([tone, runbook, text, panel]) =>
    html(
      "li",
      {},
      badge(tone, LABELS[tone]),
      html("span", {}, text),
      panel ? html("a", { href: panel, "data-subject": panel }, "Go to the list") : "",
      manualLink(runbook),
    ),
  );
  show("#warnings", ...(rows.length > 0 ? [html("ul", { class: "card" }, ...rows)] : []));
}

/** @param {Sites} sites */
export function showWarnings(sites) {
  const all = [...aboutCluster(sites), ...sites.flatMap((site) => [...aboutShards(site), ...aboutSite(site)])];
  // Status has the witness as down also when no shard is there to ask.
  const found = isSilent(sites[0]) ? all.filter(([, runbook]) => runbook !== "witnessDown") : all;
  // Both datacenters report the same clocks and refusals.
  const distinct = [...new Map(found.map((warning) => [warning[2], warning])).values()];
  const warnings = Object.keys(LABELS).flatMap((gravity) => distinct.filter(([tone]) => tone === gravity));
  const faults = warnings.filter(([tone]) => tone !== "info");
  draw(warnings);
  show("#health", faults.length > 0 ? badge(faults[0][0], plural(faults.length, "warning")) : badge("good", "Healthy"));
  document.title = `${faults.length > 0 ? `(${faults.length}) ` : ""}Kidoku · ${sites[0].datacenter}`;
  find("main", HTMLElement).classList.remove("stale");
}

/** Status could not be had, so all that the page shows is old. @param {string} why */
export function showOutOfDate(why) {
  draw([["bad", "proxyDown", `This page is out of date: ${why}.`]]);
  show("#health", badge("bad", "Out of date"));
  document.title = "(out of date) Kidoku";
  find("main", HTMLElement).classList.add("stale");
}
