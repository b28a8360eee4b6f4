// Generated from `kidoku openapi` by `npm run generate`. Do not edit.

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        BackupStatus: {
            /** @description Whether `kidoku backup --follow` has read from this datacenter in the last 30 seconds. */
            following: boolean;
            /**
             * @description Writes older than this can be restored from its folder. Null until it has a base, and if no
             *     follower has called since the shards' leaders started.
             */
            lag_seconds: components["schemas"]["Seconds"] | null;
        };
        /** @description A user's unread counts over all their chats. */
        Badge: {
            /**
             * Format: uint64
             * @description Chats that are not muted and have unread messages or are marked unread.
             */
            chats: number;
            /**
             * Format: uint64
             * @description Unread mentions, in muted chats too.
             */
            mentions: number;
            /**
             * Format: uint64
             * @description Likewise, the threads that the user follows. They add to nothing else.
             */
            threads: number;
            /**
             * Format: uint64
             * @description Unread messages, in chats that are not muted.
             */
            unread: number;
        };
        /** @description A user who is kept out of a chat. */
        Ban: {
            /** @description Null if it lasts until it is lifted. */
            until: components["schemas"]["Time"] | null;
            /** @description Who is banned. */
            user: components["schemas"]["User"];
        };
        /** @description One page of a list. */
        Bans: {
            /** @description This page's rows. */
            bans: components["schemas"]["Ban"][];
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
        };
        Batch: {
            /** @description The calls, in order. */
            requests: components["schemas"]["BatchRequest"][];
        };
        /** @description One call of a batch. */
        BatchRequest: {
            /** @description What the route takes as its body. */
            body?: unknown;
            /** @description Added to the batch's own, of which `Idempotency-Key` is not passed on. */
            headers?: {
                [key: string]: string;
            } | null;
            /** @description Such as `POST`. */
            method: string;
            /** @description With its query string. */
            path: string;
        };
        /** @description The reply to one call of a batch. */
        BatchResponse: {
            /** @description Its reply or its `Problem`; null if it has none. */
            body: components["schemas"]["Json"] | null;
            /** @description Absent if there are none. */
            headers?: components["schemas"]["BatchResponseHeaders"] | null;
            /**
             * Format: uint16
             * @description The HTTP status that the call would have got alone.
             */
            status: number;
        };
        /** @description Those of a call's headers that its body does not repeat. */
        BatchResponseHeaders: {
            /** @description Of a chat or an item, for `If-Match`. */
            ETag?: string | null;
            /** @description `stale`, if the call's own `Prefer` asked for that and it applied. */
            "Preference-Applied"?: string | null;
        };
        BatchResponses: {
            /** @description One for each call, in the same order. */
            responses: components["schemas"]["BatchResponse"][];
        };
        /** @description A source whose new cart requests are refused. */
        Block: {
            /** @description A `Kidoku-Source`, or a user. */
            source: components["schemas"]["Name"];
            /** @description Null if the block lasts until it is lifted. */
            until: components["schemas"]["Time"] | null;
        };
        /** @description One page of a list. */
        Blocks: {
            /** @description This page's rows. */
            blocks: components["schemas"]["Block"][];
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
        };
        Bot: {
            /** @description Whether its new cart requests are turned away. */
            blocked: boolean;
            /** @description The items that it asks for most. */
            items: components["schemas"]["Name"][];
            /**
             * Format: uint64
             * @description New cart requests in the last minute.
             */
            per_minute: number;
            /** @description What its calls send as `Kidoku-Source`, or else their user. */
            source: components["schemas"]["Name"];
        };
        Bots: {
            /** @description The proxies that did not answer, whose calls are missing from the figures. */
            silent: string[];
            /** @description Busiest first. */
            sources: components["schemas"]["Bot"][];
        };
        /** @description One page of a list. */
        Cart: {
            /** @description This page's rows. */
            lines: components["schemas"]["CartLine"][];
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
        };
        /** @description Something that happened to a request, or to an item's stock. */
        CartEvent: {
            /** @description When it happened. It is the same if the event is delivered again. */
            at: components["schemas"]["Time"];
            /** @description The item that it is about. */
            item: components["schemas"]["Name"];
            /** @description The order that the request was sold under. */
            order?: components["schemas"]["Name"] | null;
            /** @description The datacenter that took the write. */
            origin: string;
            /**
             * Format: uint64
             * @description The request's; but in `shipped` and `returned`, that of the move.
             */
            quantity?: number | null;
            /** @description The request that it happened to; absent for `stock`. */
            request?: components["schemas"]["Id"] | null;
            /**
             * Format: uint64
             * @description In `stock`, the item's new stock.
             */
            stock?: number | null;
            /** @description A read sent with this as `Kidoku-Token` sees the write. */
            token: string;
            /** @description What happened. */
            type: components["schemas"]["CartEventKind"];
            /** @description Whose request it is; absent for `stock`. */
            user?: components["schemas"]["User"] | null;
        };
        /**
         * @description What happened to a request, or to an item's stock.
         *
         *     `changed`: Its quantity.
         *
         *     `succeeded`: Of an external request; one that takes stock is `held`.
         *
         *     `stock`: Of an item, rather than of a request.
         * @enum {string}
         */
        CartEventKind: "queued" | "held" | "failed" | "timed_out" | "in_doubt" | "sold" | "released" | "expired" | "shipped" | "returned" | "changed" | "succeeded" | "stock";
        /** @description A held request, in its user's cart. */
        CartLine: {
            /** @description When the hold ends by itself. */
            expires_at: components["schemas"]["Time"];
            /** @description What is held. */
            item: components["schemas"]["Name"];
            /** @description The order that has it. */
            order?: components["schemas"]["Name"] | null;
            /**
             * Format: uint64
             * @description How many units.
             */
            quantity: number;
            /** @description The request that holds the units. */
            request: components["schemas"]["Id"];
        };
        /** @description How safe cart writes are. */
        CartStatus: {
            /** @description Whether this datacenter decides the carts of every shard. */
            deciding: boolean;
            /** @description Whether the standby holds every cart write that was acknowledged or shown. */
            in_sync: boolean;
            /** @description `up` if every shard reaches it, else `down`; `none` without automatic failover. */
            witness: components["schemas"]["WitnessHealth"];
        };
        /** @description One step that brings a device's copy of a chat up to date. */
        Change: components["schemas"]["MessageChange"] | components["schemas"]["UnsentChange"] | components["schemas"]["MergedChange"] | components["schemas"]["ClearedChange"];
        /** @description What a device lacks of one chat. */
        Changes: {
            /** @description To be applied in order. */
            changes: components["schemas"]["Change"][];
            /** @description The `since` of the next call for this chat's changes. */
            cursor: string;
            /** @description Whether to call again at once, with `cursor`. */
            has_more: boolean;
        };
        /** @description A group or a direct chat. */
        Chat: {
            /** @description Its name. */
            chat: components["schemas"]["ChatName"];
            /** @description The role of every member who has none of their own. */
            default_role: components["schemas"]["Role"];
            /** @description Its newest message; null if it has none. */
            last_message: components["schemas"]["Message"] | null;
            /**
             * Format: uint64
             * @description How many members it has.
             */
            member_count: number;
            /**
             * Format: uint64
             * @description Not counting unsent or cleared ones.
             */
            message_count: number;
            /** @description Your own data, such as a title. */
            meta: components["schemas"]["Json"] | null;
            /** @description Zero keeps messages forever. */
            retention_seconds: components["schemas"]["Seconds"];
        };
        /** @description Something happened in a chat itself. */
        ChatEvent: {
            /** @description Where it happened. */
            chat: components["schemas"]["ChatName"];
            /** @description The message; for `read`, how far the user has read. */
            id?: components["schemas"]["MessageId"] | null;
            /** @description For `merged`: the message that `id` gave way to. */
            into?: components["schemas"]["MessageId"] | null;
            /** @description For `message`: it mentions everyone but its sender. */
            mention_all?: boolean;
            /** @description For `message` and `edited`: the users that it names. */
            mentions?: components["schemas"]["User"][];
            /** @description The datacenter that took the write. */
            origin: string;
            /** @description For `reacted` and `unreacted`: its name. */
            reaction?: components["schemas"]["Name"] | null;
            /** @description For `read`: whether others may see it. */
            receipt?: boolean | null;
            /** @description For `message`: it never counts as unread. */
            silent?: boolean;
            /** @description A read sent with this as `Kidoku-Token` sees the write. */
            token: string;
            /** @description What happened. */
            type: components["schemas"]["EventKind"];
            /** @description For `cleared`: what went lies at or below this id, and nothing that stays does. */
            up_to?: components["schemas"]["MessageId"] | null;
            /** @description Who sent, read, reacted, joined or left, or whom the change is about. */
            user?: components["schemas"]["User"] | null;
        };
        /**
         * @description A direct chat's two names are sorted, so that either spelling is the same chat. A thread has its
         *     parent's text, slot and topic, so the two live in one shard and outdate each other's answers.
         */
        ChatName: string;
        /** @description With `messages`, it also has the first of the chat's own changes. */
        ChatUserChange: {
            /** @description To be applied in order. */
            changes?: components["schemas"]["Change"][];
            /** @description The chat that has changed. */
            chat: components["schemas"]["ChatName"];
            /** @description The `since` of the next call for this chat's changes. */
            cursor?: string;
            /** @description Whether to call again at once, with `cursor`. */
            has_more?: boolean;
            /** @description Its inbox row as it is now, also if it is hidden. */
            row: components["schemas"]["InboxRow"];
            /**
             * @description Always `chat`.
             * @constant
             */
            type: "chat";
        };
        /** @description One page of a list. */
        Chats: {
            /** @description This page's rows. */
            chats: components["schemas"]["Chat"][];
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
        };
        Claims: {
            /** @description Each with its `claim`. */
            requests: components["schemas"]["Request"][];
        };
        /** @description Drop the messages up to `up_to`. Without it, drop the copy of this chat and page again. */
        ClearedChange: {
            /**
             * @description Always `cleared`.
             * @constant
             */
            type: "cleared";
            /** @description The highest id to drop. */
            up_to?: components["schemas"]["MessageId"] | null;
        };
        /** @description What is wrong with the clocks of the cluster, in either datacenter. */
        ClockStatus: {
            /** @description Those that are off by more than `clock.max_skew`. */
            skewed: components["schemas"]["SkewedClock"][];
            /** @description Why no time is trusted, which stops deleting by age. Otherwise null. */
            unsettled: string | null;
        };
        /**
         * @description The stable name of a refusal.
         * @enum {string}
         */
        Code: "invalid_request" | "unauthorized" | "forbidden" | "not_a_member" | "not_found" | "chat_not_found" | "message_not_found" | "item_not_found" | "request_not_found" | "method_not_allowed" | "request_timeout" | "id_taken" | "stock_in_use" | "invalid_transition" | "conflict" | "message_unsent" | "cursor_expired" | "too_large" | "idempotency_key_reused" | "throttled" | "unavailable" | "token_not_reached" | "peer_unreachable" | "home_unreachable" | "unsupported_encoding" | "banned" | "precondition_failed" | "order_not_found" | "lines_not_held" | "out_of_stock" | "limit_reached" | "not_open";
        /** @description Something that a merge of the two datacenters could not settle without loss. */
        Conflict: components["schemas"]["MessageIdConflict"] | components["schemas"]["RequestRanTwiceConflict"] | components["schemas"]["RequestSettledTwiceConflict"] | components["schemas"]["StockOverwrittenConflict"] | components["schemas"]["OversoldConflict"] | components["schemas"]["OrderIncompleteConflict"];
        /** @description One page of a list. */
        Conflicts: {
            /** @description This page's rows. */
            conflicts: components["schemas"]["Conflict"][];
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
        };
        /** @description One page of users, with their total. */
        CountedUsers: {
            /**
             * Format: uint64
             * @description How many there are over all pages.
             */
            count: number;
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
            /** @description This page's rows. */
            users: components["schemas"]["User"][];
        };
        /** @description Opens a stream, and comes again after 15 quiet seconds. Its `id` is a place to resume from. */
        CursorEvent: {
            /**
             * @description Always `cursor`.
             * @constant
             */
            type: "cursor";
        };
        Delta: number;
        Digest: {
            /** @description Equal in both datacenters once each has confirmed all of the other's writes. */
            digest: string;
        };
        /** @enum {string} */
        Dimension: "chat" | "item" | "user" | "source";
        /** @description How a drill went. */
        DrillReport: {
            /** @description Whether every step was completed, and lost nothing. */
            passed: boolean;
            /** @description In the order in which they ran. */
            steps: components["schemas"]["DrillStep"][];
        };
        DrillStep: {
            /** @description Why the step could not be completed. */
            error?: string | null;
            /**
             * Format: uint64
             * @description Probe writes that were acknowledged and then not found.
             */
            lost: number;
            /** @description What was done. */
            name: string;
            /** @description How long it took. */
            seconds: components["schemas"]["Seconds"];
        };
        /**
         * @description What becomes of a request that comes before its item opens.
         *
         *     `in_order`: It queues in the order that it came.
         *
         *     `shuffle`: It gets a random place among the early ones.
         *
         *     `refuse`: 409 `not_open`.
         * @enum {string}
         */
        Early: "in_order" | "shuffle" | "refuse";
        EditMessage: {
            /** @description Needed unless `mentions` is given. */
            body?: components["schemas"]["Json"] | null;
            /** @description Replaces them. */
            mentions?: components["schemas"]["User"][] | null;
        };
        /** @description Something that happened in a chat, or in one of its threads. */
        Event: components["schemas"]["ThreadEvent"] | components["schemas"]["ChatEvent"];
        /**
         * @description What happened in a chat.
         * @enum {string}
         */
        EventKind: "message" | "edited" | "unsent" | "merged" | "read" | "joined" | "left" | "cleared" | "chat_updated" | "member_updated" | "reacted" | "unreacted" | "pinned" | "unpinned" | "banned" | "unbanned";
        /**
         * @description Who carries a request out.
         *
         *     `stock`: Kidoku takes the stock itself.
         *
         *     `external`: The caller's own system does, through workers.
         * @enum {string}
         */
        Executor: "stock" | "external";
        Extension: {
            /** @description From now; by default, the item's. */
            hold_seconds?: components["schemas"]["Seconds"] | null;
        };
        Failover: {
            /** @description Take over without the other datacenter. It has to be sent to the one that takes over. */
            force?: boolean | null;
            /** @description The datacenter that is to be the cart home. */
            to: string;
        };
        Health: {
            /** @description Always true: a proxy that is not well answers with an error. */
            ok: boolean;
        };
        /**
         * @description What became of the stock that a request took.
         * @enum {string}
         */
        Hold: "held" | "expired" | "released" | "sold" | "returned";
        Id: string;
        Inbox: {
            /** @description This page's rows, newest first. */
            chats: components["schemas"]["InboxRow"][];
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
        };
        /** @description A member, with what a list of chats shows of their chat. */
        InboxRow: {
            /** @description The chat that they are in. */
            chat: components["schemas"]["ChatName"];
            /** @description The chat's `meta`; of a thread, its parent's. */
            chat_meta: components["schemas"]["Json"] | null;
            /** @description For the chat's `changes`. */
            cursor: string;
            /** @description Left out of the inbox and the badge. */
            hidden: boolean;
            /** @description The newest message that the user can see; null if there is none. */
            last_message: components["schemas"]["Message"] | null;
            /** @description They have flagged the chat to come back to. */
            marked_unread: boolean;
            /**
             * Format: uint64
             * @description How many members the chat has.
             */
            member_count: number;
            /**
             * Format: uint64
             * @description The unread messages that name this user.
             */
            mentions: number;
            /** @description The member's own, such as a draft or a folder. */
            meta: components["schemas"]["Json"] | null;
            /** @description Only mentions reach their badge and their pushes. */
            muted: boolean;
            /** @description The member's own flag, by which their inbox can be filtered. */
            pinned: boolean;
            /** @description How far they have read; null until they have. */
            read_up_to: components["schemas"]["MessageId"] | null;
            /** @description How far the other members are told that this user has read. */
            receipt_up_to: components["schemas"]["MessageId"] | null;
            /** @description Their own, or else the chat's `default_role`. In a thread, that in its parent. */
            role: components["schemas"]["Role"];
            /** @description Of a thread's follower, the message that the thread is under. */
            root?: components["schemas"]["MessageId"] | null;
            /**
             * Format: uint64
             * @description Others' messages that this user has not read, but for silent and unsent ones.
             */
            unread: number;
            /** @description Who it is. */
            user: components["schemas"]["User"];
            /** @description Opaque. It changes whenever the chat does for this user, and with no other chat. */
            version: string;
            /** @description This user's pages leave out messages up to here. */
            visible_after: components["schemas"]["MessageId"] | null;
        };
        /** @description Something on sale: its terms, its stock and its queue. */
        Item: {
            /**
             * Format: uint64
             * @description What can still be taken: `stock` less `held` and `sold`.
             */
            available: number;
            /** @description What becomes of requests that come before `opens_at`. */
            early: components["schemas"]["Early"];
            /** @description Who runs its requests. */
            executor: components["schemas"]["Executor"];
            /**
             * Format: uint64
             * @description In carts, until checkout, release or expiry.
             */
            held: number;
            /** @description How long a new hold lasts. */
            hold_seconds: components["schemas"]["Seconds"];
            /** @description Its name. */
            item: components["schemas"]["Name"];
            /** @description The lane that a new request would take. */
            lane: components["schemas"]["Lane"];
            /**
             * Format: uint64
             * @description The most that one user may hold and have bought; null for no limit.
             */
            limit_per_user: number | null;
            /**
             * Format: uint64
             * @description With this many queued, a further request gets 429.
             */
            max_queue: number;
            /**
             * Format: uint64
             * @description With this many of theirs queued, a user's further request gets 429.
             */
            max_queue_per_user: number | null;
            /** @description Your own data. */
            meta: components["schemas"]["Json"] | null;
            /**
             * Format: uint64
             * @description `stock` less `shipped`: what a warehouse would count.
             */
            on_hand: number;
            /** @description Before this, no request starts. */
            opens_at: components["schemas"]["Time"] | null;
            /**
             * Format: uint64
             * @description Held or sold beyond `stock`, after a short count or a forced failover.
             */
            oversold: number;
            /** @description Whether its requests use the `hot` lane. */
            popular: components["schemas"]["Popularity"];
            /**
             * Format: uint64
             * @description Requests that wait to start.
             */
            queued: number;
            /** @description Requests started a second; null is on demand. */
            rate: components["schemas"]["Rate"] | null;
            /**
             * Format: uint64
             * @description The sold units that are out of the building.
             */
            shipped: number;
            /**
             * Format: uint64
             * @description Less what was returned.
             */
            sold: number;
            /**
             * Format: uint64
             * @description All that was ever supplied.
             */
            stock: number;
            /** @description What becomes of queued requests once nothing is available. */
            when_sold_out: components["schemas"]["WhenSoldOut"];
        };
        /** @description One page of a list. */
        Items: {
            /** @description This page's rows. */
            items: components["schemas"]["Item"][];
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
        };
        /** @description Any JSON value of at most 64 KiB, returned as it was sent, but with U+FFFD for a lone surrogate. */
        Json: unknown;
        /**
         * @description Popular items queue apart, so that no rush on them delays the rest.
         *     Popular items queue in the `hot` lane, so that their backlog delays no other item.
         * @enum {string}
         */
        Lane: "normal" | "hot";
        /** @description The user is no longer in it. */
        LeftUserChange: {
            /** @description The chat to drop. */
            chat: components["schemas"]["ChatName"];
            /**
             * @description Always `left`.
             * @constant
             */
            type: "left";
        };
        /** @description The most rows to return; for a list, 50 by default. */
        Limit: number;
        /**
         * @description The link to the other datacenter: `none` if there is only one, and `cut` if that was asked for
         *     here.
         * @enum {string}
         */
        LinkHealth: "none" | "up" | "down" | "cut";
        LinkStatus: {
            /** @description The age of the oldest write that the other datacenter has not confirmed. */
            lag_seconds: components["schemas"]["Seconds"];
            /**
             * Format: uint64
             * @description How many such writes there are, in the shards that have a leader.
             */
            pending: number;
            /** @description Whether writes can cross it. */
            state: components["schemas"]["LinkHealth"];
        };
        MarkRead: {
            /** @description Whether senders see that this user has read; true by default. */
            receipt?: boolean | null;
            /** @description By default, the newest message. */
            up_to?: components["schemas"]["MessageId"] | null;
            /** @description Who has read. */
            user: components["schemas"]["User"];
        };
        /** @description A user's place in a chat or a thread: how far they have read, and their own settings. */
        Member: {
            /** @description The chat that they are in. */
            chat: components["schemas"]["ChatName"];
            /** @description Left out of the inbox and the badge. */
            hidden: boolean;
            /** @description They have flagged the chat to come back to. */
            marked_unread: boolean;
            /**
             * Format: uint64
             * @description The unread messages that name this user.
             */
            mentions: number;
            /** @description The member's own, such as a draft or a folder. */
            meta: components["schemas"]["Json"] | null;
            /** @description Only mentions reach their badge and their pushes. */
            muted: boolean;
            /** @description The member's own flag, by which their inbox can be filtered. */
            pinned: boolean;
            /** @description How far they have read; null until they have. */
            read_up_to: components["schemas"]["MessageId"] | null;
            /** @description How far the other members are told that this user has read. */
            receipt_up_to: components["schemas"]["MessageId"] | null;
            /** @description Their own, or else the chat's `default_role`. In a thread, that in its parent. */
            role: components["schemas"]["Role"];
            /** @description Of a thread's follower, the message that the thread is under. */
            root?: components["schemas"]["MessageId"] | null;
            /**
             * Format: uint64
             * @description Others' messages that this user has not read, but for silent and unsent ones.
             */
            unread: number;
            /** @description Who it is. */
            user: components["schemas"]["User"];
            /** @description This user's pages leave out messages up to here. */
            visible_after: components["schemas"]["MessageId"] | null;
        };
        /** @description One page of a list. */
        Members: {
            /** @description This page's rows. */
            members: components["schemas"]["Member"][];
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
        };
        /** @description It gave way to another message, sent under the same key in the other datacenter. */
        MergedChange: {
            /** @description The message to drop. */
            id: components["schemas"]["MessageId"];
            /** @description The message that stands for both. */
            into: components["schemas"]["MessageId"];
            /**
             * @description Always `merged`.
             * @constant
             */
            type: "merged";
        };
        /** @description A message in a chat, or a reply in a thread. */
        Message: {
            /** @description Null if it was sent without one, or unsent. */
            body: components["schemas"]["Json"] | null;
            /** @description The chat that it is in. */
            chat: components["schemas"]["ChatName"];
            /** @description When it was last edited; absent if never. */
            edited_at?: components["schemas"]["Time"] | null;
            /** @description When Kidoku unsends it. */
            expires_at?: components["schemas"]["Time"] | null;
            /** @description It orders the messages of its chat or thread. */
            id: components["schemas"]["MessageId"];
            /** @description The `Idempotency-Key` that it was sent with. */
            key?: components["schemas"]["Name"] | null;
            /** @description It mentions every member but its sender. */
            mention_all?: boolean;
            /** @description The users that it names; absent if none. */
            mentions?: components["schemas"]["User"][];
            /** @description In byte order; with `include=reactions`. */
            reactions?: components["schemas"]["Reaction"][] | null;
            /**
             * Format: uint64
             * @description The users, sender aside, whose receipts cover it; with `include=read_by`.
             */
            read_by?: number | null;
            /** @description Of a reply in a thread, the message that the thread is under. */
            root?: components["schemas"]["MessageId"] | null;
            /** @description Who sent it. */
            sender: components["schemas"]["User"];
            /** @description When it was sent, or the time that its sender gave. */
            sent_at: components["schemas"]["Time"];
            /** @description It counts as unread for nobody. */
            silent?: boolean;
            /** @description With `include=thread`, if it has replies. */
            thread?: components["schemas"]["Thread"] | null;
            /** @description With `include=unsent`: it was removed, and only marks its place. */
            unsent?: boolean;
        };
        /** @description New or edited. */
        MessageChange: {
            /** @description The message to add or replace. */
            id: components["schemas"]["MessageId"];
            /** @description As it is now. */
            message: components["schemas"]["Message"];
            /**
             * @description Always `message`.
             * @constant
             */
            type: "message";
        };
        /** @description An integer from 1 to 2^63-1. Also accepted as a number. */
        MessageId: string;
        /** @description Two different messages were sent under one id or key. `message` gave way to `kept`. */
        MessageIdConflict: {
            /** @description The same in both datacenters. */
            id: components["schemas"]["Id"];
            /** @description The id of the message that stands. */
            kept: components["schemas"]["MessageId"];
            /**
             * @description Always `message_id`.
             * @constant
             */
            kind: "message_id";
            /** @description The message that was dropped. */
            message: components["schemas"]["Message"];
        };
        /** @description A stretch of a chat's history. */
        MessagePage: {
            /** @description For `changes`, to learn what happens after this page was read. */
            cursor: string;
            /** @description Whether there are messages after this page, also past `before`. */
            has_newer: boolean;
            /** @description Whether there are messages before this page, also past `after`. */
            has_older: boolean;
            /** @description In ascending id order. */
            messages: components["schemas"]["Message"][];
        };
        /** @description One page of a list. */
        Messages: {
            /** @description This page's rows. */
            messages: components["schemas"]["Message"][];
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
        };
        /** @enum {string} */
        Metric: "requests" | "throttled";
        Minute: {
            /**
             * Format: uint64
             * @description The key's calls in it.
             */
            count: number;
            /** @description When it began. */
            minute: components["schemas"]["Time"];
        };
        /**
         * @description What two processes disagree on. Later releases may add to these.
         *
         *     `shape`: The cluster's id, its datacenters or its number of shards.
         *
         *     `identity`: One of them is not in the other's file, or not as the process that it runs as.
         * @enum {string}
         */
        MismatchKind: "protocol" | "shape" | "identity";
        /** @description 1 to 255 bytes of UTF-8. An integer is taken as its decimal string. */
        Name: string;
        NewClaim: {
            /** @description By default both, turn by turn. */
            lane?: components["schemas"]["Lane"] | null;
            /** @description After this long without a report, a request is in doubt; 30 by default. */
            lease_seconds?: components["schemas"]["Seconds"] | null;
            /** @description One by default. */
            limit?: components["schemas"]["Limit"] | null;
        };
        NewRequest: {
            /** @description What they ask for. */
            item: components["schemas"]["Name"];
            /** @description Your own data, which is kept with the request and shown to its worker. */
            meta?: components["schemas"]["Json"] | null;
            /** @description At least one, which is the default. */
            quantity?: components["schemas"]["Units"] | null;
            /** @description How long it may wait in the queue; 10 by default. */
            timeout_seconds?: components["schemas"]["Seconds"] | null;
            /** @description Who is buying. */
            user: components["schemas"]["User"];
        };
        NewTransition: {
            /** @description What the claim, or the move to `is_requested`, returned. */
            claim?: string | null;
            /** @description With `is_requested`; 30 by default. */
            lease_seconds?: components["schemas"]["Seconds"] | null;
            /** @description Why it failed, as a short name. */
            reason?: components["schemas"]["Name"] | null;
            /** @description What came of the work: any JSON, of up to 64 KiB. */
            result?: components["schemas"]["Json"] | null;
            /** @description The status to move to. */
            to: components["schemas"]["RequestStatus"];
        };
        /** @description Several of one user's held requests, which are sold all or none. */
        Order: {
            /** @description When it was reserved. */
            created_at: components["schemas"]["Time"];
            /** @description When it ends, or would have, unless it is confirmed or cancelled first. */
            expires_at: components["schemas"]["Time"];
            /** @description Your own data, as it was given. */
            meta: components["schemas"]["Json"] | null;
            /** @description The name that you gave it. */
            order: components["schemas"]["Name"];
            /** @description Its lines. */
            requests: components["schemas"]["Id"][];
            /** @description How far it has come. */
            status: components["schemas"]["OrderStatus"];
            /** @description Null once they are erased. */
            user: components["schemas"]["User"] | null;
        };
        /**
         * @description After a forced failover or a restore, these lines of a confirmed order could not be sold; or
         *     these requests were sold under an order that is not confirmed with them.
         */
        OrderIncompleteConflict: {
            /** @description The same in both datacenters. */
            id: components["schemas"]["Id"];
            /**
             * @description Always `order_incomplete`.
             * @constant
             */
            kind: "order_incomplete";
            /** @description The order's name. */
            order: components["schemas"]["Name"];
            /** @description The requests at fault. */
            requests: components["schemas"]["Id"][];
        };
        /**
         * @description An order goes from `reserved` to one of the others, and stays there.
         *
         *     `reserved`: Its lines are locked until it ends in one of the other three.
         *
         *     `confirmed`: Every line is sold.
         * @enum {string}
         */
        OrderStatus: "cancelled" | "expired" | "reserved" | "confirmed";
        /** @description More is held or sold than there is, after a forced failover or a warehouse's short count. */
        OversoldConflict: {
            /** @description The same in both datacenters. */
            id: components["schemas"]["Id"];
            /** @description The item that is short. */
            item: components["schemas"]["Name"];
            /**
             * @description Always `oversold`.
             * @constant
             */
            kind: "oversold";
            /**
             * Format: uint64
             * @description How far what is held and sold exceeds that.
             */
            oversold: number;
            /**
             * Format: uint64
             * @description What there is.
             */
            stock: number;
        };
        PatchChat: {
            /** @description An object, whose top-level keys are set; null removes one. */
            meta?: components["schemas"]["Json"] | null;
        };
        PatchMember: {
            /** @description Takes the chat out of the inbox until a message arrives. */
            hidden?: boolean | null;
            /** @description A private flag that the next read clears. */
            marked_unread?: boolean | null;
            /** @description The member's own. An object, whose top-level keys are set; null removes one. */
            meta?: components["schemas"]["Json"] | null;
            /** @description Keeps the chat out of the badge, but for its mentions. */
            muted?: boolean | null;
            /** @description A private flag, by which the inbox can be filtered. */
            pinned?: boolean | null;
            /** @description Not in a thread. */
            role?: components["schemas"]["Role"] | null;
            /** @description "Delete for me" up to this id. */
            visible_after?: components["schemas"]["MessageId"] | null;
        };
        PatchRequest: {
            /** @description At least one; to give up all of it, release it. */
            quantity: components["schemas"]["Units"];
        };
        /** @description True, false, or `auto` to go by how many requests the item gets. */
        Popularity: boolean | "auto";
        /** @description An error, as RFC 9457 lays it out. */
        Problem: {
            /** @description Stable: programs may depend on it. */
            code: components["schemas"]["Code"];
            /** @description For people: it names the cause. */
            detail: string;
            /** @description Likewise, the order. */
            order?: components["schemas"]["Order"] | null;
            /** @description The cart request as it stands, when a move of it is refused. */
            request?: components["schemas"]["Request"] | null;
            /** @description With `lines_not_held`, the lines at fault. */
            requests?: components["schemas"]["Id"][] | null;
            /**
             * Format: uint64
             * @description As in `Retry-After`, which the replies in a batch lack. Only where the wait is known.
             */
            retry_after_seconds?: number | null;
            /**
             * @description The link was down, so the other datacenter may hold what is missing here. On
             *     `token_not_reached`, `Prefer: stale` would have got an answer.
             */
            stale?: boolean;
            /**
             * Format: uint16
             * @description The HTTP status.
             */
            status: number;
            /** @description The HTTP status, in words. */
            title: string;
        };
        PutBan: {
            /** @description By default, until it is lifted. */
            for_seconds?: components["schemas"]["Seconds"] | null;
        };
        PutBlock: {
            /** @description Also fails the source's queued requests, and releases its holds that no order has. */
            cancel?: boolean | null;
            /** @description By default it lasts until it is lifted. */
            for_seconds?: components["schemas"]["Seconds"] | null;
        };
        PutChat: {
            /** @description The role of every member who has none of their own. */
            default_role?: components["schemas"]["Role"] | null;
            /** @description Added, but for those who are banned; nobody is removed. */
            members?: components["schemas"]["User"][] | null;
            /** @description Replaces all of the earlier one. */
            meta?: components["schemas"]["Json"] | null;
            /** @description Zero keeps messages forever. */
            retention_seconds?: components["schemas"]["Seconds"] | null;
        };
        PutItem: {
            /** @description What becomes of requests that come before `opens_at`; `in_order` at first. */
            early?: components["schemas"]["Early"] | null;
            /** @description Who runs its requests; `stock` at first. */
            executor?: components["schemas"]["Executor"] | null;
            /** @description How long a new hold lasts; 3,600 at first. */
            hold_seconds?: components["schemas"]["Seconds"] | null;
            /** @description Null is no limit. */
            limit_per_user?: components["schemas"]["Units"] | null;
            /** @description With so many waiting, new requests get 429; 10,000 at first. */
            max_queue?: components["schemas"]["Units"] | null;
            /** @description How many of one user's requests may be queued. Null is no limit. */
            max_queue_per_user?: components["schemas"]["Units"] | null;
            /**
             * @description Null removes it.
             * @default null
             */
            meta?: components["schemas"]["Json"] | null;
            /** @description What the warehouse counts, in place of `stock`, which becomes this and what has shipped. */
            on_hand?: components["schemas"]["Units"] | null;
            /**
             * @description Before this, no request starts. Null opens the item.
             * @default null
             */
            opens_at?: components["schemas"]["Time"] | null;
            /** @description Whether its requests use the `hot` lane; `auto` at first. */
            popular?: components["schemas"]["Popularity"] | null;
            /**
             * @description Requests started a second. Null is on demand, and zero a pause.
             * @default null
             */
            rate?: components["schemas"]["Rate"] | null;
            /** @description All that was ever supplied. */
            stock?: components["schemas"]["Units"] | null;
            /** @description What becomes of queued requests once nothing is available; `in_turn` at first. */
            when_sold_out?: components["schemas"]["WhenSoldOut"] | null;
        };
        PutLink: {
            /** @description A cut heals by itself after this long. By default it lasts, also through restarts. */
            for_seconds?: components["schemas"]["Seconds"] | null;
            /** @description `cut` to stop the link between the datacenters, or `up` to heal a cut made here. */
            state: components["schemas"]["WantedLink"];
        };
        PutMember: {
            /** @description Whether the member sees what came before; true by default. */
            history?: boolean | null;
        };
        PutOrder: {
            /** @description Sells the lines at once, with no reservation in between. */
            confirm?: boolean | null;
            /** @description How long it stays reserved; 900 by default. */
            hold_seconds?: components["schemas"]["Seconds"] | null;
            /** @description Your own data, which is kept with the order. */
            meta?: components["schemas"]["Json"] | null;
            /** @description The ids of that user's held requests, each once; at least one. */
            requests: components["schemas"]["Id"][];
            /** @description The buyer, who must hold every one of `requests`. */
            user: components["schemas"]["User"];
        };
        PutReplicas: {
            /**
             * Format: uint64
             * @description 1 or 3.
             */
            count: number;
        };
        PutShards: {
            /**
             * Format: uint64
             * @description At least as many as there are, and at most 256.
             */
            count: number;
        };
        /** @description Cart requests waiting to start, by lane. */
        Queued: {
            /**
             * Format: uint64
             * @description For popular items.
             */
            hot: number;
            /**
             * Format: uint64
             * @description For items that are not popular.
             */
            normal: number;
        };
        Rate: number;
        /** @description One kind of reaction to a message. */
        Reaction: {
            /**
             * Format: uint64
             * @description How many users have it on the message.
             */
            count: number;
            /** @description With `for`, whether that user is one of them. */
            mine?: boolean | null;
            /** @description Its name, such as an emoji. */
            reaction: components["schemas"]["Name"];
        };
        /** @description A running process that this one cannot work with. Each refuses the other. */
        RefusedPeer: {
            /** @description A sentence that names the peer, and what each side has. */
            detail: string;
            /** @description Its name, or its address if the cluster's file does not list it. */
            peer: string;
            /** @description What kind of difference it is. */
            reason: components["schemas"]["MismatchKind"];
        };
        /** @description One node's copy of a shard. */
        Replica: {
            /**
             * Format: uint64
             * @description Log entries behind the leader.
             */
            lag: number;
            /** @description The node's name. */
            node: string;
            /** @description Whether it counts towards a majority. */
            state: components["schemas"]["ReplicaState"];
            /** @description The release of Kidoku that the node runs, if that is known. */
            version: string | null;
        };
        ReplicaMove: {
            /** @description The node that gives the replica up. */
            from: string;
            /**
             * Format: uint16
             * @description The shard's number.
             */
            shard: number;
            /** @description The node that takes it, in the same datacenter. */
            to: string;
        };
        /** @enum {string} */
        ReplicaState: "voter" | "catching_up" | "down";
        /** @description A user's request for an item, which runs at most once. */
        Request: {
            /**
             * Format: uint64
             * @description While it is queued, how many are before it. Not before a shuffle, and not in an item's list.
             */
            ahead?: number | null;
            /** @description Only for the worker that claimed it, which reports with this. */
            claim?: string | null;
            /** @description When it was made. */
            created_at: components["schemas"]["Time"];
            /** @description When the hold ends, or ended. */
            expires_at?: components["schemas"]["Time"] | null;
            /** @description When it succeeded or failed. */
            finished_at?: components["schemas"]["Time"] | null;
            /** @description What has become of its units, if it took stock. */
            hold?: components["schemas"]["Hold"] | null;
            /** @description It follows from the user, the item and the `Idempotency-Key`, if there was one. */
            id: components["schemas"]["Id"];
            /** @description What it asks for. */
            item: components["schemas"]["Name"];
            /** @description The lane that it came in with. */
            lane: components["schemas"]["Lane"];
            /** @description Your own data, as it was given. */
            meta?: components["schemas"]["Json"] | null;
            /** @description The order that has it, or that it was sold under. */
            order?: components["schemas"]["Name"] | null;
            /**
             * Format: uint64
             * @description How many units.
             */
            quantity: number;
            /** @description Why it failed or is in doubt, such as `out_of_stock`, `limit_reached` or `cancelled`. */
            reason?: components["schemas"]["Name"] | null;
            /** @description When its hold was given up. */
            released_at?: components["schemas"]["Time"] | null;
            /** @description When it left the queue and began to run. */
            requested_at?: components["schemas"]["Time"] | null;
            /** @description What its worker reported. */
            result?: components["schemas"]["Json"] | null;
            /**
             * Format: uint64
             * @description Once it is sold, the units that have come back.
             */
            returned?: number | null;
            /**
             * Format: uint64
             * @description Once it is sold, the units that have shipped. A return does not lower it.
             */
            shipped?: number | null;
            /** @description When its hold became a sale. */
            sold_at?: components["schemas"]["Time"] | null;
            /** @description How far it has come. */
            status: components["schemas"]["RequestStatus"];
            /** @description When it timed out in the queue. */
            timed_out_at?: components["schemas"]["Time"] | null;
            /** @description Null once they are erased. */
            user: components["schemas"]["User"] | null;
        };
        /** @description Both homes of a forced failover handed this external request to a worker. */
        RequestRanTwiceConflict: {
            /** @description The same in both datacenters. */
            id: components["schemas"]["Id"];
            /** @description What it asked for. */
            item: components["schemas"]["Name"];
            /**
             * @description Always `request_ran_twice`.
             * @constant
             */
            kind: "request_ran_twice";
            /** @description The status that each run came to. */
            outcomes: components["schemas"]["RequestStatus"][];
            /** @description The request that ran twice. */
            request: components["schemas"]["Id"];
            /** @description Who asked; null once they are erased. */
            user: components["schemas"]["User"] | null;
        };
        /**
         * @description One home of a forced failover was told that this external request had succeeded, and the
         *     other that it had failed. The first of `outcomes` stands.
         */
        RequestSettledTwiceConflict: {
            /** @description The same in both datacenters. */
            id: components["schemas"]["Id"];
            /** @description What it asked for. */
            item: components["schemas"]["Name"];
            /**
             * @description Always `request_settled_twice`.
             * @constant
             */
            kind: "request_settled_twice";
            /** @description The one that stands, and then the other. */
            outcomes: components["schemas"]["RequestStatus"][];
            /** @description The request that has two outcomes. */
            request: components["schemas"]["Id"];
            /** @description Who asked; null once they are erased. */
            user: components["schemas"]["User"] | null;
        };
        /**
         * @description How far a request has come. It waits as `is_queuing`, and runs as `is_requested`.
         *
         *     `in_doubt`: It was handed to a worker that has not reported. It is never handed out again.
         * @enum {string}
         */
        RequestStatus: "is_queuing" | "timed_out" | "is_requested" | "failed" | "succeeded" | "in_doubt";
        /** @description One page of a list. */
        Requests: {
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
            /** @description This page's rows. */
            requests: components["schemas"]["Request"][];
        };
        Restock: {
            /** @description Added to `stock`; may be negative. */
            quantity: components["schemas"]["Delta"];
        };
        /**
         * @description `begin`: Refuses a cluster that is not empty. From here to `finish`, the cluster serves nothing.
         *
         *     `frame`: Takes the content of one frame of a backup.
         *
         *     `replay`: The same for a backup that followed the log, which also holds all that its facts set off.
         * @enum {string}
         */
        RestoreStep: "finish" | "begin" | "frame" | "replay";
        Restoring: {
            /** @description Names this restore, and is refused once it has finished. */
            ticket: string;
        };
        Return: {
            /** @description By default, all that is left. */
            quantity?: components["schemas"]["Units"] | null;
            /** @description With false, the units cannot be sold again, and leave `stock`. */
            restock?: boolean | null;
            /** @description These units had left the building. Otherwise those that have not come back first. */
            shipped?: boolean | null;
        };
        /**
         * @description A reader cannot send or edit. The rest matters only in calls that name `by`.
         *     What a member may do: a `reader` reads and reacts, a `member` also sends, and an `admin` also
         *     pins, bans and acts on others.
         * @enum {string}
         */
        Role: "admin" | "member" | "reader";
        Seconds: number;
        SendMessage: {
            /** @description Any JSON, of up to 64 KiB. Kidoku does not look inside. */
            body?: components["schemas"]["Json"] | null;
            /** @description Kidoku unsends it after this long. */
            expires_in_seconds?: components["schemas"]["Seconds"] | null;
            /** @description By default Kidoku assigns one. Sending under the same id again is a repeat. */
            id?: components["schemas"]["MessageId"] | null;
            /** @description History from another store: the sender need not be a member, and there is no event. */
            imported?: boolean | null;
            /** @description Mentions every member but the sender, the muted too; in a thread, every follower. */
            mention_all?: boolean | null;
            /** @description Users whose badge and pushes it reaches even if they have muted the chat. */
            mentions?: components["schemas"]["User"][] | null;
            /** @description Who sends it. They must be a member. */
            sender: components["schemas"]["User"];
            /** @description By default, now. */
            sent_at?: components["schemas"]["Time"] | null;
            /** @description Never counts as unread. */
            silent?: boolean | null;
        };
        /** @description One shard, as this datacenter holds it. */
        Shard: {
            /** @description The datacenter that decides its carts; null if it does not answer. */
            cart_home: string | null;
            /** @description Null if it has none that answers. */
            leader: string | null;
            /**
             * Format: uint
             * @description How many fewer of them are in the state `voter` than should be.
             * @default 0
             */
            missing_voters: number;
            /** @description Its copies in this datacenter. */
            replicas: components["schemas"]["Replica"][];
            /** @description Not while it waits to meet the other datacenter, to be reseeded by it, or for a restore to finish. */
            serving: boolean;
            /**
             * Format: uint16
             * @description Its number.
             */
            shard: number;
            /**
             * @description The first and the last of the 4,096 that names hash to.
             * @default [
             *       0,
             *       0
             *     ]
             */
            slots: number[];
        };
        Shipment: {
            /** @description By default, all that has neither shipped nor come back. */
            quantity?: components["schemas"]["Units"] | null;
        };
        /** @description A process whose clock disagrees with the others. */
        SkewedClock: {
            /**
             * Format: int64
             * @description Negative if it is behind.
             */
            ahead_seconds: number;
            /** @description A sentence that says the same. */
            detail: string;
            /** @description Its name. */
            process: string;
        };
        /** @description The state of one datacenter. */
        Status: {
            /**
             * @description How far `kidoku backup --follow` has come.
             * @default {
             *       "following": false,
             *       "lag_seconds": null
             *     }
             */
            backup: components["schemas"]["BackupStatus"];
            /** @description Null while the shards disagree, as after a failover that was interrupted. */
            cart_home: string | null;
            /**
             * @description How safe cart writes are.
             * @default {
             *       "deciding": false,
             *       "in_sync": false,
             *       "witness": "none"
             *     }
             */
            carts: components["schemas"]["CartStatus"];
            /** @description Why a cart write sent to this datacenter could not be decided. Otherwise null. */
            carts_unserved: string | null;
            /** @description Why this datacenter, the cart home as far as it knows, decides no carts. Otherwise null. */
            carts_waiting: string | null;
            /**
             * @description Whether the processes agree on the time.
             * @default {
             *       "skewed": [],
             *       "unsettled": null
             *     }
             */
            clocks: components["schemas"]["ClockStatus"];
            /**
             * Format: uint64
             * @description Those that have not been dismissed, in the shards that have a leader.
             * @default 0
             */
            conflicts: number;
            /** @description The one that this describes. */
            datacenter: string;
            /** @description The names of all in the cluster. */
            datacenters: string[];
            /**
             * Format: uint64
             * @description Cart requests that wait for an admin to settle them, in the shards that have a leader.
             * @default 0
             */
            in_doubt: number;
            /** @description The link to the other datacenter. */
            link: components["schemas"]["LinkStatus"];
            /** @description All of this datacenter's, with or without replicas. */
            nodes: string[];
            /** @description How many cart requests wait in each lane. */
            queued: components["schemas"]["Queued"];
            /**
             * @description Processes, in either datacenter, that this one's nodes or this proxy cannot work with.
             * @default []
             */
            refused: components["schemas"]["RefusedPeer"][];
            /**
             * Format: uint
             * @description How many voters each shard should have. Null while no shard has a leader.
             */
            replicas: number | null;
            /** @description By number. */
            shards: components["schemas"]["Shard"][];
            /**
             * Format: uint
             * @description More than there are, while `kidoku shards` has splits left to make.
             * @default 0
             */
            shards_wanted: number;
        };
        /** @description Both homes set the same field of this item, or one set its count while the other restocked. */
        StockOverwrittenConflict: {
            /** @description The same in both datacenters. */
            id: components["schemas"]["Id"];
            /** @description The item that both changed. */
            item: components["schemas"]["Name"];
            /**
             * Format: uint64
             * @description Its stock on the side that stands.
             */
            kept_stock: number;
            /**
             * @description Always `stock_overwritten`.
             * @constant
             */
            kind: "stock_overwritten";
            /**
             * Format: uint64
             * @description Its stock on the side that gave way.
             */
            lost_stock: number;
        };
        /** @description The `data` of a server-sent event. Its `type` tells which it is. */
        StreamEvent: components["schemas"]["ChatEvent"] | components["schemas"]["ThreadEvent"] | components["schemas"]["CartEvent"] | components["schemas"]["CursorEvent"];
        /** @description A summary of the replies to a message. */
        Thread: {
            /**
             * Format: uint64
             * @description Not counting unsent replies.
             */
            count: number;
            /** @description The newest reply; null if none is left. */
            last_id: components["schemas"]["MessageId"] | null;
            /**
             * Format: uint64
             * @description With `for`, if that user follows the thread.
             */
            unread?: number | null;
        };
        /** @description Something that happened in a chat or a thread. It never holds a message's body. */
        ThreadActivity: {
            /** @description Where it happened. */
            chat: components["schemas"]["ChatName"];
            /** @description The message; for `read`, how far the user has read. */
            id?: components["schemas"]["MessageId"] | null;
            /** @description For `merged`: the message that `id` gave way to. */
            into?: components["schemas"]["MessageId"] | null;
            /** @description For `message`: it mentions everyone but its sender. */
            mention_all?: boolean;
            /** @description For `message` and `edited`: the users that it names. */
            mentions?: components["schemas"]["User"][];
            /** @description For `reacted` and `unreacted`: its name. */
            reaction?: components["schemas"]["Name"] | null;
            /** @description For `read`: whether others may see it. */
            receipt?: boolean | null;
            /** @description For `message`: it never counts as unread. */
            silent?: boolean;
            /** @description What happened. */
            type: components["schemas"]["EventKind"];
            /** @description For `cleared`: what went lies at or below this id, and nothing that stays does. */
            up_to?: components["schemas"]["MessageId"] | null;
            /** @description Who sent, read, reacted, joined or left, or whom the change is about. */
            user?: components["schemas"]["User"] | null;
        };
        /** @description `event` happened in the thread under the message `root`. */
        ThreadEvent: {
            /** @description The chat that the thread is in. */
            chat: components["schemas"]["ChatName"];
            /** @description What happened there. */
            event: components["schemas"]["ThreadActivity"];
            /** @description The datacenter that took the write. */
            origin: string;
            /** @description The message that the thread is under. */
            root: components["schemas"]["MessageId"];
            /** @description A read sent with this as `Kidoku-Token` sees the write. */
            token: string;
            /**
             * @description Always `thread`.
             * @constant
             */
            type: "thread";
        };
        Threads: {
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
            /** @description This page's rows, newest first. */
            threads: components["schemas"]["InboxRow"][];
        };
        /** Format: date-time */
        Time: string;
        Top: {
            /** @description Busiest first. */
            keys: components["schemas"]["TopKey"][];
            /** @description The proxies that did not answer, whose calls are missing from the figures. */
            silent: string[];
        };
        TopKey: {
            /** @description Whether a source of this name is blocked. False for chats and items. */
            blocked: boolean;
            /**
             * Format: uint64
             * @description Its calls in the window.
             */
            count: number;
            /** @description The name of the chat, item, user or source. */
            key: string;
            /** @description Every minute of the window, oldest first. */
            minutes: components["schemas"]["Minute"][];
        };
        /** @description Applications' calls about chats and carts. A batch is one call. */
        Traffic: {
            /**
             * Format: double
             * @description The share of hits, from 0 to 1, among reads that the cache could have answered. Null if there was none.
             */
            cache_hit_rate: number | null;
            /**
             * Format: double
             * @description Replies a second with a 5xx status.
             */
            failed_per_second: number;
            /**
             * Format: double
             * @description The median time to a reply's headers, without calls that `Prefer: wait` held back. Null if there was no other.
             */
            p50_seconds: number | null;
            /**
             * Format: double
             * @description The same, for 99 calls in 100.
             */
            p99_seconds: number | null;
            /** @description Those of them that were not running for the whole window, whose earlier calls are missing. */
            partial: string[];
            /** @description The proxies that answered. */
            proxies: string[];
            /**
             * Format: double
             * @description Replies a second with a 4xx status.
             */
            refused_per_second: number;
            /**
             * Format: double
             * @description Replies a second with a status below 400.
             */
            served_per_second: number;
            /** @description The proxies that did not answer, whose calls are missing from the figures. */
            silent: string[];
        };
        Units: number;
        /** @description It was removed for everyone. */
        UnsentChange: {
            /** @description The message to drop. */
            id: components["schemas"]["MessageId"];
            /**
             * @description Always `unsent`.
             * @constant
             */
            type: "unsent";
        };
        /** @description A name without a comma, so that `dm:A,B` splits in one way. */
        User: components["schemas"]["Name"];
        /** @description What has become of one of a user's chats. */
        UserChange: components["schemas"]["ChatUserChange"] | components["schemas"]["LeftUserChange"];
        /** @description What a device lacks of all a user's chats. */
        UserChanges: {
            /** @description One for each chat. */
            changes: components["schemas"]["UserChange"][];
            /** @description The `since` of the next call. */
            cursor: string;
            /** @description Whether to call again at once, with `cursor`. */
            has_more: boolean;
            /**
             * @description The device has seen writes that were since lost. It drops every chat that it holds; this
             *     page and those after it list them all again.
             */
            reset?: boolean;
        };
        /** @description One page of a list. */
        Users: {
            /** @description The `cursor` of the next page; null at the end. */
            next: string | null;
            /** @description This page's rows. */
            users: components["schemas"]["User"][];
        };
        /** @description What a check of the stored data found. */
        Verification: {
            /**
             * Format: uint64
             * @description Copies of shards that were recounted and compared.
             */
            copies: number;
            /**
             * Format: uint64
             * @description Counters that were recounted.
             */
            counters: number;
            /** @description A sentence for each thing that is wrong. */
            findings: string[];
            /** @description Whether there are no `findings`. */
            passed: boolean;
            /**
             * Format: uint64
             * @description Slots, of 4,096, that were written while the copies were being pinned, and not compared.
             */
            skipped_slots: number;
        };
        /** @enum {string} */
        WantedLink: "cut" | "up";
        /**
         * @description What becomes of a queued request once the stock is gone.
         *
         *     `in_turn`: It fails when its turn comes.
         *
         *     `fail`: It fails at once, whatever the item's `rate`.
         *
         *     `wait`: It keeps its place until its deadline, for stock that is released or added.
         * @enum {string}
         */
        WhenSoldOut: "in_turn" | "fail" | "wait";
        /** @enum {string} */
        WitnessHealth: "none" | "up" | "down";
        GetReadinessParams: {
            /**
             * @description With `carts`, it is also 503 while a cart write sent here could not be decided.
             * @enum {string}
             */
            for?: ("carts" | null) | undefined;
        };
        ReadBackupBaseParams: {
            /**
             * Format: uint64
             * @description From the last reply. Without it, the shard's rows are read from their start.
             */
            session?: number | undefined;
            /**
             * Format: uint16
             * @description Any slot of the shard to read.
             */
            slot: number;
        };
        ReadBackupLogParams: {
            /** @description The last stamp read of each datacenter, with a comma between. Without it, from now. */
            after?: string | undefined;
            /** @description For status: the follower can restore all that was written until then. */
            saved?: components["schemas"]["Time"] | undefined;
            /**
             * Format: uint16
             * @description Any slot of the shard to read.
             */
            slot: number;
        };
        UnblockSourceByQueryParams: {
            /** @description What its calls send as `Kidoku-Source`, or else their user. */
            source: components["schemas"]["Name"];
        };
        ListBlocksParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        BlockSourceByQueryParams: {
            /** @description Also fails the source's queued requests, and releases its holds that no order has. */
            cancel?: (boolean | null) | undefined;
            /** @description By default it lasts until it is lifted. */
            for_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
            /** @description What its calls send as `Kidoku-Source`, or else their user. */
            source: components["schemas"]["Name"];
        };
        BlockSourceParams: {
            /** @description Also fails the source's queued requests, and releases its holds that no order has. */
            cancel?: (boolean | null) | undefined;
            /** @description By default it lasts until it is lifted. */
            for_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
        };
        ListConflictsParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        FailOverParams: {
            /** @description Take over without the other datacenter. It has to be sent to the one that takes over. */
            force?: (boolean | null) | undefined;
            /** @description The datacenter that is to be the cart home. */
            to: string;
        };
        SetLinkParams: {
            /** @description A cut heals by itself after this long. By default it lasts, also through restarts. */
            for_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
            /** @description `cut` to stop the link between the datacenters, or `up` to heal a cut made here. */
            state: components["schemas"]["WantedLink"];
        };
        MoveReplicaParams: {
            /** @description The node that gives the replica up. */
            from: string;
            /**
             * Format: uint16
             * @description The shard's number.
             */
            shard: number;
            /** @description The node that takes it, in the same datacenter. */
            to: string;
        };
        SetReplicasParams: {
            /**
             * Format: uint64
             * @description 1 or 3.
             */
            count: number;
        };
        RestoreBackupParams: {
            /** Format: binary */
            data: Blob;
            /**
             * Format: uint64
             * @description For `begin`: the last checksum of the file, by which an interrupted restore is known again.
             */
            backup?: number | undefined;
            /** @description Which part of the restore this call is. */
            step: components["schemas"]["RestoreStep"];
            /** @description What `begin` returned, for the other steps. */
            ticket?: string | undefined;
        };
        SetShardsParams: {
            /**
             * Format: uint64
             * @description At least as many as there are, and at most 256.
             */
            count: number;
        };
        BatchParams: {
            /** @description The calls, in order. */
            requests: components["schemas"]["BatchRequest"][];
        };
        ClaimRequestsParams: {
            /** @description By default both, turn by turn. */
            lane?: (components["schemas"]["Lane"] | null) | undefined;
            /** @description After this long without a report, a request is in doubt; 30 by default. */
            lease_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
            /** @description One by default. */
            limit?: (components["schemas"]["Limit"] | null) | undefined;
        };
        ListRequestsParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description Only the requests for this item. */
            item?: components["schemas"]["Name"] | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
            /** @description Without `item`, one of `is_queuing`, `is_requested` and `in_doubt`. */
            status?: components["schemas"]["RequestStatus"] | undefined;
        };
        CreateRequestParams: {
            /** @description What they ask for. */
            item: components["schemas"]["Name"];
            /** @description Your own data, which is kept with the request and shown to its worker. */
            meta?: (components["schemas"]["Json"] | null) | undefined;
            /** @description At least one, which is the default. */
            quantity?: (components["schemas"]["Units"] | null) | undefined;
            /** @description How long it may wait in the queue; 10 by default. */
            timeout_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
            /** @description Who is buying. */
            user: components["schemas"]["User"];
        };
        UpdateRequestParams: {
            /** @description At least one; to give up all of it, release it. */
            quantity: components["schemas"]["Units"];
        };
        ExtendRequestParams: {
            /** @description From now; by default, the item's. */
            hold_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
        };
        ReturnRequestParams: {
            /** @description By default, all that is left. */
            quantity?: (components["schemas"]["Units"] | null) | undefined;
            /** @description With false, the units cannot be sold again, and leave `stock`. */
            restock?: (boolean | null) | undefined;
            /** @description These units had left the building. Otherwise those that have not come back first. */
            shipped?: (boolean | null) | undefined;
        };
        ShipRequestParams: {
            /** @description By default, all that has neither shipped nor come back. */
            quantity?: (components["schemas"]["Units"] | null) | undefined;
        };
        TransitionRequestParams: {
            /** @description What the claim, or the move to `is_requested`, returned. */
            claim?: (string | null) | undefined;
            /** @description With `is_requested`; 30 by default. */
            lease_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
            /** @description Why it failed, as a short name. */
            reason?: (components["schemas"]["Name"] | null) | undefined;
            /** @description What came of the work: any JSON, of up to 64 KiB. */
            result?: (components["schemas"]["Json"] | null) | undefined;
            /** @description The status to move to. */
            to: components["schemas"]["RequestStatus"];
        };
        ListChatsParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        UpdateChatParams: {
            /** @description An object, whose top-level keys are set; null removes one. */
            meta?: (components["schemas"]["Json"] | null) | undefined;
        };
        PutChatParams: {
            /** @description The role of every member who has none of their own. */
            default_role?: (components["schemas"]["Role"] | null) | undefined;
            /** @description Added, but for those who are banned; nobody is removed. */
            members?: (components["schemas"]["User"][] | null) | undefined;
            /** @description Replaces all of the earlier one. */
            meta?: (components["schemas"]["Json"] | null) | undefined;
            /** @description Zero keeps messages forever. */
            retention_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
        };
        ListBansParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        UnbanUserParams: {
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        BanUserParams: {
            /** @description By default, until it is lifted. */
            for_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        GetChatChangesParams: {
            /** @description Leaves out what is hidden from this member. */
            for?: components["schemas"]["User"] | undefined;
            /** @description `reactions`, `thread` or both, with a comma. A message is then listed again when those change. */
            include?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
            /** @description The `cursor` of a page, an inbox row or an earlier call. By default, the start. */
            since?: string | undefined;
        };
        ListMembersParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        RemoveMemberParams: {
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        UpdateMemberParams: {
            /** @description Takes the chat out of the inbox until a message arrives. */
            hidden?: (boolean | null) | undefined;
            /** @description A private flag that the next read clears. */
            marked_unread?: (boolean | null) | undefined;
            /** @description The member's own. An object, whose top-level keys are set; null removes one. */
            meta?: (components["schemas"]["Json"] | null) | undefined;
            /** @description Keeps the chat out of the badge, but for its mentions. */
            muted?: (boolean | null) | undefined;
            /** @description A private flag, by which the inbox can be filtered. */
            pinned?: (boolean | null) | undefined;
            /** @description Not in a thread. */
            role?: (components["schemas"]["Role"] | null) | undefined;
            /** @description "Delete for me" up to this id. */
            visible_after?: (components["schemas"]["MessageIdInput"] | null) | undefined;
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        AddMemberParams: {
            /** @description Whether the member sees what came before; true by default. */
            history?: (boolean | null) | undefined;
        };
        ClearMessagesParams: {
            /** @description The highest id to remove. */
            up_to: components["schemas"]["MessageIdInput"];
        };
        ListMessagesParams: {
            /** @description Only ids above this, starting at the oldest. */
            after?: components["schemas"]["MessageIdInput"] | undefined;
            /** @description Puts this id in the middle. Not with `before` or `after`. */
            around?: components["schemas"]["MessageIdInput"] | undefined;
            /** @description Only ids below this. */
            before?: components["schemas"]["MessageIdInput"] | undefined;
            /** @description Leaves out what is hidden from this member. */
            for?: components["schemas"]["User"] | undefined;
            /** @description Any of `read_by`, `unsent`, `reactions` and `thread`, with commas. */
            include?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
            /** @description Keeps only this member's unread, oldest first. Not with `for`. */
            unread_for?: components["schemas"]["User"] | undefined;
        };
        SendMessageParams: {
            /** @description Any JSON, of up to 64 KiB. Kidoku does not look inside. */
            body?: (components["schemas"]["Json"] | null) | undefined;
            /** @description Kidoku unsends it after this long. */
            expires_in_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
            /** @description By default Kidoku assigns one. Sending under the same id again is a repeat. */
            id?: (components["schemas"]["MessageIdInput"] | null) | undefined;
            /** @description History from another store: the sender need not be a member, and there is no event. */
            imported?: (boolean | null) | undefined;
            /** @description Mentions every member but the sender, the muted too; in a thread, every follower. */
            mention_all?: (boolean | null) | undefined;
            /** @description Users whose badge and pushes it reaches even if they have muted the chat. */
            mentions?: (components["schemas"]["User"][] | null) | undefined;
            /** @description Who sends it. They must be a member. */
            sender: components["schemas"]["User"];
            /** @description By default, now. */
            sent_at?: (components["schemas"]["Time"] | null) | undefined;
            /** @description Never counts as unread. */
            silent?: (boolean | null) | undefined;
        };
        UnsendMessageParams: {
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        GetMessageParams: {
            /** @description A message that is hidden from this member is not found. */
            for?: components["schemas"]["User"] | undefined;
            /** @description `reactions`, `thread` or both, with a comma. */
            include?: string | undefined;
        };
        EditMessageParams: {
            /** @description Needed unless `mentions` is given. */
            body?: (components["schemas"]["Json"] | null) | undefined;
            /** @description Replaces them. */
            mentions?: (components["schemas"]["User"][] | null) | undefined;
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        ListReactorsParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        ListReadersParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        ListRecipientsParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        ListPinsParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description Leaves out what is hidden from this member. */
            for?: components["schemas"]["User"] | undefined;
            /** @description `reactions`, `thread` or both, with a comma. */
            include?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        UnpinMessageParams: {
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        PinMessageParams: {
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        MarkReadParams: {
            /** @description Whether senders see that this user has read; true by default. */
            receipt?: (boolean | null) | undefined;
            /** @description By default, the newest message. */
            up_to?: (components["schemas"]["MessageIdInput"] | null) | undefined;
            /** @description Who has read. */
            user: components["schemas"]["User"];
        };
        GetThreadChangesParams: {
            /** @description Leaves out what is hidden from this member. */
            for?: components["schemas"]["User"] | undefined;
            /** @description `reactions`, `thread` or both, with a comma. A message is then listed again when those change. */
            include?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
            /** @description The `cursor` of a page, an inbox row or an earlier call. By default, the start. */
            since?: string | undefined;
        };
        ListThreadMembersParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        RemoveThreadMemberParams: {
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        UpdateThreadMemberParams: {
            /** @description Takes the chat out of the inbox until a message arrives. */
            hidden?: (boolean | null) | undefined;
            /** @description A private flag that the next read clears. */
            marked_unread?: (boolean | null) | undefined;
            /** @description The member's own. An object, whose top-level keys are set; null removes one. */
            meta?: (components["schemas"]["Json"] | null) | undefined;
            /** @description Keeps the chat out of the badge, but for its mentions. */
            muted?: (boolean | null) | undefined;
            /** @description A private flag, by which the inbox can be filtered. */
            pinned?: (boolean | null) | undefined;
            /** @description Not in a thread. */
            role?: (components["schemas"]["Role"] | null) | undefined;
            /** @description "Delete for me" up to this id. */
            visible_after?: (components["schemas"]["MessageIdInput"] | null) | undefined;
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        AddThreadMemberParams: {
            /** @description Whether the member sees what came before; true by default. */
            history?: (boolean | null) | undefined;
        };
        ClearRepliesParams: {
            /** @description The highest id to remove. */
            up_to: components["schemas"]["MessageIdInput"];
        };
        ListRepliesParams: {
            /** @description Only ids above this, starting at the oldest. */
            after?: components["schemas"]["MessageIdInput"] | undefined;
            /** @description Puts this id in the middle. Not with `before` or `after`. */
            around?: components["schemas"]["MessageIdInput"] | undefined;
            /** @description Only ids below this. */
            before?: components["schemas"]["MessageIdInput"] | undefined;
            /** @description Leaves out what is hidden from this member. */
            for?: components["schemas"]["User"] | undefined;
            /** @description Any of `read_by`, `unsent`, `reactions` and `thread`, with commas. */
            include?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
            /** @description Keeps only this member's unread, oldest first. Not with `for`. */
            unread_for?: components["schemas"]["User"] | undefined;
        };
        SendReplyParams: {
            /** @description Any JSON, of up to 64 KiB. Kidoku does not look inside. */
            body?: (components["schemas"]["Json"] | null) | undefined;
            /** @description Kidoku unsends it after this long. */
            expires_in_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
            /** @description By default Kidoku assigns one. Sending under the same id again is a repeat. */
            id?: (components["schemas"]["MessageIdInput"] | null) | undefined;
            /** @description History from another store: the sender need not be a member, and there is no event. */
            imported?: (boolean | null) | undefined;
            /** @description Mentions every member but the sender, the muted too; in a thread, every follower. */
            mention_all?: (boolean | null) | undefined;
            /** @description Users whose badge and pushes it reaches even if they have muted the chat. */
            mentions?: (components["schemas"]["User"][] | null) | undefined;
            /** @description Who sends it. They must be a member. */
            sender: components["schemas"]["User"];
            /** @description By default, now. */
            sent_at?: (components["schemas"]["Time"] | null) | undefined;
            /** @description Never counts as unread. */
            silent?: (boolean | null) | undefined;
        };
        UnsendReplyParams: {
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        GetReplyParams: {
            /** @description A message that is hidden from this member is not found. */
            for?: components["schemas"]["User"] | undefined;
            /** @description `reactions`, `thread` or both, with a comma. */
            include?: string | undefined;
        };
        EditReplyParams: {
            /** @description Needed unless `mentions` is given. */
            body?: (components["schemas"]["Json"] | null) | undefined;
            /** @description Replaces them. */
            mentions?: (components["schemas"]["User"][] | null) | undefined;
            /** @description The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted. */
            by?: components["schemas"]["User"] | undefined;
        };
        ListReplyReactorsParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        ListReplyReadersParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        ListReplyRecipientsParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        MarkThreadReadParams: {
            /** @description Whether senders see that this user has read; true by default. */
            receipt?: (boolean | null) | undefined;
            /** @description By default, the newest message. */
            up_to?: (components["schemas"]["MessageIdInput"] | null) | undefined;
            /** @description Who has read. */
            user: components["schemas"]["User"];
        };
        StreamEventsParams: {
            /** @description Only this chat, with its threads. */
            chat?: components["schemas"]["ChatName"] | undefined;
            /** @description With `topic=carts`. */
            item?: components["schemas"]["Name"] | undefined;
            /**
             * @description As `Last-Event-ID`, which an `EventSource` cannot set at first. Given both, the stream
             *     goes on from the later.
             */
            lastEventId?: string | undefined;
            /** @description Only the writes that the datacenter of this name took. */
            origin?: string | undefined;
            /** @description `I/N`, from `0/N`: the I-th of N equal shares of all chats, or of all items. */
            partition?: string | undefined;
            /**
             * @description `chats` by default.
             * @enum {string}
             */
            topic?: ("chats" | "carts" | null) | undefined;
            /**
             * @description The types of event to send, with commas between them; by default `all`. `cursor` events
             *     are always sent.
             * @example message,unsent
             */
            types?: string | undefined;
            /** @description Only the chats that this user is in, or only their cart requests. */
            user?: components["schemas"]["User"] | undefined;
        };
        GetTopKeysParams: {
            /** @description What kind of key to rank. */
            by: components["schemas"]["Dimension"];
            /** @description How many keys to return; 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
            /** @description All calls, or those that were turned away with 429. */
            metric?: components["schemas"]["Metric"] | undefined;
            /**
             * Format: uint64
             * @description How far back to count; 60 by default.
             */
            seconds?: number | undefined;
        };
        GetTrafficParams: {
            /**
             * Format: uint64
             * @description How far back to measure; 5 by default.
             */
            seconds?: number | undefined;
        };
        ListItemsParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
            /** @description Only the items that are, or are not, in the hot lane now. */
            popular?: boolean | undefined;
        };
        PutItemParams: {
            /** @description What becomes of requests that come before `opens_at`; `in_order` at first. */
            early?: (components["schemas"]["Early"] | null) | undefined;
            /** @description Who runs its requests; `stock` at first. */
            executor?: (components["schemas"]["Executor"] | null) | undefined;
            /** @description How long a new hold lasts; 3,600 at first. */
            hold_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
            /** @description Null is no limit. */
            limit_per_user?: (components["schemas"]["Units"] | null) | undefined;
            /** @description With so many waiting, new requests get 429; 10,000 at first. */
            max_queue?: (components["schemas"]["Units"] | null) | undefined;
            /** @description How many of one user's requests may be queued. Null is no limit. */
            max_queue_per_user?: (components["schemas"]["Units"] | null) | undefined;
            /**
             * @description Null removes it.
             * @default null
             */
            meta?: (components["schemas"]["Json"] | null) | undefined;
            /** @description What the warehouse counts, in place of `stock`, which becomes this and what has shipped. */
            on_hand?: (components["schemas"]["Units"] | null) | undefined;
            /**
             * @description Before this, no request starts. Null opens the item.
             * @default null
             */
            opens_at?: (components["schemas"]["Time"] | null) | undefined;
            /** @description Whether its requests use the `hot` lane; `auto` at first. */
            popular?: (components["schemas"]["Popularity"] | null) | undefined;
            /**
             * @description Requests started a second. Null is on demand, and zero a pause.
             * @default null
             */
            rate?: (components["schemas"]["Rate"] | null) | undefined;
            /** @description All that was ever supplied. */
            stock?: (components["schemas"]["Units"] | null) | undefined;
            /** @description What becomes of queued requests once nothing is available; `in_turn` at first. */
            when_sold_out?: (components["schemas"]["WhenSoldOut"] | null) | undefined;
        };
        RestockItemParams: {
            /** @description Added to `stock`; may be negative. */
            quantity: components["schemas"]["Delta"];
        };
        PutOrderParams: {
            /** @description Sells the lines at once, with no reservation in between. */
            confirm?: (boolean | null) | undefined;
            /** @description How long it stays reserved; 900 by default. */
            hold_seconds?: (components["schemas"]["Seconds"] | null) | undefined;
            /** @description Your own data, which is kept with the order. */
            meta?: (components["schemas"]["Json"] | null) | undefined;
            /** @description The ids of that user's held requests, each once; at least one. */
            requests: components["schemas"]["Id"][];
            /** @description The buyer, who must hold every one of `requests`. */
            user: components["schemas"]["User"];
        };
        ListCartParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        GetUserChangesParams: {
            /** @description `reactions`, `thread` or both, with a comma. A chat is then also listed when those change. */
            include?: string | undefined;
            /** @description Of chats. */
            limit?: components["schemas"]["Limit"] | undefined;
            /**
             * Format: uint16
             * @description How many of each chat's own changes come along.
             * @default 0
             */
            messages?: number | undefined;
            /** @description The `cursor` of an earlier call. Without it, every chat that the user is in is listed. */
            since?: string | undefined;
        };
        ListInboxParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description `hidden` also lists those that the user has hidden. */
            include?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
            /**
             * @description Only those that the user has pinned.
             * @default false
             */
            pinned?: boolean | undefined;
            /**
             * @description Only chats with unread messages, or marked unread.
             * @default false
             */
            unread?: boolean | undefined;
        };
        ListUserMessagesParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        ListUserRequestsParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
        };
        ListUserThreadsParams: {
            /** @description The `next` of the previous page. */
            cursor?: string | undefined;
            /** @description `hidden` also lists those that the user has hidden. */
            include?: string | undefined;
            /** @description The most rows to return; for a list, 50 by default. */
            limit?: components["schemas"]["Limit"] | undefined;
            /**
             * @description Only those that the user has pinned.
             * @default false
             */
            pinned?: boolean | undefined;
            /**
             * @description Only chats with unread messages, or marked unread.
             * @default false
             */
            unread?: boolean | undefined;
        };
        /**
         * Format: message-id
         * @description A message's id, as a call takes it. A number above 2^53 - 1 is refused.
         */
        MessageIdInput: string | bigint | number;
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type BackupStatus = components['schemas']['BackupStatus'];
export type Badge = components['schemas']['Badge'];
export type Ban = components['schemas']['Ban'];
export type Bans = components['schemas']['Bans'];
export type Batch = components['schemas']['Batch'];
export type BatchRequest = components['schemas']['BatchRequest'];
export type BatchResponse = components['schemas']['BatchResponse'];
export type BatchResponseHeaders = components['schemas']['BatchResponseHeaders'];
export type BatchResponses = components['schemas']['BatchResponses'];
export type Block = components['schemas']['Block'];
export type Blocks = components['schemas']['Blocks'];
export type Bot = components['schemas']['Bot'];
export type Bots = components['schemas']['Bots'];
export type Cart = components['schemas']['Cart'];
export type CartEvent = components['schemas']['CartEvent'];
export type CartEventKind = components['schemas']['CartEventKind'];
export type CartLine = components['schemas']['CartLine'];
export type CartStatus = components['schemas']['CartStatus'];
export type Change = components['schemas']['Change'];
export type Changes = components['schemas']['Changes'];
export type Chat = components['schemas']['Chat'];
export type ChatEvent = components['schemas']['ChatEvent'];
export type ChatName = components['schemas']['ChatName'];
export type ChatUserChange = components['schemas']['ChatUserChange'];
export type Chats = components['schemas']['Chats'];
export type Claims = components['schemas']['Claims'];
export type ClearedChange = components['schemas']['ClearedChange'];
export type ClockStatus = components['schemas']['ClockStatus'];
export type Code = components['schemas']['Code'];
export type Conflict = components['schemas']['Conflict'];
export type Conflicts = components['schemas']['Conflicts'];
export type CountedUsers = components['schemas']['CountedUsers'];
export type CursorEvent = components['schemas']['CursorEvent'];
export type Delta = components['schemas']['Delta'];
export type Digest = components['schemas']['Digest'];
export type Dimension = components['schemas']['Dimension'];
export type DrillReport = components['schemas']['DrillReport'];
export type DrillStep = components['schemas']['DrillStep'];
export type Early = components['schemas']['Early'];
export type EditMessage = components['schemas']['EditMessage'];
export type Event = components['schemas']['Event'];
export type EventKind = components['schemas']['EventKind'];
export type Executor = components['schemas']['Executor'];
export type Extension = components['schemas']['Extension'];
export type Failover = components['schemas']['Failover'];
export type Health = components['schemas']['Health'];
export type Hold = components['schemas']['Hold'];
export type Id = components['schemas']['Id'];
export type Inbox = components['schemas']['Inbox'];
export type InboxRow = components['schemas']['InboxRow'];
export type Item = components['schemas']['Item'];
export type Items = components['schemas']['Items'];
export type Json = components['schemas']['Json'];
export type Lane = components['schemas']['Lane'];
export type LeftUserChange = components['schemas']['LeftUserChange'];
export type Limit = components['schemas']['Limit'];
export type LinkHealth = components['schemas']['LinkHealth'];
export type LinkStatus = components['schemas']['LinkStatus'];
export type MarkRead = components['schemas']['MarkRead'];
export type Member = components['schemas']['Member'];
export type Members = components['schemas']['Members'];
export type MergedChange = components['schemas']['MergedChange'];
export type Message = components['schemas']['Message'];
export type MessageChange = components['schemas']['MessageChange'];
export type MessageId = components['schemas']['MessageId'];
export type MessageIdConflict = components['schemas']['MessageIdConflict'];
export type MessagePage = components['schemas']['MessagePage'];
export type Messages = components['schemas']['Messages'];
export type Metric = components['schemas']['Metric'];
export type Minute = components['schemas']['Minute'];
export type MismatchKind = components['schemas']['MismatchKind'];
export type Name = components['schemas']['Name'];
export type NewClaim = components['schemas']['NewClaim'];
export type NewRequest = components['schemas']['NewRequest'];
export type NewTransition = components['schemas']['NewTransition'];
export type Order = components['schemas']['Order'];
export type OrderIncompleteConflict = components['schemas']['OrderIncompleteConflict'];
export type OrderStatus = components['schemas']['OrderStatus'];
export type OversoldConflict = components['schemas']['OversoldConflict'];
export type PatchChat = components['schemas']['PatchChat'];
export type PatchMember = components['schemas']['PatchMember'];
export type PatchRequest = components['schemas']['PatchRequest'];
export type Popularity = components['schemas']['Popularity'];
export type Problem = components['schemas']['Problem'];
export type PutBan = components['schemas']['PutBan'];
export type PutBlock = components['schemas']['PutBlock'];
export type PutChat = components['schemas']['PutChat'];
export type PutItem = components['schemas']['PutItem'];
export type PutLink = components['schemas']['PutLink'];
export type PutMember = components['schemas']['PutMember'];
export type PutOrder = components['schemas']['PutOrder'];
export type PutReplicas = components['schemas']['PutReplicas'];
export type PutShards = components['schemas']['PutShards'];
export type Queued = components['schemas']['Queued'];
export type Rate = components['schemas']['Rate'];
export type Reaction = components['schemas']['Reaction'];
export type RefusedPeer = components['schemas']['RefusedPeer'];
export type Replica = components['schemas']['Replica'];
export type ReplicaMove = components['schemas']['ReplicaMove'];
export type ReplicaState = components['schemas']['ReplicaState'];
export type Request = components['schemas']['Request'];
export type RequestRanTwiceConflict = components['schemas']['RequestRanTwiceConflict'];
export type RequestSettledTwiceConflict = components['schemas']['RequestSettledTwiceConflict'];
export type RequestStatus = components['schemas']['RequestStatus'];
export type Requests = components['schemas']['Requests'];
export type Restock = components['schemas']['Restock'];
export type RestoreStep = components['schemas']['RestoreStep'];
export type Restoring = components['schemas']['Restoring'];
export type Return = components['schemas']['Return'];
export type Role = components['schemas']['Role'];
export type Seconds = components['schemas']['Seconds'];
export type SendMessage = components['schemas']['SendMessage'];
export type Shard = components['schemas']['Shard'];
export type Shipment = components['schemas']['Shipment'];
export type SkewedClock = components['schemas']['SkewedClock'];
export type Status = components['schemas']['Status'];
export type StockOverwrittenConflict = components['schemas']['StockOverwrittenConflict'];
export type StreamEvent = components['schemas']['StreamEvent'];
export type Thread = components['schemas']['Thread'];
export type ThreadActivity = components['schemas']['ThreadActivity'];
export type ThreadEvent = components['schemas']['ThreadEvent'];
export type Threads = components['schemas']['Threads'];
export type Time = components['schemas']['Time'];
export type Top = components['schemas']['Top'];
export type TopKey = components['schemas']['TopKey'];
export type Traffic = components['schemas']['Traffic'];
export type Units = components['schemas']['Units'];
export type UnsentChange = components['schemas']['UnsentChange'];
export type User = components['schemas']['User'];
export type UserChange = components['schemas']['UserChange'];
export type UserChanges = components['schemas']['UserChanges'];
export type Users = components['schemas']['Users'];
export type Verification = components['schemas']['Verification'];
export type WantedLink = components['schemas']['WantedLink'];
export type WhenSoldOut = components['schemas']['WhenSoldOut'];
export type WitnessHealth = components['schemas']['WitnessHealth'];
export type GetReadinessParams = components['schemas']['GetReadinessParams'];
export type ReadBackupBaseParams = components['schemas']['ReadBackupBaseParams'];
export type ReadBackupLogParams = components['schemas']['ReadBackupLogParams'];
export type UnblockSourceByQueryParams = components['schemas']['UnblockSourceByQueryParams'];
export type ListBlocksParams = components['schemas']['ListBlocksParams'];
export type BlockSourceByQueryParams = components['schemas']['BlockSourceByQueryParams'];
export type BlockSourceParams = components['schemas']['BlockSourceParams'];
export type ListConflictsParams = components['schemas']['ListConflictsParams'];
export type FailOverParams = components['schemas']['FailOverParams'];
export type SetLinkParams = components['schemas']['SetLinkParams'];
export type MoveReplicaParams = components['schemas']['MoveReplicaParams'];
export type SetReplicasParams = components['schemas']['SetReplicasParams'];
export type RestoreBackupParams = components['schemas']['RestoreBackupParams'];
export type SetShardsParams = components['schemas']['SetShardsParams'];
export type BatchParams = components['schemas']['BatchParams'];
export type ClaimRequestsParams = components['schemas']['ClaimRequestsParams'];
export type ListRequestsParams = components['schemas']['ListRequestsParams'];
export type CreateRequestParams = components['schemas']['CreateRequestParams'];
export type UpdateRequestParams = components['schemas']['UpdateRequestParams'];
export type ExtendRequestParams = components['schemas']['ExtendRequestParams'];
export type ReturnRequestParams = components['schemas']['ReturnRequestParams'];
export type ShipRequestParams = components['schemas']['ShipRequestParams'];
export type TransitionRequestParams = components['schemas']['TransitionRequestParams'];
export type ListChatsParams = components['schemas']['ListChatsParams'];
export type UpdateChatParams = components['schemas']['UpdateChatParams'];
export type PutChatParams = components['schemas']['PutChatParams'];
export type ListBansParams = components['schemas']['ListBansParams'];
export type UnbanUserParams = components['schemas']['UnbanUserParams'];
export type BanUserParams = components['schemas']['BanUserParams'];
export type GetChatChangesParams = components['schemas']['GetChatChangesParams'];
export type ListMembersParams = components['schemas']['ListMembersParams'];
export type RemoveMemberParams = components['schemas']['RemoveMemberParams'];
export type UpdateMemberParams = components['schemas']['UpdateMemberParams'];
export type AddMemberParams = components['schemas']['AddMemberParams'];
export type ClearMessagesParams = components['schemas']['ClearMessagesParams'];
export type ListMessagesParams = components['schemas']['ListMessagesParams'];
export type SendMessageParams = components['schemas']['SendMessageParams'];
export type UnsendMessageParams = components['schemas']['UnsendMessageParams'];
export type GetMessageParams = components['schemas']['GetMessageParams'];
export type EditMessageParams = components['schemas']['EditMessageParams'];
export type ListReactorsParams = components['schemas']['ListReactorsParams'];
export type ListReadersParams = components['schemas']['ListReadersParams'];
export type ListRecipientsParams = components['schemas']['ListRecipientsParams'];
export type ListPinsParams = components['schemas']['ListPinsParams'];
export type UnpinMessageParams = components['schemas']['UnpinMessageParams'];
export type PinMessageParams = components['schemas']['PinMessageParams'];
export type MarkReadParams = components['schemas']['MarkReadParams'];
export type GetThreadChangesParams = components['schemas']['GetThreadChangesParams'];
export type ListThreadMembersParams = components['schemas']['ListThreadMembersParams'];
export type RemoveThreadMemberParams = components['schemas']['RemoveThreadMemberParams'];
export type UpdateThreadMemberParams = components['schemas']['UpdateThreadMemberParams'];
export type AddThreadMemberParams = components['schemas']['AddThreadMemberParams'];
export type ClearRepliesParams = components['schemas']['ClearRepliesParams'];
export type ListRepliesParams = components['schemas']['ListRepliesParams'];
export type SendReplyParams = components['schemas']['SendReplyParams'];
export type UnsendReplyParams = components['schemas']['UnsendReplyParams'];
export type GetReplyParams = components['schemas']['GetReplyParams'];
export type EditReplyParams = components['schemas']['EditReplyParams'];
export type ListReplyReactorsParams = components['schemas']['ListReplyReactorsParams'];
export type ListReplyReadersParams = components['schemas']['ListReplyReadersParams'];
export type ListReplyRecipientsParams = components['schemas']['ListReplyRecipientsParams'];
export type MarkThreadReadParams = components['schemas']['MarkThreadReadParams'];
export type StreamEventsParams = components['schemas']['StreamEventsParams'];
export type GetTopKeysParams = components['schemas']['GetTopKeysParams'];
export type GetTrafficParams = components['schemas']['GetTrafficParams'];
export type ListItemsParams = components['schemas']['ListItemsParams'];
export type PutItemParams = components['schemas']['PutItemParams'];
export type RestockItemParams = components['schemas']['RestockItemParams'];
export type PutOrderParams = components['schemas']['PutOrderParams'];
export type ListCartParams = components['schemas']['ListCartParams'];
export type GetUserChangesParams = components['schemas']['GetUserChangesParams'];
export type ListInboxParams = components['schemas']['ListInboxParams'];
export type ListUserMessagesParams = components['schemas']['ListUserMessagesParams'];
export type ListUserRequestsParams = components['schemas']['ListUserRequestsParams'];
export type ListUserThreadsParams = components['schemas']['ListUserThreadsParams'];
export type MessageIdInput = components['schemas']['MessageIdInput'];
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
