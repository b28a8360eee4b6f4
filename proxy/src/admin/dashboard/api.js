// Calls to the proxy that served this page. The key lasts as long as the tab.

import { parse, stringify } from "./json.js";

const KEY = "kidoku-key";
const PATIENCE_MS = 10_000;

/** A reply that is not a 2xx. */
export class Problem extends Error {
  /** @param {number} status @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const hasKey = () => sessionStorage.getItem(KEY) !== null;

/** @param {string} key */
export const setKey = (key) => sessionStorage.setItem(KEY, key);

/** @param {unknown} error */
export const explain = (error) => (error instanceof Problem ? error.message : "the proxy does not answer");

/**
 * @param {string} method
 * @param {string} path Relative, so that the page also works behind a prefix.
 * @param {object} [body]
 * @param {?number} [patience] In milliseconds; null for a job that takes as long as it takes.
 */
export async function call(method, path, body, patience = PATIENCE_MS) {
  const reply = await fetch(path, {
    method,
    headers: {
      // The proxy leaves these reads out of the figures that the page plots.
      "kidoku-monitor": "1",
      "kidoku-consistency": "fresh",
      ...(hasKey() && { authorization: `Bearer ${sessionStorage.getItem(KEY)}` }),
    },
    body: body && stringify(body),
    cache: "no-store",
    signal: patience === null ? null : AbortSignal.timeout(patience),
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  throw new Problem(reply.status, problem.detail ?? `status ${reply.status}`);
}

/** @param {string} path @returns {Promise<any>} */
export const get = async (path) => parse(await (await call("GET", path)).text());

/**
 * A tag for paths, which percent-encodes the names in them.
 * @param {TemplateStringsArray} parts @param {(string | number)[]} names
 */
export const route = (parts, ...names) => String.raw(parts, ...names.map(encodeURIComponent));

/**
 * Carries calls about named things. In a URL, a browser would resolve the names `.` and `..` as folders.
 * @param {{method: string, path: string, body?: object, headers?: Record<string, string>}[]} requests
 * @returns {Promise<{status: number, body: any, headers?: {ETag?: string}}[]>}
 */
async function batch(requests) {
  const reply = await call("POST", "v1/batch", { requests: requests.map((it) => ({ ...it, path: `/${it.path}` })) });
  return parse(await reply.text()).responses;
}

/** @param {{status: number, body: any}} reply */
function bodyOf({ status, body }) {
  if (status >= 400) throw new Problem(status, body.detail);
  return body;
}

/** What is at each path, or null where there is nothing. @param {string[]} paths At most 1,000. */
export async function lookUp(...paths) {
  if (paths.length === 0) return [];
  const replies = await batch(paths.map((path) => ({ method: "GET", path })));
  return replies.map((reply) => ([404, 410].includes(reply.status) ? null : bodyOf(reply)));
}

/**
 * An item, or null, and a way to set its stock that is refused with 412 if the item has changed since.
 * @param {string} name
 */
export async function lookUpItem(name) {
  const path = route`v1/items/${name}`;
  const [reply] = await batch([{ method: "GET", path }]);
  return {
    item: reply.status === 404 ? null : bodyOf(reply),
    /** @param {number | bigint} stock */
    setStock: (stock) => write("PUT", path, { stock }, { "if-match": reply.headers?.ETag ?? "" }),
  };
}

/** @param {string} method @param {string} path @param {object} [body] @param {Record<string, string>} [headers] */
export async function write(method, path, body, headers) {
  const [reply] = await batch([{ method, path, body, headers }]);
  bodyOf(reply);
}

/** Makes a change, and tells the page how it went. @param {Parameters<typeof call>} what */
export async function change(...what) {
  const failure = await call(...what).then(
    () => null,
    (error) => `That did not go through: ${explain(error)}.`,
  );
  dispatchEvent(new CustomEvent("changed", { detail: failure }));
  return failure === null;
}
