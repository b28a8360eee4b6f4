// Undoing a hold or a sale, as the remedy for a conflict.

import { route, write } from "./api.js";
import { phrase } from "./dom.js";
import { count, plural } from "./format.js";
import { buyer } from "./sides.js";

/** @import {CartRequest} from "./sides.js" */

/** The units that it has, that are not locked by an order and have not left the building. @param {CartRequest} request */
export function unitsToTakeBack({ hold, order, quantity, shipped = 0, returned = 0 }) {
  if (hold === "held") return order ? 0 : quantity;
  return hold === "sold" ? Math.max(0, quantity - shipped - returned) : 0;
}

/** @param {CartRequest} request @returns {import("./review.js").Choice} */
export function takeBack(request) {
  const { id, user, item, hold, order, returned } = request;
  const [path, quantity] = [route`v1/cart/requests/${id}`, unitsToTakeBack(request)];
  if (hold === "held") {
    return {
      label: phrase`Release ${count(quantity)} × ${item} held by ${buyer(user)}`,
      consequence: `Request ${id} leaves their cart, and gives back ${plural(quantity, "unit")}. They have not checked out.`,
      act: () => write("POST", `${path}/release`),
    };
  }
  return {
    label: phrase`Return ${count(quantity)} × ${item} sold to ${buyer(user)}`,
    consequence: phrase`Request ${id}, sold ${order ? "under the order " : "with no order"}${order ?? ""}, gives back ${plural(quantity, "unit")} for good. Kidoku moves no money, so refund any payment yourself.`,
    // The key makes a repeat harmless, also one by another operator.
    act: () => write("POST", `${path}/return`, { quantity }, { "idempotency-key": `dashboard-after-${returned}` }),
  };
}
