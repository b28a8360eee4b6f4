// External requests that may or may not have run.

import { lookUp, route, write } from "./api.js";
import { phrase } from "./dom.js";
import { count, moment, words } from "./format.js";
import { buyer, requestSide } from "./sides.js";
import { worklist } from "./worklist.js";

/** @import {Choice, Topic} from "./review.js" */
/** @import {CartRequest} from "./sides.js" */

/** @param {string} id @returns {Choice[]} */
export function outcomesOf(id) {
  const settle = (/** @type {string} */ to) => () => write("POST", route`v1/cart/requests/${id}/transitions`, { to });
  return [
    {
      label: "Settle it as succeeded",
      consequence:
        "Choose this if your system did the work. The buyer is told that it succeeded, and a worker that reports a failure later is refused. If the work was not done, the buyer gets nothing. This is final.",
      act: settle("succeeded"),
    },
    {
      label: "Settle it as failed",
      consequence:
        "Choose this if your system did not do the work, and no worker still can. The buyer is told that it failed, and it is not run again. If the work was done, a buyer who retries gets it twice. You cannot undo this. But if a datacenter that was cut off returns knowing that it succeeded, that stands, and is listed as a conflict.",
      act: settle("failed"),
    },
  ];
}

/** @param {CartRequest} row @returns {Topic} */
const topic = ({ id }) => ({
  title: "A request in doubt",
  runbook: "doubts",
  async load() {
    /** @type {(?CartRequest)[]} */
    const [request] = await lookUp(route`v1/cart/requests/${id}`);
    if (!request) return { ended: "Kidoku no longer keeps this request." };
    if (request.status !== "in_doubt") return { ended: `It was settled meanwhile, as ${words(request.status)}.` };
    return {
      summary:
        "Kidoku cannot tell whether this ran, and will never hand it out again. Look its id up in your own system.",
      sides: [requestSide("What Kidoku knows", request)],
      choices: outcomesOf(id),
    };
  },
});

export const refreshDoubts = worklist({
  card: "#doubts",
  path: "v1/cart/requests?status=in_doubt&",
  field: "requests",
  noun: "request",
  ifEmpty: "Every worker has reported in time.",
  describe: (/** @type {CartRequest} */ { id, user, item, quantity, created_at }) => [
    phrase`${buyer(user)} wants ${count(quantity)} × ${item}`,
    `${moment(created_at)} · ${id}`,
  ],
  topic,
});
