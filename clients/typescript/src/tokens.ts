// What a session has seen.
//
// A reply's token includes those that its request carried, but not those of calls that ran beside it.
// So a session keeps every token that no reply has replaced yet, and sends them all.

/** nginx, for one, refuses a header above 8 KiB. */
const HEADER_BYTES = 7000;

export class Tokens {
  readonly #held: Set<string>;
  readonly #merge: (tokens: Tokens) => Promise<unknown>;
  #bytes = 0;
  #shrinking: Promise<void> | undefined;
  /** How long the header may be. The call that merges a part carries it whole. */
  #budget = HEADER_BYTES;

  /** `merge` makes any call with the tokens that it is given. */
  constructor(text: string, merge: (tokens: Tokens) => Promise<unknown>) {
    if (/[^!-~]/.test(text)) throw new TypeError("`token` is not the `token` of a session");
    this.#held = new Set();
    this.#merge = merge;
    for (const token of text.split(",").filter(Boolean)) this.replace([], token);
  }

  toString(): string {
    return [...this.#held].join(",");
  }

  /** What a call has to send. */
  async toCarry(): Promise<string[]> {
    while (this.isTooLong) {
      this.#shrinking ??= this.#shrink().finally(() => {
        this.#shrinking = undefined;
      });
      await this.#shrinking;
    }
    return [...this.#held];
  }

  get isTooLong(): boolean {
    return this.#held.size > 1 && this.#bytes > this.#budget;
  }

  replace(carried: string[], token: string): void {
    for (const old of [...carried, token]) {
      if (this.#held.delete(old)) this.#bytes -= old.length + 1;
    }
    this.#held.add(token);
    this.#bytes += token.length + 1;
  }

  /** Tokens are opaque, so it takes a proxy to make one out of many. */
  async #shrink(): Promise<void> {
    const oldest: string[] = [];
    let bytes = 0;
    for (const token of this.#held) {
      bytes += token.length + 1;
      if (bytes > HEADER_BYTES && oldest.length >= 2) break;
      oldest.push(token);
    }
    const part = new Tokens(oldest.join(","), this.#merge);
    part.#budget = Infinity;
    await this.#merge(part);
    if (part.#held.size > 1) throw new Error("a reply has no Kidoku-Token header; does a gateway hide it?");
    this.replace(oldest, part.toString());
  }
}
