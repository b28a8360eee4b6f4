// What the OpenAPI document does not say: which calls get a key, which may be repeated, and which take long.

import { routes } from "./generated/routes.js";
import type { Route } from "./route.js";

const JOBS: Route[] = [
  routes.runDrill,
  routes.verifyData,
  routes.getDigest,
  routes.failOver,
  routes.moveReplica,
  routes.downloadBackup,
  routes.readBackupBase,
  routes.readBackupLog,
  routes.restoreBackup,
  routes.eraseUser,
];

const WIPES: Route[] = [routes.deleteChat, routes.clearMessages, routes.clearReplies, routes.eraseUser];

const PROBES: Route[] = [routes.getHealth, routes.getReadiness, routes.getMetrics];

/** `proxy.deadline` does not bound it, so a long silence is no sign of a hung proxy. */
export function isJob(route: Route): boolean {
  return JOBS.includes(route);
}

/** It means "this proxy" or "this datacenter", so through another it would be a different call. */
export function isLocal(route: Route): boolean {
  if (PROBES.includes(route) || route.path.startsWith("/v1/admin/backup")) return true;
  return route.method !== "GET" && /^\/v1\/admin\/(?!blocks|conflicts)/.test(route.path);
}

/** Its repeat also removes what has been written since its first attempt. */
export function isWipe(route: Route): boolean {
  return WIPES.includes(route);
}

/** A message's own id already makes its send safe to repeat. */
export function needsKey(route: Route, body: unknown): boolean {
  return route.takesKey && !has(body, "id");
}

/** Whether it may be sent again when an earlier attempt may have taken effect. */
export function isRepeatable(route: Route, body: unknown, isConditional: boolean): boolean {
  // A second setting of the count would undo any restock, shipment or write-off since the first.
  if (route === routes.putItem) return isConditional || !(has(body, "stock") || has(body, "on_hand"));
  return !isLocal(route);
}

function has(body: unknown, field: string): boolean {
  return ((body as Record<string, unknown> | null | undefined)?.[field] ?? null) !== null;
}
