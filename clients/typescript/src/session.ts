import { prepare } from "./call.js";
import { Methods } from "./generated/methods.js";
import { routes } from "./generated/routes.js";
import type { CartEvent, Event, Message, MessagePage, StreamEventsParams } from "./generated/types.js";
import { type HistoryParams, history } from "./history.js";
import {
  type AnyOptions,
  type CallOptions,
  type ClientOptions,
  type Defaults,
  type SessionOptions,
  withDefaults,
} from "./options.js";
import { Pager } from "./pager.js";
import type { Route } from "./route.js";
import { EventStream, type StreamOptions } from "./stream.js";
import { DeviceSync, type SyncParams, type SyncStep } from "./sync.js";
import { Tokens } from "./tokens.js";
import { Transport } from "./transport.js";
import { type Read, readBody } from "./wire.js";
import { CartWorker, type Handler, type WorkOptions } from "./worker.js";

/** A direct chat always exists, any key may read it, and the proxy answers from its cache. */
const CHAT_THAT_ALWAYS_EXISTS = "dm:kidoku,kidoku";

const CALL_OPTIONS = ["signal", "idempotencyKey", "ifMatch", "ifNoneMatch", "waitSeconds"] as const;

/** One user's view of the cluster, which only moves forward: each call sees all that earlier ones did and saw. */
export class Session extends Methods {
  readonly #transport: Transport;
  readonly #defaults: Defaults;
  readonly #tokens: Tokens;

  protected constructor(transport: Transport, { token, ...defaults }: SessionOptions) {
    super();
    this.#transport = transport;
    this.#defaults = defaults;
    this.#tokens = new Tokens(token ?? "", (tokens) => this.#merge(tokens));
  }

  /** All that this session has seen. Keep it, as in a cookie, and give it to `session({ token })`. */
  get token(): string {
    return this.#tokens.toString();
  }

  /** A cheap session on the same proxies. It has this one's options, but not its token. */
  session(options?: SessionOptions): Session {
    return new Session(this.#transport, withDefaults(this.#defaults, options, ["token"]));
  }

  /** Goes back through a chat's history, newest first. */
  messagesBefore(
    chat: string,
    params: HistoryParams = {},
    options?: CallOptions,
  ): Pager<MessagePage, Message> {
    return history(this, "before", chat, params, options);
  }

  /** Goes forward through a chat's history, oldest first. */
  messagesAfter(
    chat: string,
    params: HistoryParams = {},
    options?: CallOptions,
  ): Pager<MessagePage, Message> {
    return history(this, "after", chat, params, options);
  }

  /** Follows the events of a user's chats, of one chat, or of a partition of all. */
  streamEvents(
    params: Omit<StreamEventsParams, "topic" | "item"> = {},
    options?: StreamOptions,
  ): EventStream<Event> {
    return this.#stream(params, options);
  }

  /** Follows the events of all carts, or of an item, a user or a partition. */
  streamCartEvents(
    params: Omit<StreamEventsParams, "topic" | "chat"> = {},
    options?: StreamOptions,
  ): EventStream<CartEvent> {
    return this.#stream({ ...params, topic: "carts" }, options);
  }

  /** The steps that bring one of a user's devices up to date. */
  syncDevice(user: string, params: SyncParams = {}, options?: CallOptions): AsyncGenerator<SyncStep, void> {
    return new DeviceSync(this, user, params, withDefaults(this.#defaults, options, ["signal"])).steps();
  }

  /** Claims external requests, runs `handler` at most once for each, and reports, until the signal aborts. */
  async work(handler: Handler, options: WorkOptions = {}): Promise<void> {
    return new CartWorker(this, this.#transport.warn, handler, options).run();
  }

  protected async call<Result>(
    route: Route,
    names: unknown[],
    params: object,
    options?: CallOptions,
  ): Promise<Result> {
    const call = prepare(
      route,
      names,
      params,
      withDefaults<AnyOptions>(this.#defaults, options, CALL_OPTIONS),
    );
    return this.#transport.send(call, this.#tokens, readBody as Read<Result>);
  }

  protected list<Page extends { next: string | null }, Item>(
    route: Route,
    names: unknown[],
    params: object,
    options: CallOptions | undefined,
    itemsOf: (page: Page) => Item[],
  ): Pager<Page, Item> {
    const fetchPage = (from: object) => this.call<Page>(route, names, { ...params, ...from }, options);
    async function* pages(): AsyncGenerator<Page, void> {
      let page = await fetchPage({});
      yield page;
      while (page.next !== null) {
        page = await fetchPage({ cursor: page.next });
        yield page;
      }
    }
    return new Pager(pages, itemsOf);
  }

  #stream<Each extends { token: string }>(
    params: StreamEventsParams,
    options?: StreamOptions,
  ): EventStream<Each> {
    const all = withDefaults(this.#defaults, options, ["signal", "silenceSeconds"]);
    return new EventStream(this.#transport, this.#tokens, params, all);
  }

  /** Any reply brings one token for all that were sent. A stale one still names the writes that it lacks. */
  #merge(tokens: Tokens): Promise<unknown> {
    const { timeoutSeconds, attemptTimeoutSeconds } = this.#defaults;
    const options = { timeoutSeconds, attemptTimeoutSeconds, stale: true };
    const call = prepare(routes.getChat, [CHAT_THAT_ALWAYS_EXISTS], {}, options);
    // The calls that wait for this one may hold every slot.
    return this.#transport.send({ ...call, needsSlot: false }, tokens, readBody);
  }
}

/** A client of one cluster. It is a session too; make one for each user with `session`. */
export class Kidoku extends Session {
  /** Calls go to the first of `proxies`, and move on to the next when one fails. List the nearest first. */
  constructor(proxies: string | readonly string[], options: ClientOptions = {}) {
    const { key, fetch, onWarning, ...session } = withDefaults({}, options, [
      "key",
      "fetch",
      "onWarning",
      "token",
    ]);
    super(new Transport(proxies, { key, fetch, onWarning }), session);
  }
}
