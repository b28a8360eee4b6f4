// Clocks and timers, in seconds as everywhere in Kidoku.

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
  const siblings = parent && limitsUnder(parent).add(limit);
  if (parent?.aborted) limit.abort(parent.reason);
  const cancel = () => {
    cancelTimer();
    siblings?.delete(limit);
  };
  return { signal: limit.signal, cancel };
}

const limits = new WeakMap<AbortSignal, Set<AbortController>>();

/**
 * One signal may serve every call of a process. Node 20 warns of its eleventh listener, and `AbortSignal.any`
 * there never frees what it has noted on a parent. So all share one listener.
 */
function limitsUnder(parent: AbortSignal): Set<AbortController> {
  const known = limits.get(parent);
  if (known) return known;
  const children = new Set<AbortController>();
  limits.set(parent, children);
  parent.addEventListener("abort", () => {
    for (const child of children) child.abort(parent.reason);
  });
  return children;
}

/** Stops waiting for `promise` when the signal aborts, and throws its reason. */
export function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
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
