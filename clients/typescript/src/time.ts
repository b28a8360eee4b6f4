// Clocks and timers, in seconds as everywhere in Kidoku.

import { follow } from "./signals.js";

/** `setTimeout` fires at once when it is given more. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function now(): number {
  return performance.now() / 1000;
}

/** Returns a function that cancels the timer. */
export function after(seconds: number, action: () => void): () => void {
  const timer = setTimeout(action, Math.max(0, Math.min(seconds * 1000, LONGEST_TIMER_MS)));
  return () => clearTimeout(timer);
}

/** A signal that aborts after `seconds`, or with `parent`, unless it is cancelled first. */
export function timeLimit(seconds: number, parent?: AbortSignal): { signal: AbortSignal; cancel(): void } {
  const limit = new AbortController();
  const cancelTimer = after(seconds, () => limit.abort(new DOMException("time ran out", "TimeoutError")));
  const unfollow = follow(parent, limit);
  const cancel = () => {
    cancelTimer();
    unfollow();
  };
  return { signal: limit.signal, cancel };
}

/** Returns early when the signal aborts. */
export async function sleep(seconds: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return;
  const limit = timeLimit(seconds, signal);
  await new Promise((wake) => limit.signal.addEventListener("abort", wake, { once: true }));
  limit.cancel();
}

/** Jitter keeps the callers that failed together from coming back together. It never cuts `atLeast` short. */
export function backoff(round: number, atLeast = 0): number {
  const step = Math.min(0.1 * 2 ** round, 2);
  return Math.max(atLeast, step / 2) + (Math.random() * step) / 2;
}
