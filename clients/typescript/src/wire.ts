// One attempt at a call: one request to one proxy.

import { unwrap } from "./batch.js";
import type { Call } from "./call.js";
import { type Failure, noReply, refusal } from "./failure.js";
import { parseJson } from "./json.js";
import type { ClientOptions } from "./options.js";
import { noteReply } from "./reply.js";
import type { Route } from "./route.js";
import { now, timeLimit } from "./time.js";

/** A repeat's wait ends this long before the deadline, so that there is still an answer. */
const REPLY_SECONDS = 1;

export interface Attempt {
  proxy: string;
  tokens: string[];
  prefersStale: boolean;
  deadline: number;
}

export type Outcome<Result> = { result: Result; token: string | null } | { failure: Failure };

/** Gets the result out of a good reply. If it throws, the attempt counts as unanswered. */
export type Read<Result> = (response: Response, route: Route) => Promise<Result>;

export async function readBody(response: Response, { reply }: Route): Promise<unknown> {
  if (reply === "bytes") return response.body;
  const text = await response.text();
  if (reply === "json") return parseJson(text);
  return reply === "text" ? text : undefined;
}

export class Wire {
  readonly #key: string | undefined;
  readonly #fetch: typeof fetch;

  constructor({ key, fetch: custom }: ClientOptions) {
    // The error that `Headers` would throw quotes the value.
    if (key && /[^ -~]/.test(key.trim())) throw new TypeError("`key` must be printable ASCII");
    this.#key = key?.trim();
    // A browser refuses a `fetch` that is called as the method of another object.
    this.#fetch = (url, init) => (custom ?? fetch)(url, init);
  }

  async send<Result>(call: Call, attempt: Attempt, read: Read<Result>): Promise<Outcome<Result>> {
    const remaining = attempt.deadline - now();
    const wait = Math.min(
      call.waitSeconds,
      Math.max(0, remaining - Math.min(REPLY_SECONDS, call.timeoutSeconds)),
    );
    const limit = timeLimit(Math.min(call.attemptTimeoutSeconds + wait, remaining), call.signal);
    // The caller's signal has to reach a body that is still being read after this attempt.
    const isStreamed = call.route.reply === "events" || call.route.reply === "bytes";
    const signal = isStreamed && call.signal ? AbortSignal.any([limit.signal, call.signal]) : limit.signal;
    try {
      let response = await this.#fetch(attempt.proxy + call.target, {
        method: call.method,
        headers: this.#headers(call, attempt, wait),
        body: call.body,
        signal,
        cache: "no-store",
        // Following one could turn a write into a GET, whose success would pass for the write's.
        redirect: "manual",
      });
      if (call.isWrapped && response.ok) response = await unwrap(response);
      if (!response.ok) return { failure: await refusal(response) };
      const result = await read(response, call.route);
      noteReply(result, response, attempt.proxy, call.idempotencyKey);
      return { result, token: response.headers.get("kidoku-token") };
    } catch (error) {
      call.signal?.throwIfAborted();
      return { failure: noReply(attempt.proxy, error) };
    } finally {
      limit.cancel();
    }
  }

  #headers(call: Call, { tokens, prefersStale }: Attempt, wait: number): Headers {
    const headers = new Headers(call.headers);
    if (this.#key) headers.set("authorization", `Bearer ${this.#key}`);
    if (tokens.length > 0) headers.set("kidoku-token", tokens.join(","));
    if (prefersStale) headers.append("prefer", "stale");
    if (wait > 0) headers.append("prefer", `wait=${Number(wait.toFixed(2))}`);
    return headers;
  }
}
