// Who is busiest and most throttled, which of them are bots, and blocking them.

import { change, get } from "./api.js";
import { badge, button, find, html, named, note, phrase, show, table } from "./dom.js";
import { count, moment } from "./format.js";
import { bars } from "./plot.js";

/** @typedef {{key: string, count: number, blocked: boolean, minutes: {minute: string, count: number}[]}} Ranked */
/** @typedef {{source: string, per_minute: number, items: string[], blocked: boolean}} Bot */
/** @typedef {{source: string, until: ?string}} Block */

const WINDOW_SECONDS = 900;
const TOP_KEYS = 6;
const MOST_BLOCKS = 100;
/** A botnet has thousands, which would be too many to redraw. */
const MOST_BOTS = 50;

/** In the query, since a browser would fold `.` and `..` out of a path. @param {string} source */
const blockPath = (source) => `v1/admin/blocks?${new URLSearchParams({ source })}`;

/** @param {string[]} silent */
const missing = (silent) => (silent.length > 0 ? note(`Without ${silent.join(", ")}, which did not answer.`) : "");

/** For as long as the form says. @param {string} source */
export function block(source) {
  const seconds = find("#sources select", HTMLSelectElement).value;
  return change("PUT", blockPath(source), seconds ? { for_seconds: Number(seconds) } : {});
}

/** @param {string} card @param {"requests" | "throttled"} metric */
async function loadTop(card, metric) {
  const by = find(`${card} select`, HTMLSelectElement).value;
  /** @type {{keys: Ranked[], silent: string[]}} */
  const { keys, silent } = await get(
    `v1/insights/top?by=${by}&metric=${metric}&seconds=${WINDOW_SECONDS}&limit=${TOP_KEYS}`,
  );
  return { card, metric, by, keys, silent };
}

export async function refreshInsights() {
  const [bots, blocks, ...tops] = await Promise.all([
    /** @type {Promise<{sources: Bot[], silent: string[]}>} */ (get("v1/insights/bots")),
    /** @type {Promise<{blocks: Block[], next: ?string}>} */ (get(`v1/admin/blocks?limit=${MOST_BLOCKS}`)),
    loadTop("#busiest", "requests"),
    loadTop("#throttled", "throttled"),
  ]);
  const botOf = new Map(bots.sources.map((bot) => [bot.source, bot]));
  const blockOf = new Map(blocks.blocks.map((block) => [block.source, block]));
  // The list of blocks may be cut short, so each row says for itself.
  const blocked = new Set([
    ...blockOf.keys(),
    ...bots.sources.filter((bot) => bot.blocked).map((bot) => bot.source),
    ...tops.flatMap(({ keys }) => keys.filter((key) => key.blocked).map(({ key }) => key)),
  ]);
  /** @param {string} source */
  const marked = (source) =>
    named(source, botOf.has(source) ? badge("warn", "bot") : "", blocked.has(source) ? badge("bad", "blocked") : "");
  /** @param {string} source */
  const toggle = (source) =>
    blocked.has(source)
      ? button("Unblock", source, () => change("DELETE", blockPath(source)))
      : button("Block", source, () => block(source));

  for (const { card, metric, by, keys, silent } of tops) {
    const isThrottled = metric === "throttled";
    const top = Math.max(1, ...keys.flatMap(({ minutes }) => minutes.map((minute) => minute.count)));
    const rows = keys.map(({ key, count: total, minutes }) => [
      by === "source" || by === "user" ? marked(key) : named(key),
      bars(minutes, top, isThrottled ? "warn" : "good"),
      count(total),
      by === "source" ? toggle(key) : "",
    ]);
    const headings = [by[0].toUpperCase() + by.slice(1), "By the minute", isThrottled ? "429s" : "Requests", ""];
    show(
      `${card} > div`,
      table(headings, rows, isThrottled ? "Nothing has been throttled." : "No requests yet."),
      missing(silent),
    );
  }

  const busiestBots = [...botOf.keys()].slice(0, MOST_BOTS);
  const rows = [...new Set([...busiestBots, ...blockOf.keys()])].map((source) => {
    const [bot, until] = [botOf.get(source), blockOf.get(source)?.until];
    const name = marked(source);
    if (bot)
      name.append(
        html(
          "small",
          { class: "name" },
          "wants ",
          ...bot.items.map((item, index) => (index ? phrase`, ${item}` : phrase`${item}`)),
        ),
      );
    return [
      name,
      count(bot?.per_minute ?? NaN),
      until ? moment(until) : until === null ? "lifted" : "–",
      toggle(source),
    ];
  });
  show(
    "#sources > div",
    table(["Source", "A minute", "Blocked until", ""], rows, "No source looks like a bot, and none is blocked."),
    missing(bots.silent),
    botOf.size > MOST_BOTS ? note(`Only the busiest ${MOST_BOTS} of ${count(botOf.size)} bots are shown.`) : "",
    blocks.next ? note(`Only the first ${MOST_BLOCKS} blocks are shown.`) : "",
  );
}
