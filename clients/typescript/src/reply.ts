/** What came with a result, besides its body. */
export interface Reply {
  /** 201 if the call made the thing, and 200 if it was there already. */
  status: number;
  headers: Headers;
  /** For `ifMatch`. Chats and items have one. */
  etag: string | undefined;
  /** It lacks some writes that the session had seen, which a broken link holds back. */
  stale: boolean;
  /** The one that answered. */
  proxy: string;
  idempotencyKey: string | undefined;
}

/** Results stay plain data, to be spread, compared and stored. */
const replies = new WeakMap<object, Reply>();

/** The status and headers behind an object that a call returned, or behind a page of a list. */
export function replyOf(result: object): Reply {
  const reply = replies.get(result);
  if (!reply)
    throw new TypeError("`replyOf` takes the very object that a call returned, not a part or a copy");
  return reply;
}

export function noteReply(result: unknown, { status, headers }: Response, proxy: string, key?: string): void {
  if (typeof result !== "object" || result === null) return;
  const etag = headers.get("etag") ?? undefined;
  const stale = headers.get("preference-applied")?.includes("stale") ?? false;
  replies.set(result, { status, headers, etag, stale, proxy, idempotencyKey: key });
}
