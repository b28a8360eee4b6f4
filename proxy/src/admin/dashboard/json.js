// JSON that keeps every digit. A user's `meta` or `body` may hold an id that a double would round.

/** Browsers have `rawJSON` and a reviver's `source`, but TypeScript does not describe them yet. */
const exact = /** @type {{rawJSON(text: string): object, parse(text: string, reviver: Reviver): any}} */ (
  /** @type {unknown} */ (JSON)
);
/** @typedef {(key: string, value: unknown, context: {source: string}) => unknown} Reviver */

/** An integer beyond 2^53 becomes a `bigint`. @param {string} text */
export const parse = (text) =>
  exact.parse(text, (_, value, context) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && /^-?\d+$/.test(context.source)
      ? BigInt(context.source)
      : value,
  );

/** @param {unknown} data @param {number} [indent] */
export const stringify = (data, indent) =>
  JSON.stringify(data, (_, value) => (typeof value === "bigint" ? exact.rawJSON(String(value)) : value), indent);
