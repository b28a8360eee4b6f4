// Line plots over time, and bars by the minute.

import { html, svg } from "./dom.js";
import { count, duration, moment } from "./format.js";

/** @typedef {import("./dom.js").Tone} Tone */
/** @typedef {{label: string, tone: Tone, points: [seconds: number, value: number][]}} Series */

const SHORTEST_SPAN_SECONDS = 30;

/** The next 1, 2 or 5 times a power of ten. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

/**
 * The newest values, above their history. A NaN leaves a gap.
 * @param {Series[]} all @param {(value: number) => string} format @param {number} lowestTop
 */
export function plot(all, format, lowestTop) {
  const points = all.flatMap((series) => series.points);
  const times = points.map(([time]) => time);
  const end = Math.max(...times);
  const span = Math.max(SHORTEST_SPAN_SECONDS, end - Math.min(...times));
  const top = roundUp(Math.max(lowestTop, ...points.map(([, value]) => value || 0)));

  const lines = all.toReversed().map(({ tone, points }) => {
    /** @type {[number, number][][]} */
    const runs = [[]];
    for (const [time, value] of points) {
      if (Number.isNaN(value)) runs.push([]);
      else runs[runs.length - 1].push([100 * (1 - (end - time) / span), 100 * (1 - value / top)]);
    }
    const shapes = runs.filter((run) => run.length > 0).flatMap((run) => [
      svg("polygon", { points: [[run[0][0], 100], ...run, [run[run.length - 1][0], 100]].join(" ") }),
      svg("polyline", { points: run.join(" ") }),
    ]);
    return svg("g", { class: tone }, ...shapes);
  });
  const legend = all.map(({ label, tone, points }) =>
    html("div", { class: tone }, html("b", {}, format(points.at(-1)?.[1] ?? NaN)), html("small", {}, label)),
  );
  return [
    html("div", { class: "legend" }, ...legend),
    html("small", {}, format(top)),
    svg("svg", { class: "plot", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" }, ...lines),
    html("small", { class: "axis" }, html("span", {}, `${duration(Math.round(span))} ago`), "now"),
  ];
}

/** @param {{minute: string, count: number}[]} minutes @param {number} top @param {Tone} tone */
export function bars(minutes, top, tone) {
  const shapes = minutes.map((each, index) => {
    const height = Math.max(each.count ? 2 : 1, (20 * each.count) / top);
    const box = { x: index, y: 20 - height, width: 0.75, height, opacity: each.count ? 1 : 0.25 };
    return svg("rect", box, svg("title", {}, `${moment(each.minute)}: ${count(each.count)}`));
  });
  return svg("svg", { class: `bars ${tone}`, viewBox: `0 0 ${minutes.length} 20`, preserveAspectRatio: "none" }, ...shapes);
}
