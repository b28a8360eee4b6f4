// Calls to the proxy that served this page. The key lasts as long as the tab.

const KEY = "kidoku-key";
const READ_PATIENCE_MS = 10_000;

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
 */
export async function call(method, path, body) {
  const reply = await fetch(path, {
    method,
    headers: {
      // The proxy leaves these reads out of the figures that the page plots.
      "kidoku-monitor": "1",
      "kidoku-consistency": "fresh",
      ...(hasKey() && { authorization: `Bearer ${sessionStorage.getItem(KEY)}` }),
    },
    body: body && JSON.stringify(body),
    cache: "no-store",
    signal: method === "GET" ? AbortSignal.timeout(READ_PATIENCE_MS) : null,
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  throw new Problem(reply.status, problem.detail ?? `status ${reply.status}`);
}

/** @param {string} path @returns {Promise<any>} */
export const get = async (path) => (await call("GET", path)).json();

/** Makes a change, and tells the page how it went. @param {Parameters<typeof call>} what */
export async function change(...what) {
  const failure = await call(...what).then(() => null, explain);
  dispatchEvent(new CustomEvent("changed", { detail: failure }));
  return failure === null;
}
