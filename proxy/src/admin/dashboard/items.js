// Popular items.

import { get } from "./api.js";
import { badge, named, note, show, table } from "./dom.js";
import { count } from "./format.js";

/** @import {Item} from "./sides.js" */

const ROWS = 10;

export async function refreshItems() {
  /** @type {{items: Item[], next: ?string}} */
  const { items, next } = await get(`v1/items?popular=true&limit=${ROWS}`);
  const rows = items.map(({ item, available, held, sold, oversold, queued, rate }) => [
    named(item, oversold ? badge("bad", `${count(oversold)} oversold`) : ""),
    ...[available, held, sold, queued].map(count),
    rate === null ? "on demand" : rate === 0 ? "paused" : `${rate}/s`,
  ]);
  show(
    "#items > div",
    table(["Item", "Available", "Held", "Sold", "Queued", "Starts"], rows, "No item is popular."),
    next ? note(`Only the first ${ROWS} are shown.`) : "",
  );
}
