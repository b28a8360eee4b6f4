import { unlessAborted } from "./signals.js";

/** Bounds how many calls are on the wire. `fetch` would open a connection for each of ten thousand. */
export class Slots {
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(count: number) {
    this.#free = count;
  }

  /** First come, first served. */
  async take(signal: AbortSignal): Promise<void> {
    if (this.#free > 0) {
      this.#free--;
      return;
    }
    let admit = () => {};
    const admitted = new Promise<void>((resolve) => {
      admit = resolve;
    });
    this.#waiting.add(admit);
    try {
      await unlessAborted(admitted, signal);
    } catch (error) {
      // It may have been handed a slot in the moment that it gave up.
      if (!this.#waiting.delete(admit)) this.release();
      throw error;
    }
  }

  release(): void {
    const [next] = this.#waiting;
    if (next) {
      this.#waiting.delete(next);
      next();
    } else {
      this.#free++;
    }
  }
}
