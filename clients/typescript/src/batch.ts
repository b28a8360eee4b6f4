// The calls inside a batch, and the batch of one that carries a name which no URL can.

import { routes } from "./generated/routes.js";
import type { BatchRequest, BatchResponse, BatchResponses } from "./generated/types.js";
import { parseJson, toJson } from "./json.js";
import { quotedKey } from "./names.js";
import { isRepeatable, isWipe, needsKey } from "./policy.js";
import type { Route } from "./route.js";

const patterns = Object.values<Route>(routes).map((route) => {
  return { route, pattern: new RegExp(`^${route.path.replace(/{\w+}/g, "[^/?]+")}(\\?|$)`) };
});

function routeOf({ method, path }: BatchRequest): Route | undefined {
  return patterns.find(({ route, pattern }) => route.method === method.toUpperCase() && pattern.test(path))
    ?.route;
}

function header(request: BatchRequest, name: string): string | undefined {
  return Object.entries(request.headers ?? {}).find(([given]) => given.toLowerCase() === name)?.[1];
}

/** Kidoku does not pass a batch's key on. These keys follow from it, so that it repeats the whole batch. */
export function withKeys(requests: BatchRequest[], key: string): BatchRequest[] {
  return requests.map((request, index) => {
    const route = routeOf(request);
    if (!route || !needsKey(route, request.body) || header(request, "idempotency-key")) return request;
    return { ...request, headers: { ...request.headers, "Idempotency-Key": quotedKey(`${key}:${index}`) } };
  });
}

export function areRepeatable(requests: BatchRequest[]): boolean {
  let followsWipe = false;
  for (const request of requests) {
    const route = routeOf(request);
    if (!route || route.method === "GET") continue;
    // A repeated conditional write would come back as a plain 412, with nothing to say that it took effect.
    if (header(request, "if-match") || header(request, "if-none-match")) return false;
    if (!isRepeatable(route, request.body, false)) return false;
    // The repeated wipe would remove this write, whose own repeat is known by its key or id and stores nothing.
    if (followsWipe && route.takesKey) return false;
    followsWipe ||= isWipe(route);
  }
  return true;
}

export function someWait(requests: BatchRequest[]): boolean {
  return requests.some((request) => /wait/i.test(header(request, "prefer") ?? ""));
}

/** The reply that the only call of a batch would have had alone. */
export async function unwrap(batch: Response): Promise<Response> {
  const { responses } = parseJson(await batch.text()) as BatchResponses;
  const { status, body, headers: own } = responses[0] as BatchResponse;
  const headers = new Headers(batch.headers);
  headers.delete("content-length");
  if (own?.ETag) headers.set("etag", own.ETag);
  if (status >= 400) headers.set("content-type", "application/problem+json");
  return new Response(status === 204 ? null : toJson(body), { status, headers });
}
