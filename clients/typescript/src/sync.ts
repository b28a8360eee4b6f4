// A device's sync loop: a user's changes and each chat's, flattened into steps that a device applies in order.

import { KidokuError } from "./errors.js";
import { CursorExpiredError, InvalidRequestError } from "./generated/errors.js";
import type { Change, InboxRow, Message, UserChange, UserChanges } from "./generated/types.js";
import { type CallOptions, checkOptions } from "./options.js";
import { replyOf } from "./reply.js";
import type { Session } from "./session.js";
import { wakeups } from "./wakeups.js";

const CHANGES_WITH_EACH_CHAT = 20;

/** Each is harmless to apply again, as happens when a device stops before it has stored the next cursor. */
export type SyncStep =
  /** Drop every chat. They are all listed again. */
  | { type: "reset" }
  /** Drop this chat. */
  | { type: "left"; chat: string }
  /** Store or replace its row in the chat list. */
  | { type: "row"; chat: string; row: InboxRow }
  /** Store or replace this message. */
  | { type: "message"; chat: string; message: Message }
  | { type: "removed"; chat: string; id: string }
  /** Remove the chat's messages up to this id, or with null all of them. */
  | { type: "cleared"; chat: string; up_to: string | null }
  /** Store this, to start from next time. It comes after all the steps that it stands for. */
  | { type: "cursor"; cursor: string };

export interface SyncParams {
  /** From the last `cursor` step. A new device has none, and starts with the rows of its chats. */
  cursor?: string | null | undefined;
  /** `reactions`, `thread` or both, with a comma. Keep it the same for a device. */
  include?: string | undefined;
  /** Once it has caught up, go on with each change as it happens. */
  live?: boolean | undefined;
}

/** The rest of a chat came from a proxy that lacks some of what the page listed. */
class FellBehind extends Error {}

export class DeviceSync {
  readonly #session: Session;
  readonly #user: string;
  readonly #params: SyncParams;
  #options: CallOptions;
  #cursor: string | undefined;

  constructor(session: Session, user: string, params: SyncParams, options: CallOptions) {
    checkOptions(params, ["cursor", "include", "live"]);
    this.#session = session;
    this.#user = user;
    this.#params = params;
    this.#options = options;
    this.#cursor = params.cursor || undefined;
  }

  async *steps(): AsyncGenerator<SyncStep, void> {
    if (!this.#params.live) return yield* this.#catchUp();
    const listen = () => this.#session.streamEvents({ user: this.#user }, this.#options);
    let given = this.#options;
    for await (const cause of wakeups(listen)) {
      // No event brings the token of a write from just before the stream opened, which a cached read could miss.
      const isFresh = cause === "listening" && given.consistency !== "global";
      this.#options = isFresh ? { ...given, consistency: "fresh" } : given;
      yield* this.#catchUp();
      // Once it has caught up it outlasts an outage, as its stream does.
      given = { ...given, timeoutSeconds: Infinity };
    }
  }

  async *#catchUp(): AsyncGenerator<SyncStep, void> {
    while (true) {
      const { page, isReset } = await this.#nextPage();
      if (isReset) yield { type: "reset" };
      try {
        for (const change of page.changes) yield* this.#stepsOf(change, replyOf(page).proxy);
      } catch (error) {
        if (error instanceof FellBehind) continue;
        throw error;
      }
      this.#cursor = page.cursor;
      yield { type: "cursor", cursor: page.cursor };
      if (!page.has_more) return;
    }
  }

  async #nextPage(): Promise<{ page: UserChanges; isReset: boolean }> {
    const { include } = this.#params;
    if (this.#cursor !== undefined) {
      try {
        const params = { since: this.#cursor, messages: CHANGES_WITH_EACH_CHAT, include };
        const page = await this.#session.getUserChanges(this.#user, params, this.#options);
        return { page, isReset: page.reset === true };
      } catch (error) {
        if (!(error instanceof InvalidRequestError || error instanceof CursorExpiredError)) throw error;
      }
    }
    // If it was not the cursor that was refused, this throws before the device has dropped anything.
    const page = await this.#session.getUserChanges(this.#user, { include }, this.#options);
    return { page, isReset: this.#cursor !== undefined };
  }

  async *#stepsOf(change: UserChange, proxy: string): AsyncGenerator<SyncStep, void> {
    const { chat } = change;
    if (change.type === "left") return yield { type: "left", chat };
    yield { type: "row", chat, row: change.row };

    const params = { for: this.#user, include: this.#params.include };
    let rest: { changes?: Change[]; cursor?: string; has_more?: boolean } | undefined = change;
    while (rest) {
      const steps = (rest.changes ?? []).map((change) => stepOf(chat, change));
      yield* steps;
      if (steps.some((step) => step.type === "cleared" && step.up_to === null)) {
        const page = await followUp(this.#session.listMessages(chat, params, this.#options), proxy);
        for (const message of page?.messages ?? []) yield { type: "message", chat, message };
        return;
      }
      if (!rest.has_more) return;
      rest = await followUp(
        this.#session.getChatChanges(chat, { ...params, since: rest.cursor }, this.#options),
        proxy,
      );
    }
  }
}

function stepOf(chat: string, change: Change): SyncStep {
  if (change.type === "message") return { type: "message", chat, message: change.message };
  if (change.type === "cleared") return { type: "cleared", chat, up_to: change.up_to ?? null };
  return { type: "removed", chat, id: change.id };
}

/** Undefined if the user has left the chat since it was listed, which their next changes will say. */
async function followUp<Result extends object>(
  call: Promise<Result>,
  pageProxy: string,
): Promise<Result | undefined> {
  try {
    const result = await call;
    const { stale, proxy } = replyOf(result);
    if (stale && proxy !== pageProxy) throw new FellBehind();
    return result;
  } catch (error) {
    const isOut =
      error instanceof KidokuError && ["not_a_member", "banned", "chat_not_found"].includes(error.code ?? "");
    if (isOut) return undefined;
    throw error;
  }
}
