/** What can be set for a client, for a session or for one call. The narrowest that is set counts. */
export interface Defaults {
  /** Which writes a read must see, beyond those that the session's token names. */
  consistency?: "cached" | "fresh" | "global" | undefined;
  /** Where a write must be before it is acknowledged. */
  durability?: "local" | "remote" | undefined;
  /** Who is behind the call, such as the buyer's address: for insights and blocks. */
  source?: string | undefined;
  /**
   * Whether to go on without writes that the token names and a broken link holds back. If this is not set,
   * a call does so only once no proxy has them.
   */
  stale?: boolean | undefined;
  /** For a whole call with its retries, on top of `waitSeconds`. 30, or an hour for a job such as a drill. */
  timeoutSeconds?: number | undefined;
  /** After so long on top of `waitSeconds`, a proxy counts as hung. 7: keep it above `proxy.deadline`. */
  attemptTimeoutSeconds?: number | undefined;
}

export interface ClientOptions extends SessionOptions {
  /** An API key of the cluster. */
  key?: string | undefined;
  /** Takes the place of the global `fetch`, as for tracing or a private authority. */
  fetch?: typeof fetch | undefined;
  /** Hears of trouble that does not fail a call. By default, `console.warn`. */
  onWarning?: ((message: string, cause: unknown) => void) | undefined;
}

export interface SessionOptions extends Defaults {
  /** An earlier session's `token`. */
  token?: string | null | undefined;
}

export interface CallOptions extends Defaults {
  /** Ends the call, which then throws the signal's `reason`. A write may still take effect. */
  signal?: AbortSignal | undefined;
}

export interface Keyed {
  /** By default a random one. Bring your own to cover repeats by the user, or after a crash. */
  idempotencyKey?: string | undefined;
}

export interface Conditional {
  /** Only if it still has this `replyOf(…).etag`. */
  ifMatch?: string | undefined;
  /** Only if it does not exist. */
  ifNoneMatch?: "*" | undefined;
}

export interface Waiting {
  /** How long the proxy may wait for an outcome, or for work: up to 30. */
  waitSeconds?: number | undefined;
}

export type AnyOptions = CallOptions & Keyed & Conditional & Waiting;

const DEFAULTS = [
  "consistency",
  "durability",
  "source",
  "stale",
  "timeoutSeconds",
  "attemptTimeoutSeconds",
] as const;

/** Unlike a spread, this lets nothing that is unset hide a default. `others` are the options besides those. */
export function withDefaults<Options extends Defaults>(
  defaults: Defaults,
  options: Options | undefined,
  others: readonly (keyof Options & string)[],
): Options {
  checkOptions(options, [...DEFAULTS, ...others]);
  const given = Object.entries(options ?? {}).filter(([, value]) => value !== undefined && value !== null);
  return { ...defaults, ...Object.fromEntries(given) } as Options;
}

/**
 * The compiler checks only object literals. A misspelt `idempotencyKey` or `ifMatch` would pass unnoticed, until
 * a write was doubled or overwritten.
 */
export function checkOptions(options: object | undefined, known: readonly string[]): void {
  if (options !== undefined && typeof options !== "object") {
    throw new TypeError(`options must be an object, not a ${typeof options}`);
  }
  const unknown = Object.keys(options ?? {}).find((name) => !known.includes(name));
  if (unknown) throw new TypeError(`\`${unknown}\` is not an option here; there are: ${known.join(", ")}`);
  const { signal, stale, source } = (options ?? {}) as CallOptions;
  if (typeof (stale ?? false) !== "boolean") throw new TypeError("`stale` must be true or false");
  if (typeof (source ?? "") !== "string") throw new TypeError("`source` must be a string");
  if (signal && !("aborted" in signal)) throw new TypeError("`signal` must be an AbortSignal");
}

export function positive(name: string, value: number): number {
  if (typeof value === "number" && value > 0) return value;
  throw new RangeError(`\`${name}\` must be a number above 0, not ${value}`);
}
