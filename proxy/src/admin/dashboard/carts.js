// Popular items, and what waits for an operator: requests in doubt, and conflicts.

import { change, get } from "./api.js";
import { badge, button, html, named, note, phrase, show, table } from "./dom.js";
import { count, moment } from "./format.js";

/** @typedef {{item: string, available: number, held: number, sold: number, oversold: number, queued: number, rate: ?number}} Item */
/** @typedef {{id: string, user: string, item: string, quantity: number, created_at: string}} CartRequest */
/**
 * @typedef {{id: string} & (
 *   | {kind: "message_id", message: {chat: string, id: string, sender: string}, kept: string}
 *   | {kind: "request_ran_twice" | "request_settled_twice", request: string, item: string, user: string, outcomes: string[]}
 *   | {kind: "stock_overwritten", item: string, lost_stock: number, kept_stock: number}
 *   | {kind: "order_incomplete", order: string, requests: string[]}
 *   | {kind: "oversold", item: string, stock: number, oversold: number}
 * )} Conflict
 */

const ROWS = 10;

/** @param {?string} next */
const more = (next) => (next ? note(`Only the first ${ROWS} are shown.`) : "");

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
    more(next),
  );
}

export async function refreshDoubts() {
  /** @type {{requests: CartRequest[], next: ?string}} */
  const { requests, next } = await get(`v1/cart/requests?status=in_doubt&limit=${ROWS}`);
  const rows = requests.map(({ id, user, item, quantity, created_at }) => [
    named(phrase`${user} · ${quantity} × ${item}`),
    html("small", {}, id),
    moment(created_at),
  ]);
  show(
    "#doubts > div",
    table(["User and item", "Request", "Made"], rows, "Every worker has reported in time."),
    more(next),
  );
}

/** @param {Conflict} conflict */
function describe(conflict) {
  switch (conflict.kind) {
    case "message_id":
      return phrase`In ${conflict.message.chat}, message ${conflict.message.id} from ${conflict.message.sender} gave way to another under its id or key.`;
    case "request_ran_twice":
      return phrase`Request ${conflict.request} of ${conflict.user} for ${conflict.item} ran in both datacenters: ${conflict.outcomes.join(", ")}.`;
    case "request_settled_twice":
      return phrase`Request ${conflict.request} of ${conflict.user} for ${conflict.item} succeeded in one datacenter and failed in the other. It stands as succeeded.`;
    case "stock_overwritten":
      return phrase`Both homes changed ${conflict.item}: a stock of ${count(conflict.lost_stock)} gave way to ${count(conflict.kept_stock)}.`;
    case "order_incomplete":
      return phrase`Order ${conflict.order} disagrees with ${count(conflict.requests.length)} of its requests about what was sold.`;
    case "oversold":
      return phrase`${conflict.item} is ${count(conflict.oversold)} beyond its stock of ${count(conflict.stock)}.`;
  }
}

export async function refreshConflicts() {
  /** @type {{conflicts: Conflict[], next: ?string}} */
  const { conflicts, next } = await get(`v1/admin/conflicts?limit=${ROWS}`);
  const rows = conflicts.map((conflict) => [
    describe(conflict),
    badge("warn", conflict.kind.replaceAll("_", " ")),
    button("Dismiss", `conflict ${conflict.id}`, () => change("DELETE", `v1/admin/conflicts/${conflict.id}`)),
  ]);
  show("#conflicts > div", table(["What happened", "Kind", ""], rows, "No merge has left a conflict."), more(next));
}
