// Generated from `kidoku openapi` by `npm run generate`. Do not edit.

import type { CallOptions, Conditional, Keyed, Waiting } from "../options.js";
import type { Pager } from "../pager.js";
import type { Route } from "../route.js";
import { routes } from "./routes.js";
import type * as api from "./types.js";

/** One method for each operation of the API. */
export abstract class Methods {
  protected abstract call<Result>(route: Route, names: unknown[], params: object, options?: CallOptions): Promise<Result>;

  protected abstract list<Page extends { next: string | null }, Item>(route: Route, names: unknown[], params: object, options: CallOptions | undefined, itemsOf: (page: Page) => Item[]): Pager<Page, Item>;

  /**
   * Get the dashboard.
   *
   * The page holds no data. It asks for the admin key, if one is set, and calls the routes here. The
   * example shows only the start.
   *
   * Needs no key.
   *
   * `GET /`
   */
  getDashboard(options?: CallOptions): Promise<string> {
    return this.call(routes.getDashboard, [], {}, options);
  }

  /**
   * Is the proxy alive?
   *
   * It answers while the process does, whatever the state of the shards, and also under overload. Use it
   * to decide on a restart.
   *
   * Needs no key.
   *
   * `GET /healthz`
   */
  getHealth(options?: CallOptions): Promise<api.Health> {
    return this.call(routes.getHealth, [], {}, options);
  }

  /**
   * Get metrics for Prometheus.
   *
   * In the OpenMetrics text format. The example shows only the start.
   *
   * Needs the metrics, read, app or admin key.
   *
   * `GET /metrics`
   */
  getMetrics(options?: CallOptions): Promise<string> {
    return this.call(routes.getMetrics, [], {}, options);
  }

  /**
   * Get this document.
   *
   * It is OpenAPI 3.1, and `kidoku openapi` prints the same with no server. `/docs` shows it as a page.
   * The example shows only the start.
   *
   * Needs the read, app or admin key.
   *
   * `GET /openapi.json`
   */
  getOpenapi(options?: CallOptions): Promise<unknown> {
    return this.call(routes.getOpenapi, [], {}, options);
  }

  /**
   * Can the proxy serve?
   *
   * It is 200 if every shard serves, and else a 503 that names the cause. Use it to decide where traffic
   * goes.
   *
   * Needs no key.
   *
   * `GET /readyz`
   */
  getReadiness(params: api.GetReadinessParams = {}, options?: CallOptions): Promise<api.Health> {
    return this.call(routes.getReadiness, [], params, options);
  }

  /**
   * Download a backup.
   *
   * Streams all that the cluster holds, while it goes on serving.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/backup`
   */
  downloadBackup(options?: CallOptions): Promise<ReadableStream<Uint8Array>> {
    return this.call(routes.downloadBackup, [], {}, options);
  }

  /**
   * Read a shard's rows.
   *
   * Gives one part of a shard's rows, from which `kidoku backup --follow` starts its copy.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/backup/base`
   */
  readBackupBase(params: api.ReadBackupBaseParams, options?: CallOptions): Promise<ReadableStream<Uint8Array>> {
    return this.call(routes.readBackupBase, [], params, options);
  }

  /**
   * Read a shard's log.
   *
   * Gives the writes that follow `after`, with which `kidoku backup --follow` keeps its copy current.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/backup/log`
   */
  readBackupLog(params: api.ReadBackupLogParams, options?: CallOptions): Promise<ReadableStream<Uint8Array>> {
    return this.call(routes.readBackupLog, [], params, options);
  }

  /**
   * Lift the block on a source that a path cannot name.
   *
   * As `unblock_source`, for any name, also `.` and `..`.
   *
   * Needs the admin key.
   *
   * `DELETE /v1/admin/blocks`
   */
  unblockSourceByQuery(params: api.UnblockSourceByQueryParams, options?: CallOptions): Promise<void> {
    return this.call(routes.unblockSourceByQuery, [], params, options);
  }

  /**
   * List blocks.
   *
   * The blocks in force, each with the time at which it ends.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/blocks`
   */
  listBlocks(params: api.ListBlocksParams = {}, options?: CallOptions): Pager<api.Blocks, api.Block> {
    return this.list(routes.listBlocks, [], params, options, (page) => page.blocks);
  }

  /**
   * Block a source that a path cannot name.
   *
   * As `block_source`, for any name. Browsers and most HTTP libraries fold `.` and `..` out of a path,
   * even when they are percent-encoded.
   *
   * Needs the admin key.
   *
   * `PUT /v1/admin/blocks`
   */
  blockSourceByQuery(params: api.BlockSourceByQueryParams, options?: CallOptions): Promise<void> {
    return this.call(routes.blockSourceByQuery, [], params, options);
  }

  /**
   * Lift a block.
   *
   * This proxy lets the source in before it replies, and the others within milliseconds.
   *
   * Needs the admin key.
   *
   * `DELETE /v1/admin/blocks/{source}`
   */
  unblockSource(source: string, options?: CallOptions): Promise<void> {
    return this.call(routes.unblockSource, [source], {}, options);
  }

