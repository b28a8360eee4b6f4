import type { Problem } from "./generated/types.js";

export interface ErrorDetails {
  problem?: Problem | undefined;
  status?: number | undefined;
  retryAfterSeconds?: number | undefined;
  outcomeUnknown?: boolean | undefined;
  idempotencyKey?: string | undefined;
  cause?: unknown;
}

/** A call that failed. Each `code` has a subclass; one that is newer than this client gets this class. */
export class KidokuError extends Error {
  override name = "KidokuError";
  /** Undefined if it was not Kidoku that answered. */
  readonly code: string | undefined;
  /** The reply's body, with what some codes add, such as the `requests` of `lines_not_held`. */
  readonly problem: Problem | undefined;
  readonly status: number | undefined;
  readonly retryAfterSeconds: number | undefined;
  /** The call was a write, and one of its attempts may have taken effect. */
  readonly outcomeUnknown: boolean;
  /** Repeat the call with this, and it takes effect once. */
  readonly idempotencyKey: string | undefined;

  constructor(message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? {} : { cause: details.cause });
    this.code = details.problem?.code;
    this.problem = details.problem;
    this.status = details.status;
    this.retryAfterSeconds = details.retryAfterSeconds;
    this.outcomeUnknown = details.outcomeUnknown ?? false;
    this.idempotencyKey = details.idempotencyKey;
  }
}

/** No proxy answered in time. */
export class NoReplyError extends KidokuError {
  override name = "NoReplyError";
}

/** A conditional write found its condition false, perhaps because of its own earlier attempt. Read to see. */
export class OutcomeUnknownError extends KidokuError {
  override name = "OutcomeUnknownError";
}
