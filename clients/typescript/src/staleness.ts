import { now } from "./time.js";

const STALE_SECONDS = 30;

/**
 * Whether calls that leave `stale` unset go on without writes that a broken link holds back. They do once a
 * search of all proxies has found none with those writes, and for a while after, since that search is slow
 * when a datacenter is silent.
 */
export class Staleness {
  #until = -Infinity;

  get isPreferred(): boolean {
    return now() < this.#until;
  }

  /** Right after a stale spell, one call searches again while the others go on. */
  searchBegins(): void {
    if (now() < this.#until + STALE_SECONDS) this.#until = now() + STALE_SECONDS;
  }

  searchSucceeded(): void {
    this.#until = -Infinity;
  }

  searchFailed(): void {
    this.#until = now() + STALE_SECONDS;
  }
}
