// JSON in which no whole number is rounded: beyond 2^53 they are bigints, going in and coming out.
// Kidoku stores a `body`, `meta` or `result` as it was written, perhaps by a language with wider integers.

import { isInteger, parse, stringify } from "lossless-json";

/** From here up JavaScript writes a number with an exponent, so nobody takes its digits as exact. */
const WRITTEN_AS_FLOAT = 1e21;

function isRounded(value: number): boolean {
  return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < WRITTEN_AS_FLOAT;
}

export function parseJson(text: string): unknown {
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}

function parseNumber(text: string): number | bigint {
  const value = Number(text);
  if (isInteger(text) && !Number.isSafeInteger(value)) return BigInt(text);
  // Such as 1e18, which could not be sent back as a number.
  return isRounded(value) ? BigInt(value) : value;
}

export function toJson(value: unknown): string {
  return stringify(value, exact) ?? "null";
}

/** Refuses what the caller did not mean. JSON would turn NaN or an invalid date into null, which clears a field. */
export function exact(name: string, value: unknown): unknown {
  if (value instanceof Date && Number.isNaN(value.getTime()))
    throw new RangeError(`\`${name}\` is an invalid date`);
  if (typeof value !== "number") return value;
  if (!Number.isFinite(value)) throw new RangeError(`\`${name}\` is ${value}, which JSON cannot hold`);
  if (isRounded(value)) {
    throw new RangeError(`\`${name}\` is beyond 2^53, so it may have been rounded: use a bigint or a string`);
  }
  return value;
}
