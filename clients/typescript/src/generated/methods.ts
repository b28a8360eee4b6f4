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
   * `GET /`
   */
  getDashboard(options?: CallOptions): Promise<string> {
    return this.call(routes.getDashboard, [], {}, options);
  }

  /**
   * Is the proxy alive?
   *
   * `GET /healthz`
   */
  getHealth(options?: CallOptions): Promise<api.Health> {
    return this.call(routes.getHealth, [], {}, options);
  }

  /**
   * Get metrics for Prometheus.
   *
   * Needs the metrics, read, app or admin key.
   *
   * `GET /metrics`
   */
  getMetrics(options?: CallOptions): Promise<string> {
    return this.call(routes.getMetrics, [], {}, options);
  }

  /**
   * Get this description.
   *
   * Needs the read, app or admin key.
   *
   * `GET /openapi.json`
   */
  getOpenapi(options?: CallOptions): Promise<unknown> {
    return this.call(routes.getOpenapi, [], {}, options);
  }

  /**
   * Does every shard answer?
   *
   * `GET /readyz`
   */
  getReadiness(params: api.GetReadinessParams = {}, options?: CallOptions): Promise<api.Health> {
    return this.call(routes.getReadiness, [], params, options);
  }

  /**
   * Download a backup.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/backup`
   */
  downloadBackup(options?: CallOptions): Promise<ReadableStream<Uint8Array>> {
    return this.call(routes.downloadBackup, [], {}, options);
  }

  /**
   * Read a shard's rows, for `kidoku backup --follow`.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/backup/base`
   */
  readBackupBase(params: api.ReadBackupBaseParams, options?: CallOptions): Promise<ReadableStream<Uint8Array>> {
    return this.call(routes.readBackupBase, [], params, options);
  }

  /**
   * Read a shard's log, for `kidoku backup --follow`.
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
   * Needs the admin key.
   *
   * `DELETE /v1/admin/blocks/{source}`
   */
  unblockSource(source: string, options?: CallOptions): Promise<void> {
    return this.call(routes.unblockSource, [source], {}, options);
  }

  /**
   * Refuse a source's new cart requests.
   *
   * Needs the admin key.
   *
   * `PUT /v1/admin/blocks/{source}`
   */
  blockSource(source: string, params: api.BlockSourceParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.blockSource, [source], params, options);
  }

  /**
   * List what merges could not settle.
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
   * Needs the admin key.
   *
   * `PUT /v1/admin/link`
   */
  setLink(params: api.SetLinkParams, options?: CallOptions): Promise<api.Status> {
    return this.call(routes.setLink, [], params, options);
  }

  /**
   * Begin moving a replica to another node.
   *
   * Needs the admin key.
   *
   * `POST /v1/admin/moves`
   */
  moveReplica(params: api.MoveReplicaParams, options?: CallOptions): Promise<void> {
    return this.call(routes.moveReplica, [], params, options);
  }

  /**
   * Get the state of the other datacenter.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/peer`
   */
  getPeerStatus(options?: CallOptions): Promise<api.Status> {
    return this.call(routes.getPeerStatus, [], {}, options);
  }

  /**
   * Set how many replicas this datacenter keeps.
   *
   * Needs the admin key.
   *
   * `PUT /v1/admin/replicas`
   */
  setReplicas(params: api.SetReplicasParams, options?: CallOptions): Promise<api.Status> {
    return this.call(routes.setReplicas, [], params, options);
  }

  /**
   * One step of `kidoku restore`.
   *
   * Needs the admin key.
   *
   * `POST /v1/admin/restore`
   */
  restoreBackup(params: api.RestoreBackupParams, options?: CallOptions): Promise<api.Restoring> {
    return this.call(routes.restoreBackup, [], params, options);
  }

  /**
   * Split shards until there are so many.
   *
   * Needs the admin key.
   *
   * `PUT /v1/admin/shards`
   */
  setShards(params: api.SetShardsParams, options?: CallOptions): Promise<api.Status> {
    return this.call(routes.setShards, [], params, options);
  }

  /**
   * Get the state of this datacenter.
   *
   * Needs the admin key.
   *
   * `GET /v1/admin/status`
   */
  getStatus(options?: CallOptions): Promise<api.Status> {
    return this.call(routes.getStatus, [], {}, options);
  }

  /**
   * Recount counters and compare copies.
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
   * Needs the app or admin key.
   *
   * `POST /v1/batch`
   */
  batch(params: api.BatchParams, options?: CallOptions & Keyed & Conditional): Promise<api.BatchResponses> {
    return this.call(routes.batch, [], params, options);
  }

  /**
   * Take external requests to work on.
   *
   * Needs the app or admin key.
   *
   * `POST /v1/cart/claims`
   */
  claimRequests(params: api.ClaimRequestsParams = {}, options?: CallOptions & Keyed & Waiting): Promise<api.Claims> {
    return this.call(routes.claimRequests, [], params, options);
  }

  /**
   * List an item's requests, or all with an unfinished status.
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
   * Needs the app or admin key.
   *
   * `POST /v1/cart/requests`
   */
  createRequest(params: api.CreateRequestParams, options?: CallOptions & Keyed & Waiting): Promise<api.Request> {
    return this.call(routes.createRequest, [], params, options);
  }

  /**
   * Get a request, or wait for its outcome.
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
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats`
   */
  listChats(params: api.ListChatsParams = {}, options?: CallOptions): Pager<api.Chats, api.Chat> {
    return this.list(routes.listChats, [], params, options, (page) => page.chats);
  }

  /**
   * Clear a group's history and remove its members.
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
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}`
   */
  getChat(chat: string, options?: CallOptions & Conditional): Promise<api.Chat> {
    return this.call(routes.getChat, [chat], {}, options);
  }

  /**
   * Set or remove keys of a chat's meta.
   *
   * Needs the app or admin key.
   *
   * `PATCH /v1/chats/{chat}`
   */
  updateChat(chat: string, params: api.UpdateChatParams = {}, options?: CallOptions & Conditional): Promise<api.Chat> {
    return this.call(routes.updateChat, [chat], params, options);
  }

  /**
   * Create a group, add members or change a chat's settings.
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
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/bans/{user}`
   */
  unbanUser(chat: string, user: string, params: api.UnbanUserParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.unbanUser, [chat, user], params, options);
  }

  /**
   * Ban a user, or block them in a direct chat.
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/chats/{chat}/bans/{user}`
   */
  banUser(chat: string, user: string, params: api.BanUserParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.banUser, [chat, user], params, options);
  }

  /**
   * Catch a device up on the messages.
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
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/members/{user}`
   */
  removeMember(chat: string, user: string, params: api.RemoveMemberParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.removeMember, [chat, user], params, options);
  }

  /**
   * Get a member, with their unread count.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/members/{user}`
   */
  getMember(chat: string, user: string, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.getMember, [chat, user], {}, options);
  }

  /**
   * Change a member's own settings, or their role.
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
   * Needs the app or admin key.
   *
   * `PUT /v1/chats/{chat}/members/{user}`
   */
  addMember(chat: string, user: string, params: api.AddMemberParams = {}, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.addMember, [chat, user], params, options);
  }

  /**
   * Clear history up to an id, for good.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/messages`
   */
  clearMessages(chat: string, params: api.ClearMessagesParams, options?: CallOptions): Promise<void> {
    return this.call(routes.clearMessages, [chat], params, options);
  }

  /**
   * Get a page of messages.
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
   * Needs the app or admin key.
   *
   * `PATCH /v1/chats/{chat}/messages/{id}`
   */
  editMessage(chat: string, id: api.MessageIdInput, params: api.EditMessageParams = {}, options?: CallOptions): Promise<api.Message> {
    return this.call(routes.editMessage, [chat, id], params, options);
  }

  /**
   * List who has a reaction on a message.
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
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/messages/{id}/readers`
   */
  listReaders(chat: string, id: api.MessageIdInput, params: api.ListReadersParams = {}, options?: CallOptions): Pager<api.CountedUsers, api.User> {
    return this.list(routes.listReaders, [chat, id], params, options, (page) => page.users);
  }

  /**
   * List whom to notify of a message.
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
   * Needs the app or admin key.
   *
   * `POST /v1/chats/{chat}/read`
   */
  markRead(chat: string, params: api.MarkReadParams, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.markRead, [chat], params, options);
  }

  /**
   * Catch a device up on the messages (in a thread).
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/changes`
   */
  getThreadChanges(chat: string, root: api.MessageIdInput, params: api.GetThreadChangesParams = {}, options?: CallOptions): Promise<api.Changes> {
    return this.call(routes.getThreadChanges, [chat, root], params, options);
  }

  /**
   * List members (in a thread).
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/members`
   */
  listThreadMembers(chat: string, root: api.MessageIdInput, params: api.ListThreadMembersParams = {}, options?: CallOptions): Pager<api.Members, api.Member> {
    return this.list(routes.listThreadMembers, [chat, root], params, options, (page) => page.members);
  }

  /**
   * Remove a member (in a thread).
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/threads/{root}/members/{user}`
   */
  removeThreadMember(chat: string, root: api.MessageIdInput, user: string, params: api.RemoveThreadMemberParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.removeThreadMember, [chat, root, user], params, options);
  }

  /**
   * Get a member, with their unread count (in a thread).
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/members/{user}`
   */
  getThreadMember(chat: string, root: api.MessageIdInput, user: string, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.getThreadMember, [chat, root, user], {}, options);
  }

  /**
   * Change a member's own settings, or their role (in a thread).
   *
   * Needs the app or admin key.
   *
   * `PATCH /v1/chats/{chat}/threads/{root}/members/{user}`
   */
  updateThreadMember(chat: string, root: api.MessageIdInput, user: string, params: api.UpdateThreadMemberParams = {}, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.updateThreadMember, [chat, root, user], params, options);
  }

  /**
   * Add a member (in a thread).
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/chats/{chat}/threads/{root}/members/{user}`
   */
  addThreadMember(chat: string, root: api.MessageIdInput, user: string, params: api.AddThreadMemberParams = {}, options?: CallOptions): Promise<api.Member> {
    return this.call(routes.addThreadMember, [chat, root, user], params, options);
  }

  /**
   * Clear history up to an id, for good (in a thread).
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/threads/{root}/messages`
   */
  clearReplies(chat: string, root: api.MessageIdInput, params: api.ClearRepliesParams, options?: CallOptions): Promise<void> {
    return this.call(routes.clearReplies, [chat, root], params, options);
  }

  /**
   * Get a page of messages (in a thread).
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/messages`
   */
  listReplies(chat: string, root: api.MessageIdInput, params: api.ListRepliesParams = {}, options?: CallOptions): Promise<api.MessagePage> {
    return this.call(routes.listReplies, [chat, root], params, options);
  }

  /**
   * Send a message (in a thread).
   *
   * Needs the app or admin key.
   *
   * `POST /v1/chats/{chat}/threads/{root}/messages`
   */
  sendReply(chat: string, root: api.MessageIdInput, params: api.SendReplyParams, options?: CallOptions & Keyed): Promise<api.Message> {
    return this.call(routes.sendReply, [chat, root], params, options);
  }

  /**
   * Unsend a message (in a thread).
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/threads/{root}/messages/{id}`
   */
  unsendReply(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, params: api.UnsendReplyParams = {}, options?: CallOptions): Promise<void> {
    return this.call(routes.unsendReply, [chat, root, id], params, options);
  }

  /**
   * Get a message (in a thread).
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/messages/{id}`
   */
  getReply(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, params: api.GetReplyParams = {}, options?: CallOptions): Promise<api.Message> {
    return this.call(routes.getReply, [chat, root, id], params, options);
  }

  /**
   * Edit a message (in a thread).
   *
   * Needs the app or admin key.
   *
   * `PATCH /v1/chats/{chat}/threads/{root}/messages/{id}`
   */
  editReply(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, params: api.EditReplyParams = {}, options?: CallOptions): Promise<api.Message> {
    return this.call(routes.editReply, [chat, root, id], params, options);
  }

  /**
   * List who has a reaction on a message (in a thread).
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}`
   */
  listReplyReactors(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, reaction: string, params: api.ListReplyReactorsParams = {}, options?: CallOptions): Pager<api.CountedUsers, api.User> {
    return this.list(routes.listReplyReactors, [chat, root, id, reaction], params, options, (page) => page.users);
  }

  /**
   * Remove a reaction (in a thread).
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}/{user}`
   */
  removeReplyReaction(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, reaction: string, user: string, options?: CallOptions): Promise<void> {
    return this.call(routes.removeReplyReaction, [chat, root, id, reaction, user], {}, options);
  }

  /**
   * React to a message (in a thread).
   *
   * Needs the app or admin key.
   *
   * `PUT /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}/{user}`
   */
  addReplyReaction(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, reaction: string, user: string, options?: CallOptions): Promise<void> {
    return this.call(routes.addReplyReaction, [chat, root, id, reaction, user], {}, options);
  }

  /**
   * List who has read a message (in a thread).
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/messages/{id}/readers`
   */
  listReplyReaders(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, params: api.ListReplyReadersParams = {}, options?: CallOptions): Pager<api.CountedUsers, api.User> {
    return this.list(routes.listReplyReaders, [chat, root, id], params, options, (page) => page.users);
  }

  /**
   * List whom to notify of a message (in a thread).
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/chats/{chat}/threads/{root}/messages/{id}/recipients`
   */
  listReplyRecipients(chat: string, root: api.MessageIdInput, id: api.MessageIdInput, params: api.ListReplyRecipientsParams = {}, options?: CallOptions): Pager<api.Users, api.User> {
    return this.list(routes.listReplyRecipients, [chat, root, id], params, options, (page) => page.users);
  }

  /**
   * Mark messages read (in a thread).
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
   * Needs the read, app or admin key.
   *
   * `GET /v1/insights/bots`
   */
  getBots(options?: CallOptions): Promise<api.Bots> {
    return this.call(routes.getBots, [], {}, options);
  }

  /**
   * Get the busiest or most throttled keys.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/insights/top`
   */
  getTopKeys(params: api.GetTopKeysParams, options?: CallOptions): Promise<api.Top> {
    return this.call(routes.getTopKeys, [], params, options);
  }

  /**
   * Get the cluster's throughput and latency.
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
   * Needs the read, app or admin key.
   *
   * `GET /v1/items`
   */
  listItems(params: api.ListItemsParams = {}, options?: CallOptions): Pager<api.Items, api.Item> {
    return this.list(routes.listItems, [], params, options, (page) => page.items);
  }

  /**
   * Delete an item; its past requests stay.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/items/{item}`
   */
  deleteItem(item: string, options?: CallOptions): Promise<void> {
    return this.call(routes.deleteItem, [item], {}, options);
  }

  /**
   * Get an item, with its stock and queue.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/items/{item}`
   */
  getItem(item: string, options?: CallOptions & Conditional): Promise<api.Item> {
    return this.call(routes.getItem, [item], {}, options);
  }

  /**
   * Create an item or change its terms.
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
   * Needs the read, app or admin key.
   *
   * `GET /v1/orders/{order}`
   */
  getOrder(order: string, options?: CallOptions): Promise<api.Order> {
    return this.call(routes.getOrder, [order], {}, options);
  }

  /**
   * Reserve held requests as one order.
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
   * Needs the app or admin key.
   *
   * `POST /v1/orders/{order}/confirm`
   */
  confirmOrder(order: string, options?: CallOptions): Promise<api.Order> {
    return this.call(routes.confirmOrder, [order], {}, options);
  }

  /**
   * Erase a user from chats, requests and orders.
   *
   * Needs the app or admin key.
   *
   * `DELETE /v1/users/{user}`
   */
  eraseUser(user: string, options?: CallOptions): Promise<void> {
    return this.call(routes.eraseUser, [user], {}, options);
  }

  /**
   * Get a user's held requests.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/cart`
   */
  listCart(user: string, params: api.ListCartParams = {}, options?: CallOptions): Pager<api.Cart, api.CartLine> {
    return this.list(routes.listCart, [user], params, options, (page) => page.lines);
  }

  /**
   * Catch a device up on all of a user's chats.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/changes`
   */
  getUserChanges(user: string, params: api.GetUserChangesParams = {}, options?: CallOptions): Promise<api.UserChanges> {
    return this.call(routes.getUserChanges, [user], params, options);
  }

  /**
   * Get a user's inbox, newest first.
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
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/messages`
   */
  listUserMessages(user: string, params: api.ListUserMessagesParams = {}, options?: CallOptions): Pager<api.Messages, api.Message> {
    return this.list(routes.listUserMessages, [user], params, options, (page) => page.messages);
  }

  /**
   * List a user's requests, oldest first.
   *
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/requests`
   */
  listUserRequests(user: string, params: api.ListUserRequestsParams = {}, options?: CallOptions): Pager<api.Requests, api.Request> {
    return this.list(routes.listUserRequests, [user], params, options, (page) => page.requests);
  }

  /**
   * Get the threads that a user follows, newest first.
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
   * Needs the read, app or admin key.
   *
   * `GET /v1/users/{user}/unread`
   */
  getUnread(user: string, options?: CallOptions): Promise<api.Badge> {
    return this.call(routes.getUnread, [user], {}, options);
  }
}
