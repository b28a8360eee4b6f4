// Leaves a cluster as a forced failover does at its worst: both datacenters go on deciding carts
// across a cut link, and then meet. That makes conflicts of every kind, and requests in doubt.

import assert from "node:assert/strict";
import { eventually } from "./operator.js";

/** @typedef {ReturnType<typeof import("./operator.js").apiAt>} Api */

export const MARKUP = `<img src=x onerror="alert(1)">`;
export const ARABIC = "عبد الرحمن بن محمد بن خلدون الحضرمي الإشبيلي التونسي";
export const LONG = "限定版スニーカー".repeat(10);
/** 2^53 + 1, which a double rounds. */
export const BIG = "9007199254740993";
/** More digits than a double has. */
export const FINE = "0.12345678901234567890123";
export const DOUBTS = 11;
/** With the other kinds, enough for two pages. */
const CLASHING_MESSAGES = 2;
export const CONFLICTS = CLASHING_MESSAGES + 8;

/** @param {Api} site @param {string} user @param {string} item @returns {Promise<string>} */
const request = async (site, user, item) =>
  (await site("POST", "cart/requests", { user, item, timeout_seconds: 600 }, { "idempotency-key": "click" })).id;

/** Waits until the request has taken its stock. @param {Api} site @param {string} user @param {string} item */
const hold = (site, user, item) =>
  eventually(async () => {
    const id = await request(site, user, item);
    assert.equal((await site("GET", `cart/requests/${id}`)).hold, "held");
    return id;
  });

/** Starts a request as a worker would, and gives the claim. @param {Api} site @param {string} id @returns {Promise<string>} */
const start = async (site, id) =>
  (await site("POST", `cart/requests/${id}/transitions`, { to: "is_requested", lease_seconds: 600 })).claim;

/** @param {Api} site @param {string} item @param {object} body */
const putItem = (site, item, body) =>
  site("POST", "batch", { requests: [{ method: "PUT", path: `/v1/items/${encodeURIComponent(item)}`, body }] });

/** @param {Api} tokyo @param {Api} osaka */
export async function splitBrain(tokyo, osaka) {
  for (const item of ["jacket", LONG]) await putItem(tokyo, item, { stock: 1, popular: true });
  for (const item of ["cap", ".."]) await putItem(tokyo, item, { stock: 10 });
  await putItem(tokyo, "ticket", { executor: "external" });
  const users = [ARABIC, MARKUP, "\u202ecarol", ...Array.from({ length: DOUBTS - 3 }, (_, index) => `fan${index}`)];
  for (const user of users) {
    await tokyo(
      "POST",
      "cart/requests",
      `{"user":${JSON.stringify(user)},"item":"ticket","timeout_seconds":600,"meta":{"seat":${BIG}}}`,
    );
  }
  await tokyo("POST", "chats/dm:ann,bob/messages", { sender: "ann", id: 50 });
  const disputed = await request(tokyo, "dora", "ticket");
  const claim = await start(tokyo, disputed);
  await eventually(async () => {
    // A shard that is slow to answer counts nothing as pending, but has the link as down.
    const { state, pending } = (await tokyo("GET", "admin/status")).link;
    assert.deepEqual({ state, pending }, { state: "up", pending: 0 });
  });

  await tokyo("PUT", "admin/link", { state: "cut" });
  await eventually(() => osaka("POST", "admin/failover", { to: "osaka", force: true }));
  for (const [site, user, stock, outcome] of /** @type {const} */ ([
    [tokyo, "ann", 70, "succeeded"],
    [osaka, "bob", 50, "failed"],
  ])) {
    const jacket = await hold(site, user, "jacket");
    await site("POST", `cart/requests/${jacket}/checkout`);
    await hold(site, user, LONG);
    await putItem(site, "..", { stock });
    await site("PUT", "orders/order-1", { user, requests: [await hold(site, user, "cap")], confirm: true });
    await site("POST", `cart/requests/${disputed}/transitions`, { to: outcome, claim });
    const doubled = await request(site, "eve", "ticket");
    await site("POST", `cart/requests/${doubled}/transitions`, { to: outcome, claim: await start(site, doubled) });
    await site(
      "POST",
      "chats/dm:ann,bob/messages",
      `{"sender":"${user}","id":${BIG},"body":{"by":"${user}","ref":${BIG},"share":${FINE}}}`,
    );
    await site("POST", "chats/dm:ann,bob/threads/50/messages", { sender: user, id: 77, body: `reply of ${user}` });
    for (let id = 1; id <= CLASHING_MESSAGES; id++) {
      await site("POST", "chats/dm:ann,bob/messages", { sender: user, id, body: `${MARKUP} ${ARABIC} ${user}` });
    }
  }

  await tokyo("PUT", "admin/link", { state: "up" });
  await eventually(async () => {
    const { conflicts, in_doubt } = await osaka("GET", "admin/status");
    assert.deepEqual({ conflicts, in_doubt }, { conflicts: CONFLICTS, in_doubt: DOUBTS });
  });
}
