// Stands between a client and a real proxy, to see each request and to make the network fail.

import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";
import type { TestContext } from "node:test";

/** `drop` lets the proxy do the call, and then hangs up in place of its reply. */
type Fault = "drop" | "hang" | ((response: ServerResponse) => void);

export function refuse(status: number, code: string, retryAfterSeconds = 0): Fault {
  return (response) => {
    const headers = { "content-type": "application/problem+json", "retry-after": String(retryAfterSeconds) };
    response.writeHead(status, headers).end(JSON.stringify({ status, code, title: code, detail: code }));
  };
}

export class Relay {
  url = "";
  readonly seen: IncomingMessage[] = [];
  /** Each request takes the next of these, if there is one. */
  readonly faults: (Fault | undefined)[] = [];
  /** Answers a request in the proxy's place, if it returns true. */
  serve = (_request: IncomingMessage, _response: ServerResponse) => false;
  readonly #replies = new Set<IncomingMessage>();
  readonly #server = createServer({ maxHeaderSize: 65536 }, (from, to) => this.#relay(from, to));
  readonly #proxy: string;

  private constructor(proxy: string) {
    this.#proxy = proxy;
  }

  static async start(test: TestContext, proxy: string, ...faults: Fault[]): Promise<Relay> {
    const relay = new Relay(proxy);
    relay.faults.push(...faults);
    await once(relay.#server.listen(0, "127.0.0.1"), "listening");
    relay.url = `http://127.0.0.1:${(relay.#server.address() as AddressInfo).port}`;
    test.after(() => relay.stop());
    return relay;
  }

  get openReplies(): number {
    return this.#replies.size;
  }

  /** The replies under way stay open, but nothing more comes. */
  silence(): void {
    for (const reply of this.#replies) reply.unpipe();
  }

  hangUp(): void {
    this.#server.closeAllConnections();
  }

  stop(): void {
    this.#server.close();
    this.hangUp();
  }

  #relay(from: IncomingMessage, to: ServerResponse): void {
    if (this.serve(from, to)) return;
    this.seen.push(from);
    const fault = this.faults.shift();
    if (fault === "hang") return;
    if (typeof fault === "function") {
      fault(to);
      return;
    }
    const onward = request(
      this.#proxy,
      { method: from.method, path: from.url, headers: from.headers },
      (reply) => {
        if (fault === "drop") {
          to.destroy();
          return;
        }
        this.#replies.add(reply);
        to.on("close", () => this.#replies.delete(reply));
        reply.pipe(to.writeHead(reply.statusCode ?? 502, reply.headers));
      },
    );
    to.on("close", () => onward.destroy());
    onward.on("error", () => to.destroy());
    pipeline(from, onward, () => {});
  }
}
