// A chat's history, which is paged by message ids and not by `cursor`.

import type { Methods } from "./generated/methods.js";
import type { ListMessagesParams, Message, MessageIdInput, MessagePage } from "./generated/types.js";
import type { CallOptions } from "./options.js";
import { Pager } from "./pager.js";

export interface HistoryParams extends Pick<ListMessagesParams, "for" | "include" | "limit"> {
  /** Where to start, without that message itself. By default, at the very end or beginning. */
  id?: MessageIdInput | undefined;
  /** Go through the thread under this message. */
  root?: MessageIdInput | undefined;
}

export function history(
  session: Methods,
  direction: "before" | "after",
  chat: string,
  { id, root, ...filters }: HistoryParams,
  options?: CallOptions,
): Pager<MessagePage, Message> {
  const inOrder = (page: MessagePage) =>
    direction === "before" ? page.messages.toReversed() : page.messages;

  async function* pages(): AsyncGenerator<MessagePage, void> {
    // No id is below the first, so the oldest page is the one around it.
    let bound: ListMessagesParams =
      direction === "after" && id === undefined ? { around: 1 } : { [direction]: id };
    while (true) {
      const params = { ...filters, ...bound };
      const page = await (root === undefined
        ? session.listMessages(chat, params, options)
        : session.listReplies(chat, root, params, options));
      const last = inOrder(page).at(-1);
      yield page;
      if (!last || !(direction === "before" ? page.has_older : page.has_newer)) return;
      bound = { [direction]: last.id };
    }
  }
  return new Pager(pages, inOrder);
}
