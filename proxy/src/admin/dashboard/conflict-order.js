// An order and its lines that disagree about what was sold.

import { lookUp, route } from "./api.js";
import { html, phrase } from "./dom.js";
import { count, instant, words } from "./format.js";
import { buyer, jsonFact, nameFact, side } from "./sides.js";
import { takeBack, unitsToTakeBack } from "./take-back.js";

/** @import {CartRequest} from "./sides.js" */
/** @typedef {{order: string, user: ?string, status: string, requests: string[], meta: unknown, created_at: string}} Order */

/** @param {?CartRequest} request */
function stateOf(request) {
  if (!request) return "Kidoku has no such request";
  const { quantity, item, user, hold, status, order } = request;
  const state = phrase`${count(quantity)} × ${item} for ${buyer(user)}: ${words(hold ?? status)}`;
  if (order) state.append(phrase`, under ${order}`);
  return state;
}

/** @type {import("./conflicts.js").Kind<{order: string, requests: string[]}>} */
export const orderIncomplete = {
  title: "An order disagrees with its lines",
  summary: ({ order, requests }) =>
    phrase`The order ${order} and ${count(requests.length)} of its requests disagree about what was sold.`,
  async examine({ order: name, requests: ids }) {
    /** @type {[(?Order)[], (?CartRequest)[]]} */
    const [[order], requests] = await Promise.all([
      lookUp(route`v1/orders/${name}`),
      lookUp(...ids.map((id) => route`v1/cart/requests/${id}`)),
    ]);
    const isBought = (/** @type {string} */ id) => order?.status === "confirmed" && order.requests.includes(id);
    const strays = requests.flatMap((request) =>
      request?.hold === "sold" && request.order === name && !isBought(request.id) && unitsToTakeBack(request)
        ? [request]
        : [],
    );
    /** @type {import("./sides.js").Fact[]} */
    const lines = ids.map((id, index) => [
      isBought(id) ? "Ordered, not sold" : "Sold, not ordered",
      html("span", {}, stateOf(requests[index]), html("code", {}, id)),
    ]);
    return {
      sides: [
        side(
          "info",
          "The order says",
          order
            ? [
                ["Status", order.status],
                ["User", nameFact(buyer(order.user))],
                ["Lines", count(order.requests.length)],
                ["Made", instant(order.created_at)],
                ["Meta", jsonFact(order.meta)],
              ]
            : "Kidoku has no such order.",
        ),
        side("warn", "Its requests say", lines),
      ],
      remedies: strays.map(takeBack),
      ifDismissed:
        "The order and its requests stay as they are. First compare them with your payments, and refund what was paid for but not sold.",
    };
  },
};
