// The boxes of facts that a review sets side by side.

import { html, json, note, phrase } from "./dom.js";
import { count, instant, words } from "./format.js";

/** @import {Child, Tone} from "./dom.js" */
/**
 * @typedef {object} CartRequest
 * @property {string} id
 * @property {?string} user Null once they are erased.
 * @property {string} item
 * @property {number} quantity
 * @property {string} status
 * @property {string} created_at
 * @property {string} [requested_at]
 * @property {string} [hold]
 * @property {string} [order]
 * @property {number} [shipped]
 * @property {number} [returned]
 * @property {string} [reason]
 * @property {unknown} [meta]
 * @property {unknown} [result]
 */
/** @typedef {{item: string, stock: number, available: number, held: number, sold: number, oversold: number, queued: number, rate: ?number}} Item */
/** @typedef {[label: string, value: Child | null | undefined]} Fact One with no value is left out. */

/** @param {?string} user */
export const buyer = (user) => user ?? "an erased user";

/** @param {?string} [text] */
export const nameFact = (text) => (text == null ? null : phrase`${text}`);

/** @param {unknown} value */
export const jsonFact = (value) => (value == null ? null : json(value));

/** @param {Tone} tone @param {string} title @param {Fact[] | string} facts Or why there are none. */
export function side(tone, title, facts) {
  const pair = (/** @type {Fact} */ [label, value]) => (value ? [html("dt", {}, label), html("dd", {}, value)] : []);
  const content = typeof facts === "string" ? note(facts) : html("dl", {}, ...facts.flatMap(pair));
  return html("section", { class: `side ${tone}` }, html("h3", {}, title), content);
}

/** @param {string} title @param {?CartRequest} request */
export function requestSide(title, request) {
  if (!request) return side("faint", title, "Kidoku no longer keeps it.");
  return side("faint", title, [
    ["Id", html("code", {}, request.id)],
    ["Status", words(request.status)],
    ["User", nameFact(buyer(request.user))],
    ["Wants", phrase`${count(request.quantity)} × ${request.item}`],
    ["Made", instant(request.created_at)],
    ["Started", request.requested_at && instant(request.requested_at)],
    ["Reason", nameFact(request.reason)],
    ["Meta", jsonFact(request.meta)],
    ["Result", jsonFact(request.result)],
  ]);
}
