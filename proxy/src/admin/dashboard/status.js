// What `/v1/admin/status` and `/v1/admin/peer` answer, and what several panels read from it.

/** @typedef {{node: string, state: "voter" | "catching_up" | "down", lag: number, version: ?string}} Replica */
/** @typedef {{shard: number, slots: [number, number], leader: ?string, serving: boolean, cart_home: ?string, replicas: Replica[], missing_voters: number}} Shard */
/**
 * @typedef {object} Status
 * @property {string} datacenter
 * @property {string[]} datacenters
 * @property {?string} cart_home
 * @property {{deciding: boolean, in_sync: boolean, witness: "up" | "down" | "none"}} carts
 * @property {?string} carts_unserved
 * @property {?string} carts_waiting
 * @property {{state: "up" | "down" | "cut" | "none", lag_seconds: number, pending: number}} link
 * @property {{hot: number, normal: number}} queued
 * @property {number} in_doubt
 * @property {number} conflicts
 * @property {Shard[]} shards
 * @property {number} shards_wanted
 * @property {string[]} nodes
 * @property {{peer: string, reason: string, detail: string}[]} refused
 * @property {{skewed: {process: string, detail: string}[], unsettled: ?string}} clocks
 * @property {{following: boolean, lag_seconds: ?number}} backup
 */
/** @typedef {[here: Status, ...peer: Status[]]} Sites This datacenter, and the other while it answers. */

/** @param {Status} status @param {string} node */
export const replicasOn = ({ shards }, node) =>
  shards.flatMap((shard) => shard.replicas.filter((it) => it.node === node).map((it) => ({ ...it, shard })));

/** @param {Status} status @param {string} node */
export function isDown(status, node) {
  const replicas = replicasOn(status, node);
  return replicas.length > 0 && replicas.every(({ state }) => state === "down");
}

/** Then its status is only defaults, and says nothing true of the link, the witness or clocks. @param {Status} status */
export const isSilent = ({ shards }) => shards.every(({ leader }) => leader === null);

/** Then its counts lack those of a shard. @param {Status} status */
export const isPartial = ({ shards }) => shards.some(({ leader }) => leader === null);

/** Status has the link as down whenever a shard is silent, even while the other datacenter answers over it. @param {Sites} sites */
export function linkState([here, peer]) {
  const isUnknown = here.link.state === "down" && (peer ? isPartial(here) : isSilent(here));
  return isUnknown ? "unknown" : here.link.state;
}

/** Those that the nodes run, each once. @param {Sites} sites */
export function versionsOf(sites) {
  const replicas = sites.flatMap((site) => site.shards).flatMap((shard) => shard.replicas);
  return [...new Set(replicas.flatMap(({ version }) => version ?? []))].sort();
}

/** The datacenter that is not the cart home, if there is one. @param {Status} status */
export const standbyOf = ({ datacenters, cart_home }) =>
  cart_home === null ? undefined : datacenters.find((name) => name !== cart_home);

/** The site with the most recent followed backup, if any has been followed. @param {Sites} sites */
export const backedUp = (sites) =>
  sites.find(({ backup }) => backup.following) ?? sites.find(({ backup }) => backup.lag_seconds !== null);
