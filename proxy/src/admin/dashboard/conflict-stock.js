// An item of which too much was promised, or that both homes changed.

import { lookUp, lookUpItem, Problem, route } from "./api.js";
import { phrase } from "./dom.js";
import { count, words } from "./format.js";
import { jsonFact, side } from "./sides.js";
import { takeBack, unitsToTakeBack } from "./take-back.js";
import { getPage } from "./worklist.js";

/** @import {Kind} from "./conflicts.js" */
/** @import {CartRequest, Fact, Item} from "./sides.js" */

const OFFERED = 5;
const SEARCH_PAGES = 10;
const SEARCH_ROWS = 1000;
const TERMS = [
  "executor",
  "rate",
  "limit_per_user",
  "max_queue",
  "max_queue_per_user",
  "hold_seconds",
  "opens_at",
  "early",
  "when_sold_out",
  "popular",
];

/** The last search, which is too costly to repeat at every refresh. @type {{about: string, ids: string[]} | undefined} */
let searched;

/** The last to come, who have the weakest claim. @param {string} item */
async function searchNewest(item) {
  /** @type {string[]} */
  const ids = [];
  /** @type {?string} */
  let cursor = null;
  for (let pages = 0; pages === 0 || (cursor !== null && pages < SEARCH_PAGES); pages++) {
    /** @type {{requests: CartRequest[], next: ?string}} */
    const page = await getPage(route`v1/cart/requests?item=${item}&`, cursor, SEARCH_ROWS);
    ids.push(...page.requests.filter(unitsToTakeBack).map(({ id }) => id));
    cursor = page.next;
  }
  return ids.slice(-OFFERED).reverse();
}

/** @param {string} item @param {number} taken @returns {Promise<CartRequest[]>} */
async function newestHolders(item, taken) {
  const about = `${taken} ${item}`;
  if (searched?.about !== about) searched = { about, ids: await searchNewest(item) };
  const requests = await lookUp(...searched.ids.map((id) => route`v1/cart/requests/${id}`));
  return requests.filter((request) => request && unitsToTakeBack(request));
}

/** @type {Kind<{item: string, stock: number, oversold: number}>} */
export const oversold = {
  title: "An item is oversold",
  summary: ({ item, stock, oversold }) =>
    phrase`The item ${item} is ${count(oversold)} beyond its stock of ${count(stock)}.`,
  async examine({ item: name, stock, oversold }) {
    const [{ item, setStock }, holders] = await Promise.all([lookUpItem(name), newestHolders(name, stock + oversold)]);
    const restock = {
      label: `Raise the stock by ${count(oversold)}`,
      consequence: `Choose this if you can get the goods. The stock goes from ${count(stock)} to ${count(stock + oversold)}, every buyer keeps what they have, and the conflict ends.`,
      act: () => setStock(stock + oversold),
    };
    // The item was read after the conflict, and may have been restocked between the two.
    const isCurrent = item?.stock === stock;
    return {
      sides: [
        side("good", "There is", [["Stock", count(stock)]]),
        side("bad", "Was promised", [
          ["In all", count(stock + oversold)],
          ["In carts", item && count(item.held)],
          ["Sold", item && count(item.sold)],
        ]),
      ],
      remedies: [...(isCurrent ? [restock] : []), ...holders.map(takeBack)],
      ifDismissed: "The item stays oversold, and sells no more until it is not.",
    };
  },
};

/** @param {Item & Record<string, unknown>} item @returns {Fact[]} */
const factsOf = (item) => [
  [
    "Stock",
    `${count(item.stock)}: ${count(item.held)} in carts, ${count(item.sold)} sold, ${count(item.available)} available`,
  ],
  ["Terms", TERMS.flatMap((term) => (item[term] === null ? [] : `${words(term)}: ${item[term]}`)).join(" · ")],
  ["Meta", jsonFact(item.meta)],
];

/** @type {Kind<{item: string, lost_stock: number, kept_stock: number}>} */
export const stockOverwritten = {
  title: "Both homes changed an item",
  summary: ({ item, lost_stock, kept_stock }) =>
    lost_stock === kept_stock
      ? phrase`Both homes changed the item ${item}, and a setting other than its stock was lost.`
      : phrase`The stock of ${item} is ${count(kept_stock)} by one home and ${count(lost_stock)} by the other.`,
  async examine({ item: name, lost_stock, kept_stock }, dismiss) {
    const { item, setStock } = await lookUpItem(name);
    /** @type {import("./review.js").Choice} */
    const remedy = {
      label: "Set the stock",
      consequence: `Your figure replaces ${count(item?.stock)} as all that was ever supplied, and the conflict is dismissed. Any more goes on sale at once. Less than is held and sold is refused.`,
      field: { label: "Stock", value: String(lost_stock) },
      async act(stock) {
        if (!/^\d+$/.test(stock)) throw new Problem(400, "the stock must be a whole number, in digits");
        await setStock(BigInt(stock));
        await dismiss();
      },
    };
    return {
      sides: [
        side("good", "Kept", [["Stock", count(kept_stock)]]),
        side("bad", "Gave way", [["Stock", count(lost_stock)]]),
        side("faint", "The item now", item ? factsOf(item) : "It has been deleted."),
      ],
      remedies: item ? [remedy] : [],
      ifDismissed:
        "The item stays as it is now. Check its terms too: Kidoku records only the stock of the version that gave way.",
    };
  },
};
