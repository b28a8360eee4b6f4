// Why one attempt failed, and the error that this becomes if the call gives up.

import { type ErrorDetails, KidokuError, NoReplyError, OutcomeUnknownError } from "./errors.js";
import { errorClasses } from "./generated/errors.js";
import type { Problem } from "./generated/types.js";
import { parseJson } from "./json.js";

/** With no `status`, there was no reply. */
export interface Failure extends ErrorDetails {
  message: string;
}

/** 502 and 504 come from a load balancer whose proxy has gone. */
const PASSING_STATUSES = [408, 429, 502, 503, 504];

export async function refusal(response: Response): Promise<Failure> {
  const { status, headers } = response;
  const text = await response.text();
  if (!headers.get("content-type")?.startsWith("application/problem+json")) {
    const retryAfterSeconds = Number(headers.get("retry-after")) || undefined;
    return {
      message: `${response.url} answered ${status}, and not as Kidoku does`,
      status,
      retryAfterSeconds,
    };
  }
  const problem = parseJson(text) as Problem;
  const retryAfterSeconds = Number(headers.get("retry-after")) || problem.retry_after_seconds || undefined;
  return { message: problem.detail, status, problem, retryAfterSeconds };
}

export function noReply(proxy: string, cause: unknown): Failure {
  // Node's `fetch` says only "fetch failed", and keeps the reason one level down.
  const reason = cause instanceof Error && cause.cause instanceof Error ? cause.cause : cause;
  return { message: `no reply from ${proxy}: ${reason}`, cause };
}

/** Whether the same call may succeed later. */
export function mayPass({ status }: ErrorDetails): boolean {
  return status === undefined || PASSING_STATUSES.includes(status);
}

export function mayHaveTakenEffect({ status, problem, cause }: Failure): boolean {
  if (status === undefined) return !(cause instanceof Error && failedToConnect(cause.cause));
  return status >= 500 && problem?.code !== "token_not_reached";
}

/** Only Node tells. In a browser, any failure may have come after the request was sent. */
function failedToConnect(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.every(failedToConnect);
  const { syscall, code } = (error ?? {}) as { syscall?: string; code?: string };
  return syscall === "connect" || syscall === "getaddrinfo" || code === "UND_ERR_CONNECT_TIMEOUT";
}

export function toError(failure: Failure, outcomeUnknown: boolean, idempotencyKey?: string): KidokuError {
  const { status, problem, retryAfterSeconds, cause } = failure;
  const details = { status, problem, retryAfterSeconds, cause, outcomeUnknown, idempotencyKey };
  const message = outcomeUnknown ? `${failure.message} (the write may have taken effect)` : failure.message;
  if (status === undefined) return new NoReplyError(message, details);
  // Whoever catches a failed precondition reads again and reapplies the change, which here could double it.
  if (status === 412 && outcomeUnknown) {
    return new OutcomeUnknownError(message, { ...details, problem: undefined });
  }
  return new (errorClasses.get(problem?.code ?? "") ?? KidokuError)(message, details);
}
