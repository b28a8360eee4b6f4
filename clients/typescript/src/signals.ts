// Abort signals that leave nothing behind.
//
// One signal may serve every call of a process, and Node 20 warns of its eleventh listener. It also never frees
// what `AbortSignal.any` has noted on a parent, nor such a signal while that has a listener. So all who follow
// a signal share one listener, which goes with the last of them.

const followers = new WeakMap<AbortSignal, Set<AbortController>>();

function abortFollowers(this: AbortSignal): void {
  for (const follower of followers.get(this) ?? []) follower.abort(this.reason);
}

/** Aborts `follower` with `signal`, until the returned function is called. */
export function follow(signal: AbortSignal | undefined, follower: AbortController): () => void {
  if (!signal) return () => {};
  if (signal.aborted) follower.abort(signal.reason);
  const all = followers.get(signal) ?? new Set();
  followers.set(signal, all.add(follower));
  // Adding the same listener again does nothing.
  signal.addEventListener("abort", abortFollowers);
  return () => {
    all.delete(follower);
    if (all.size === 0) signal.removeEventListener("abort", abortFollowers);
  };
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
