// What merges could not settle. Each kind has its own sides and remedies; any can be dismissed.

import { call } from "./api.js";
import { messageId } from "./conflict-message.js";
import { orderIncomplete } from "./conflict-order.js";
import { ranTwice, settledTwice } from "./conflict-request.js";
import { oversold, stockOverwritten } from "./conflict-stock.js";
import { stringify } from "./json.js";
import { getPage, worklist } from "./worklist.js";

/** @import {Child} from "./dom.js" */
/** @import {Choice, Topic} from "./review.js" */
/** @typedef {{id: string, kind: string}} Conflict */
/**
 * @template C
 * @typedef {object} Kind
 * @property {string} title
 * @property {(conflict: C) => Child} summary
 * @property {(conflict: C & Conflict, dismiss: () => Promise<unknown>) => Promise<Findings>} examine
 */
/** @typedef {{sides: Node[], remedies: Choice[], ifDismissed: string}} Findings */

const PATH = "v1/admin/conflicts?";
const SEARCH_ROWS = 50;

/** @type {Record<string, Kind<any>>} */
const KINDS = {
  message_id: messageId,
  order_incomplete: orderIncomplete,
  oversold,
  request_ran_twice: ranTwice,
  request_settled_twice: settledTwice,
  stock_overwritten: stockOverwritten,
};

/** The list is in the order of ids, so an open conflict is on its page or a later one. @param {string} id @param {?string} cursor @returns {Promise<Conflict | undefined>} */
async function findOpen(id, cursor) {
  /** @type {{conflicts: Conflict[], next: ?string}} */
  const { conflicts, next } = await getPage(PATH, cursor, SEARCH_ROWS);
  return conflicts.find((conflict) => conflict.id === id) ?? (next === null ? undefined : findOpen(id, next));
}

/** @param {Conflict} row @param {?string} cursor @returns {Topic} */
function topic({ id, kind }, cursor) {
  const { title, summary, examine } = KINDS[kind];
  const dismiss = () => call("DELETE", `v1/admin/conflicts/${id}`);
  return {
    title,
    runbook: "conflicts",
    async load() {
      const conflict = await findOpen(id, cursor);
      if (!conflict) return { ended: "It was settled or dismissed meanwhile." };
      const { sides, remedies, ifDismissed } = await examine(conflict, dismiss);
      const consequence = `${ifDismissed} The conflict leaves the list in both datacenters, and comes back only if it gets worse.`;
      return {
        summary: summary(conflict),
        sides,
        choices: [...remedies, { label: "Dismiss it", consequence, basis: stringify(conflict), act: dismiss }],
      };
    },
  };
}

export const refreshConflicts = worklist({
  card: "#conflicts",
  path: PATH,
  field: "conflicts",
  noun: "conflict",
  ifEmpty: "No merge has left a conflict.",
  describe: (/** @type {Conflict} */ conflict) => [KINDS[conflict.kind].summary(conflict), conflict.kind],
  topic,
});
