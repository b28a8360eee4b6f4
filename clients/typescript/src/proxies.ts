/** The proxies of a client. All its calls go to one, until that fails. */
export class Proxies {
  readonly first: string;
  readonly #all: string[];
  #current: string;

  constructor(urls: string | readonly string[]) {
    this.#all = [...new Set([urls].flat().map(baseUrl))];
    if (this.#all[0] === undefined) throw new TypeError("give the URL of at least one proxy");
    this.first = this.#current = this.#all[0];
  }

  /** The current one, or the next after it that is not among `tried`. */
  untried(tried: ReadonlySet<string>): string | undefined {
    const start = this.#all.indexOf(this.#current);
    return [...this.#all.slice(start), ...this.#all.slice(0, start)].find((proxy) => !tried.has(proxy));
  }

  /** Many calls report the same failure, and only the first moves the client on. */
  moveOnFrom(proxy: string): void {
    if (proxy === this.#current) this.#current = this.untried(new Set([proxy])) ?? proxy;
  }

  /** It has served a call that those in `tried` could not. */
  prefer(proxy: string, tried: ReadonlySet<string>): void {
    if (tried.has(this.#current)) this.#current = proxy;
  }
}

function baseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.username || url?.password) throw new TypeError("a proxy's URL cannot hold credentials: use `key`");
  if (!url || !/^https?:$/.test(url.protocol) || url.search || url.hash) {
    throw new TypeError(`a proxy is a URL such as http://127.0.0.1:7700, not ${JSON.stringify(text)}`);
  }
  return url.href.replace(/\/+$/, "");
}
