// A chat's history, which is paged by message ids and not by `cursor`.

import type { Methods } from "./generated/methods.js";
import type { ListMessagesParams, Message, MessageIdInput, MessagePage } from "./generated/types.js";
import { type CallOptions, checkOptions } from "./options.js";
import { Pager } from "./pager.js";

export interface HistoryParams extends Pick<ListMessagesParams, "for" | "include" | "limit"> {
  /** Where to start, without that message itself. By default, at the very end or beginning. */
  id?: MessageIdInput | null | undefined;
  /** Go through the thread under this message. */
  root?: MessageIdInput | null | undefined;
}

export function history(
  session: Methods,
  direction: "before" | "after",
  chat: string,
  params: HistoryParams,
  options?: CallOptions,
): Pager<MessagePage, Message> {
  checkOptions(params, ["id", "root", "for", "include", "limit"]);
  const { id = null, root = null, ...filters } = params;
  const inOrder = (page: MessagePage) =>
    direction === "before" ? page.messages.toReversed() : page.messages;

  async function* pages(): AsyncGenerator<MessagePage, void> {
    // No id is below the first, so the oldest page is the one around it.
    let bound: ListMessagesParams =
      direction === "after" && id === null ? { around: 1 } : { [direction]: id };
    while (true) {
      const query = { ...filters, ...bound };
      const page = await (root === null
        ? session.listMessages(chat, query, options)
        : session.listReplies(chat, root, query, options));
      const last = inOrder(page).at(-1);
      yield page;
      if (!last || !(direction === "before" ? page.has_older : page.has_newer)) return;
      bound = { [direction]: last.id };
    }
  }
  return new Pager(pages, inOrder);
}
