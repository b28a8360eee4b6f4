// Plots of the whole cluster's throughput, latency and cache hits, and of the cart queues.

import { get } from "./api.js";
import { badge, show } from "./dom.js";
import { count, duration, percent } from "./format.js";
import { History } from "./plot.js";
import { isPartial } from "./status.js";

/**
 * @typedef {object} Traffic
 * @property {number} served_per_second
 * @property {number} refused_per_second
 * @property {number} failed_per_second
 * @property {?number} p50_seconds
 * @property {?number} p99_seconds
 * @property {?number} cache_hit_rate
 * @property {string[]} proxies
 * @property {string[]} partial
 * @property {string[]} silent
 */

/** Each point is the average of this long. */
const WINDOW_SECONDS = 5;

/** A whole number would be far off for a slow trickle. @param {number} value */
const rate = (value) => (value < 20 ? String(Number(value.toFixed(1))) : count(value));

const throughput = new History({ "served/s": "good", "4xx/s": "warn", "5xx/s": "bad" }, rate, 10);
const latency = new History({ p50: "good", p99: "info" }, duration, 0.001);
const cache = new History({ "of cached reads": "good" }, percent, 1);
const lanes = new History({ hot: "warn", normal: "info" }, count, 10);

/** Those that answered last time. @type {string[]} */
let counted = [];
let lastLeftAt = -Infinity;
/** Those that did not answer last time. Status knows only of nodes, so the warnings take them from here. @type {string[]} */
export let silentProxies = [];

/**
 * A proxy that stops takes its counts with it. Until the window has moved past that, the sum lacks calls that were
 * served, and would show a dip that never happened.
 * @param {Traffic} traffic
 */
function isSettling({ proxies, partial }) {
  const now = performance.now() / 1000;
  if (counted.some((proxy) => !proxies.includes(proxy))) lastLeftAt = now;
  counted = proxies;
  return partial.length > 0 || now < lastLeftAt + WINDOW_SECONDS;
}

/** @param {Traffic} traffic */
function coverage({ proxies, partial, silent }) {
  const all = proxies.length + silent.length;
  if (silent.length > 0) {
    const rest = ` No answer from ${silent.join(", ")}. Calls to ${silent.length === 1 ? "it" : "them"} are missing below.`;
    return [badge("warn", `${proxies.length} of ${all} proxies`), rest];
  }
  const starting = partial.length > 0 ? ` Just started: ${partial.join(", ")}.` : "";
  return [
    `Counted on ${all === 1 ? "the one proxy" : `all ${all} proxies`}, over ${WINDOW_SECONDS} seconds.${starting}`,
  ];
}

/** If the call fails, the lines are not joined across it. @param {string} path @param {History[]} histories */
const getFor = (path, ...histories) =>
  get(path).catch((error) => {
    for (const history of histories) history.add([]);
    throw error;
  });

export async function refreshTraffic() {
  /** @type {Traffic} */
  const traffic = await getFor(`v1/insights/traffic?seconds=${WINDOW_SECONDS}`, throughput, latency, cache);
  silentProxies = traffic.silent;
  const rates = [traffic.served_per_second, traffic.refused_per_second, traffic.failed_per_second];
  throughput.add(isSettling(traffic) ? [] : rates, { isFloor: traffic.silent.length > 0 });
  latency.add([traffic.p50_seconds, traffic.p99_seconds]);
  cache.add([traffic.cache_hit_rate]);
  show("#coverage", ...coverage(traffic));
  show("#throughput > div", ...throughput.plot());
  show("#latency > div", ...latency.plot());
  show("#cache > div", ...cache.plot());
}

export async function refreshLanes() {
  /** @type {import("./status.js").Status} */
  const status = await getFor("v1/admin/status", lanes);
  lanes.add(isPartial(status) ? [] : [status.queued.hot, status.queued.normal]);
  show("#lanes > div", ...lanes.plot());
}
