# Generated from `kidoku openapi` by tools/generate.py. Do not edit.
"""One method for each operation."""

from abc import ABC, abstractmethod
from datetime import datetime
from typing import Any, Literal, TypeVar, Unpack

from .. import types
from .._async.iterators import AsyncPager, AsyncStream
from .._policy.call import Call
from .._policy.options import OMIT, BasicOptions, Omit, Options
from . import operations

T = TypeVar("T")


class AsyncMethods(ABC):
    @abstractmethod
    async def _call(self, call: Call[T]) -> T: ...

    @abstractmethod
    def _list(self, call: Call[T]) -> AsyncPager[Any, T]: ...

    @abstractmethod
    def _download(self, call: Call[bytes]) -> AsyncStream[bytes]: ...

    async def add_member(
        self,
        chat: str,
        user: str,
        *,
        history: bool | Omit | None = OMIT,
        **options: Unpack[Options],
    ) -> types.Member:
        """Add a member.

        `PUT /v1/chats/{chat}/members/{user}`. What was sent before they joined is not unread for
        them. With `history: false` it is hidden from them too. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            user: The user's name.
            history: Whether the member sees what came before; true by default.
        """
        return await self._call(
            Call(operations.ADD_MEMBER, (chat, user), body={"history": history}, options=options)
        )

    async def add_reaction(
        self, chat: str, id: str | int, reaction: str, user: str, **options: Unpack[Options]
    ) -> None:
        """React to a message.

        `PUT /v1/chats/{chat}/messages/{id}/reactions/{reaction}/{user}`. A user has each reaction
        at most once, so a repeat changes nothing. A message takes up to 100 different ones. Read
        the counts with `include=reactions`. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            id: The message's id.
            reaction: The reaction's name, such as an emoji.
            user: The user's name.
        """
        return await self._call(
            Call(operations.ADD_REACTION, (chat, id, reaction, user), options=options)
        )

    async def add_reply_reaction(
        self,
        chat: str,
        root: str | int,
        id: str | int,
        reaction: str,
        user: str,
        **options: Unpack[Options],
    ) -> None:
        """React to a reply.

        `PUT /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}/{user}`. As
        `add_reaction`: a repeat changes nothing. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            id: The reply's id.
            reaction: The reaction's name, such as an emoji.
            user: The user's name.
        """
        return await self._call(
            Call(operations.ADD_REPLY_REACTION, (chat, root, id, reaction, user), options=options)
        )

    async def add_thread_member(
        self,
        chat: str,
        root: str | int,
        user: str,
        *,
        history: bool | Omit | None = OMIT,
        **options: Unpack[Options],
    ) -> types.Member:
        """Follow a thread.

        `PUT /v1/chats/{chat}/threads/{root}/members/{user}`. The user must be in the parent chat.
        Only later replies are unread for them. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            user: The user's name.
            history: Whether the member sees what came before; true by default.
        """
        return await self._call(
            Call(
                operations.ADD_THREAD_MEMBER,
                (chat, root, user),
                body={"history": history},
                options=options,
            )
        )

    async def ban_user(
        self,
        chat: str,
        user: str,
        *,
        for_seconds: float | Omit | None = OMIT,
        by: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Ban a user.

        `PUT /v1/chats/{chat}/bans/{user}`. Takes them out of a group, and refuses their joins,
        sends and reactions until the ban ends. In a direct chat this is a block: they stay a
        member, and still read. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            user: The user's name.
            for_seconds: By default, until it is lifted.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(
                operations.BAN_USER,
                (chat, user),
                query={"by": by},
                body={"for_seconds": for_seconds},
                options=options,
            )
        )

    async def batch(
        self,
        *,
        requests: list[types.BatchRequest],
        idempotency_key: str | None = None,
        if_match: str | None = None,
        if_none_match: Literal["*"] | None = None,
        **options: Unpack[Options],
    ) -> types.BatchResponses:
        """Make up to 1,000 calls at once.

        `POST /v1/batch`. A batch is not atomic, and each call has its own status. It keeps the
        order within each chat and item, and its reads see its earlier writes. Its headers apply to
        each call, except `Idempotency-Key`. Streams, admin jobs and other batches cannot be part of
        one. An empty batch touches no shard, so it is the cheapest way to merge a list of tokens
        into one. Needs the app or admin key.

        Args:
            requests: The calls, in order.
            idempotency_key: Makes a repeat harmless. By default a new one.
            if_match: Only if it has this ETag.
            if_none_match: Only if it does not exist.
        """
        return await self._call(
            Call(
                operations.BATCH,
                body={"requests": requests},
                options=options,
                idempotency_key=idempotency_key,
                if_match=if_match,
                if_none_match=if_none_match,
            )
        )

    async def block_source(
        self,
        source: str,
        *,
        cancel: bool | Omit | None = OMIT,
        for_seconds: float | Omit | None = OMIT,
        **options: Unpack[BasicOptions],
    ) -> None:
        """Block a source.

        `PUT /v1/admin/blocks/{source}`. It lasts until it is lifted, or for `for_seconds`. With
        `cancel`, it also takes back what the source has queued or holds. That needs the cart home:
        after a 503 the block alone stands, so repeat the call. Needs the admin key.

        Args:
            source: What its calls send as `Kidoku-Source`, or else their user.
            cancel: Also fails the source's queued requests, and releases its holds that no order
                has.
            for_seconds: By default it lasts until it is lifted.
        """
        return await self._call(
            Call(
                operations.BLOCK_SOURCE,
                (source,),
                body={"cancel": cancel, "for_seconds": for_seconds},
                options=options,
            )
        )

    async def block_source_by_query(
        self,
        *,
        source: str,
        cancel: bool | Omit | None = OMIT,
        for_seconds: float | Omit | None = OMIT,
        **options: Unpack[BasicOptions],
    ) -> None:
        """Block a source that a path cannot name.

        `PUT /v1/admin/blocks`. As `block_source`, for any name. Browsers and most HTTP libraries
        fold `.` and `..` out of a path, even when they are percent-encoded. Needs the admin key.

        Args:
            source: What its calls send as `Kidoku-Source`, or else their user.
            cancel: Also fails the source's queued requests, and releases its holds that no order
                has.
            for_seconds: By default it lasts until it is lifted.
        """
        return await self._call(
            Call(
                operations.BLOCK_SOURCE_BY_QUERY,
                query={"source": source},
                body={"cancel": cancel, "for_seconds": for_seconds},
                options=options,
            )
        )

    async def cancel_order(self, order: str, **options: Unpack[Options]) -> types.Order:
        """Free every line of an order.

        `POST /v1/orders/{order}/cancel`. Call it if the charge has failed. The lines are held as
        before, and for at least a minute, so the buyer can try again under a new name. Needs the
        app or admin key.

        Args:
            order: The order's name, which you choose.
        """
        return await self._call(Call(operations.CANCEL_ORDER, (order,), options=options))

    async def cancel_request(self, id: str, **options: Unpack[Options]) -> types.Request:
        """Take a request out of its queue.

        `POST /v1/cart/requests/{id}/cancel`. It becomes `failed`, with the `reason` `cancelled`.
        Once it has begun to run it is too late; a hold is given up with `release_request`. Needs
        the app or admin key.

        Args:
            id: The request's id.
        """
        return await self._call(Call(operations.CANCEL_REQUEST, (id,), options=options))

    async def checkout_request(self, id: str, **options: Unpack[Options]) -> types.Request:
        """Turn a hold into a sale.

        `POST /v1/cart/requests/{id}/checkout`. Sells one line that is held and in no order. A
        repeat changes nothing. To sell several together, or to lock them while you charge, use
        `put_order`. Needs the app or admin key.

        Args:
            id: The request's id.
        """
        return await self._call(Call(operations.CHECKOUT_REQUEST, (id,), options=options))

    async def claim_requests(
        self,
        *,
        lane: types.Lane | Omit | None = OMIT,
        lease_seconds: float | Omit | None = OMIT,
        limit: int | Omit | None = OMIT,
        idempotency_key: str | None = None,
        wait: float | None = None,
        **options: Unpack[Options],
    ) -> types.Claims:
        """Take requests to work on.

        `POST /v1/cart/claims`. For items whose `executor` is `external`. Each request comes with a
        `claim`, and is this worker's for `lease_seconds`. It is never handed out again: report with
        `transition_request`, or it ends in doubt. With `Prefer: wait`, the reply comes once there
        is work. Give each new claim a new `Idempotency-Key`, so that a retry gets the same
        requests. Needs the app or admin key.

        Args:
            lane: By default both, turn by turn.
            lease_seconds: After this long without a report, a request is in doubt; 30 by default.
            limit: One by default.
            idempotency_key: Makes a repeat harmless. By default a new one.
            wait: The seconds, up to 30, to wait for an outcome or for work.
        """
        return await self._call(
            Call(
                operations.CLAIM_REQUESTS,
                body={"lane": lane, "lease_seconds": lease_seconds, "limit": limit},
                options=options,
                idempotency_key=idempotency_key,
                wait=wait,
            )
        )

    async def clear_messages(
        self, chat: str, *, up_to: str | int, **options: Unpack[Options]
    ) -> None:
        """Clear history for good.

        `DELETE /v1/chats/{chat}/messages`. Removes what this datacenter holds up to an id, for
        everyone, with the threads under it. To hide history from one member only, set their
        `visible_after` with `update_member`. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            up_to: The highest id to remove.
        """
        return await self._call(
            Call(operations.CLEAR_MESSAGES, (chat,), query={"up_to": up_to}, options=options)
        )

    async def clear_replies(
        self, chat: str, root: str | int, *, up_to: str | int, **options: Unpack[Options]
    ) -> None:
        """Clear a thread for good.

        `DELETE /v1/chats/{chat}/threads/{root}/messages`. Removes the replies that this datacenter
        holds up to an id. The root stays. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            up_to: The highest id to remove.
        """
        return await self._call(
            Call(operations.CLEAR_REPLIES, (chat, root), query={"up_to": up_to}, options=options)
        )

    async def confirm_order(self, order: str, **options: Unpack[Options]) -> types.Order:
        """Sell every line of an order.

        `POST /v1/orders/{order}/confirm`. Call it once the charge has succeeded. If the order has
        expired or was cancelled, the error's `order` says so: reserve the lines under a new name,
        or refund. Needs the app or admin key.

        Args:
            order: The order's name, which you choose.
        """
        return await self._call(Call(operations.CONFIRM_ORDER, (order,), options=options))

    async def create_request(
        self,
        *,
        item: str,
        user: str,
        meta: object = OMIT,
        quantity: int | Omit | None = OMIT,
        timeout_seconds: float | Omit | None = OMIT,
        idempotency_key: str | None = None,
        wait: float | None = None,
        **options: Unpack[Options],
    ) -> types.Request:
        """Ask for an item.

        `POST /v1/cart/requests`. A 201 only says that the request was made, so look at its
        `status`. One that cannot be served has `failed`, with a `reason`. With `Prefer: wait`, the
        reply comes once it is finished or in doubt. Give an `Idempotency-Key`: a repeat then
        answers 200 with the same request as it is now. Needs the app or admin key.

        Args:
            item: What they ask for.
            user: Who is buying.
            meta: Your own data, which is kept with the request and shown to its worker.
            quantity: At least one, which is the default.
            timeout_seconds: How long it may wait in the queue; 10 by default.
            idempotency_key: Makes a repeat harmless. By default a new one.
            wait: The seconds, up to 30, to wait for an outcome or for work.
        """
        return await self._call(
            Call(
                operations.CREATE_REQUEST,
                body={
                    "item": item,
                    "meta": meta,
                    "quantity": quantity,
                    "timeout_seconds": timeout_seconds,
                    "user": user,
                },
                options=options,
                idempotency_key=idempotency_key,
                wait=wait,
            )
        )

    async def delete_chat(self, chat: str, **options: Unpack[Options]) -> None:
        """Empty a group.

        `DELETE /v1/chats/{chat}`. Clears its history, removes its members and ends its bans. The
        group itself and its `meta` remain. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
        """
        return await self._call(Call(operations.DELETE_CHAT, (chat,), options=options))

    async def delete_item(self, item: str, **options: Unpack[Options]) -> None:
        """Delete an item.

        `DELETE /v1/items/{item}`. It is refused while any of it is held or queued. Its requests
        stay, and `put_item` brings it back with its terms and counts. Needs the app or admin key.

        Args:
            item: The item's name.
        """
        return await self._call(Call(operations.DELETE_ITEM, (item,), options=options))

    async def dismiss_conflict(self, id: str, **options: Unpack[BasicOptions]) -> None:
        """Dismiss a conflict.

        `DELETE /v1/admin/conflicts/{id}`. Takes it off the list in both datacenters, and changes
        nothing else. It comes back if it gets worse. Needs the admin key.

        Args:
            id: The conflict's id.
        """
        return await self._call(Call(operations.DISMISS_CONFLICT, (id,), options=options))

    def download_backup(self, **options: Unpack[BasicOptions]) -> AsyncStream[bytes]:
        """Download a backup.

        `GET /v1/admin/backup`. Streams all that the cluster holds, while it goes on serving. Needs
        the admin key.
        """
        return self._download(Call(operations.DOWNLOAD_BACKUP, options=options))

    async def edit_message(
        self,
        chat: str,
        id: str | int,
        *,
        body: object = OMIT,
        mentions: list[str] | Omit | None = OMIT,
        by: str | None = None,
        **options: Unpack[Options],
    ) -> types.Message:
        """Edit a message.

        `PATCH /v1/chats/{chat}/messages/{id}`. Replaces its `body`, its `mentions` or both. With
        `by`, Kidoku checks that this user may edit it. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            id: The message's id.
            body: Needed unless `mentions` is given.
            mentions: Replaces them.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(
                operations.EDIT_MESSAGE,
                (chat, id),
                query={"by": by},
                body={"body": body, "mentions": mentions},
                options=options,
            )
        )

    async def edit_reply(
        self,
        chat: str,
        root: str | int,
        id: str | int,
        *,
        body: object = OMIT,
        mentions: list[str] | Omit | None = OMIT,
        by: str | None = None,
        **options: Unpack[Options],
    ) -> types.Message:
        """Edit a reply.

        `PATCH /v1/chats/{chat}/threads/{root}/messages/{id}`. Replaces its `body`, its `mentions`
        or both, as `edit_message` does. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            id: The reply's id.
            body: Needed unless `mentions` is given.
            mentions: Replaces them.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(
                operations.EDIT_REPLY,
                (chat, root, id),
                query={"by": by},
                body={"body": body, "mentions": mentions},
                options=options,
            )
        )

    async def erase_user(self, user: str, **options: Unpack[Options]) -> None:
        """Erase a user.

        `DELETE /v1/users/{user}`. Unsends their messages, removes their reactions and takes them
        out of their groups. It also releases their holds that no order has, and fails their queued
        requests. Their requests and orders stay, with no `user` or `meta`. It cannot be undone.
        Needs the app or admin key.

        Args:
            user: The user's name.
        """
        return await self._call(Call(operations.ERASE_USER, (user,), options=options))

    async def extend_request(
        self, id: str, *, hold_seconds: float | Omit | None = OMIT, **options: Unpack[Options]
    ) -> types.Request:
        """Extend a hold.

        `POST /v1/cart/requests/{id}/extend`. Moves its expiry to `hold_seconds` from now. The
        request must be held, and in no order. Needs the app or admin key.

        Args:
            id: The request's id.
            hold_seconds: From now; by default, the item's.
        """
        return await self._call(
            Call(
                operations.EXTEND_REQUEST,
                (id,),
                body={"hold_seconds": hold_seconds},
                options=options,
            )
        )

    async def fail_over(
        self, *, to: str, force: bool | Omit | None = OMIT, **options: Unpack[BasicOptions]
    ) -> types.Status:
        """Move the cart home.

        `POST /v1/admin/failover`. A planned move needs the link, and loses nothing. With `force`,
        sent to the datacenter that takes over, it goes ahead without the other. What the standby
        lacks is then missing until the old home returns, and what clashes is listed as conflicts.
        Needs the admin key.

        Args:
            to: The datacenter that is to be the cart home.
            force: Take over without the other datacenter. It has to be sent to the one that takes
                over.
        """
        return await self._call(
            Call(operations.FAIL_OVER, body={"force": force, "to": to}, options=options)
        )

    async def get_bots(self, **options: Unpack[BasicOptions]) -> types.Bots:
        """Get the sources that look like bots.

        `GET /v1/insights/bots`. Those that made at least `insights.bot_per_minute` new cart
        requests in the last minute. A source is a call's `Kidoku-Source`, or else its user. Needs
        the read, app or admin key.
        """
        return await self._call(Call(operations.GET_BOTS, options=options))

    async def get_chat(
        self,
        chat: str,
        *,
        if_match: str | None = None,
        if_none_match: Literal["*"] | None = None,
        **options: Unpack[Options],
    ) -> types.Chat:
        """Get a chat.

        `GET /v1/chats/{chat}`. Gives its settings, its counts and its newest message. The `ETag`
        follows only the settings. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            if_match: Only if it has this ETag.
            if_none_match: Only if it does not exist.
        """
        return await self._call(
            Call(
                operations.GET_CHAT,
                (chat,),
                options=options,
                if_match=if_match,
                if_none_match=if_none_match,
            )
        )

    async def get_chat_changes(
        self,
        chat: str,
        *,
        for_: str | None = None,
        include: str | None = None,
        limit: int | None = None,
        since: str | None = None,
        **options: Unpack[Options],
    ) -> types.Changes:
        """Catch up on one chat.

        `GET /v1/chats/{chat}/changes`. Tells a device what was sent, edited, unsent or cleared
        after `since`, which is the `cursor` of a page, an inbox row or an earlier call. Apply the
        changes, then store the new `cursor`, and call again while `has_more` is true. Needs the
        read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            for_: Leaves out what is hidden from this member.
            include: `reactions`, `thread` or both, with a comma. A message is then listed again
                when those change.
            limit: The most rows to return; for a list, 50 by default.
            since: The `cursor` of a page, an inbox row or an earlier call. By default, the start.
        """
        return await self._call(
            Call(
                operations.GET_CHAT_CHANGES,
                (chat,),
                query={"for": for_, "include": include, "limit": limit, "since": since},
                options=options,
            )
        )

    async def get_dashboard(self, **options: Unpack[BasicOptions]) -> str:
        """Get the dashboard.

        `GET /`. The page holds no data. It asks for the admin key, if one is set, and calls the
        routes here. The example shows only the start. Needs no key.
        """
        return await self._call(Call(operations.GET_DASHBOARD, options=options))

    async def get_digest(self, **options: Unpack[BasicOptions]) -> types.Digest:
        """Get a hash of all replicated data.

        `GET /v1/admin/digest`. It is equal in both datacenters once nothing is pending on the link.
        Needs the admin key.
        """
        return await self._call(Call(operations.GET_DIGEST, options=options))

    async def get_health(self, **options: Unpack[BasicOptions]) -> types.Health:
        """Is the proxy alive?

        `GET /healthz`. It answers while the process does, whatever the state of the shards, and
        also under overload. Use it to decide on a restart. Needs no key.
        """
        return await self._call(Call(operations.GET_HEALTH, options=options))

    async def get_item(
        self,
        item: str,
        *,
        if_match: str | None = None,
        if_none_match: Literal["*"] | None = None,
        **options: Unpack[Options],
    ) -> types.Item:
        """Get an item.

        `GET /v1/items/{item}`. Gives its terms, its counts and the length of its queue. The `ETag`
        follows the terms, `meta`, `stock` and `shipped`, and not holds or sales. Needs the read,
        app or admin key.

        Args:
            item: The item's name.
            if_match: Only if it has this ETag.
            if_none_match: Only if it does not exist.
        """
        return await self._call(
            Call(
                operations.GET_ITEM,
                (item,),
                options=options,
                if_match=if_match,
                if_none_match=if_none_match,
            )
        )

    async def get_member(self, chat: str, user: str, **options: Unpack[Options]) -> types.Member:
        """Get a member.

        `GET /v1/chats/{chat}/members/{user}`. Gives their exact unread count, their role and their
        settings. For someone who is not in the chat, it is a 404. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            user: The user's name.
        """
        return await self._call(Call(operations.GET_MEMBER, (chat, user), options=options))

    async def get_message(
        self,
        chat: str,
        id: str | int,
        *,
        for_: str | None = None,
        include: str | None = None,
        **options: Unpack[Options],
    ) -> types.Message:
        """Get a message.

        `GET /v1/chats/{chat}/messages/{id}`. With `for`, it is shown as that member sees it. One
        that was unsent gives 410. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            id: The message's id.
            for_: A message that is hidden from this member is not found.
            include: `reactions`, `thread` or both, with a comma.
        """
        return await self._call(
            Call(
                operations.GET_MESSAGE,
                (chat, id),
                query={"for": for_, "include": include},
                options=options,
            )
        )

    async def get_metrics(self, **options: Unpack[BasicOptions]) -> str:
        """Get metrics for Prometheus.

        `GET /metrics`. In the OpenMetrics text format. The example shows only the start. Needs the
        metrics, read, app or admin key.
        """
        return await self._call(Call(operations.GET_METRICS, options=options))

    async def get_openapi(self, **options: Unpack[BasicOptions]) -> dict[str, Any]:
        """Get this document.

        `GET /openapi.json`. It is OpenAPI 3.1, and `kidoku openapi` prints the same with no server.
        `/docs` shows it as a page. The example shows only the start. Needs the read, app or admin
        key.
        """
        return await self._call(Call(operations.GET_OPENAPI, options=options))

    async def get_order(self, order: str, **options: Unpack[Options]) -> types.Order:
        """Get an order.

        `GET /v1/orders/{order}`. After a crash, go on from its `status`. Needs the read, app or
        admin key.

        Args:
            order: The order's name, which you choose.
        """
        return await self._call(Call(operations.GET_ORDER, (order,), options=options))

    async def get_peer_status(self, **options: Unpack[BasicOptions]) -> types.Status:
        """Get the other datacenter's status.

        `GET /v1/admin/peer`. The same as `get_status` would give there. Needs the admin key.
        """
        return await self._call(Call(operations.GET_PEER_STATUS, options=options))

    async def get_readiness(
        self, *, for_: Literal["carts", None] | None = None, **options: Unpack[BasicOptions]
    ) -> types.Health:
        """Can the proxy serve?

        `GET /readyz`. It is 200 if every shard serves, and else a 503 that names the cause. Use it
        to decide where traffic goes. Needs no key.

        Args:
            for_: With `carts`, it is also 503 while a cart write sent here could not be decided.
        """
        return await self._call(
            Call(operations.GET_READINESS, query={"for": for_}, options=options)
        )

    async def get_reply(
        self,
        chat: str,
        root: str | int,
        id: str | int,
        *,
        for_: str | None = None,
        include: str | None = None,
        **options: Unpack[Options],
    ) -> types.Message:
        """Get a reply.

        `GET /v1/chats/{chat}/threads/{root}/messages/{id}`. As `get_message`. Its `root` names the
        thread. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            id: The reply's id.
            for_: A message that is hidden from this member is not found.
            include: `reactions`, `thread` or both, with a comma.
        """
        return await self._call(
            Call(
                operations.GET_REPLY,
                (chat, root, id),
                query={"for": for_, "include": include},
                options=options,
            )
        )

    async def get_request(
        self, id: str, *, wait: float | None = None, **options: Unpack[Options]
    ) -> types.Request:
        """Get a request.

        `GET /v1/cart/requests/{id}`. With `Prefer: wait`, the reply comes once it is finished or in
        doubt. While it is queued, `ahead` tells its place. Needs the read, app or admin key.

        Args:
            id: The request's id.
            wait: The seconds, up to 30, to wait for an outcome or for work.
        """
        return await self._call(Call(operations.GET_REQUEST, (id,), options=options, wait=wait))

    async def get_status(self, **options: Unpack[BasicOptions]) -> types.Status:
        """Get this datacenter's status.

        `GET /v1/admin/status`. Asks every shard. One that does not answer is shown as not serving,
        and adds nothing to the counts. Needs the admin key.
        """
        return await self._call(Call(operations.GET_STATUS, options=options))

    async def get_thread_changes(
        self,
        chat: str,
        root: str | int,
        *,
        for_: str | None = None,
        include: str | None = None,
        limit: int | None = None,
        since: str | None = None,
        **options: Unpack[Options],
    ) -> types.Changes:
        """Catch up on a thread.

        `GET /v1/chats/{chat}/threads/{root}/changes`. As `get_chat_changes`, with cursors of its
        own. `get_user_changes` does not list threads, so call this for one that is open. Needs the
        read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            for_: Leaves out what is hidden from this member.
            include: `reactions`, `thread` or both, with a comma. A message is then listed again
                when those change.
            limit: The most rows to return; for a list, 50 by default.
            since: The `cursor` of a page, an inbox row or an earlier call. By default, the start.
        """
        return await self._call(
            Call(
                operations.GET_THREAD_CHANGES,
                (chat, root),
                query={"for": for_, "include": include, "limit": limit, "since": since},
                options=options,
            )
        )

    async def get_thread_member(
        self, chat: str, root: str | int, user: str, **options: Unpack[Options]
    ) -> types.Member:
        """Get a follower.

        `GET /v1/chats/{chat}/threads/{root}/members/{user}`. Gives their unread count and settings
        in this thread. For someone who does not follow it, it is a 404. Needs the read, app or
        admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            user: The user's name.
        """
        return await self._call(
            Call(operations.GET_THREAD_MEMBER, (chat, root, user), options=options)
        )

    async def get_top_keys(
        self,
        *,
        by: types.Dimension,
        limit: int | None = None,
        metric: types.Metric | None = None,
        seconds: int | None = None,
        **options: Unpack[BasicOptions],
    ) -> types.Top:
        """Get the busiest keys.

        `GET /v1/insights/top`. The chats, items, users or sources with the most calls, or the most
        throttled calls, busiest first. Needs the read, app or admin key.

        Args:
            by: What kind of key to rank.
            limit: How many keys to return; 50 by default.
            metric: All calls, or those that were turned away with 429.
            seconds: How far back to count; 60 by default.
        """
        return await self._call(
            Call(
                operations.GET_TOP_KEYS,
                query={"by": by, "limit": limit, "metric": metric, "seconds": seconds},
                options=options,
            )
        )

    async def get_traffic(
        self, *, seconds: int | None = None, **options: Unpack[BasicOptions]
    ) -> types.Traffic:
        """Get throughput and latency.

        `GET /v1/insights/traffic`. Counts the calls about chats, users, items, carts and orders. A
        batch is one call. Those sent with `Kidoku-Monitor` are left out. Needs the read, app or
        admin key.

        Args:
            seconds: How far back to measure; 5 by default.
        """
        return await self._call(
            Call(operations.GET_TRAFFIC, query={"seconds": seconds}, options=options)
        )

    async def get_unread(self, user: str, **options: Unpack[Options]) -> types.Badge:
        """Get a user's badge.

        `GET /v1/users/{user}/unread`. Their exact unread counts over all their chats. In a muted
        chat only mentions count. Threads are counted apart. Needs the read, app or admin key.

        Args:
            user: The user's name.
        """
        return await self._call(Call(operations.GET_UNREAD, (user,), options=options))

    async def get_user_changes(
        self,
        user: str,
        *,
        include: str | None = None,
        limit: int | None = None,
        messages: int | None = None,
        since: str | None = None,
        **options: Unpack[Options],
    ) -> types.UserChanges:
        """Catch a device up.

        `GET /v1/users/{user}/changes`. Lists each of the user's chats that has changed after
        `since`, or all of them without it. With `messages`, each brings the first of its own
        changes. Apply them, then store the `cursor`, and call again while `has_more` is true. At
        `reset`, the device first drops every chat that it holds. Needs the read, app or admin key.

        Args:
            user: The user's name.
            include: `reactions`, `thread` or both, with a comma. A chat is then also listed when
                those change.
            limit: Of chats.
            messages: How many of each chat's own changes come along.
            since: The `cursor` of an earlier call. Without it, every chat that the user is in is
                listed.
        """
        return await self._call(
            Call(
                operations.GET_USER_CHANGES,
                (user,),
                query={"include": include, "limit": limit, "messages": messages, "since": since},
                options=options,
            )
        )

    def list_bans(
        self,
        chat: str,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.Ban, types.Bans]:
        """List bans.

        `GET /v1/chats/{chat}/bans`. The bans in force, each with the time at which it ends. Needs
        the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_BANS,
                (chat,),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    def list_blocks(
        self,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[BasicOptions],
    ) -> AsyncPager[types.Block, types.Blocks]:
        """List blocks.

        `GET /v1/admin/blocks`. The blocks in force, each with the time at which it ends. Needs the
        admin key.

        Args:
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(operations.LIST_BLOCKS, query={"cursor": cursor, "limit": limit}, options=options)
        )

    def list_cart(
        self,
        user: str,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.CartLine, types.Cart]:
        """Get a user's cart.

        `GET /v1/users/{user}/cart`. A line for each request of theirs that is held, also those that
        a reserved order has. Needs the read, app or admin key.

        Args:
            user: The user's name.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_CART,
                (user,),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    def list_chats(
        self, *, cursor: str | None = None, limit: int | None = None, **options: Unpack[Options]
    ) -> AsyncPager[types.Chat, types.Chats]:
        """List all chats.

        `GET /v1/chats`. Goes through every chat, in no useful order, as an export would. A direct
        chat is listed from its first message. For one user's chats, use `list_inbox`. Needs the
        read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(operations.LIST_CHATS, query={"cursor": cursor, "limit": limit}, options=options)
        )

    def list_conflicts(
        self,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[BasicOptions],
    ) -> AsyncPager[types.Conflict, types.Conflicts]:
        """List conflicts.

        `GET /v1/admin/conflicts`. What merges between the datacenters could not settle without
        loss, such as two messages under one id, or an item oversold by a forced failover. Needs the
        admin key.

        Args:
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_CONFLICTS, query={"cursor": cursor, "limit": limit}, options=options
            )
        )

    def list_inbox(
        self,
        user: str,
        *,
        cursor: str | None = None,
        include: str | None = None,
        limit: int | None = None,
        pinned: bool | None = None,
        unread: bool | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.InboxRow, types.Inbox]:
        """Get a user's inbox.

        `GET /v1/users/{user}/chats`. Their chats, by the time of the last message, newest first. A
        row holds all that a list of chats shows. Hidden chats are left out, unless you ask for
        them. Needs the read, app or admin key.

        Args:
            user: The user's name.
            cursor: The `next` of the previous page.
            include: `hidden` also lists those that the user has hidden.
            limit: The most rows to return; for a list, 50 by default.
            pinned: Only those that the user has pinned.
            unread: Only chats with unread messages, or marked unread.
        """
        return self._list(
            Call(
                operations.LIST_INBOX,
                (user,),
                query={
                    "cursor": cursor,
                    "include": include,
                    "limit": limit,
                    "pinned": pinned,
                    "unread": unread,
                },
                options=options,
            )
        )

    def list_items(
        self,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        popular: bool | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.Item, types.Items]:
        """List items.

        `GET /v1/items`. Gives each with its terms and counts. Deleted items are left out. Needs the
        read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
            popular: Only the items that are, or are not, in the hot lane now.
        """
        return self._list(
            Call(
                operations.LIST_ITEMS,
                query={"cursor": cursor, "limit": limit, "popular": popular},
                options=options,
            )
        )

    def list_members(
        self,
        chat: str,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.Member, types.Members]:
        """List members.

        `GET /v1/chats/{chat}/members`. Each comes with their role, their unread count and how far
        they have read. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_MEMBERS,
                (chat,),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    async def list_messages(
        self,
        chat: str,
        *,
        after: str | int | None = None,
        around: str | int | None = None,
        before: str | int | None = None,
        for_: str | None = None,
        include: str | None = None,
        limit: int | None = None,
        unread_for: str | None = None,
        **options: Unpack[Options],
    ) -> types.MessagePage:
        """Get a page of history.

        `GET /v1/chats/{chat}/messages`. Gives messages in id order. With no bounds the page ends at
        the newest; with `after` or `unread_for` it starts at the oldest match. To scroll back, pass
        the first id as `before` while `has_older` is true. Keep the `cursor` for
        `get_chat_changes`. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            after: Only ids above this, starting at the oldest.
            around: Puts this id in the middle. Not with `before` or `after`.
            before: Only ids below this.
            for_: Leaves out what is hidden from this member.
            include: Any of `read_by`, `unsent`, `reactions` and `thread`, with commas.
            limit: The most rows to return; for a list, 50 by default.
            unread_for: Keeps only this member's unread, oldest first. Not with `for`.
        """
        return await self._call(
            Call(
                operations.LIST_MESSAGES,
                (chat,),
                query={
                    "after": after,
                    "around": around,
                    "before": before,
                    "for": for_,
                    "include": include,
                    "limit": limit,
                    "unread_for": unread_for,
                },
                options=options,
            )
        )

    def list_pins(
        self,
        chat: str,
        *,
        cursor: str | None = None,
        for_: str | None = None,
        include: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.Message, types.Messages]:
        """List pinned messages.

        `GET /v1/chats/{chat}/pins`. Gives the whole messages, in id order. Needs the read, app or
        admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            cursor: The `next` of the previous page.
            for_: Leaves out what is hidden from this member.
            include: `reactions`, `thread` or both, with a comma.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_PINS,
                (chat,),
                query={"cursor": cursor, "for": for_, "include": include, "limit": limit},
                options=options,
            )
        )

    def list_reactors(
        self,
        chat: str,
        id: str | int,
        reaction: str,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.User, types.CountedUsers]:
        """List who has reacted.

        `GET /v1/chats/{chat}/messages/{id}/reactions/{reaction}`. The users who have put this one
        reaction on the message, with their total. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            id: The message's id.
            reaction: The reaction's name, such as an emoji.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_REACTORS,
                (chat, id, reaction),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    def list_readers(
        self,
        chat: str,
        id: str | int,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.User, types.CountedUsers]:
        """List who has read a message.

        `GET /v1/chats/{chat}/messages/{id}/readers`. The users whose receipts cover it, with their
        total. A receipt stays after its reader has left. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            id: The message's id.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_READERS,
                (chat, id),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    def list_recipients(
        self,
        chat: str,
        id: str | int,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.User, types.Users]:
        """List whom to notify.

        `GET /v1/chats/{chat}/messages/{id}/recipients`. The members who should get a push for this
        message. It leaves out the sender, those from whom the message is hidden, and those who have
        muted the chat, unless it mentions them. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            id: The message's id.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_RECIPIENTS,
                (chat, id),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    async def list_replies(
        self,
        chat: str,
        root: str | int,
        *,
        after: str | int | None = None,
        around: str | int | None = None,
        before: str | int | None = None,
        for_: str | None = None,
        include: str | None = None,
        limit: int | None = None,
        unread_for: str | None = None,
        **options: Unpack[Options],
    ) -> types.MessagePage:
        """Get a page of replies.

        `GET /v1/chats/{chat}/threads/{root}/messages`. As `list_messages`. Replies are in none of
        the parent chat's pages or counts. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            after: Only ids above this, starting at the oldest.
            around: Puts this id in the middle. Not with `before` or `after`.
            before: Only ids below this.
            for_: Leaves out what is hidden from this member.
            include: Any of `read_by`, `unsent`, `reactions` and `thread`, with commas.
            limit: The most rows to return; for a list, 50 by default.
            unread_for: Keeps only this member's unread, oldest first. Not with `for`.
        """
        return await self._call(
            Call(
                operations.LIST_REPLIES,
                (chat, root),
                query={
                    "after": after,
                    "around": around,
                    "before": before,
                    "for": for_,
                    "include": include,
                    "limit": limit,
                    "unread_for": unread_for,
                },
                options=options,
            )
        )

    def list_reply_reactors(
        self,
        chat: str,
        root: str | int,
        id: str | int,
        reaction: str,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.User, types.CountedUsers]:
        """List who has reacted to a reply.

        `GET /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}`. The users who have
        put this one reaction on the reply, with their total. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            id: The reply's id.
            reaction: The reaction's name, such as an emoji.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_REPLY_REACTORS,
                (chat, root, id, reaction),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    def list_reply_readers(
        self,
        chat: str,
        root: str | int,
        id: str | int,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.User, types.CountedUsers]:
        """List who has read a reply.

        `GET /v1/chats/{chat}/threads/{root}/messages/{id}/readers`. The users whose receipts in
        this thread cover it, with their total. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            id: The reply's id.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_REPLY_READERS,
                (chat, root, id),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    def list_reply_recipients(
        self,
        chat: str,
        root: str | int,
        id: str | int,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.User, types.Users]:
        """List whom to notify of a reply.

        `GET /v1/chats/{chat}/threads/{root}/messages/{id}/recipients`. As `list_recipients`, among
        the thread's followers. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            id: The reply's id.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_REPLY_RECIPIENTS,
                (chat, root, id),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    def list_requests(
        self,
        *,
        cursor: str | None = None,
        item: str | None = None,
        limit: int | None = None,
        status: types.RequestStatus | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.Request, types.Requests]:
        """List requests.

        `GET /v1/cart/requests`. Those of one `item`, those with an unfinished `status`, or both,
        oldest first. `status=in_doubt` finds the ones whose worker never reported. Needs the read,
        app or admin key.

        Args:
            cursor: The `next` of the previous page.
            item: Only the requests for this item.
            limit: The most rows to return; for a list, 50 by default.
            status: Without `item`, one of `is_queuing`, `is_requested` and `in_doubt`.
        """
        return self._list(
            Call(
                operations.LIST_REQUESTS,
                query={"cursor": cursor, "item": item, "limit": limit, "status": status},
                options=options,
            )
        )

    def list_thread_members(
        self,
        chat: str,
        root: str | int,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.Member, types.Members]:
        """List followers.

        `GET /v1/chats/{chat}/threads/{root}/members`. Each comes with their unread count in this
        thread. Needs the read, app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_THREAD_MEMBERS,
                (chat, root),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    def list_user_messages(
        self,
        user: str,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.Message, types.Messages]:
        """List all that a user has sent.

        `GET /v1/users/{user}/messages`. By chat and then by id, as for an export of their data. A
        page may be empty and still have a `next`. Needs the read, app or admin key.

        Args:
            user: The user's name.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_USER_MESSAGES,
                (user,),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    def list_user_requests(
        self,
        user: str,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.Request, types.Requests]:
        """List a user's requests.

        `GET /v1/users/{user}/requests`. All of theirs that are still kept, whatever came of them,
        oldest first. Needs the read, app or admin key.

        Args:
            user: The user's name.
            cursor: The `next` of the previous page.
            limit: The most rows to return; for a list, 50 by default.
        """
        return self._list(
            Call(
                operations.LIST_USER_REQUESTS,
                (user,),
                query={"cursor": cursor, "limit": limit},
                options=options,
            )
        )

    def list_user_threads(
        self,
        user: str,
        *,
        cursor: str | None = None,
        include: str | None = None,
        limit: int | None = None,
        pinned: bool | None = None,
        unread: bool | None = None,
        **options: Unpack[Options],
    ) -> AsyncPager[types.InboxRow, types.Threads]:
        """List the threads that a user follows.

        `GET /v1/users/{user}/threads`. Inbox rows, each with its `root`, by the time of the last
        reply, newest first. Needs the read, app or admin key.

        Args:
            user: The user's name.
            cursor: The `next` of the previous page.
            include: `hidden` also lists those that the user has hidden.
            limit: The most rows to return; for a list, 50 by default.
            pinned: Only those that the user has pinned.
            unread: Only chats with unread messages, or marked unread.
        """
        return self._list(
            Call(
                operations.LIST_USER_THREADS,
                (user,),
                query={
                    "cursor": cursor,
                    "include": include,
                    "limit": limit,
                    "pinned": pinned,
                    "unread": unread,
                },
                options=options,
            )
        )

    async def mark_read(
        self,
        chat: str,
        *,
        user: str,
        receipt: bool | Omit | None = OMIT,
        up_to: str | int | Omit | None = OMIT,
        **options: Unpack[Options],
    ) -> types.Member:
        """Mark messages read.

        `POST /v1/chats/{chat}/read`. Covers what this datacenter holds up to `up_to`, or up to the
        newest message. A read never moves back. Others see it as a receipt, unless `receipt` is
        false. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            user: Who has read.
            receipt: Whether senders see that this user has read; true by default.
            up_to: By default, the newest message.
        """
        return await self._call(
            Call(
                operations.MARK_READ,
                (chat,),
                body={"receipt": receipt, "up_to": up_to, "user": user},
                options=options,
            )
        )

    async def mark_thread_read(
        self,
        chat: str,
        root: str | int,
        *,
        user: str,
        receipt: bool | Omit | None = OMIT,
        up_to: str | int | Omit | None = OMIT,
        **options: Unpack[Options],
    ) -> types.Member:
        """Mark replies read.

        `POST /v1/chats/{chat}/threads/{root}/read`. As `mark_read`, for a follower. Reading the
        parent chat does not read its threads. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            user: Who has read.
            receipt: Whether senders see that this user has read; true by default.
            up_to: By default, the newest message.
        """
        return await self._call(
            Call(
                operations.MARK_THREAD_READ,
                (chat, root),
                body={"receipt": receipt, "up_to": up_to, "user": user},
                options=options,
            )
        )

    async def move_replica(
        self, *, from_: str, shard: int, to: str, **options: Unpack[BasicOptions]
    ) -> None:
        """Move a replica to another node.

        `POST /v1/admin/moves`. It answers once the move has begun; `get_status` shows how far it
        has come. `kidoku node add` and `kidoku node drain` plan such moves for you. Needs the admin
        key.

        Args:
            from_: The node that gives the replica up.
            shard: The shard's number.
            to: The node that takes it, in the same datacenter.
        """
        return await self._call(
            Call(
                operations.MOVE_REPLICA,
                body={"from": from_, "shard": shard, "to": to},
                options=options,
            )
        )

    async def pin_message(
        self, chat: str, id: str | int, *, by: str | None = None, **options: Unpack[Options]
    ) -> None:
        """Pin a message.

        `PUT /v1/chats/{chat}/pins/{id}`. Pins it for the whole chat. With `by`, Kidoku checks that
        this user is an admin; in a direct chat both may pin. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            id: The message's id.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(operations.PIN_MESSAGE, (chat, id), query={"by": by}, options=options)
        )

    async def put_chat(
        self,
        chat: str,
        *,
        default_role: types.Role | Omit | None = OMIT,
        members: list[str] | Omit | None = OMIT,
        meta: object = OMIT,
        retention_seconds: float | Omit | None = OMIT,
        if_match: str | None = None,
        if_none_match: Literal["*"] | None = None,
        **options: Unpack[Options],
    ) -> types.Chat:
        """Create a group, or change a chat.

        `PUT /v1/chats/{chat}`. Creates the group if there is none, adds `members` and sets what
        else the body names. It removes nobody, and skips those who are banned. `meta` replaces the
        whole of the stored one. With `If-None-Match: *` it only creates, and with `If-Match` it
        writes only if the settings are still those that you read. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            default_role: The role of every member who has none of their own.
            members: Added, but for those who are banned; nobody is removed.
            meta: Replaces all of the earlier one.
            retention_seconds: Zero keeps messages forever.
            if_match: Only if it has this ETag.
            if_none_match: Only if it does not exist.
        """
        return await self._call(
            Call(
                operations.PUT_CHAT,
                (chat,),
                body={
                    "default_role": default_role,
                    "members": members,
                    "meta": meta,
                    "retention_seconds": retention_seconds,
                },
                options=options,
                if_match=if_match,
                if_none_match=if_none_match,
            )
        )

    async def put_item(
        self,
        item: str,
        *,
        early: types.Early | Omit | None = OMIT,
        executor: types.Executor | Omit | None = OMIT,
        hold_seconds: float | Omit | None = OMIT,
        limit_per_user: int | Omit | None = OMIT,
        max_queue: int | Omit | None = OMIT,
        max_queue_per_user: int | Omit | None = OMIT,
        meta: object = OMIT,
        on_hand: int | Omit | None = OMIT,
        opens_at: datetime | str | Omit | None = OMIT,
        popular: bool | Literal["auto"] | Omit | None = OMIT,
        rate: float | Omit | None = OMIT,
        stock: int | Omit | None = OMIT,
        when_sold_out: types.WhenSoldOut | Omit | None = OMIT,
        if_match: str | None = None,
        if_none_match: Literal["*"] | None = None,
        **options: Unpack[Options],
    ) -> types.Item:
        """Create an item, or change its terms.

        `PUT /v1/items/{item}`. Changes only what the body names. Null clears `meta`, `rate`,
        `max_queue_per_user`, `limit_per_user` and `opens_at`. Setting `stock` below what is held
        and sold is refused. Needs the app or admin key.

        Args:
            item: The item's name.
            early: What becomes of requests that come before `opens_at`; `in_order` at first.
            executor: Who runs its requests; `stock` at first.
            hold_seconds: How long a new hold lasts; 3,600 at first.
            limit_per_user: Null is no limit.
            max_queue: With so many waiting, new requests get 429; 10,000 at first.
            max_queue_per_user: How many of one user's requests may be queued. Null is no limit.
            meta: Null removes it.
            on_hand: What the warehouse counts, in place of `stock`, which becomes this and what has
                shipped.
            opens_at: Before this, no request starts. Null opens the item.
            popular: Whether its requests use the `hot` lane; `auto` at first.
            rate: Requests started a second. Null is on demand, and zero a pause.
            stock: All that was ever supplied.
            when_sold_out: What becomes of queued requests once nothing is available; `in_turn` at
                first.
            if_match: Only if it has this ETag.
            if_none_match: Only if it does not exist.
        """
        return await self._call(
            Call(
                operations.PUT_ITEM,
                (item,),
                body={
                    "early": early,
                    "executor": executor,
                    "hold_seconds": hold_seconds,
                    "limit_per_user": limit_per_user,
                    "max_queue": max_queue,
                    "max_queue_per_user": max_queue_per_user,
                    "meta": meta,
                    "on_hand": on_hand,
                    "opens_at": opens_at,
                    "popular": popular,
                    "rate": rate,
                    "stock": stock,
                    "when_sold_out": when_sold_out,
                },
                options=options,
                if_match=if_match,
                if_none_match=if_none_match,
            )
        )

    async def put_order(
        self,
        order: str,
        *,
        requests: list[str],
        user: str,
        confirm: bool | Omit | None = OMIT,
        hold_seconds: float | Omit | None = OMIT,
        meta: object = OMIT,
        **options: Unpack[Options],
    ) -> types.Order:
        """Reserve lines as an order.

        `PUT /v1/orders/{order}`. For `hold_seconds` the lines cannot expire, change or join another
        order. If one is no longer held, the error's `requests` names it, and the order's name stays
        free. A repeat answers with the order as it is now, so look at `status` before you charge.
        With nothing to charge, `confirm` sells at once. Needs the app or admin key.

        Args:
            order: The order's name, which you choose.
            requests: The ids of that user's held requests, each once; at least one.
            user: The buyer, who must hold every one of `requests`.
            confirm: Sells the lines at once, with no reservation in between.
            hold_seconds: How long it stays reserved; 900 by default.
            meta: Your own data, which is kept with the order.
        """
        return await self._call(
            Call(
                operations.PUT_ORDER,
                (order,),
                body={
                    "confirm": confirm,
                    "hold_seconds": hold_seconds,
                    "meta": meta,
                    "requests": requests,
                    "user": user,
                },
                options=options,
            )
        )

    def read_backup_base(
        self, *, slot: int, session: int | None = None, **options: Unpack[BasicOptions]
    ) -> AsyncStream[bytes]:
        """Read a shard's rows.

        `GET /v1/admin/backup/base`. Gives one part of a shard's rows, from which `kidoku backup
        --follow` starts its copy. Needs the admin key.

        Args:
            slot: Any slot of the shard to read.
            session: From the last reply. Without it, the shard's rows are read from their start.
        """
        return self._download(
            Call(
                operations.READ_BACKUP_BASE,
                query={"session": session, "slot": slot},
                options=options,
            )
        )

    def read_backup_log(
        self,
        *,
        slot: int,
        after: str | None = None,
        saved: datetime | str | None = None,
        **options: Unpack[BasicOptions],
    ) -> AsyncStream[bytes]:
        """Read a shard's log.

        `GET /v1/admin/backup/log`. Gives the writes that follow `after`, with which `kidoku backup
        --follow` keeps its copy current. Needs the admin key.

        Args:
            slot: Any slot of the shard to read.
            after: The last stamp read of each datacenter, with a comma between. Without it, from
                now.
            saved: For status: the follower can restore all that was written until then.
        """
        return self._download(
            Call(
                operations.READ_BACKUP_LOG,
                query={"after": after, "saved": saved, "slot": slot},
                options=options,
            )
        )

    async def release_request(self, id: str, **options: Unpack[Options]) -> types.Request:
        """Give up a hold.

        `POST /v1/cart/requests/{id}/release`. Its units are available again at once. The request
        must be held, and in no order. A repeat changes nothing. Needs the app or admin key.

        Args:
            id: The request's id.
        """
        return await self._call(Call(operations.RELEASE_REQUEST, (id,), options=options))

    async def remove_member(
        self, chat: str, user: str, *, by: str | None = None, **options: Unpack[Options]
    ) -> None:
        """Remove a member.

        `DELETE /v1/chats/{chat}/members/{user}`. They leave the group, and stop following its
        threads. Their messages, reactions and receipts stay. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            user: The user's name.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(operations.REMOVE_MEMBER, (chat, user), query={"by": by}, options=options)
        )

    async def remove_reaction(
        self, chat: str, id: str | int, reaction: str, user: str, **options: Unpack[Options]
    ) -> None:
        """Remove a reaction.

        `DELETE /v1/chats/{chat}/messages/{id}/reactions/{reaction}/{user}`. It answers 204 also if
        the user did not have that reaction. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            id: The message's id.
            reaction: The reaction's name, such as an emoji.
            user: The user's name.
        """
        return await self._call(
            Call(operations.REMOVE_REACTION, (chat, id, reaction, user), options=options)
        )

    async def remove_reply_reaction(
        self,
        chat: str,
        root: str | int,
        id: str | int,
        reaction: str,
        user: str,
        **options: Unpack[Options],
    ) -> None:
        """Remove a reaction from a reply.

        `DELETE /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}/{user}`. It
        answers 204 also if the user did not have that reaction. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            id: The reply's id.
            reaction: The reaction's name, such as an emoji.
            user: The user's name.
        """
        return await self._call(
            Call(
                operations.REMOVE_REPLY_REACTION, (chat, root, id, reaction, user), options=options
            )
        )

    async def remove_thread_member(
        self,
        chat: str,
        root: str | int,
        user: str,
        *,
        by: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Stop following a thread.

        `DELETE /v1/chats/{chat}/threads/{root}/members/{user}`. They can still read it and reply. A
        root's author who has stopped is not brought back by others' replies. Needs the app or admin
        key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            user: The user's name.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(
                operations.REMOVE_THREAD_MEMBER,
                (chat, root, user),
                query={"by": by},
                options=options,
            )
        )

    async def restock_item(
        self,
        item: str,
        *,
        quantity: int,
        idempotency_key: str | None = None,
        **options: Unpack[Options],
    ) -> types.Item:
        """Add to an item's stock.

        `POST /v1/items/{item}/restock`. Adds `quantity`, which may be negative. It does so once for
        each `Idempotency-Key`; without one, a repeat adds again. Needs the app or admin key.

        Args:
            item: The item's name.
            quantity: Added to `stock`; may be negative.
            idempotency_key: Makes a repeat harmless. By default a new one.
        """
        return await self._call(
            Call(
                operations.RESTOCK_ITEM,
                (item,),
                body={"quantity": quantity},
                options=options,
                idempotency_key=idempotency_key,
            )
        )

    async def restore_backup(
        self,
        *,
        step: types.RestoreStep,
        body: bytes = b"",
        backup: int | None = None,
        ticket: str | None = None,
        **options: Unpack[BasicOptions],
    ) -> types.Restoring:
        """Take one step of a restore.

        `POST /v1/admin/restore`. `begin` needs an empty cluster, and gives the `ticket` for the
        other steps. Those send the backup's frames, one in each body. The cluster serves nothing
        until `finish`. Needs the admin key.

        Args:
            step: Which part of the restore this call is.
            backup: For `begin`: the last checksum of the file, by which an interrupted restore is
                known again.
            ticket: What `begin` returned, for the other steps.
        """
        return await self._call(
            Call(
                operations.RESTORE_BACKUP,
                query={"backup": backup, "step": step, "ticket": ticket},
                body=body,
                options=options,
            )
        )

    async def return_request(
        self,
        id: str,
        *,
        quantity: int | Omit | None = OMIT,
        restock: bool | Omit | None = OMIT,
        shipped: bool | Omit | None = OMIT,
        idempotency_key: str | None = None,
        **options: Unpack[Options],
    ) -> types.Request:
        """Take sold units back.

        `POST /v1/cart/requests/{id}/return`. Lowers the item's `sold` and frees the user's limit.
        The units go on sale again, unless `restock` is false. With a `quantity`, give an
        `Idempotency-Key`, or a repeat counts again. Needs the app or admin key.

        Args:
            id: The request's id.
            quantity: By default, all that is left.
            restock: With false, the units cannot be sold again, and leave `stock`.
            shipped: These units had left the building. Otherwise those that have not come back
                first.
            idempotency_key: Makes a repeat harmless. By default a new one.
        """
        return await self._call(
            Call(
                operations.RETURN_REQUEST,
                (id,),
                body={"quantity": quantity, "restock": restock, "shipped": shipped},
                options=options,
                idempotency_key=idempotency_key,
            )
        )

    async def run_drill(self, **options: Unpack[BasicOptions]) -> types.DrillReport:
        """Rehearse a cut link and a failover.

        `POST /v1/admin/drill`. Cuts the link, heals it, fails over and comes back, and checks its
        own probe writes at each step. Nothing is lost, but callers meet the cut and the failovers.
        It needs two datacenters whose clocks agree. Needs the admin key.
        """
        return await self._call(Call(operations.RUN_DRILL, options=options))

    async def send_message(
        self,
        chat: str,
        *,
        sender: str,
        body: object = OMIT,
        expires_in_seconds: float | Omit | None = OMIT,
        id: str | int | Omit | None = OMIT,
        imported: bool | Omit | None = OMIT,
        mention_all: bool | Omit | None = OMIT,
        mentions: list[str] | Omit | None = OMIT,
        sent_at: datetime | str | Omit | None = OMIT,
        silent: bool | Omit | None = OMIT,
        idempotency_key: str | None = None,
        **options: Unpack[Options],
    ) -> types.Message:
        """Send a message.

        `POST /v1/chats/{chat}/messages`. Kidoku assigns the id unless you bring your own. Give an
        `id` or an `Idempotency-Key`, and a retry is harmless through any proxy of either
        datacenter: it answers 200 with the message as it is now. Sending marks nothing read. Needs
        the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            sender: Who sends it. They must be a member.
            body: Any JSON, of up to 64 KiB. Kidoku does not look inside.
            expires_in_seconds: Kidoku unsends it after this long.
            id: By default Kidoku assigns one. Sending under the same id again is a repeat.
            imported: History from another store: the sender need not be a member, and there is no
                event.
            mention_all: Mentions every member but the sender, the muted too; in a thread, every
                follower.
            mentions: Users whose badge and pushes it reaches even if they have muted the chat.
            sent_at: By default, now.
            silent: Never counts as unread.
            idempotency_key: Makes a repeat harmless. By default a new one.
        """
        return await self._call(
            Call(
                operations.SEND_MESSAGE,
                (chat,),
                body={
                    "body": body,
                    "expires_in_seconds": expires_in_seconds,
                    "id": id,
                    "imported": imported,
                    "mention_all": mention_all,
                    "mentions": mentions,
                    "sender": sender,
                    "sent_at": sent_at,
                    "silent": silent,
                },
                options=options,
                idempotency_key=idempotency_key,
            )
        )

    async def send_reply(
        self,
        chat: str,
        root: str | int,
        *,
        sender: str,
        body: object = OMIT,
        expires_in_seconds: float | Omit | None = OMIT,
        id: str | int | Omit | None = OMIT,
        imported: bool | Omit | None = OMIT,
        mention_all: bool | Omit | None = OMIT,
        mentions: list[str] | Omit | None = OMIT,
        sent_at: datetime | str | Omit | None = OMIT,
        silent: bool | Omit | None = OMIT,
        idempotency_key: str | None = None,
        **options: Unpack[Options],
    ) -> types.Message:
        """Reply in a thread.

        `POST /v1/chats/{chat}/threads/{root}/messages`. As `send_message`. The first reply opens
        the thread. The sender and those whom it mentions start to follow, and at the first reply so
        does the root's author. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            sender: Who sends it. They must be a member.
            body: Any JSON, of up to 64 KiB. Kidoku does not look inside.
            expires_in_seconds: Kidoku unsends it after this long.
            id: By default Kidoku assigns one. Sending under the same id again is a repeat.
            imported: History from another store: the sender need not be a member, and there is no
                event.
            mention_all: Mentions every member but the sender, the muted too; in a thread, every
                follower.
            mentions: Users whose badge and pushes it reaches even if they have muted the chat.
            sent_at: By default, now.
            silent: Never counts as unread.
            idempotency_key: Makes a repeat harmless. By default a new one.
        """
        return await self._call(
            Call(
                operations.SEND_REPLY,
                (chat, root),
                body={
                    "body": body,
                    "expires_in_seconds": expires_in_seconds,
                    "id": id,
                    "imported": imported,
                    "mention_all": mention_all,
                    "mentions": mentions,
                    "sender": sender,
                    "sent_at": sent_at,
                    "silent": silent,
                },
                options=options,
                idempotency_key=idempotency_key,
            )
        )

    async def set_link(
        self,
        *,
        state: types.WantedLink,
        for_seconds: float | Omit | None = OMIT,
        **options: Unpack[BasicOptions],
    ) -> types.Status:
        """Cut or heal the link.

        `PUT /v1/admin/link`. A cut stops writes from crossing between the datacenters. It is healed
        on the side that made it; the other side shows `down`. Needs the admin key.

        Args:
            state: `cut` to stop the link between the datacenters, or `up` to heal a cut made here.
            for_seconds: A cut heals by itself after this long. By default it lasts, also through
                restarts.
        """
        return await self._call(
            Call(
                operations.SET_LINK,
                body={"for_seconds": for_seconds, "state": state},
                options=options,
            )
        )

    async def set_replicas(self, *, count: int, **options: Unpack[BasicOptions]) -> types.Status:
        """Set the number of replicas.

        `PUT /v1/admin/replicas`. For this datacenter, which needs at least that many nodes. It
        answers at once, and the nodes then make the change. Needs the admin key.

        Args:
            count: 1 or 3.
        """
        return await self._call(
            Call(operations.SET_REPLICAS, body={"count": count}, options=options)
        )

    async def set_shards(self, *, count: int, **options: Unpack[BasicOptions]) -> types.Status:
        """Split shards.

        `PUT /v1/admin/shards`. It answers at once, and the shards then split until there are
        `count`. They cannot be joined again. The link must be up, and every shard must serve. Needs
        the admin key.

        Args:
            count: At least as many as there are, and at most 256.
        """
        return await self._call(Call(operations.SET_SHARDS, body={"count": count}, options=options))

    async def ship_request(
        self,
        id: str,
        *,
        quantity: int | Omit | None = OMIT,
        idempotency_key: str | None = None,
        **options: Unpack[Options],
    ) -> types.Request:
        """Note that sold units have left.

        `POST /v1/cart/requests/{id}/ship`. Without `quantity`, it ships all that is left. With one,
        give an `Idempotency-Key`, or a repeat counts again. Needs the app or admin key.

        Args:
            id: The request's id.
            quantity: By default, all that has neither shipped nor come back.
            idempotency_key: Makes a repeat harmless. By default a new one.
        """
        return await self._call(
            Call(
                operations.SHIP_REQUEST,
                (id,),
                body={"quantity": quantity},
                options=options,
                idempotency_key=idempotency_key,
            )
        )

    async def transition_request(
        self,
        id: str,
        *,
        to: types.RequestStatus,
        claim: str | Omit | None = OMIT,
        lease_seconds: float | Omit | None = OMIT,
        reason: str | Omit | None = OMIT,
        result: object = OMIT,
        idempotency_key: str | None = None,
        **options: Unpack[Options],
    ) -> types.Request:
        """Start, report on or time out a request.

        `POST /v1/cart/requests/{id}/transitions`. A worker reports `succeeded` or `failed`, with
        the `claim` that it was given. If requests reach workers some other way, each first moves
        its request to `is_requested`: exactly one such move succeeds, and its reply has the
        `claim`. That move is harmless to repeat only under the same `Idempotency-Key`. This is also
        how an admin settles a request that is in doubt. Needs the app or admin key.

        Args:
            id: The request's id.
            to: The status to move to.
            claim: What the claim, or the move to `is_requested`, returned.
            lease_seconds: With `is_requested`; 30 by default.
            reason: Why it failed, as a short name.
            result: What came of the work: any JSON, of up to 64 KiB.
            idempotency_key: Makes a repeat harmless. By default a new one.
        """
        return await self._call(
            Call(
                operations.TRANSITION_REQUEST,
                (id,),
                body={
                    "claim": claim,
                    "lease_seconds": lease_seconds,
                    "reason": reason,
                    "result": result,
                    "to": to,
                },
                options=options,
                idempotency_key=idempotency_key,
            )
        )

    async def unban_user(
        self, chat: str, user: str, *, by: str | None = None, **options: Unpack[Options]
    ) -> None:
        """Lift a ban.

        `DELETE /v1/chats/{chat}/bans/{user}`. It does not put them back in the group; `add_member`
        does. It answers 204 also if there was no ban. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            user: The user's name.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(operations.UNBAN_USER, (chat, user), query={"by": by}, options=options)
        )

    async def unblock_source(self, source: str, **options: Unpack[BasicOptions]) -> None:
        """Lift a block.

        `DELETE /v1/admin/blocks/{source}`. This proxy lets the source in before it replies, and the
        others within milliseconds. Needs the admin key.

        Args:
            source: What its calls send as `Kidoku-Source`, or else their user.
        """
        return await self._call(Call(operations.UNBLOCK_SOURCE, (source,), options=options))

    async def unblock_source_by_query(
        self, *, source: str, **options: Unpack[BasicOptions]
    ) -> None:
        """Lift the block on a source that a path cannot name.

        `DELETE /v1/admin/blocks`. As `unblock_source`, for any name, also `.` and `..`. Needs the
        admin key.

        Args:
            source: What its calls send as `Kidoku-Source`, or else their user.
        """
        return await self._call(
            Call(operations.UNBLOCK_SOURCE_BY_QUERY, query={"source": source}, options=options)
        )

    async def unpin_message(
        self, chat: str, id: str | int, *, by: str | None = None, **options: Unpack[Options]
    ) -> None:
        """Unpin a message.

        `DELETE /v1/chats/{chat}/pins/{id}`. It answers 204 also if the message was not pinned.
        Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            id: The message's id.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(operations.UNPIN_MESSAGE, (chat, id), query={"by": by}, options=options)
        )

    async def unsend_message(
        self, chat: str, id: str | int, *, by: str | None = None, **options: Unpack[Options]
    ) -> None:
        """Unsend a message.

        `DELETE /v1/chats/{chat}/messages/{id}`. Removes it for everyone, with its reactions and its
        pin. It no longer counts as unread. With `by`, Kidoku checks that this user sent it or is an
        admin. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            id: The message's id.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(operations.UNSEND_MESSAGE, (chat, id), query={"by": by}, options=options)
        )

    async def unsend_reply(
        self,
        chat: str,
        root: str | int,
        id: str | int,
        *,
        by: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Unsend a reply.

        `DELETE /v1/chats/{chat}/threads/{root}/messages/{id}`. Removes it for everyone, as
        `unsend_message` does. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            id: The reply's id.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(operations.UNSEND_REPLY, (chat, root, id), query={"by": by}, options=options)
        )

    async def update_chat(
        self,
        chat: str,
        *,
        meta: object = OMIT,
        if_match: str | None = None,
        if_none_match: Literal["*"] | None = None,
        **options: Unpack[Options],
    ) -> types.Chat:
        """Patch a chat's meta.

        `PATCH /v1/chats/{chat}`. Each key of `meta` replaces that key of the stored one, and null
        removes it. What is nested is not merged. Patches of different keys both stand, even if they
        were made in different datacenters. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            meta: An object, whose top-level keys are set; null removes one.
            if_match: Only if it has this ETag.
            if_none_match: Only if it does not exist.
        """
        return await self._call(
            Call(
                operations.UPDATE_CHAT,
                (chat,),
                body={"meta": meta},
                options=options,
                if_match=if_match,
                if_none_match=if_none_match,
            )
        )

    async def update_member(
        self,
        chat: str,
        user: str,
        *,
        hidden: bool | Omit | None = OMIT,
        marked_unread: bool | Omit | None = OMIT,
        meta: object = OMIT,
        muted: bool | Omit | None = OMIT,
        pinned: bool | Omit | None = OMIT,
        role: types.Role | Omit | None = OMIT,
        visible_after: str | int | Omit | None = OMIT,
        by: str | None = None,
        **options: Unpack[Options],
    ) -> types.Member:
        """Change a member.

        `PATCH /v1/chats/{chat}/members/{user}`. Sets their own settings for this chat, such as
        `muted`, or their `role`. It changes only what the body names. `meta` is a patch: each key
        replaces that key, and null removes it. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            user: The user's name.
            hidden: Takes the chat out of the inbox until a message arrives.
            marked_unread: A private flag that the next read clears.
            meta: The member's own. An object, whose top-level keys are set; null removes one.
            muted: Keeps the chat out of the badge, but for its mentions.
            pinned: A private flag, by which the inbox can be filtered.
            role: Not in a thread.
            visible_after: "Delete for me" up to this id.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(
                operations.UPDATE_MEMBER,
                (chat, user),
                query={"by": by},
                body={
                    "hidden": hidden,
                    "marked_unread": marked_unread,
                    "meta": meta,
                    "muted": muted,
                    "pinned": pinned,
                    "role": role,
                    "visible_after": visible_after,
                },
                options=options,
            )
        )

    async def update_request(
        self, id: str, *, quantity: int, wait: float | None = None, **options: Unpack[Options]
    ) -> types.Request:
        """Change the quantity of a hold.

        `PATCH /v1/cart/requests/{id}`. Lowering it always works. Raising it takes the whole
        difference, or is refused and leaves the hold as it was. Those who queue for the item come
        first. Needs the app or admin key.

        Args:
            id: The request's id.
            quantity: At least one; to give up all of it, release it.
            wait: The seconds, up to 30, to wait for an outcome or for work.
        """
        return await self._call(
            Call(
                operations.UPDATE_REQUEST,
                (id,),
                body={"quantity": quantity},
                options=options,
                wait=wait,
            )
        )

    async def update_thread_member(
        self,
        chat: str,
        root: str | int,
        user: str,
        *,
        hidden: bool | Omit | None = OMIT,
        marked_unread: bool | Omit | None = OMIT,
        meta: object = OMIT,
        muted: bool | Omit | None = OMIT,
        pinned: bool | Omit | None = OMIT,
        role: types.Role | Omit | None = OMIT,
        visible_after: str | int | Omit | None = OMIT,
        by: str | None = None,
        **options: Unpack[Options],
    ) -> types.Member:
        """Change a follower's settings.

        `PATCH /v1/chats/{chat}/threads/{root}/members/{user}`. As `update_member`, but a thread has
        no roles. Needs the app or admin key.

        Args:
            chat: A group's name, or `dm:alice,bob` for a direct chat.
            root: The id of the message that the thread is under.
            user: The user's name.
            hidden: Takes the chat out of the inbox until a message arrives.
            marked_unread: A private flag that the next read clears.
            meta: The member's own. An object, whose top-level keys are set; null removes one.
            muted: Keeps the chat out of the badge, but for its mentions.
            pinned: A private flag, by which the inbox can be filtered.
            role: Not in a thread.
            visible_after: "Delete for me" up to this id.
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(
                operations.UPDATE_THREAD_MEMBER,
                (chat, root, user),
                query={"by": by},
                body={
                    "hidden": hidden,
                    "marked_unread": marked_unread,
                    "meta": meta,
                    "muted": muted,
                    "pinned": pinned,
                    "role": role,
                    "visible_after": visible_after,
                },
                options=options,
            )
        )

    async def verify_data(self, **options: Unpack[BasicOptions]) -> types.Verification:
        """Check the stored data.

        `POST /v1/admin/verify`. Recounts the counters and compares the copies of each shard, one
        shard at a time. What is wrong comes as `findings` in a 200. Needs the admin key.
        """
        return await self._call(Call(operations.VERIFY_DATA, options=options))
