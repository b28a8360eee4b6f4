// Numbers and times as the page writes them. NaN is a value that was not measured.

/** @param {number} value */
export const count = (value) => (Number.isNaN(value) ? "–" : Math.round(value).toLocaleString("en"));

/** @param {number} value @param {string} noun */
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** As in "a, b, and c". @param {(string | number)[]} things */
export const list = (things) => new Intl.ListFormat("en").format(things.map(String));

/** @param {string} name Such as `in_doubt`. */
export const words = (name) => name.replaceAll("_", " ");

/** @param {number} share */
export const percent = (share) => (Number.isNaN(share) ? "–" : `${Number((share * 100).toFixed(1))}%`);

/** @param {number} seconds */
export function duration(seconds) {
  if (Number.isNaN(seconds)) return "–";
  if (seconds < 0.995) return `${Number((seconds * 1000).toPrecision(2))} ms`;
  if (seconds < 120) return `${Number(seconds.toFixed(1))} s`;
  return seconds < 7200 ? `${count(seconds / 60)} min` : `${count(seconds / 3600)} h`;
}

/** In the viewer's time zone. @param {string} time */
export const moment = (time) =>
  new Date(time).toLocaleString("en", {
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });

/** To the second and with the zone, for comparing with another system's log. @param {string} time */
export const instant = (time) =>
  new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "long", hourCycle: "h23" });
