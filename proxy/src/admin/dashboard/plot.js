// Line plots over time, and bars by the minute.

import { html, svg } from "./dom.js";
import { count, duration, moment } from "./format.js";

/** @typedef {import("./dom.js").Tone} Tone */
/** @typedef {{time: number, values: (?number)[], isFloor: boolean}} Point */

const SHORTEST_SPAN_SECONDS = 30;
const KEPT_SECONDS = 300;
/** Points that lie further apart, as after the tab was hidden, are not joined. */
const LONGEST_STEP_SECONDS = 10;

/** The next 1, 2 or 5 times a power of ten. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

/** The last five minutes of a few figures that share a scale. */
export class History {
  /** @type {Point[]} */
  points = [];

  /** @param {Record<string, Tone>} lines By label. @param {(value: number) => string} format @param {number} lowestTop */
  constructor(lines, format, lowestTop) {
    this.lines = Object.entries(lines);
    this.format = format;
    this.lowestTop = lowestTop;
  }

  /**
   * @param {(?number)[]} values One for each line. A missing one leaves a gap.
   * @param {{isFloor?: boolean}} options Whether the true values may be higher. Such a stretch is dashed.
   */
  add(values, { isFloor = false } = {}) {
    const time = performance.now() / 1000;
    this.points = [...this.points.filter((point) => point.time > time - KEPT_SECONDS), { time, values, isFloor }];
  }

  /** The unbroken stretches of a line. @param {number} line */
  runs(line) {
    /** @type {Point[][]} */
    const runs = [];
    for (const [index, point] of this.points.entries()) {
      if (typeof point.values[line] !== "number") continue;
      const [run, before] = [runs.at(-1), this.points[index - 1]];
      const follows = run && run.at(-1) === before && point.time - before.time < LONGEST_STEP_SECONDS;
      if (follows && before.isFloor === point.isFloor) run.push(point);
      else runs.push([point]);
    }
    return runs;
  }

  /** The newest values, above their history. */
  plot() {
    const { points, format } = this;
    const newest = points[points.length - 1];
    const span = Math.max(SHORTEST_SPAN_SECONDS, newest.time - points[0].time);
    const top = roundUp(Math.max(this.lowestTop, ...points.flatMap(({ values }) => values.map(Number))));

    const lines = this.lines.map(([, tone], line) => {
      const shapes = this.runs(line).flatMap((run) => {
        const xy = run.map(({ time, values }) => [
          100 * (1 - (newest.time - time) / span),
          100 * (1 - Number(values[line]) / top),
        ]);
        return [
          svg("polygon", { points: [[xy[0][0], 100], ...xy, [xy[xy.length - 1][0], 100]].join(" ") }),
          svg("polyline", { points: xy.join(" "), "stroke-dasharray": run[0].isFloor ? "4 3" : "none" }),
        ];
      });
      return svg("g", { class: tone }, ...shapes);
    });
    const legend = this.lines.map(([label, tone], line) => {
      const value = newest.values[line];
      const text = typeof value === "number" ? `${newest.isFloor && value > 0 ? "≥ " : ""}${format(value)}` : "–";
      return html("div", { class: tone }, html("b", {}, text), html("small", {}, label));
    });
    const frame = { class: "plot", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" };
    return [
      html("div", { class: "legend" }, ...legend),
      html("small", {}, format(top)),
      svg("svg", frame, ...lines.toReversed()),
      html("small", { class: "axis" }, html("span", {}, `${duration(Math.round(span))} ago`), "now"),
    ];
  }
}

/** @param {{minute: string, count: number}[]} minutes @param {number} top @param {Tone} tone */
export function bars(minutes, top, tone) {
  const shapes = minutes.map((each, index) => {
    const height = Math.max(each.count ? 2 : 1, (20 * each.count) / top);
    const box = { x: index, y: 20 - height, width: 0.75, height, opacity: each.count ? 1 : 0.25 };
    return svg("rect", box, svg("title", {}, `${moment(each.minute)}: ${count(each.count)}`));
  });
  return svg(
    "svg",
    { class: `bars ${tone}`, viewBox: `0 0 ${minutes.length} 20`, preserveAspectRatio: "none" },
    ...shapes,
  );
}
