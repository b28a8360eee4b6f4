// Takes a call through its attempts: which proxy is next, how long to pause, and when to give up.
//
// Attempts come in rounds. A round tries each proxy once, with no pause; between rounds there is one.

import type { Call } from "./call.js";
import { KidokuError } from "./errors.js";
import { type Failure, mayHaveTakenEffect, mayPass, toError } from "./failure.js";
import { routes } from "./generated/routes.js";
import type { ClientOptions } from "./options.js";
import { isLocal } from "./policy.js";
import { Proxies } from "./proxies.js";
import { unlessAborted } from "./signals.js";
import { Slots } from "./slots.js";
import { Staleness } from "./staleness.js";
import { backoff, now, sleep, timeLimit } from "./time.js";
import type { Tokens } from "./tokens.js";
import { type Outcome, type Read, Wire } from "./wire.js";

const CALLS_AT_ONCE = 100;

/** One call under way. */
interface Run<Result> {
  call: Call;
  tokens: Tokens;
  read: Read<Result>;
  deadline: number;
  outcomeUnknown: boolean;
  prefersStale: boolean;
}

/** What a client and all its sessions share. */
export class Transport {
  readonly proxies: Proxies;
  readonly warn: (message: string, cause: unknown) => void;
  readonly #wire: Wire;
  readonly #slots = new Slots(CALLS_AT_ONCE);
  readonly #staleness = new Staleness();

  constructor(proxies: string | readonly string[], options: ClientOptions) {
    this.proxies = new Proxies(proxies);
    this.warn = options.onWarning ?? ((message, cause) => console.warn(`kidoku: ${message}:`, cause));
    this.#wire = new Wire(options);
  }

  async send<Result>(call: Call, tokens: Tokens, read: Read<Result>): Promise<Result> {
    const deadline = now() + call.timeoutSeconds + call.waitSeconds;
    const run = { call, tokens, read, deadline, outcomeUnknown: false, prefersStale: false };
    let answered: Failure | undefined;
    for (let round = 0; ; round++) {
      run.prefersStale = call.stale ?? this.#staleness.isPreferred;
      const ended = await this.#round(run);
      if ("result" in ended) return ended.result;

      // What a proxy said tells more than another's silence.
      answered = ended.findLast(({ status }) => status !== undefined) ?? answered;
      const unreached = ended.find((failure) => couldGoStale(run, failure));
      if (unreached) {
        if (!this.#staleness.isPreferred)
          this.warn("going on without writes that no proxy has", unreached.message);
        this.#staleness.searchFailed();
      }
      const asked = Math.max(...ended.map((failure) => failure.retryAfterSeconds ?? 0));
      const pause = unreached ? 0 : backoff(round, asked);
      if (now() + pause >= deadline) throw giveUp(run, answered ?? (ended.at(-1) as Failure));
      await sleep(pause, call.signal);
    }
  }

  /** Returns the result, or the failures that are worth another round. */
  async #round<Result>(run: Run<Result>): Promise<{ result: Result } | Failure[]> {
    const { route, isRepeatable } = run.call;
    const tried = new Set<string>();
    const failures: Failure[] = [];
    do {
      const { proxy, outcome } = await this.#attempt(run, tried);
      if ("result" in outcome) {
        this.proxies.prefer(proxy, tried);
        if (failures.some((failure) => couldGoStale(run, failure))) this.#staleness.searchSucceeded();
        return outcome;
      }

      const { failure } = outcome;
      if (route === routes.dismissConflict && failure.status === 404 && run.outcomeUnknown) {
        return { result: undefined as Result };
      }
      // A 503 alone moves nobody else on: its cause may be that the other proxies are lost.
      if (mayPass(failure) && !failure.problem) this.proxies.moveOnFrom(proxy);
      run.outcomeUnknown ||= route.method !== "GET" && mayHaveTakenEffect(failure);
      if (!mayPass(failure) || isLocal(route) || (run.outcomeUnknown && !isRepeatable))
        throw giveUp(run, failure);
      if (couldGoStale(run, failure)) this.#staleness.searchBegins();
      failures.push(failure);
      tried.add(proxy);
      if (isSameEverywhere(failure) || isOnlyKnownHere(run, failure)) break;
    } while (this.proxies.untried(tried) && now() < run.deadline);
    return failures;
  }

  /** The proxy and the tokens are chosen after the wait for a slot, in which both may have changed. */
  async #attempt<Result>(
    run: Run<Result>,
    tried: Set<string>,
  ): Promise<{ proxy: string; outcome: Outcome<Result> }> {
    const { call, deadline, prefersStale } = run;
    const { tokens, release } = await this.#waitForTurn(run);
    try {
      const proxy = isLocal(call.route) ? this.proxies.first : (this.proxies.untried(tried) as string);
      const attempt = { proxy, tokens, deadline, prefersStale };
      const outcome = await this.#wire.send(call, attempt, run.read);
      if ("result" in outcome && outcome.token) run.tokens.replace(tokens, outcome.token);
      return { proxy, outcome };
    } finally {
      release();
    }
  }

  async #waitForTurn(run: Run<unknown>): Promise<{ tokens: string[]; release(): void }> {
    const { call } = run;
    call.signal?.throwIfAborted();
    const limit = timeLimit(run.deadline - now(), call.signal);
    let release = () => {};
    try {
      if (call.needsSlot) {
        await this.#slots.take(limit.signal);
        release = () => this.#slots.release();
      }
      const tokens = call.route.takesToken ? await unlessAborted(run.tokens.toCarry(), limit.signal) : [];
      return { tokens, release };
    } catch (error) {
      release();
      call.signal?.throwIfAborted();
      if (error instanceof KidokuError) throw giveUp(run, error);
      if (!limit.signal.aborted) throw error;
      throw giveUp(run, { message: "time ran out while the call waited behind others of this client" });
    } finally {
      limit.cancel();
    }
  }
}

function giveUp({ call, outcomeUnknown }: Run<unknown>, failure: Failure): KidokuError {
  return toError(failure, outcomeUnknown, call.idempotencyKey);
}

function couldGoStale({ call, prefersStale }: Run<unknown>, { problem }: Failure): boolean {
  return (
    call.stale === undefined && !prefersStale && problem?.code === "token_not_reached" && !!problem.stale
  );
}

function isSameEverywhere({ status }: Failure): boolean {
  return status === 408 || status === 429;
}

/**
 * Only this proxy remembers that a shard left the claim unanswered; another would pass over that shard. It gets
 * half of the call's time, since it may be the one that is cut off.
 */
function isOnlyKnownHere({ call, deadline }: Run<unknown>, { problem }: Failure): boolean {
  const isEarly = now() < deadline - call.timeoutSeconds / 2;
  return call.route === routes.claimRequests && problem?.code === "unavailable" && isEarly;
}
