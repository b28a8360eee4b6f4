// A list of things that wait for an operator, a page at a time, each with a button to review it.

import { explain, get, route } from "./api.js";
import { button, enable, find, html, note, show } from "./dom.js";
import { aimedAt } from "./redraw.js";
import { review } from "./review.js";

/** @import {Child} from "./dom.js" */
/** @import {Topic} from "./review.js" */

const ROWS = 8;

/**
 * @template {{id: string}} Row
 * @typedef {object} Source
 * @property {string} card
 * @property {string} path With a query, to which the paging is added.
 * @property {string} field Where a reply has its rows.
 * @property {string} noun
 * @property {string} ifEmpty
 * @property {(row: Row) => [summary: Child, detail: Child]} describe
 * @property {(row: Row, cursor: ?string) => Topic} topic `cursor` is that of the row's page.
 */

/** @param {string} path @param {?string} cursor @param {number} limit */
export const getPage = (path, cursor, limit) =>
  get(`${path}limit=${limit}${cursor === null ? "" : route`&cursor=${cursor}`}`);

/** Wires up the card, and returns how to refresh it. @template {{id: string}} Row @param {Source<Row>} source */
export function worklist({ card, path, field, noun, ifEmpty, describe, topic }) {
  const place = find(`${card} > div`, HTMLElement);
  const [back, forward] = ["back", "forward"].map((name) => find(`${card} [name=${name}]`, HTMLButtonElement));
  /** The cursors that led to the page that is shown. @type {string[]} */
  let trail = [];
  /** @type {Row[]} */
  let shown = [];
  /** @type {?string} */
  let next = null;

  /** @param {string[]} wanted @returns {Promise<Row[]>} */
  async function turnTo(wanted) {
    const from = trail;
    const page = await getPage(path, wanted.at(-1) ?? null, ROWS);
    /** @type {Row[]} */
    const rows = page[field];
    // The page was turned while this one was on its way.
    if (trail !== from) return rows;
    if (rows.length === 0 && wanted.length > 0) return turnTo(wanted.slice(0, -1));
    [trail, next] = [wanted, page.next];
    draw(rows, wanted === from && aimedAt(place, "table") !== null);
    return rows;
  }

  /** @param {Row[]} rows @param {boolean} isAimedAt Then no row comes or goes, since the others would move. */
  function draw(rows, isAimedAt) {
    shown = isAimedAt ? shown.map((old) => rows.find(({ id }) => id === old.id) ?? old) : rows;
    const lines = shown.map((row, _, page) => {
      const [summary, detail] = describe(row);
      const isListed = rows.includes(row);
      return html(
        "tr",
        {},
        html(
          "td",
          { class: isListed ? "" : "gone" },
          summary,
          html("small", {}, isListed ? detail : "no longer listed here"),
        ),
        html(
          "td",
          {},
          button("Review", `${noun} ${row.id}`, () => open(row, page)),
        ),
      );
    });
    show(`${card} > div`, lines.length > 0 ? html("table", {}, ...lines) : note(ifEmpty));
    show(`${card} nav small`, `page ${trail.length + 1}`);
    enable(back, trail.length > 0);
    enable(forward, next !== null);
    const pager = find(`${card} nav`, HTMLElement);
    pager.hidden = trail.length === 0 && next === null && !pager.matches(":focus-within");
  }

  /** @param {Row} row @param {Row[]} page */
  function open(row, page) {
    const passed = new Set(page.slice(0, page.indexOf(row) + 1).map(({ id }) => id));
    const subject = `${noun} ${row.id}`;
    // The button that opened the review may have been redrawn since, or be gone.
    const opener = () => [...place.querySelectorAll("button")].find((it) => it.dataset.subject === subject);
    const refocus = () => (opener() ?? place).focus({ preventScroll: true });
    review(topic(row, trail.at(-1) ?? null), refocus, async () => {
      let rows = await turnTo(trail);
      if (next !== null && rows.every(({ id }) => passed.has(id))) rows = await turnTo([...trail, next]);
      const following = rows.find(({ id }) => !passed.has(id)) ?? rows.find(({ id }) => id !== row.id);
      if (following) open(following, rows);
      return following !== undefined;
    });
  }

  /** @param {HTMLElement} control @param {() => string[]} wanted */
  const turnsWith = (control, wanted) =>
    control.addEventListener("click", () => {
      if (!control.ariaDisabled)
        turnTo(wanted()).catch((error) => show(`${card} > div`, note(`Not available: ${explain(error)}.`)));
    });
  turnsWith(back, () => trail.slice(0, -1));
  turnsWith(forward, () => (next === null ? trail : [...trail, next]));

  return async () => {
    await turnTo(trail);
  };
}
