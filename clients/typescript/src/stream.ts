import { type EventSourceMessage, EventSourceParserStream } from "eventsource-parser/stream";
import { prepare } from "./call.js";
import { routes } from "./generated/routes.js";
import type { StreamEventsParams } from "./generated/types.js";
import { parseJson } from "./json.js";
import { type CallOptions, positive } from "./options.js";
import { replyOf } from "./reply.js";
import { follow } from "./signals.js";
import { after, backoff, sleep } from "./time.js";
import type { Tokens } from "./tokens.js";
import type { Transport } from "./transport.js";

/** A proxy speaks every 15 seconds, so this allows for one missed turn. */
const SILENCE_SECONDS = 35;

export interface StreamOptions extends CallOptions {
  /** After so long without a word, the connection counts as dead and the stream moves to another proxy. 35. */
  silenceSeconds?: number | undefined;
}

interface Connection {
  reader: ReadableStreamDefaultReader<EventSourceMessage>;
  /** The id of the `cursor` event with which it opened. */
  start: string | undefined;
}

/**
 * Events as they happen, for one `for await`. It resumes by itself through any proxy, for as long as that
 * takes, so an event may come twice. It throws `CursorExpiredError` if what it missed is no longer kept.
 */
export class EventStream<Event extends { token: string }> implements AsyncIterable<Event> {
  readonly #transport: Transport;
  readonly #tokens: Tokens;
  readonly #filters: StreamEventsParams;
  readonly #options: StreamOptions;
  readonly #silenceSeconds: number;
  /** Aborts when the stream is closed, or with the caller's signal. */
  readonly #ending = new AbortController();
  readonly #signal = this.#ending.signal;
  #unfollow = () => {};
  #isClosed = false;
  #hasLoop = false;
  #lastEventId: string | undefined;
  #connection: Promise<Connection> | undefined;

  constructor(transport: Transport, tokens: Tokens, params: StreamEventsParams, options: StreamOptions) {
    const { lastEventId, ...filters } = params;
    this.#transport = transport;
    this.#tokens = tokens;
    this.#filters = filters;
    this.#options = options;
    this.#silenceSeconds = positive("silenceSeconds", options.silenceSeconds ?? SILENCE_SECONDS);
    this.#lastEventId = lastEventId;
  }

  /** Store this once you have handled an event, and pass it as `lastEventId` to go on after a restart. */
  get lastEventId(): string | undefined {
    return this.#lastEventId;
  }

  /** Returns once the stream is listening: no later write is missed. Iterating opens it too. */
  async open(): Promise<this> {
    this.#signal.throwIfAborted();
    await this.#connected();
    return this;
  }

  /** Ends the iteration without an error. Leaving the loop closes the stream as well. */
  close(): void {
    this.#isClosed = true;
    this.#ending.abort();
    this.#unfollow();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Event, void> {
    // A second loop would end at once, as if nothing more had happened.
    if (this.#hasLoop) throw new TypeError("a stream serves one loop: make another, with its `lastEventId`");
    this.#hasLoop = true;
    try {
      while (true) {
        const message = await this.#read(await this.#connected());
        if (!message) {
          await sleep(backoff(0), this.#signal);
          this.#connection = this.#connect(Infinity);
          continue;
        }
        this.#lastEventId = message.id ?? this.#lastEventId;
        if (message.event !== "cursor") yield this.#noteToken(parseJson(message.data) as Event);
      }
    } catch (error) {
      if (!this.#isClosed) throw error;
    } finally {
      this.close();
    }
  }

  #connected(): Promise<Connection> {
    this.#connection ??= this.#connectFirst();
    return this.#connection;
  }

  /** If it fails, the stream is as it was before, and can be opened again. */
  #connectFirst(): Promise<Connection> {
    this.#unfollow = follow(this.#options.signal, this.#ending);
    return this.#connect(this.#options.timeoutSeconds).catch((error) => {
      this.#unfollow();
      this.#connection = undefined;
      throw error;
    });
  }

  async #connect(timeoutSeconds: number | undefined): Promise<Connection> {
    const options = { ...this.#options, timeoutSeconds, signal: this.#signal };
    // It does not ask for `text/event-stream`, since a proxy would then dress a 503 up as a 200.
    const call = prepare(routes.streamEvents, [], this.#filters, options);
    if (this.#lastEventId) call.headers.set("last-event-id", this.#lastEventId);
    const connection = await this.#transport.send(call, this.#tokens, listen);
    this.#lastEventId = connection.start ?? this.#lastEventId;
    return connection;
  }

  /** Undefined once the connection is of no more use. Silence counts only while somebody waits. */
  async #read(connection: Connection): Promise<EventSourceMessage | undefined> {
    this.#signal.throwIfAborted();
    const leaveProxy = () => this.#transport.proxies.moveOnFrom(replyOf(connection).proxy);
    const cancelTimer = after(this.#silenceSeconds, () => {
      leaveProxy();
      // This ends the read. It fails if the connection has broken already, which is as good.
      connection.reader.cancel().catch(() => {});
    });
    try {
      return (await connection.reader.read()).value;
    } catch {
      this.#signal.throwIfAborted();
      leaveProxy();
      return undefined;
    } finally {
      cancelTimer();
    }
  }

  /** So that the session's next read finds what the event tells of. */
  #noteToken(event: Event): Event {
    this.#tokens.replace([], event.token);
    // If this fails, the session's next call tries again and reports why.
    if (this.#tokens.isTooLong) this.#tokens.toCarry().catch(() => {});
    return event;
  }
}

async function listen({ body }: Response): Promise<Connection> {
  const reader = body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  const first = await reader?.read();
  if (!reader || !first?.value) throw new Error("the stream ended before its first event");
  return { reader, start: first.value.id };
}
