// Turns a method's arguments into all that its attempts share. Bad input is refused here, before any is sent.

import { areRepeatable, someWait, withKeys } from "./batch.js";
import { routes } from "./generated/routes.js";
import type { BatchParams } from "./generated/types.js";
import { toJson } from "./json.js";
import { hasDotSegment, quotedKey, randomKey, sourceHeader, target, utf8Bytes } from "./names.js";
import { type AnyOptions, positive } from "./options.js";
import { isJob, isRepeatable, needsKey } from "./policy.js";
import type { Route } from "./route.js";

const TIMEOUT_SECONDS = 30;
const ATTEMPT_TIMEOUT_SECONDS = 7;
const JOB_TIMEOUT_SECONDS = 3600;
const LONGEST_WAIT_SECONDS = 30;

export interface Call {
  route: Route;
  method: string;
  target: string;
  headers: Headers;
  body: string | Blob | null;
  /** It travels as the only call of a batch. */
  isWrapped: boolean;
  isRepeatable: boolean;
  /** It counts against the calls that a client makes at once. One that waits would keep others out. */
  needsSlot: boolean;
  idempotencyKey: string | undefined;
  stale: boolean | undefined;
  waitSeconds: number;
  timeoutSeconds: number;
  attemptTimeoutSeconds: number;
  signal: AbortSignal | undefined;
}

export function prepare(route: Route, names: unknown[], params: object, options: AnyOptions): Call {
  if (typeof params !== "object" || params === null) {
    throw new TypeError(`${route.method} ${route.path} takes its parameters as one object`);
  }
  // What the route does not know is sent too, so that the proxy names the mistake.
  const isQuery = ([name]: [string, unknown]) => !route.body || route.query.includes(name);
  const path = target(route, names, Object.entries(params).filter(isQuery));
  const fields = Object.fromEntries(Object.entries(params).filter((field) => !isQuery(field)));
  const isConditional = options.ifMatch !== undefined || options.ifNoneMatch !== undefined;
  const key = keyOf(route, fields, options.idempotencyKey);
  const call: Call = {
    route,
    method: route.method,
    target: path,
    headers: headersOf(route, options),
    body: null,
    isWrapped: false,
    isRepeatable: isRepeatable(route, fields, isConditional),
    needsSlot: !options.waitSeconds && route.reply !== "events",
    idempotencyKey: key,
    stale: options.stale,
    signal: options.signal,
    ...timesOf(route, options),
  };

  if (route === routes.batch && key !== undefined) {
    const { requests } = params as BatchParams;
    if (!Array.isArray(requests)) throw new TypeError("`requests` must be an array");
    call.body = toJson({ ...fields, requests: withKeys(requests, key) });
    call.isRepeatable = !isConditional && areRepeatable(requests);
    if (someWait(requests)) {
      call.timeoutSeconds += LONGEST_WAIT_SECONDS;
      call.attemptTimeoutSeconds += LONGEST_WAIT_SECONDS;
    }
  } else if (hasDotSegment(path)) {
    const headers = key === undefined ? {} : { "Idempotency-Key": quotedKey(key) };
    const body = toJson({ requests: [{ method: route.method, path, headers, body: route.body && fields }] });
    Object.assign(call, { method: routes.batch.method, target: routes.batch.path, body, isWrapped: true });
  } else {
    if (key !== undefined) call.headers.set("idempotency-key", utf8Bytes(quotedKey(key)));
    if (route.body) call.body = route.body === "json" ? toJson(fields) : fields.data;
  }
  if (typeof call.body === "string") call.headers.set("content-type", "application/json");
  return call;
}

function keyOf(route: Route, fields: object, given: string | undefined): string | undefined {
  if (given !== undefined && typeof given !== "string")
    throw new TypeError("`idempotencyKey` must be a string");
  if (route === routes.batch || needsKey(route, fields)) return given ?? randomKey();
  if (given === undefined || route.takesKey) return given;
  throw new TypeError(`${route.method} ${route.path} takes no \`idempotencyKey\``);
}

function headersOf(
  route: Route,
  { consistency, durability, source, ifMatch, ifNoneMatch }: AnyOptions,
): Headers {
  const isRead = route.method === "GET";
  const headers = new Headers();
  if (consistency && (isRead || route === routes.batch)) headers.set("kidoku-consistency", consistency);
  if (durability && !isRead) headers.set("kidoku-durability", durability);
  if (source !== undefined) headers.set("kidoku-source", sourceHeader(source));
  if (ifMatch !== undefined) headers.set("if-match", ifMatch);
  if (ifNoneMatch !== undefined) headers.set("if-none-match", ifNoneMatch);
  return headers;
}

function timesOf(route: Route, options: AnyOptions) {
  const {
    waitSeconds = 0,
    timeoutSeconds = isJob(route) ? JOB_TIMEOUT_SECONDS : TIMEOUT_SECONDS,
    attemptTimeoutSeconds = ATTEMPT_TIMEOUT_SECONDS,
  } = options;
  return {
    waitSeconds: waitSeconds === 0 ? 0 : Math.min(positive("waitSeconds", waitSeconds), LONGEST_WAIT_SECONDS),
    timeoutSeconds: positive("timeoutSeconds", timeoutSeconds),
    attemptTimeoutSeconds: isJob(route) ? Infinity : positive("attemptTimeoutSeconds", attemptTimeoutSeconds),
  };
}
