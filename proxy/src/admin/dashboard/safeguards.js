// What an operator checks before any work on the cluster. Each is shown also while it is well.

import { html, show } from "./dom.js";
import { duration, list, plural } from "./format.js";
import { manualLink } from "./runbooks.js";
import { backedUp, isSilent, standbyOf, versionsOf } from "./status.js";
import { BACKUP_LAG_SECONDS } from "./warnings.js";

/** @import {Sites} from "./status.js" */
/** @typedef {(sites: Sites) => [tone: import("./dom.js").Tone, state: string, detail: string]} Check */

/** @type {Check} */
const unknown = () => ["faint", "Unknown", "no shard answers"];

/** @type {Check} */
function standby([here]) {
  if (here.datacenters.length === 1) return ["faint", "None", "there is one datacenter"];
  const name = standbyOf(here);
  if (!name) return ["warn", "Unknown", "no one cart home is known"];
  if (here.carts.in_sync) return ["good", "In sync", `${name} has every cart write`];
  return ["warn", "Not in sync", `${name} may lack cart writes`];
}

/** @type {Check} */
function witness(sites) {
  const names = (/** @type {string} */ state) =>
    sites.filter(({ carts }) => carts.witness === state).map(({ datacenter }) => datacenter);
  if (names("down").length > 0) return ["warn", "Down", `as seen from ${list(names("down"))}`];
  if (names("up").length > 0) return ["good", "Up", `as seen from ${list(names("up"))}`];
  return ["faint", "None", "a failover needs you"];
}

/** @type {Check} */
function splits([{ shards, shards_wanted }]) {
  const left = shards_wanted - shards.length;
  if (left > 0) return ["info", `${shards.length} of ${shards_wanted}`, `${plural(left, "split")} to go`];
  return ["good", String(shards.length), "no split is under way"];
}

/** @type {Check} */
function backup(sites) {
  const site = backedUp(sites);
  if (!site) return ["faint", "None", "no follower is known"];
  const { following, lag_seconds } = site.backup;
  if (lag_seconds === null) return ["info", "Taking a base", `from ${site.datacenter}`];
  const detail = `${duration(lag_seconds)} behind ${site.datacenter}`;
  if (!following) return ["warn", "Stopped", detail];
  return lag_seconds > BACKUP_LAG_SECONDS ? ["warn", "Behind", detail] : ["good", "Following", detail];
}

/** @type {Check} */
function clocks(sites) {
  const doubted = [...new Set(sites.flatMap((site) => site.clocks.skewed.map(({ process }) => process)))];
  if (doubted.length > 0) return ["warn", `${doubted.length} doubted`, list(doubted)];
  if (sites.some((site) => site.clocks.unsettled)) return ["warn", "Unsettled", "deleting by age waits"];
  return ["good", "Agreed", "none is doubted"];
}

/** @type {Check} */
function versions(sites) {
  const running = versionsOf(sites);
  const refused = new Set(
    sites.flatMap((site) => site.refused.filter((it) => it.reason === "protocol").map((it) => it.peer)),
  );
  if (refused.size > 0) return ["warn", "Unlike", `refused: ${list([...refused])}`];
  if (running.length > 1) return ["warn", "Unlike", list(running)];
  return running.length === 1
    ? ["good", running[0], "on each node that answers"]
    : ["faint", "Unknown", "no node answers"];
}

/** @type {[title: string, import("./runbooks.js").Runbook, Check][]} */
const CHECKS = [
  ["Standby", "lostSite", standby],
  ["Witness", "witness", witness],
  ["Shards", "shards", splits],
  ["Backup", "backups", backup],
  ["Clocks", "clocks", clocks],
  ["Version", "versions", versions],
];

/** @param {Sites} sites */
export function showSafeguards(sites) {
  const tiles = CHECKS.map(([title, runbook, check]) => {
    const [tone, state, detail] = (isSilent(sites[0]) ? unknown : check)(sites);
    return html("div", {}, manualLink(runbook, title), html("b", { class: tone }, state), html("small", {}, detail));
  });
  show("#safeguards", ...tiles);
}
