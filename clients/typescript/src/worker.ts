// A cart worker's loop: claim one request, run it, report.
//
// Each slot claims only when it is free, so no lease runs down in a local queue. A claim is never aborted,
// since what it had taken would end in doubt.

import { KidokuError } from "./errors.js";
import { mayPass } from "./failure.js";
import type { Methods } from "./generated/methods.js";
import type { Claims, Lane, Request, TransitionRequestParams } from "./generated/types.js";
import { toJson } from "./json.js";
import { randomKey } from "./names.js";
import { checkOptions } from "./options.js";
import { replyOf } from "./reply.js";
import { now, sleep, timeLimit } from "./time.js";

/** An idle worker stops within this time. */
const CLAIM_WAIT_SECONDS = 2;
const LEASE_SECONDS = 30;
const PAUSE_SECONDS = 1;

/** Returns the request's `result`. The signal aborts when the lease ends; a later report still counts. */
export type Handler = (request: Request, lease: AbortSignal) => unknown;

export interface WorkOptions {
  /** By default both. */
  lane?: Lane | undefined;
  /** How many requests run at once. 1. */
  concurrency?: number | undefined;
  /** A request with no report after so long is in doubt. 30. */
  leaseSeconds?: number | undefined;
  /** Stops the worker, once what it has claimed is run and reported. */
  signal?: AbortSignal | undefined;
}

/** A handler throws this to say that the job certainly was not done. Any other error leaves it in doubt. */
export class Failed extends Error {
  override name = "Failed";
  readonly reason: string;
  readonly result: unknown;

  constructor(reason: string, result?: unknown) {
    super(reason);
    this.reason = reason;
    this.result = result;
  }
}

type Report = Omit<TransitionRequestParams, "claim">;
type Warn = (message: string, cause: unknown) => void;

export class CartWorker {
  readonly #session: Methods;
  readonly #warn: Warn;
  readonly #handler: Handler;
  readonly #options: WorkOptions;
  readonly #leaseSeconds: number;
  readonly #broken = new AbortController();
  readonly #stop: AbortSignal;

  constructor(session: Methods, warn: Warn, handler: Handler, options: WorkOptions) {
    // Else it would claim the whole queue, and leave all of it in doubt.
    if (typeof handler !== "function") throw new TypeError("`work` takes the handler first, then options");
    // Calling one runs none of its code, yet the request would have succeeded.
    if (handler.constructor.name.endsWith("GeneratorFunction"))
      throw new TypeError("a handler cannot be a generator");
    checkOptions(options, ["lane", "concurrency", "leaseSeconds", "signal"]);
    this.#session = session;
    this.#warn = warn;
    this.#handler = handler;
    this.#options = options;
    this.#leaseSeconds = options.leaseSeconds ?? LEASE_SECONDS;
    this.#stop = AbortSignal.any(
      [this.#broken.signal, options.signal].filter((signal) => signal !== undefined),
    );
  }

  async run(): Promise<void> {
    const { concurrency = 1 } = this.#options;
    if (!Number.isInteger(concurrency) || concurrency < 1) {
      throw new RangeError(`\`concurrency\` must be a whole number from 1 up, not ${concurrency}`);
    }
    const slot = () => this.#loop().catch((error) => this.#broken.abort(error));
    await Promise.all(Array.from({ length: concurrency }, slot));
    this.#broken.signal.throwIfAborted();
  }

  async #loop(): Promise<void> {
    const params = { lane: this.#options.lane, limit: 1, lease_seconds: this.#leaseSeconds };
    while (!this.#stop.aborted) {
      const options = { idempotencyKey: randomKey(), waitSeconds: CLAIM_WAIT_SECONDS };
      const began = now();
      const claims = await this.#untilAnswered("a claim", () => this.#session.claimRequests(params, options));
      if (!claims) return;
      for (const request of claims.requests) {
        // A repeated claim returns what its first attempt took, as that stands now.
        if (request.status === "is_requested") {
          const secondsLeft = this.#leaseSeconds - Math.min(secondsClaimed(request, claims), now() - began);
          await this.#report(request, await this.#handle(request, secondsLeft));
        }
        if (request.status === "in_doubt")
          await this.#report(request, { to: "failed", reason: "lease_expired" });
      }
    }
  }

  async #handle(request: Request, leaseSeconds: number): Promise<Report> {
    const lease = timeLimit(leaseSeconds);
    try {
      return { to: "succeeded", result: await this.#handler(request, lease.signal) };
    } catch (error) {
      if (error instanceof Failed) return { to: "failed", reason: error.reason, result: error.result };
      this.#warn(`request ${request.id} is in doubt, since its handler threw`, error);
      return { to: "in_doubt", reason: "handler_raised" };
    } finally {
      lease.cancel();
    }
  }

  /** The outcome matters more than its details, so those that cannot be sent are left out. */
  async #report({ id, claim }: Request, { to, reason, result }: Report): Promise<void> {
    const what = `the report on request ${id}`;
    const reports = [{ to, reason, result: this.#ifJson(what, result) }, { to, reason }, { to }];
    for (const report of reports) {
      try {
        await this.#untilAnswered(what, () => this.#session.transitionRequest(id, { ...report, claim }));
        return;
      } catch (error) {
        if (!(error instanceof KidokuError) || error.status === 401 || error.status === 403) throw error;
        this.#warn(`${what} was refused`, error);
        if (error.status !== 400 && error.status !== 413) return;
      }
    }
  }

  #ifJson(what: string, result: unknown): unknown {
    try {
      toJson({ result });
      return result;
    } catch (error) {
      this.#warn(`${what} leaves out a result that is not JSON`, error);
      return undefined;
    }
  }

  /** Undefined if the worker is stopped during an outage. */
  async #untilAnswered<Result>(what: string, call: () => Promise<Result>): Promise<Result | undefined> {
    do {
      try {
        return await call();
      } catch (error) {
        if (!(error instanceof KidokuError && mayPass(error))) throw error;
        this.#warn(`${what} has not got through`, error);
        await sleep(error.retryAfterSeconds ?? PAUSE_SECONDS, this.#stop);
      }
    } while (!this.#stop.aborted);
    return undefined;
  }
}

/** How much of the lease went on attempts whose replies were lost. By the cluster's clocks, since ours may be off. */
function secondsClaimed({ requested_at }: Request, claims: Claims): number {
  const milliseconds = Date.parse(replyOf(claims).headers.get("date") ?? "") - Date.parse(requested_at ?? "");
  return milliseconds > 0 ? milliseconds / 1000 : 0;
}
