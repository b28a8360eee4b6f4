// How names, which may be any text, travel in URLs and headers.

import { exact } from "./json.js";
import type { Route } from "./route.js";

/** The path and the query. */
export function target(route: Route, names: unknown[], query: [string, unknown][]): string {
  const remaining = [...names];
  const path = route.path.replace(/{(\w+)}/g, (_, name) => {
    const segment = inUrl(name, remaining.shift());
    if (segment === "") throw new TypeError(`\`${name}\` is empty`);
    return segment;
  });
  const given = query.filter(([, value]) => value !== undefined && value !== null);
  const pairs = given.map(([name, value]) => `${encodeURIComponent(name)}=${inUrl(name, value)}`);
  return pairs.length > 0 ? `${path}?${pairs.join("&")}` : path;
}

function inUrl(name: string, value: unknown): string {
  if (!["string", "number", "bigint", "boolean"].includes(typeof value)) {
    throw new TypeError(
      `\`${name}\` must be a string or a number, not ${value === null ? null : typeof value}`,
    );
  }
  return encodeURIComponent(wellFormed(name, String(exact(name, value))));
}

/** `fetch` folds the segments `.` and `..` away however they are encoded, and would call another route. */
export function hasDotSegment(target: string): boolean {
  return /\/\.\.?(\/|\?|$)/.test(target);
}

/** Quoted, so that spaces and quotes around a key stay part of it. */
export function quotedKey(key: string): string {
  return `"${printable("idempotencyKey", key).replace(/["\\]/g, "\\$&")}"`;
}

export function sourceHeader(source: string): string {
  if (/^ | $/.test(source)) throw new TypeError("`source` cannot begin or end with a space");
  return utf8Bytes(printable("source", source));
}

/** `fetch` sends each character of a header as one byte. */
export function utf8Bytes(text: string): string {
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

export function randomKey(): string {
  // `randomUUID` is missing from pages that came over plain HTTP.
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function printable(name: string, text: string): string {
  if (/\p{Cc}/u.test(text)) throw new TypeError(`\`${name}\` cannot hold a control character`);
  return wellFormed(name, text);
}

function wellFormed(name: string, text: string): string {
  if (/\p{Cs}/u.test(text)) throw new TypeError(`\`${name}\` holds half of a UTF-16 pair`);
  return text;
}
