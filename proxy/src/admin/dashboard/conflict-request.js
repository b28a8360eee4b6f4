// An external request that both homes of a forced failover acted on.

import { lookUp, route } from "./api.js";
import { phrase } from "./dom.js";
import { outcomesOf } from "./doubts.js";
import { words } from "./format.js";
import { buyer, requestSide, side } from "./sides.js";

/** @import {CartRequest} from "./sides.js" */
/** @typedef {import("./conflicts.js").Kind<{request: string, item: string, user: ?string, outcomes: string[]}>} Kind */

/** @param {string} id @returns {Promise<?CartRequest>} */
const findRequest = async (id) => (await lookUp(route`v1/cart/requests/${id}`))[0];

/** @param {string} status */
const toneOf = (status) => (status === "succeeded" ? "good" : status === "failed" ? "bad" : "warn");

/** @type {Kind} */
export const ranTwice = {
  title: "A request ran twice",
  summary: ({ user, item }) => phrase`Both datacenters gave a worker the request of ${buyer(user)} for ${item}.`,
  async examine({ request: id, outcomes }) {
    const request = await findRequest(id);
    const runs = outcomes.map((status, index) =>
      side(toneOf(status), index === 0 ? "One run" : "Another run", [
        ["Outcome", status === "is_requested" ? "its worker has not reported" : words(status)],
      ]),
    );
    return {
      sides: [...runs, requestSide("The request now", request)],
      remedies: request?.status === "in_doubt" ? outcomesOf(id) : [],
      ifDismissed:
        "First see whether your system did the work twice, and undo one there: Kidoku cannot. The request stays as it is.",
    };
  },
};

/** @type {Kind} */
export const settledTwice = {
  title: "A request was settled both ways",
  summary: ({ user, item }) => phrase`The request of ${buyer(user)} for ${item} both succeeded and failed.`,
  examine: async ({ request, outcomes: [stands, lost] }) => ({
    sides: [
      side("good", "Stands", [["Outcome", stands]]),
      side("bad", "Gave way", [["Outcome", lost]]),
      requestSide("The request now", await findRequest(request)),
    ],
    remedies: [],
    ifDismissed:
      "It stays succeeded, though the buyer may have been told that it failed. First see in your system whether the work was done, and do or refund it there.",
  }),
};
