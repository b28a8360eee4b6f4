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

        `PUT /v1/chats/{chat}/members/{user}`. Needs the app or admin key.

        Args:
            history: Whether the member sees what came before; true by default.
        """
        return await self._call(
            Call(operations.ADD_MEMBER, (chat, user), body={"history": history}, options=options)
        )

    async def add_reaction(
        self, chat: str, id: str | int, reaction: str, user: str, **options: Unpack[Options]
    ) -> None:
        """React to a message.

        `PUT /v1/chats/{chat}/messages/{id}/reactions/{reaction}/{user}`. Needs the app or admin
        key.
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
        """React to a message (in a thread)

        `PUT /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}/{user}`. Needs the
        app or admin key.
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
        """Add a member (in a thread)

        `PUT /v1/chats/{chat}/threads/{root}/members/{user}`. Needs the app or admin key.

        Args:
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
        """Ban a user, or block them in a direct chat.

        `PUT /v1/chats/{chat}/bans/{user}`. Needs the app or admin key.

        Args:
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

        `POST /v1/batch`. Needs the app or admin key.

        Args:
            requests: A list that is refused as soon as it is too long.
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
        """Refuse a source's new cart requests.

        `PUT /v1/admin/blocks/{source}`. Needs the admin key.

        Args:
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

        `PUT /v1/admin/blocks`. Needs the admin key.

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

        `POST /v1/orders/{order}/cancel`. Needs the app or admin key.
        """
        return await self._call(Call(operations.CANCEL_ORDER, (order,), options=options))

    async def cancel_request(self, id: str, **options: Unpack[Options]) -> types.Request:
        """Take a request out of its queue.

        `POST /v1/cart/requests/{id}/cancel`. Needs the app or admin key.
        """
        return await self._call(Call(operations.CANCEL_REQUEST, (id,), options=options))

    async def checkout_request(self, id: str, **options: Unpack[Options]) -> types.Request:
        """Turn a hold into a sale.

        `POST /v1/cart/requests/{id}/checkout`. Needs the app or admin key.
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
        """Take external requests to work on.

        `POST /v1/cart/claims`. Needs the app or admin key.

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
        """Clear history up to an id, for good.

        `DELETE /v1/chats/{chat}/messages`. Needs the app or admin key.
        """
        return await self._call(
            Call(operations.CLEAR_MESSAGES, (chat,), query={"up_to": up_to}, options=options)
        )

    async def clear_replies(
        self, chat: str, root: str | int, *, up_to: str | int, **options: Unpack[Options]
    ) -> None:
        """Clear history up to an id, for good (in a thread)

        `DELETE /v1/chats/{chat}/threads/{root}/messages`. Needs the app or admin key.
        """
        return await self._call(
            Call(operations.CLEAR_REPLIES, (chat, root), query={"up_to": up_to}, options=options)
        )

    async def confirm_order(self, order: str, **options: Unpack[Options]) -> types.Order:
        """Sell every line of an order.

        `POST /v1/orders/{order}/confirm`. Needs the app or admin key.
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

        `POST /v1/cart/requests`. Needs the app or admin key.

        Args:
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
        """Clear a group's history and remove its members.

        `DELETE /v1/chats/{chat}`. Needs the app or admin key.
        """
        return await self._call(Call(operations.DELETE_CHAT, (chat,), options=options))

    async def delete_item(self, item: str, **options: Unpack[Options]) -> None:
        """Delete an item; its past requests stay.

        `DELETE /v1/items/{item}`. Needs the app or admin key.
        """
        return await self._call(Call(operations.DELETE_ITEM, (item,), options=options))

    async def dismiss_conflict(self, id: str, **options: Unpack[BasicOptions]) -> None:
        """Dismiss a conflict.

        `DELETE /v1/admin/conflicts/{id}`. Needs the admin key.
        """
        return await self._call(Call(operations.DISMISS_CONFLICT, (id,), options=options))

    def download_backup(self, **options: Unpack[BasicOptions]) -> AsyncStream[bytes]:
        """Download a backup.

        `GET /v1/admin/backup`. Needs the admin key.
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

        `PATCH /v1/chats/{chat}/messages/{id}`. Needs the app or admin key.

        Args:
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
        """Edit a message (in a thread)

        `PATCH /v1/chats/{chat}/threads/{root}/messages/{id}`. Needs the app or admin key.

        Args:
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
        """Erase a user from chats, requests and orders.

        `DELETE /v1/users/{user}`. Needs the app or admin key.
        """
        return await self._call(Call(operations.ERASE_USER, (user,), options=options))

    async def extend_request(
        self, id: str, *, hold_seconds: float | Omit | None = OMIT, **options: Unpack[Options]
    ) -> types.Request:
        """Extend a hold.

        `POST /v1/cart/requests/{id}/extend`. Needs the app or admin key.

        Args:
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

        `POST /v1/admin/failover`. Needs the admin key.

        Args:
            force: Take over without the other datacenter. It has to be sent to the one that takes
                over.
        """
        return await self._call(
            Call(operations.FAIL_OVER, body={"force": force, "to": to}, options=options)
        )

    async def get_bots(self, **options: Unpack[BasicOptions]) -> types.Bots:
        """Get the sources that look like bots.

        `GET /v1/insights/bots`. Needs the read, app or admin key.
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

        `GET /v1/chats/{chat}`. Needs the read, app or admin key.

        Args:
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
        """Catch a device up on the messages.

        `GET /v1/chats/{chat}/changes`. Needs the read, app or admin key.

        Args:
            for_: Leaves out what is hidden from this member.
            include: `reactions`, `thread` or both, with a comma. A message is then listed again
                when those change.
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

        `GET /`.
        """
        return await self._call(Call(operations.GET_DASHBOARD, options=options))

    async def get_digest(self, **options: Unpack[BasicOptions]) -> types.Digest:
        """Get a hash of all replicated data.

        `GET /v1/admin/digest`. Needs the admin key.
        """
        return await self._call(Call(operations.GET_DIGEST, options=options))

    async def get_health(self, **options: Unpack[BasicOptions]) -> types.Health:
        """Is the proxy alive?

        `GET /healthz`.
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
        """Get an item, with its stock and queue.

        `GET /v1/items/{item}`. Needs the read, app or admin key.

        Args:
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
        """Get a member, with their unread count.

        `GET /v1/chats/{chat}/members/{user}`. Needs the read, app or admin key.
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

        `GET /v1/chats/{chat}/messages/{id}`. Needs the read, app or admin key.

        Args:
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

        `GET /metrics`. Needs the metrics, read, app or admin key.
        """
        return await self._call(Call(operations.GET_METRICS, options=options))

    async def get_openapi(self, **options: Unpack[BasicOptions]) -> dict[str, Any]:
        """Get this description.

        `GET /openapi.json`. Needs the read, app or admin key.
        """
        return await self._call(Call(operations.GET_OPENAPI, options=options))

    async def get_order(self, order: str, **options: Unpack[Options]) -> types.Order:
        """Get an order.

        `GET /v1/orders/{order}`. Needs the read, app or admin key.
        """
        return await self._call(Call(operations.GET_ORDER, (order,), options=options))

    async def get_peer_status(self, **options: Unpack[BasicOptions]) -> types.Status:
        """Get the state of the other datacenter.

        `GET /v1/admin/peer`. Needs the admin key.
        """
        return await self._call(Call(operations.GET_PEER_STATUS, options=options))

    async def get_readiness(
        self, *, for_: Literal["carts", None] | None = None, **options: Unpack[BasicOptions]
    ) -> types.Health:
        """Does every shard answer?

        `GET /readyz`.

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
        """Get a message (in a thread)

        `GET /v1/chats/{chat}/threads/{root}/messages/{id}`. Needs the read, app or admin key.

        Args:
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
        """Get a request, or wait for its outcome.

        `GET /v1/cart/requests/{id}`. Needs the read, app or admin key.

        Args:
            wait: The seconds, up to 30, to wait for an outcome or for work.
        """
        return await self._call(Call(operations.GET_REQUEST, (id,), options=options, wait=wait))

    async def get_status(self, **options: Unpack[BasicOptions]) -> types.Status:
        """Get the state of this datacenter.

        `GET /v1/admin/status`. Needs the admin key.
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
        """Catch a device up on the messages (in a thread)

        `GET /v1/chats/{chat}/threads/{root}/changes`. Needs the read, app or admin key.

        Args:
            for_: Leaves out what is hidden from this member.
            include: `reactions`, `thread` or both, with a comma. A message is then listed again
                when those change.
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
        """Get a member, with their unread count (in a thread)

        `GET /v1/chats/{chat}/threads/{root}/members/{user}`. Needs the read, app or admin key.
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
        """Get the busiest or most throttled keys.

        `GET /v1/insights/top`. Needs the read, app or admin key.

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
        """Get the cluster's throughput and latency.

        `GET /v1/insights/traffic`. Needs the read, app or admin key.

        Args:
            seconds: How far back to measure; 5 by default.
        """
        return await self._call(
            Call(operations.GET_TRAFFIC, query={"seconds": seconds}, options=options)
        )

    async def get_unread(self, user: str, **options: Unpack[Options]) -> types.Badge:
        """Get a user's badge.

        `GET /v1/users/{user}/unread`. Needs the read, app or admin key.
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
        """Catch a device up on all of a user's chats.

        `GET /v1/users/{user}/changes`. Needs the read, app or admin key.

        Args:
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

        `GET /v1/chats/{chat}/bans`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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

        `GET /v1/admin/blocks`. Needs the admin key.

        Args:
            cursor: The `next` of the previous page.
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
        """Get a user's held requests.

        `GET /v1/users/{user}/cart`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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

        `GET /v1/chats`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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
        """List what merges could not settle.

        `GET /v1/admin/conflicts`. Needs the admin key.

        Args:
            cursor: The `next` of the previous page.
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
        """Get a user's inbox, newest first.

        `GET /v1/users/{user}/chats`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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

        `GET /v1/items`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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

        `GET /v1/chats/{chat}/members`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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
        """Get a page of messages.

        `GET /v1/chats/{chat}/messages`. Needs the read, app or admin key.

        Args:
            after: Only ids above this, starting at the oldest.
            around: Puts this id in the middle. Not with `before` or `after`.
            before: Only ids below this.
            for_: Leaves out what is hidden from this member.
            include: Any of `read_by`, `unsent`, `reactions` and `thread`, with commas.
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

        `GET /v1/chats/{chat}/pins`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
            for_: Leaves out what is hidden from this member.
            include: `reactions`, `thread` or both, with a comma.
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
        """List who has a reaction on a message.

        `GET /v1/chats/{chat}/messages/{id}/reactions/{reaction}`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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

        `GET /v1/chats/{chat}/messages/{id}/readers`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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
        """List whom to notify of a message.

        `GET /v1/chats/{chat}/messages/{id}/recipients`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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
        """Get a page of messages (in a thread)

        `GET /v1/chats/{chat}/threads/{root}/messages`. Needs the read, app or admin key.

        Args:
            after: Only ids above this, starting at the oldest.
            around: Puts this id in the middle. Not with `before` or `after`.
            before: Only ids below this.
            for_: Leaves out what is hidden from this member.
            include: Any of `read_by`, `unsent`, `reactions` and `thread`, with commas.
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
        """List who has a reaction on a message (in a thread)

        `GET /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}`. Needs the read,
        app or admin key.

        Args:
            cursor: The `next` of the previous page.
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
        """List who has read a message (in a thread)

        `GET /v1/chats/{chat}/threads/{root}/messages/{id}/readers`. Needs the read, app or admin
        key.

        Args:
            cursor: The `next` of the previous page.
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
        """List whom to notify of a message (in a thread)

        `GET /v1/chats/{chat}/threads/{root}/messages/{id}/recipients`. Needs the read, app or admin
        key.

        Args:
            cursor: The `next` of the previous page.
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
        """List an item's requests, or all with an unfinished status.

        `GET /v1/cart/requests`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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
        """List members (in a thread)

        `GET /v1/chats/{chat}/threads/{root}/members`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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

        `GET /v1/users/{user}/messages`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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
        """List a user's requests, oldest first.

        `GET /v1/users/{user}/requests`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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
        """Get the threads that a user follows, newest first.

        `GET /v1/users/{user}/threads`. Needs the read, app or admin key.

        Args:
            cursor: The `next` of the previous page.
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

        `POST /v1/chats/{chat}/read`. Needs the app or admin key.

        Args:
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
        """Mark messages read (in a thread)

        `POST /v1/chats/{chat}/threads/{root}/read`. Needs the app or admin key.

        Args:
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
        """Begin moving a replica to another node.

        `POST /v1/admin/moves`. Needs the admin key.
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

        `PUT /v1/chats/{chat}/pins/{id}`. Needs the app or admin key.

        Args:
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
        """Create a group, add members or change a chat's settings.

        `PUT /v1/chats/{chat}`. Needs the app or admin key.

        Args:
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
        """Create an item or change its terms.

        `PUT /v1/items/{item}`. Needs the app or admin key.

        Args:
            limit_per_user: Null is no limit.
            max_queue_per_user: How many of one user's requests may be queued. Null is no limit.
            meta: Null removes it.
            on_hand: What the warehouse counts, in place of `stock`, which becomes this and what has
                shipped.
            opens_at: Before this, no request starts. Null opens the item.
            rate: Requests started a second. Null is on demand, and zero a pause.
            stock: All that was ever supplied.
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
        """Reserve held requests as one order.

        `PUT /v1/orders/{order}`. Needs the app or admin key.

        Args:
            requests: The ids of that user's held requests, each once; at least one.
            confirm: Sells the lines at once, with no reservation in between.
            hold_seconds: How long it stays reserved; 900 by default.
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
        """Read a shard's rows, for `kidoku backup --follow`

        `GET /v1/admin/backup/base`. Needs the admin key.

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
        """Read a shard's log, for `kidoku backup --follow`

        `GET /v1/admin/backup/log`. Needs the admin key.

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

        `POST /v1/cart/requests/{id}/release`. Needs the app or admin key.
        """
        return await self._call(Call(operations.RELEASE_REQUEST, (id,), options=options))

    async def remove_member(
        self, chat: str, user: str, *, by: str | None = None, **options: Unpack[Options]
    ) -> None:
        """Remove a member.

        `DELETE /v1/chats/{chat}/members/{user}`. Needs the app or admin key.

        Args:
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

        `DELETE /v1/chats/{chat}/messages/{id}/reactions/{reaction}/{user}`. Needs the app or admin
        key.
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
        """Remove a reaction (in a thread)

        `DELETE /v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}/{user}`. Needs
        the app or admin key.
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
        """Remove a member (in a thread)

        `DELETE /v1/chats/{chat}/threads/{root}/members/{user}`. Needs the app or admin key.

        Args:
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

        `POST /v1/items/{item}/restock`. Needs the app or admin key.

        Args:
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
        """One step of `kidoku restore`

        `POST /v1/admin/restore`. Needs the admin key.

        Args:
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

        `POST /v1/cart/requests/{id}/return`. Needs the app or admin key.

        Args:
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

        `POST /v1/admin/drill`. Needs the admin key.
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

        `POST /v1/chats/{chat}/messages`. Needs the app or admin key.

        Args:
            expires_in_seconds: Kidoku unsends it after this long.
            id: By default Kidoku assigns one. Sending under the same id again is a repeat.
            imported: History from another store: the sender need not be a member, and there is no
                event.
            mention_all: Mentions every member but the sender, the muted too; in a thread, every
                follower.
            mentions: A list that is refused as soon as it is too long.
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
        """Send a message (in a thread)

        `POST /v1/chats/{chat}/threads/{root}/messages`. Needs the app or admin key.

        Args:
            expires_in_seconds: Kidoku unsends it after this long.
            id: By default Kidoku assigns one. Sending under the same id again is a repeat.
            imported: History from another store: the sender need not be a member, and there is no
                event.
            mention_all: Mentions every member but the sender, the muted too; in a thread, every
                follower.
            mentions: A list that is refused as soon as it is too long.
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

        `PUT /v1/admin/link`. Needs the admin key.

        Args:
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
        """Set how many replicas this datacenter keeps.

        `PUT /v1/admin/replicas`. Needs the admin key.

        Args:
            count: 1 or 3.
        """
        return await self._call(
            Call(operations.SET_REPLICAS, body={"count": count}, options=options)
        )

    async def set_shards(self, *, count: int, **options: Unpack[BasicOptions]) -> types.Status:
        """Split shards until there are so many.

        `PUT /v1/admin/shards`. Needs the admin key.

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

        `POST /v1/cart/requests/{id}/ship`. Needs the app or admin key.

        Args:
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

        `POST /v1/cart/requests/{id}/transitions`. Needs the app or admin key.

        Args:
            claim: What the claim, or the move to `is_requested`, returned.
            lease_seconds: With `is_requested`; 30 by default.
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

        `DELETE /v1/chats/{chat}/bans/{user}`. Needs the app or admin key.

        Args:
            by: The user who asks for this. Kidoku then checks their right to it; otherwise the
                caller is trusted.
        """
        return await self._call(
            Call(operations.UNBAN_USER, (chat, user), query={"by": by}, options=options)
        )

    async def unblock_source(self, source: str, **options: Unpack[BasicOptions]) -> None:
        """Lift a block.

        `DELETE /v1/admin/blocks/{source}`. Needs the admin key.
        """
        return await self._call(Call(operations.UNBLOCK_SOURCE, (source,), options=options))

    async def unblock_source_by_query(
        self, *, source: str, **options: Unpack[BasicOptions]
    ) -> None:
        """Lift the block on a source that a path cannot name.

        `DELETE /v1/admin/blocks`. Needs the admin key.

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

        `DELETE /v1/chats/{chat}/pins/{id}`. Needs the app or admin key.

        Args:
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

        `DELETE /v1/chats/{chat}/messages/{id}`. Needs the app or admin key.

        Args:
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
        """Unsend a message (in a thread)

        `DELETE /v1/chats/{chat}/threads/{root}/messages/{id}`. Needs the app or admin key.

        Args:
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
        """Set or remove keys of a chat's meta.

        `PATCH /v1/chats/{chat}`. Needs the app or admin key.

        Args:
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
        """Change a member's own settings, or their role.

        `PATCH /v1/chats/{chat}/members/{user}`. Needs the app or admin key.

        Args:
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

        `PATCH /v1/cart/requests/{id}`. Needs the app or admin key.

        Args:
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
        """Change a member's own settings, or their role (in a thread)

        `PATCH /v1/chats/{chat}/threads/{root}/members/{user}`. Needs the app or admin key.

        Args:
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
        """Recount counters and compare copies.

        `POST /v1/admin/verify`. Needs the admin key.
        """
        return await self._call(Call(operations.VERIFY_DATA, options=options))
