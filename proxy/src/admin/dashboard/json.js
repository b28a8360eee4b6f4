// JSON that keeps every digit. A user's `meta` or `body` may hold an id that a double would round.

/** Browsers have `rawJSON` and a reviver's `source`, but TypeScript does not describe them yet. */
const exact = /** @type {{rawJSON(text: string): object, parse(text: string, reviver: Reviver): any}} */ (
  /** @type {unknown} */ (JSON)
);
/** @typedef {(key: string, value: unknown, context: {source: string}) => unknown} Reviver */

/** A double never needs more, so only a user's own number has them. */
const DOUBLE_DIGITS = 17;

/** @param {number} value @param {string} source */
function numberFrom(value, source) {
  if (/^-?\d+$/.test(source)) return Number.isSafeInteger(value) ? value : BigInt(source);
  const digits = source.replace(/e.*|\D/gi, "").replace(/^0+/, "");
  return digits.length > DOUBLE_DIGITS || !Number.isFinite(value) ? exact.rawJSON(source) : value;
}

/** An integer beyond 2^53 becomes a `bigint`, and a fraction that no double can hold stays as written. @param {string} text */
export const parse = (text) =>
  exact.parse(text, (_, value, context) => (typeof value === "number" ? numberFrom(value, context.source) : value));

/** @param {unknown} data @param {number} [indent] */
export const stringify = (data, indent) =>
  JSON.stringify(data, (_, value) => (typeof value === "bigint" ? exact.rawJSON(String(value)) : value), indent);
