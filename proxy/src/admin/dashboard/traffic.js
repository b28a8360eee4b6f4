// Plots from /metrics. Its counters only grow, so each point is the difference of two scrapes.

import { call } from "./api.js";
import { show } from "./dom.js";
import { count, duration, percent } from "./format.js";
import { plot } from "./plot.js";

/** @typedef {Map<string, number>} Samples By name and labels, as the text spells them. */
/** @typedef {Record<"2xx" | "4xx" | "5xx" | "p50" | "p99" | "hits" | "hot" | "normal", number>} Values */

const KEPT_SECONDS = 300;
/** Calls about chats and carts, but for claims, which wait on purpose, and the lists that this page reads. */
const BUCKET =
  /^kidoku_request_seconds_bucket\{(?!.*"GET",route="\/v1\/(?:items|cart\/requests)")(?=.*route="\/v1\/(?!admin|insights|events|cart\/claims)).*\ble="([^"]+)"/;

/** @type {{time: number, values: Values}[]} */
let points = [];
/** @type {{time: number, samples: Samples} | undefined} */
let previous;

/** @param {string} text @returns {Samples} */
function parse(text) {
  const lines = text.split("\n").filter((line) => line.startsWith("kidoku_"));
  return new Map(lines.map((line) => [line.slice(0, line.lastIndexOf(" ")), Number(line.slice(line.lastIndexOf(" ")))]));
}

/** Interpolated within its bucket. @param {[bound: number, atMost: number][]} buckets @param {number} share */
function quantile(buckets, share) {
  const rank = share * (buckets.at(-1)?.[1] ?? 0);
  if (!(rank > 0)) return NaN;
  const index = buckets.findIndex(([, atMost]) => atMost >= rank);
  const [[low, below], [high, atMost]] = [buckets[index - 1] ?? [0, 0], buckets[index]];
  return high === Infinity ? low : low + ((high - low) * (rank - below)) / (atMost - below);
}

/** @param {Samples} before @param {Samples} now @param {number} seconds @returns {Values} */
function measure(before, now, seconds) {
  /** A counter that fell belongs to a proxy that has restarted. @param {string} name */
  const grown = (name) => {
    const growth = (now.get(name) ?? 0) - (before.get(name) ?? 0);
    return growth < 0 ? NaN : growth;
  };
  /** @type {Map<number, number>} */
  const bounds = new Map();
  for (const name of now.keys()) {
    const bound = Number(BUCKET.exec(name)?.[1].replace("Inf", "Infinity"));
    if (bound) bounds.set(bound, (bounds.get(bound) ?? 0) + grown(name));
  }
  const buckets = [...bounds].sort(([one], [other]) => one - other);
  const [ok, refused, failed] = [2, 4, 5].map((digit) => grown(`kidoku_replies_total{class="${digit}xx"}`) / seconds);
  const [hits, misses] = ["hit", "miss"].map((result) => grown(`kidoku_cache_reads_total{result="${result}"}`));
  const [hot, normal] = ["hot", "normal"].map((lane) => now.get(`kidoku_cart_queued{lane="${lane}"}`) ?? NaN);
  const [p50, p99] = [0.5, 0.99].map((share) => quantile(buckets, share));
  return { "2xx": ok, "4xx": refused, "5xx": failed, p50, p99, hits: hits / (hits + misses), hot, normal };
}

export async function refreshTraffic() {
  const samples = parse(await (await call("GET", "metrics")).text());
  const time = performance.now() / 1000;
  if (previous) points.push({ time, values: measure(previous.samples, samples, time - previous.time) });
  points = points.filter((point) => point.time > time - KEPT_SECONDS);
  previous = { time, samples };

  /** @param {keyof Values} name @param {import("./dom.js").Tone} tone @param {string} label @returns {import("./plot.js").Series} */
  const series = (name, tone, label = name) => ({ label, tone, points: points.map(({ time, values }) => [time, values[name]]) });
  const replies = [series("2xx", "good", "2xx/s"), series("4xx", "warn", "4xx/s"), series("5xx", "bad", "5xx/s")];
  show("#throughput > div", ...plot(replies, count, 10));
  show("#latency > div", ...plot([series("p50", "good"), series("p99", "info")], duration, 0.001));
  show("#cache > div", ...plot([series("hits", "good", "of cached reads")], percent, 1));
  show("#lanes > div", ...plot([series("hot", "warn"), series("normal", "info")], count, 10));
}
