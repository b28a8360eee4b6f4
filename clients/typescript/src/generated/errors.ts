// Generated from `kidoku openapi` by `npm run generate`. Do not edit.

import { KidokuError } from "../errors.js";
import type { Problem } from "./types.js";

export class InvalidRequestError extends KidokuError {
  override name = "InvalidRequestError";
  declare readonly code: "invalid_request";
  declare readonly problem: Problem;
}

export class UnauthorizedError extends KidokuError {
  override name = "UnauthorizedError";
  declare readonly code: "unauthorized";
  declare readonly problem: Problem;
}

export class ForbiddenError extends KidokuError {
  override name = "ForbiddenError";
  declare readonly code: "forbidden";
  declare readonly problem: Problem;
}

export class NotAMemberError extends KidokuError {
  override name = "NotAMemberError";
  declare readonly code: "not_a_member";
  declare readonly problem: Problem;
}

export class NotFoundError extends KidokuError {
  override name = "NotFoundError";
  declare readonly code: "not_found";
  declare readonly problem: Problem;
}

export class ChatNotFoundError extends KidokuError {
  override name = "ChatNotFoundError";
  declare readonly code: "chat_not_found";
  declare readonly problem: Problem;
}

export class MessageNotFoundError extends KidokuError {
  override name = "MessageNotFoundError";
  declare readonly code: "message_not_found";
  declare readonly problem: Problem;
}

export class ItemNotFoundError extends KidokuError {
  override name = "ItemNotFoundError";
  declare readonly code: "item_not_found";
  declare readonly problem: Problem;
}

export class RequestNotFoundError extends KidokuError {
  override name = "RequestNotFoundError";
  declare readonly code: "request_not_found";
  declare readonly problem: Problem;
}

export class MethodNotAllowedError extends KidokuError {
  override name = "MethodNotAllowedError";
  declare readonly code: "method_not_allowed";
  declare readonly problem: Problem;
}

export class RequestTimeoutError extends KidokuError {
  override name = "RequestTimeoutError";
  declare readonly code: "request_timeout";
  declare readonly problem: Problem;
}

export class IdTakenError extends KidokuError {
  override name = "IdTakenError";
  declare readonly code: "id_taken";
  declare readonly problem: Problem;
}

export class StockInUseError extends KidokuError {
  override name = "StockInUseError";
  declare readonly code: "stock_in_use";
  declare readonly problem: Problem;
}

export class InvalidTransitionError extends KidokuError {
  override name = "InvalidTransitionError";
  declare readonly code: "invalid_transition";
  declare readonly problem: Problem;
}

export class ConflictError extends KidokuError {
  override name = "ConflictError";
  declare readonly code: "conflict";
  declare readonly problem: Problem;
}

export class MessageUnsentError extends KidokuError {
  override name = "MessageUnsentError";
  declare readonly code: "message_unsent";
  declare readonly problem: Problem;
}

export class CursorExpiredError extends KidokuError {
  override name = "CursorExpiredError";
  declare readonly code: "cursor_expired";
  declare readonly problem: Problem;
}

export class TooLargeError extends KidokuError {
  override name = "TooLargeError";
  declare readonly code: "too_large";
  declare readonly problem: Problem;
}

export class IdempotencyKeyReusedError extends KidokuError {
  override name = "IdempotencyKeyReusedError";
  declare readonly code: "idempotency_key_reused";
  declare readonly problem: Problem;
}

export class ThrottledError extends KidokuError {
  override name = "ThrottledError";
  declare readonly code: "throttled";
  declare readonly problem: Problem;
}

export class UnavailableError extends KidokuError {
  override name = "UnavailableError";
  declare readonly code: "unavailable";
  declare readonly problem: Problem;
}

export class TokenNotReachedError extends KidokuError {
  override name = "TokenNotReachedError";
  declare readonly code: "token_not_reached";
  declare readonly problem: Problem;
}

export class PeerUnreachableError extends KidokuError {
  override name = "PeerUnreachableError";
  declare readonly code: "peer_unreachable";
  declare readonly problem: Problem;
}

export class HomeUnreachableError extends KidokuError {
  override name = "HomeUnreachableError";
  declare readonly code: "home_unreachable";
  declare readonly problem: Problem;
}

export class UnsupportedEncodingError extends KidokuError {
  override name = "UnsupportedEncodingError";
  declare readonly code: "unsupported_encoding";
  declare readonly problem: Problem;
}

export class BannedError extends KidokuError {
  override name = "BannedError";
  declare readonly code: "banned";
  declare readonly problem: Problem;
}

export class PreconditionFailedError extends KidokuError {
  override name = "PreconditionFailedError";
  declare readonly code: "precondition_failed";
  declare readonly problem: Problem;
}

export class OrderNotFoundError extends KidokuError {
  override name = "OrderNotFoundError";
  declare readonly code: "order_not_found";
  declare readonly problem: Problem;
}

export class LinesNotHeldError extends KidokuError {
  override name = "LinesNotHeldError";
  declare readonly code: "lines_not_held";
  declare readonly problem: Problem;
}

export class OutOfStockError extends KidokuError {
  override name = "OutOfStockError";
  declare readonly code: "out_of_stock";
  declare readonly problem: Problem;
}

export class LimitReachedError extends KidokuError {
  override name = "LimitReachedError";
  declare readonly code: "limit_reached";
  declare readonly problem: Problem;
}

export class NotOpenError extends KidokuError {
  override name = "NotOpenError";
  declare readonly code: "not_open";
  declare readonly problem: Problem;
}

export const errorClasses = new Map<string, typeof KidokuError>([
  ["invalid_request", InvalidRequestError],
  ["unauthorized", UnauthorizedError],
  ["forbidden", ForbiddenError],
  ["not_a_member", NotAMemberError],
  ["not_found", NotFoundError],
  ["chat_not_found", ChatNotFoundError],
  ["message_not_found", MessageNotFoundError],
  ["item_not_found", ItemNotFoundError],
  ["request_not_found", RequestNotFoundError],
  ["method_not_allowed", MethodNotAllowedError],
  ["request_timeout", RequestTimeoutError],
  ["id_taken", IdTakenError],
  ["stock_in_use", StockInUseError],
  ["invalid_transition", InvalidTransitionError],
  ["conflict", ConflictError],
  ["message_unsent", MessageUnsentError],
  ["cursor_expired", CursorExpiredError],
  ["too_large", TooLargeError],
  ["idempotency_key_reused", IdempotencyKeyReusedError],
  ["throttled", ThrottledError],
  ["unavailable", UnavailableError],
  ["token_not_reached", TokenNotReachedError],
  ["peer_unreachable", PeerUnreachableError],
  ["home_unreachable", HomeUnreachableError],
  ["unsupported_encoding", UnsupportedEncodingError],
  ["banned", BannedError],
  ["precondition_failed", PreconditionFailedError],
  ["order_not_found", OrderNotFoundError],
  ["lines_not_held", LinesNotHeldError],
  ["out_of_stock", OutOfStockError],
  ["limit_reached", LimitReachedError],
  ["not_open", NotOpenError],
]);
