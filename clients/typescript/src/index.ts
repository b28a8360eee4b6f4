export { KidokuError, NoReplyError, OutcomeUnknownError } from "./errors.js";
export * from "./generated/errors.js";
export type * from "./generated/types.js";
export type { HistoryParams } from "./history.js";
export { parseJson, toJson } from "./json.js";
export type {
  CallOptions,
  ClientOptions,
  Conditional,
  Defaults,
  Keyed,
  SessionOptions,
  Waiting,
} from "./options.js";
export type { Pager } from "./pager.js";
export { type Reply, replyOf } from "./reply.js";
export { Kidoku, type Session } from "./session.js";
export type { EventStream, StreamOptions } from "./stream.js";
export type { SyncParams, SyncStep } from "./sync.js";
export { Failed, type Handler, type WorkOptions } from "./worker.js";