  /**
   * Block a source.
   *
   * It lasts until it is lifted, or for `for_seconds`. With `cancel`, it also takes back what the source
   * has queued or holds. That needs the cart home: after a 503 the block alone stands, so repeat the
   * call.
   *
   * Needs the admin key.
   *
   * `PUT /v1/admin/blocks/{source}`
   */
  blockSource(source: string, params: api.BlockSourceParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.blockSource, [source], params, options);
  }

  /**
   * List conflicts.
   *
   * What merges between the datacenters could not settle without loss, such as two messages under one
   * id, or an item oversold by a forced failover.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/conflicts`
   */
  listConflicts(params: api.ListConflictsParams = {}, options?: CallOptions): Pager<api.Conflicts, api.Conflict> {
    return this.list(routes.listConflicts, [], params, options, (page) => page.conflicts);
  }

  /**
   * Dismiss a conflict.
   *
   * Takes it off the list in both datacenters, and changes nothing else. It comes back if it gets worse.
   *
   * Needs the admin key.
   *
   * `DELETE /v1/admin/conflicts/{id}`
   */
  dismissConflict(id: string, options?: CallOptions): Promise<void> {
    return this.call(routes.dismissConflict, [id], {}, options);
  }

  /**
   * Get a hash of all replicated data.
   *
   * It is equal in both datacenters once nothing is pending on the link.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/digest`
   */
  getDigest(options?: CallOptions): Promise<api.Digest> {
    return this.call(routes.getDigest, [], {}, options);
  }

  /**
   * Rehearse a cut link and a failover.
   *
   * Cuts the link, heals it, fails over and comes back, and checks its own probe writes at each step.
   * Nothing is lost, but callers meet the cut and the failovers. It needs two datacenters whose clocks
   * agree.
   *
   * Needs the admin key.
   *
   * `POST /v1/admin/drill`
   */
  runDrill(options?: CallOptions): Promise<api.DrillReport> {
    return this.call(routes.runDrill, [], {}, options);
  }

  /**
   * Move the cart home.
   *
   * A planned move needs the link, and loses nothing. With `force`, sent to the datacenter that takes
   * over, it goes ahead without the other. What the standby lacks is then missing until the old home
   * returns, and what clashes is listed as conflicts.
   *
   * Needs the admin key.
   *
   * `POST /v1/admin/failover`
   */
  failOver(params: api.FailOverParams, options?: CallOptions): Promise<api.Status> {
    return this.call(routes.failOver, [], params, options);
  }

  /**
   * Cut or heal the link.
   *
   * A cut stops writes from crossing between the datacenters. It is healed on the side that made it; the
   * other side shows `down`.
   *
   * Needs the admin key.
   *
   * `PUT /v1/admin/link`
   */
  setLink(params: api.SetLinkParams, options?: CallOptions): Promise<api.Status> {
    return this.call(routes.setLink, [], params, options);
  }

  /**
   * Move a replica to another node.
   *
   * It answers once the move has begun; `get_status` shows how far it has come. `kidoku node add` and
   * `kidoku node drain` plan such moves for you.
   *
   * Needs the admin key.
   *
   * `POST /v1/admin/moves`
   */
  moveReplica(params: api.MoveReplicaParams, options?: CallOptions): Promise<void> {
    return this.call(routes.moveReplica, [], params, options);
  }

  /**
   * Get the other datacenter's status.
   *
   * The same as `get_status` would give there.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/peer`
   */
  getPeerStatus(options?: CallOptions): Promise<api.Status> {
    return this.call(routes.getPeerStatus, [], {}, options);
  }

  /**
   * Set the number of replicas.
   *
   * For this datacenter, which needs at least that many nodes. It answers at once, and the nodes then
   * make the change.
   *
   * Needs the admin key.
   *
   * `PUT /v1/admin/replicas`
   */
  setReplicas(params: api.SetReplicasParams, options?: CallOptions): Promise<api.Status> {
    return this.call(routes.setReplicas, [], params, options);
  }

  /**
   * Take one step of a restore.
   *
   * `begin` needs an empty cluster, and gives the `ticket` for the other steps. Those send the backup's
   * frames, one in each body. The cluster serves nothing until `finish`.
   *
   * Needs the admin key.
   *
   * `POST /v1/admin/restore`
   */
  restoreBackup(params: api.RestoreBackupParams, options?: CallOptions): Promise<api.Restoring> {
    return this.call(routes.restoreBackup, [], params, options);
  }

  /**
   * Split shards.
   *
   * It answers at once, and the shards then split until there are `count`. They cannot be joined again.
   * The link must be up, and every shard must serve.
   *
   * Needs the admin key.
   *
   * `PUT /v1/admin/shards`
   */
  setShards(params: api.SetShardsParams, options?: CallOptions): Promise<api.Status> {
    return this.call(routes.setShards, [], params, options);
  }

  /**
   * Get this datacenter's status.
   *
   * Asks every shard. One that does not answer is shown as not serving, and adds nothing to the counts.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/status`
   */
  getStatus(options?: CallOptions): Promise<api.Status> {
    return this.call(routes.getStatus, [], {}, options);
  }

  /**
   * Check the stored data.
   *
   * Recounts the counters and compares the copies of each shard, one shard at a time. What is wrong
   * comes as `findings` in a 200.
   *
   * Needs the admin key.
   *
   * `POST /v1/admin/verify`
   */
  verifyData(options?: CallOptions): Promise<api.Verification> {
    return this.call(routes.verifyData, [], {}, options);
  }

  /**
   * Make up to 1,000 calls at once.
   *
   * A batch is not atomic, and each call has its own status. It keeps the order within each chat and
   * item, and its reads see its earlier writes. Its headers apply to each call, except
   * `Idempotency-Key`. Streams, admin jobs and other batches cannot be part of one.
   *
   * An empty batch touches no shard, so it is the cheapest way to merge a list of tokens into one.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/batch`
   */
  batch(params: api.BatchParams, options?: CallOptions & Keyed & Conditional): Promise<api.BatchResponses> {
    return this.call(routes.batch, [], params, options);
  }

  /**
   * Take requests to work on.
   *
   * For items whose `executor` is `external`. Each request comes with a `claim`, and is this worker's
   * for `lease_seconds`. It is never handed out again: report with `transition_request`, or it ends in
   * doubt.
   *
   * With `Prefer: wait`, the reply comes once there is work. Give each new claim a new
   * `Idempotency-Key`, so that a retry gets the same requests.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/cart/claims`
   */
  claimRequests(params: api.ClaimRequestsParams = {}, options?: CallOptions & Keyed & Waiting): Promise<api.Claims> {
    return this.call(routes.claimRequests, [], params, options);
  }

  /**
   * List requests.
   *
   * Those of one `item`, those with an unfinished `status`, or both, oldest first. `status=in_doubt`
   * finds the ones whose worker never reported.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/cart/requests`
   */
  listRequests(params: api.ListRequestsParams = {}, options?: CallOptions): Pager<api.Requests, api.Request> {
    return this.list(routes.listRequests, [], params, options, (page) => page.requests);
  }

  /**
   * Ask for an item.
   *
   * A 201 only says that the request was made, so look at its `status`. One that cannot be served has
   * `failed`, with a `reason`. With `Prefer: wait`, the reply comes once it is finished or in doubt.
   *
   * Give an `Idempotency-Key`: a repeat then answers 200 with the same request as it is now.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/cart/requests`
   */
  createRequest(params: api.CreateRequestParams, options?: CallOptions & Keyed & Waiting): Promise<api.Request> {
    return this.call(routes.createRequest, [], params, options);
  }

  /**
   * Get a request.
   *
   * With `Prefer: wait`, the reply comes once it is finished or in doubt. While it is queued, `ahead`
   * tells its place.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/cart/requests/{id}`
   */
  getRequest(id: string, options?: CallOptions & Waiting): Promise<api.Request> {
    return this.call(routes.getRequest, [id], {}, options);
  }

  /**
   * Change the quantity of a hold.
   *
   * Lowering it always works. Raising it takes the whole difference, or is refused and leaves the hold
   * as it was. Those who queue for the item come first.
   *
   * Needs the app or admin key.
   *
   * `PATCH /v1/cart/requests/{id}`
   */
  updateRequest(id: string, params: api.UpdateRequestParams, options?: CallOptions & Waiting): Promise<api.Request> {
    return this.call(routes.updateRequest, [id], params, options);
  }

  /**
   * Take a request out of its queue.
   *
   * It becomes `failed`, with the `reason` `cancelled`. Once it has begun to run it is too late; a hold
   * is given up with `release_request`.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/cart/requests/{id}/cancel`
   */
  cancelRequest(id: string, options?: CallOptions): Promise<api.Request> {
    return this.call(routes.cancelRequest, [id], {}, options);
  }

  /**
   * Turn a hold into a sale.
   *
   * Sells one line that is held and in no order. A repeat changes nothing. To sell several together, or
   * to lock them while you charge, use `put_order`.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/cart/requests/{id}/checkout`
   */
  checkoutRequest(id: string, options?: CallOptions): Promise<api.Request> {
    return this.call(routes.checkoutRequest, [id], {}, options);
  }

  /**
   * Extend a hold.
   *
   * Moves its expiry to `hold_seconds` from now. The request must be held, and in no order.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/cart/requests/{id}/extend`
   */
  extendRequest(id: string, params: api.ExtendRequestParams = {}, options?: CallOptions): Promise<api.Request> {
    return this.call(routes.extendRequest, [id], params, options);
  }

  /**
   * Give up a hold.
   *
   * Its units are available again at once. The request must be held, and in no order. A repeat changes
   * nothing.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/cart/requests/{id}/release`
   */
  releaseRequest(id: string, options?: CallOptions): Promise<api.Request> {
    return this.call(routes.releaseRequest, [id], {}, options);
  }

  /**
   * Take sold units back.
   *
   * Lowers the item's `sold` and frees the user's limit. The units go on sale again, unless `restock` is
   * false. With a `quantity`, give an `Idempotency-Key`, or a repeat counts again.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/cart/requests/{id}/return`
   */
  returnRequest(id: string, params: api.ReturnRequestParams = {}, options?: CallOptions & Keyed): Promise<api.Request> {
    return this.call(routes.returnRequest, [id], params, options);
  }

  /**
   * Note that sold units have left.
   *
   * Without `quantity`, it ships all that is left. With one, give an `Idempotency-Key`, or a repeat
   * counts again.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/cart/requests/{id}/ship`
   */
  shipRequest(id: string, params: api.ShipRequestParams = {}, options?: CallOptions & Keyed): Promise<api.Request> {
    return this.call(routes.shipRequest, [id], params, options);
  }

  /**
   * Start, report on or time out a request.
   *
   * A worker reports `succeeded` or `failed`, with the `claim` that it was given. If requests reach
   * workers some other way, each first moves its request to `is_requested`: exactly one such move
   * succeeds, and its reply has the `claim`. That move is harmless to repeat only under the same
   * `Idempotency-Key`.
   *
   * This is also how an admin settles a request that is in doubt.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/cart/requests/{id}/transitions`
   */
  transitionRequest(id: string, params: api.TransitionRequestParams, options?: CallOptions & Keyed): Promise<api.Request> {
    return this.call(routes.transitionRequest, [id], params, options);
  }

  /**
   * List all chats.
   *
   * Goes through every chat, in no useful order, as an export would. A direct chat is listed from its
   * first message. For one user's chats, use `list_inbox`.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats`
   */
  listChats(params: api.ListChatsParams = {}, options?: CallOptions): Pager<api.Chats, api.Chat> {
    return this.list(routes.listChats, [], params, options, (page) => page.chats);
  }

  /**
   * Empty a group.
   *
   * Clears its history, removes its members and ends its bans. The group itself and its `meta` remain.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}`
   */
  deleteChat(chat: string, options?: CallOptions): Promise<void> {
    return this.call(routes.deleteChat, [chat], {}, options);
  }

  /**
   * Get a chat.
   *
   * Gives its settings, its counts and its newest message. The `ETag` follows only the settings.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}`
   */
  getChat(chat: string, options?: CallOptions & Conditional): Promise<api.Chat> {
    return this.call(routes.getChat, [chat], {}, options);
  }

  /**
   * Patch a chat's meta.
   *
   * Each key of `meta` replaces that key of the stored one, and null removes it. What is nested is not
   * merged. Patches of different keys both stand, even if they were made in different datacenters.
   *
   * Needs the app or admin key.
   *
   * `PATCH /v1/chats/{chat}`
   */
  updateChat(chat: string, params: api.UpdateChatParams = {}, options?: CallOptions & Conditional): Promise<api.Chat> {
    return this.call(routes.updateChat, [chat], params, options);
  }

  /**
   * Create a group, or change a chat.
   *
   * Creates the group if there is none, adds `members` and sets what else the body names. It removes
   * nobody, and skips those who are banned. `meta` replaces the whole of the stored one.
   *
   * With `If-None-Match: *` it only creates, and with `If-Match` it writes only if the settings are
   * still those that you read.
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/chats/{chat}`
   */
  putChat(chat: string, params: api.PutChatParams = {}, options?: CallOptions & Conditional): Promise<api.Chat> {
    return this.call(routes.putChat, [chat], params, options);
  }

  /**
   * List bans.
   *
   * The bans in force, each with the time at which it ends.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/bans`
   */
  listBans(chat: string, params: api.ListBansParams = {}, options?: CallOptions): Pager<api.Bans, api.Ban> {
    return this.list(routes.listBans, [chat], params, options, (page) => page.bans);
  }

  /**
   * Lift a ban.
   *
   * It does not put them back in the group; `add_member` does. It answers 204 also if there was no ban.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/bans/{user}`
   */
  unbanUser(chat: string, user: string, params: api.UnbanUserParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.unbanUser, [chat, user], params, options);
  }

  /**
   * Ban a user.
   *
   * Takes them out of a group, and refuses their joins, sends and reactions until the ban ends. In a
   * direct chat this is a block: they stay a member, and still read.
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/chats/{chat}/bans/{user}`
   */
  banUser(chat: string, user: string, params: api.BanUserParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.banUser, [chat, user], params, options);
  }

  /**
   * Catch up on one chat.
   *
   * Tells a device what was sent, edited, unsent or cleared after `since`, which is the `cursor` of a
   * page, an inbox row or an earlier call. Apply the changes, then store the new `cursor`, and call
   * again while `has_more` is true.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/changes`
   */
  getChatChanges(chat: string, params: api.GetChatChangesParams = {}, options?: CallOptions): Promise<api.Changes> {
    return this.call(routes.getChatChanges, [chat], params, options);
  }

  /**
   * List members.
   *
   * Each comes with their role, their unread count and how far they have read.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/members`
   */
  listMembers(chat: string, params: api.ListMembersParams = {}, options?: CallOptions): Pager<api.Members, api.Member> {
    return this.list(routes.listMembers, [chat], params, options, (page) => page.members);
  }

  /**
   * Remove a member.
   *
   * They leave the group, and stop following its threads. Their messages, reactions and receipts stay.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/members/{user}`
   */
  removeMember(chat: string, user: string, params: api.RemoveMemberParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.removeMember, [chat, user], params, options);
  }

  /**
   * Get a member.
   *
   * Gives their exact unread count, their role and their settings. For someone who is not in the chat,
   * it is a 404.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/members/{user}`
   */
  getMember(chat: string, user: string, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.getMember, [chat, user], {}, options);
  }

  /**
   * Change a member.
   *
   * Sets their own settings for this chat, such as `muted`, or their `role`. It changes only what the
   * body names. `meta` is a patch: each key replaces that key, and null removes it.
   *
   * Needs the app or admin key.
   *
   * `PATCH /v1/chats/{chat}/members/{user}`
   */
  updateMember(chat: string, user: string, params: api.UpdateMemberParams = {}, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.updateMember, [chat, user], params, options);
  }

  /**
   * Add a member.
   *
   * What was sent before they joined is not unread for them. With `history: false` it is hidden from
   * them too.
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/chats/{chat}/members/{user}`
   */
  addMember(chat: string, user: string, params: api.AddMemberParams = {}, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.addMember, [chat, user], params, options);
  }

  /**
   * Clear history for good.
   *
   * Removes what this datacenter holds up to an id, for everyone, with the threads under it. To hide
   * history from one member only, set their `visible_after` with `update_member`.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/messages`
   */
  clearMessages(chat: string, params: api.ClearMessagesParams, options?: CallOptions): Promise<void> {
    return this.call(routes.clearMessages, [chat], params, options);
  }

  /**
   * Get a page of history.
   *
   * Gives messages in id order. With no bounds the page ends at the newest; with `after` or `unread_for`
   * it starts at the oldest match. To scroll back, pass the first id as `before` while `has_older` is
   * true.
   *
   * Keep the `cursor` for `get_chat_changes`.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/messages`
   */
  listMessages(chat: string, params: api.ListMessagesParams = {}, options?: CallOptions): Promise<api.MessagePage> {
    return this.call(routes.listMessages, [chat], params, options);
  }

  /**
   * Send a message.
   *
   * Kidoku assigns the id unless you bring your own. Give an `id` or an `Idempotency-Key`, and a retry
   * is harmless through any proxy of either datacenter: it answers 200 with the message as it is now.
   *
   * Sending marks nothing read.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/chats/{chat}/messages`
   */
  sendMessage(chat: string, params: api.SendMessageParams, options?: CallOptions & Keyed): Promise<api.Message> {
    return this.call(routes.sendMessage, [chat], params, options);
  }

  /**
   * Unsend a message.
   *
   * Removes it for everyone, with its reactions and its pin. It no longer counts as unread. With `by`,
   * Kidoku checks that this user sent it or is an admin.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/messages/{id}`
   */
  unsendMessage(chat: string, id: api.MessageIdInput, params: api.UnsendMessageParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.unsendMessage, [chat, id], params, options);
  }

  /**
   * Get a message.
   *
   * With `for`, it is shown as that member sees it. One that was unsent gives 410.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/messages/{id}`
   */
  getMessage(chat: string, id: api.MessageIdInput, params: api.GetMessageParams = {}, options?: CallOptions): Promise<api.Message> {
    return this.call(routes.getMessage, [chat, id], params, options);
  }

  /**
   * Edit a message.
   *
   * Replaces its `body`, its `mentions` or both. With `by`, Kidoku checks that this user may edit it.
   *
   * Needs the app or admin key.
   *
   * `PATCH /v1/chats/{chat}/messages/{id}`
   */
  editMessage(chat: string, id: api.MessageIdInput, params: api.EditMessageParams = {}, options?: CallOptions): Promise<api.Message> {
    return this.call(routes.editMessage, [chat, id], params, options);
  }

  /**
   * List who has reacted.
   *
   * The users who have put this one reaction on the message, with their total.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/messages/{id}/reactions/{reaction}`
   */
  listReactors(chat: string, id: api.MessageIdInput, reaction: string, params: api.ListReactorsParams = {}, options?: CallOptions): Pager<api.CountedUsers, api.User> {
    return this.list(routes.listReactors, [chat, id, reaction], params, options, (page) => page.users);
  }

  /**
   * Remove a reaction.
   *
   * It answers 204 also if the user did not have that reaction.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/messages/{id}/reactions/{reaction}/{user}`
   */
  removeReaction(chat: string, id: api.MessageIdInput, reaction: string, user: string, options?: CallOptions): Promise<void> {
    return this.call(routes.removeReaction, [chat, id, reaction, user], {}, options);
  }

  /**
   * React to a message.
   *
   * A user has each reaction at most once, so a repeat changes nothing. A message takes up to 100
   * different ones. Read the counts with `include=reactions`.
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/chats/{chat}/messages/{id}/reactions/{reaction}/{user}`
   */
  addReaction(chat: string, id: api.MessageIdInput, reaction: string, user: string, options?: CallOptions): Promise<void> {
    return this.call(routes.addReaction, [chat, id, reaction, user], {}, options);
  }

  /**
   * List who has read a message.
   *
   * The users whose receipts cover it, with their total. A receipt stays after its reader has left.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/messages/{id}/readers`
   */
  listReaders(chat: string, id: api.MessageIdInput, params: api.ListReadersParams = {}, options?: CallOptions): Pager<api.CountedUsers, api.User> {
    return this.list(routes.listReaders, [chat, id], params, options, (page) => page.users);
  }

  /**
   * List whom to notify.
   *
   * The members who should get a push for this message. It leaves out the sender, those from whom the
   * message is hidden, and those who have muted the chat, unless it mentions them.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/messages/{id}/recipients`
   */
  listRecipients(chat: string, id: api.MessageIdInput, params: api.ListRecipientsParams = {}, options?: CallOptions): Pager<api.Users, api.User> {
    return this.list(routes.listRecipients, [chat, id], params, options, (page) => page.users);
  }

  /**
   * List pinned messages.
   *
   * Gives the whole messages, in id order.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/pins`
   */
  listPins(chat: string, params: api.ListPinsParams = {}, options?: CallOptions): Pager<api.Messages, api.Message> {
    return this.list(routes.listPins, [chat], params, options, (page) => page.messages);
  }

  /**
   * Unpin a message.
   *
   * It answers 204 also if the message was not pinned.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/pins/{id}`
   */
  unpinMessage(chat: string, id: api.MessageIdInput, params: api.UnpinMessageParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.unpinMessage, [chat, id], params, options);
  }

  /**
   * Pin a message.
   *
   * Pins it for the whole chat. With `by`, Kidoku checks that this user is an admin; in a direct chat
   * both may pin.
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/chats/{chat}/pins/{id}`
   */
  pinMessage(chat: string, id: api.MessageIdInput, params: api.PinMessageParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.pinMessage, [chat, id], params, options);
  }

  /**
   * Mark messages read.
   *
   * Covers what this datacenter holds up to `up_to`, or up to the newest message. A read never moves
   * back. Others see it as a receipt, unless `receipt` is false.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/chats/{chat}/read`
   */
  markRead(chat: string, params: api.MarkReadParams, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.markRead, [chat], params, options);
  }

  /**
   * Catch up on a thread.
   *
   * As `get_chat_changes`, with cursors of its own. `get_user_changes` does not list threads, so call
   * this for one that is open.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/changes`
   */
  getThreadChanges(chat: string, root: api.MessageIdInput, params: api.GetThreadChangesParams = {}, options?: CallOptions): Promise<api.Changes> {
    return this.call(routes.getThreadChanges, [chat, root], params, options);
  }

  /**
   * List followers.
   *
   * Each comes with their unread count in this thread.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/members`
   */
  listThreadMembers(chat: string, root: api.MessageIdInput, params: api.ListThreadMembersParams = {}, options?: CallOptions): Pager<api.Members, api.Member> {
    return this.list(routes.listThreadMembers, [chat, root], params, options, (page) => page.members);
  }

  /**
   * Stop following a thread.
   *
   * They can still read it and reply. A root's author who has stopped is not brought back by others'
   * replies.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/threads/{root}/members/{user}`
   */
  removeThreadMember(chat: string, root: api.MessageIdInput, user: string, params: api.RemoveThreadMemberParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.removeThreadMember, [chat, root, user], params, options);
  }

  /**
   * Get a follower.
   *
   * Gives their unread count and settings in this thread. For someone who does not follow it, it is a
   * 404.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/members/{user}`
   */
  getThreadMember(chat: string, root: api.MessageIdInput, user: string, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.getThreadMember, [chat, root, user], {}, options);
  }

  /**
   * Change a follower's settings.
   *
   * As `update_member`, but a thread has no roles.
   *
   * Needs the app or admin key.
   *
   * `PATCH /v1/chats/{chat}/threads/{root}/members/{user}`
   */
  updateThreadMember(chat: string, root: api.MessageIdInput, user: string, params: api.UpdateThreadMemberParams = {}, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.updateThreadMember, [chat, root, user], params, options);
  }

  /**
   * Follow a thread.
   *
   * The user must be in the parent chat. Only later replies are unread for them.
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/chats/{chat}/threads/{root}/members/{user}`
   */
  addThreadMember(chat: string, root: api.MessageIdInput, user: string, params: api.AddThreadMemberParams = {}, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.addThreadMember, [chat, root, user], params, options);
  }

  /**
   * Clear a thread for good.
   *
   * Removes the replies that this datacenter holds up to an id. The root stays.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/threads/{root}/messages`
   */
  clearReplies(chat: string, root: api.MessageIdInput, params: api.ClearRepliesParams, options?: CallOptions): Promise<void> {
    return this.call(routes.clearReplies, [chat, root], params, options);
  }

  /**
   * Get a page of replies.
   *
   * As `list_messages`. Replies are in none of the parent chat's pages or counts.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/messages`
   */
  listReplies(chat: string, root: api.MessageIdInput, params: api.ListRepliesParams = {}, options?: CallOptions): Promise<api.MessagePage> {
    return this.call(routes.listReplies, [chat, root], params, options);
  }

  /**
   * Reply in a thread.
   *
   * As `send_message`. The first reply opens the thread. The sender and those whom it mentions start to
   * follow, and at the first reply so does the root's author.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/chats/{chat}/threads/{root}/messages`
   */
  sendReply(chat: string, root: api.MessageIdInput, params: api.SendReplyParams, options?: CallOptions & Keyed): Promise<api.Message> {
    return this.call(routes.sendReply, [chat, root], params, options);
  }

  /**
   * Unsend a reply.
   *
   * Removes it for everyone, as `unsend_message` does.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/threads/{root}/messages/{id}`
   */
  unsendReply(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, params: api.UnsendReplyParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.unsendReply, [chat, root, id], params, options);
  }

  /**
   * Get a reply.
   *
   * As `get_message`. Its `root` names the thread.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/messages/{id}`
   */
  getReply(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, params: api.GetReplyParams = {}, options?: CallOptions): Promise<api.Message> {
    return this.call(routes.getReply, [chat, root, id], params, options);
  }

  /**
   * Edit a reply.
   *
   * Replaces its `body`, its `mentions` or both, as `edit_message` does.
   *
   * Needs the app or admin key.
   *
   * `PATCH /v1/chats/{chat}/threads/{root}/messages/{id}`
   */
  editReply(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, params: api.EditReplyParams = {}, options?: CallOptions): Promise<api.Message> {
    return this.call(routes.editReply, [chat, root, id], params, options);
  }

  /**
   * List who has reacted to a reply.
   *
   * The users who have put this one reaction on the reply, with their total.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}`
   */
  listReplyReactors(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, reaction: string, params: api.ListReplyReactorsParams = {}, options?: CallOptions): Pager<api.CountedUsers, api.User> {
    return this.list(routes.listReplyReactors, [chat, root, id, reaction], params, options, (page) => page.users);
  }

  /**
   * Remove a reaction from a reply.
   *
   * It answers 204 also if the user did not have that reaction.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}/{user}`
   */
  removeReplyReaction(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, reaction: string, user: string, options?: CallOptions): Promise<void> {
    return this.call(routes.removeReplyReaction, [chat, root, id, reaction, user], {}, options);
  }

  /**
   * React to a reply.
   *
   * As `add_reaction`: a repeat changes nothing.
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}/{user}`
   */
  addReplyReaction(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, reaction: string, user: string, options?: CallOptions): Promise<void> {
    return this.call(routes.addReplyReaction, [chat, root, id, reaction, user], {}, options);
  }

  /**
   * List who has read a reply.
   *
   * The users whose receipts in this thread cover it, with their total.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/messages/{id}/readers`
   */
  listReplyReaders(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, params: api.ListReplyReadersParams = {}, options?: CallOptions): Pager<api.CountedUsers, api.User> {
    return this.list(routes.listReplyReaders, [chat, root, id], params, options, (page) => page.users);
  }

  /**
   * List whom to notify of a reply.
   *
   * As `list_recipients`, among the thread's followers.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/messages/{id}/recipients`
   */
  listReplyRecipients(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, params: api.ListReplyRecipientsParams = {}, options?: CallOptions): Pager<api.Users, api.User> {
    return this.list(routes.listReplyRecipients, [chat, root, id], params, options, (page) => page.users);
  }

  /**
   * Mark replies read.
   *
   * As `mark_read`, for a follower. Reading the parent chat does not read its threads.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/chats/{chat}/threads/{root}/read`
   */
  markThreadRead(chat: string, root: api.MessageIdInput, params: api.MarkThreadReadParams, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.markThreadRead, [chat, root], params, options);
  }

  /**
   * Get the sources that look like bots.
   *
   * Those that made at least `insights.bot_per_minute` new cart requests in the last minute. A source is
   * a call's `Kidoku-Source`, or else its user.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/insights/bots`
   */
  getBots(options?: CallOptions): Promise<api.Bots> {
    return this.call(routes.getBots, [], {}, options);
  }

  /**
   * Get the busiest keys.
   *
   * The chats, items, users or sources with the most calls, or the most throttled calls, busiest first.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/insights/top`
   */
  getTopKeys(params: api.GetTopKeysParams, options?: CallOptions): Promise<api.Top> {
    return this.call(routes.getTopKeys, [], params, options);
  }

  /**
   * Get throughput and latency.
   *
   * Counts the calls about chats, users, items, carts and orders. A batch is one call. Those sent with
   * `Kidoku-Monitor` are left out.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/insights/traffic`
   */
  getTraffic(params: api.GetTrafficParams = {}, options?: CallOptions): Promise<api.Traffic> {
    return this.call(routes.getTraffic, [], params, options);
  }

  /**
   * List items.
   *
   * Gives each with its terms and counts. Deleted items are left out.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/items`
   */
  listItems(params: api.ListItemsParams = {}, options?: CallOptions): Pager<api.Items, api.Item> {
    return this.list(routes.listItems, [], params, options, (page) => page.items);
  }

  /**
   * Delete an item.
   *
   * It is refused while any of it is held or queued. Its requests stay, and `put_item` brings it back
   * with its terms and counts.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/items/{item}`
   */
  deleteItem(item: string, options?: CallOptions): Promise<void> {
    return this.call(routes.deleteItem, [item], {}, options);
  }

  /**
   * Get an item.
   *
   * Gives its terms, its counts and the length of its queue. The `ETag` follows the terms, `meta`,
   * `stock` and `shipped`, and not holds or sales.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/items/{item}`
   */
  getItem(item: string, options?: CallOptions & Conditional): Promise<api.Item> {
    return this.call(routes.getItem, [item], {}, options);
  }

  /**
   * Create an item, or change its terms.
   *
   * Changes only what the body names. Null clears `meta`, `rate`, `max_queue_per_user`, `limit_per_user`
   * and `opens_at`. Setting `stock` below what is held and sold is refused.
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/items/{item}`
   */
  putItem(item: string, params: api.PutItemParams = {}, options?: CallOptions & Conditional): Promise<api.Item> {
    return this.call(routes.putItem, [item], params, options);
  }

  /**
   * Add to an item's stock.
   *
   * Adds `quantity`, which may be negative. It does so once for each `Idempotency-Key`; without one, a
   * repeat adds again.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/items/{item}/restock`
   */
  restockItem(item: string, params: api.RestockItemParams, options?: CallOptions & Keyed): Promise<api.Item> {
    return this.call(routes.restockItem, [item], params, options);
  }

  /**
   * Get an order.
   *
   * After a crash, go on from its `status`.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/orders/{order}`
   */
  getOrder(order: string, options?: CallOptions): Promise<api.Order> {
    return this.call(routes.getOrder, [order], {}, options);
  }

  /**
   * Reserve lines as an order.
   *
   * For `hold_seconds` the lines cannot expire, change or join another order. If one is no longer held,
   * the error's `requests` names it, and the order's name stays free.
   *
   * A repeat answers with the order as it is now, so look at `status` before you charge. With nothing to
   * charge, `confirm` sells at once.
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/orders/{order}`
   */
  putOrder(order: string, params: api.PutOrderParams, options?: CallOptions): Promise<api.Order> {
    return this.call(routes.putOrder, [order], params, options);
  }

  /**
   * Free every line of an order.
   *
   * Call it if the charge has failed. The lines are held as before, and for at least a minute, so the
   * buyer can try again under a new name.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/orders/{order}/cancel`
   */
  cancelOrder(order: string, options?: CallOptions): Promise<api.Order> {
    return this.call(routes.cancelOrder, [order], {}, options);
  }

  /**
   * Sell every line of an order.
   *
   * Call it once the charge has succeeded. If the order has expired or was cancelled, the error's
   * `order` says so: reserve the lines under a new name, or refund.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/orders/{order}/confirm`
   */
  confirmOrder(order: string, options?: CallOptions): Promise<api.Order> {
    return this.call(routes.confirmOrder, [order], {}, options);
  }

  /**
   * Erase a user.
   *
   * Unsends their messages, removes their reactions and takes them out of their groups. It also releases
   * their holds that no order has, and fails their queued requests. Their requests and orders stay, with
   * no `user` or `meta`. It cannot be undone.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/users/{user}`
   */
  eraseUser(user: string, options?: CallOptions): Promise<void> {
    return this.call(routes.eraseUser, [user], {}, options);
  }

  /**
   * Get a user's cart.
   *
   * A line for each request of theirs that is held, also those that a reserved order has.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/cart`
   */
  listCart(user: string, params: api.ListCartParams = {}, options?: CallOptions): Pager<api.Cart, api.CartLine> {
    return this.list(routes.listCart, [user], params, options, (page) => page.lines);
  }

  /**
   * Catch a device up.
   *
   * Lists each of the user's chats that has changed after `since`, or all of them without it. With
   * `messages`, each brings the first of its own changes. Apply them, then store the `cursor`, and call
   * again while `has_more` is true.
   *
   * At `reset`, the device first drops every chat that it holds.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/changes`
   */
  getUserChanges(user: string, params: api.GetUserChangesParams = {}, options?: CallOptions): Promise<api.UserChanges> {
    return this.call(routes.getUserChanges, [user], params, options);
  }

  /**
   * Get a user's inbox.
   *
   * Their chats, by the time of the last message, newest first. A row holds all that a list of chats
   * shows. Hidden chats are left out, unless you ask for them.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/chats`
   */
  listInbox(user: string, params: api.ListInboxParams = {}, options?: CallOptions): Pager<api.Inbox, api.InboxRow> {
    return this.list(routes.listInbox, [user], params, options, (page) => page.chats);
  }

  /**
   * List all that a user has sent.
   *
   * By chat and then by id, as for an export of their data. A page may be empty and still have a `next`.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/messages`
   */
  listUserMessages(user: string, params: api.ListUserMessagesParams = {}, options?: CallOptions): Pager<api.Messages, api.Message> {
    return this.list(routes.listUserMessages, [user], params, options, (page) => page.messages);
  }

  /**
   * List a user's requests.
   *
   * All of theirs that are still kept, whatever came of them, oldest first.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/requests`
   */
  listUserRequests(user: string, params: api.ListUserRequestsParams = {}, options?: CallOptions): Pager<api.Requests, api.Request> {
    return this.list(routes.listUserRequests, [user], params, options, (page) => page.requests);
  }

  /**
   * List the threads that a user follows.
   *
   * Inbox rows, each with its `root`, by the time of the last reply, newest first.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/threads`
   */
  listUserThreads(user: string, params: api.ListUserThreadsParams = {}, options?: CallOptions): Pager<api.Threads, api.InboxRow> {
    return this.list(routes.listUserThreads, [user], params, options, (page) => page.threads);
  }

  /**
   * Get a user's badge.
   *
   * Their exact unread counts over all their chats. In a muted chat only mentions count. Threads are
   * counted apart.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/unread`
   */
  getUnread(user: string, options?: CallOptions): Promise<api.Badge> {
    return this.call(routes.getUnread, [user], {}, options);
  }
}
