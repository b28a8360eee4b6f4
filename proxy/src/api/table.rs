//! Every route: its method, path, handler and name, and what it can answer. What is said of each
//! is in `openapi/guide/`, under that name.

use std::sync::LazyLock;

use kidoku_model::cart::{ItemView, OrderView, RequestView};
use kidoku_model::chat::{Badge, ChatView, MemberView, MessageView};
use kidoku_model::{Code, Refusal};

use super::action::Action;
use super::input::{Call, Nothing};
use super::openapi;
use super::route::Route;
use super::router::Router;
use super::routes::admin::{
    backup, blocks, conflicts, dashboard, failover, follow, health, reference, replicas, shards,
    status, verify,
};
use super::routes::{
    bans, batch, chats, events, holds, insights, items, members, messages, metrics, orders, pins,
    reactions, requests, users,
};
use crate::admin::verify::{Digest, Verification};
use crate::admin::{DrillReport, Status};
use crate::http::{Access, HttpReply};
use crate::render;

pub static ROUTER: LazyLock<Router> = LazyLock::new(|| Router::new(routes()));

/// The routes that a chat and a thread both have. `$missing` is what can be absent above them.
#[rustfmt::skip]
macro_rules! below {
    ($base:literal, $($missing:ident),+) => {{
        let name = |in_chat, in_thread| if $base.ends_with("{root}") { in_thread } else { in_chat };
        [
            post(concat!($base, "/messages"), messages::send).named(name("send_message", "send_reply")).creates::<MessageView>().refuses(&[$($missing,)+ NotAMember, Banned, IdTaken, IdempotencyKeyReused, MessageUnsent]),
            get(concat!($base, "/messages"), messages::page).named(name("list_messages", "list_replies")).returns::<render::Page>().refuses(&[$($missing,)+ NotAMember]),
            delete(concat!($base, "/messages"), messages::clear).named(name("clear_messages", "clear_replies")).refuses(&[$($missing),+]),
            get(concat!($base, "/messages/{id}"), messages::get).named(name("get_message", "get_reply")).returns::<MessageView>().refuses(&[ChatNotFound, MessageNotFound, MessageUnsent, NotAMember]),
            patch(concat!($base, "/messages/{id}"), messages::edit).named(name("edit_message", "edit_reply")).returns::<MessageView>().refuses(&[ChatNotFound, MessageNotFound, MessageUnsent, Banned]),
            delete(concat!($base, "/messages/{id}"), messages::unsend).named(name("unsend_message", "unsend_reply")).refuses(&[ChatNotFound, MessageNotFound]),
            get(concat!($base, "/messages/{id}/readers"), messages::readers).named(name("list_readers", "list_reply_readers")).returns::<render::Readers>().refuses(&[ChatNotFound, MessageNotFound, MessageUnsent]),
            get(concat!($base, "/messages/{id}/recipients"), messages::recipients).named(name("list_recipients", "list_reply_recipients")).returns::<render::Users>().refuses(&[ChatNotFound, MessageNotFound, MessageUnsent]),
            put(concat!($base, "/messages/{id}/reactions/{reaction}/{user}"), reactions::add).named(name("add_reaction", "add_reply_reaction")).refuses(&[ChatNotFound, MessageNotFound, MessageUnsent, NotAMember, Banned]),
            delete(concat!($base, "/messages/{id}/reactions/{reaction}/{user}"), reactions::remove).named(name("remove_reaction", "remove_reply_reaction")).refuses(&[ChatNotFound, MessageNotFound, MessageUnsent, NotAMember, Banned]),
            get(concat!($base, "/messages/{id}/reactions/{reaction}"), reactions::users).named(name("list_reactors", "list_reply_reactors")).returns::<render::Readers>().refuses(&[ChatNotFound, MessageNotFound, MessageUnsent]),
            get(concat!($base, "/changes"), messages::changes).named(name("get_chat_changes", "get_thread_changes")).returns::<render::Changes>().refuses(&[$($missing,)+ NotAMember]),
            post(concat!($base, "/read"), members::read).named(name("mark_read", "mark_thread_read")).returns::<MemberView>().refuses(&[$($missing,)+ NotAMember]),
            get(concat!($base, "/members"), members::list).named(name("list_members", "list_thread_members")).returns::<render::Members>().refuses(&[$($missing),+]),
            get(concat!($base, "/members/{user}"), members::get).named(name("get_member", "get_thread_member")).returns::<MemberView>().refuses(&[$($missing,)+ NotAMember]).looks_up_member(),
            put(concat!($base, "/members/{user}"), members::join).named(name("add_member", "add_thread_member")).returns::<MemberView>().refuses(&[$($missing,)+ NotAMember, Banned]),
            delete(concat!($base, "/members/{user}"), members::leave).named(name("remove_member", "remove_thread_member")).refuses(&[$($missing),+]),
            patch(concat!($base, "/members/{user}"), members::prefer).named(name("update_member", "update_thread_member")).returns::<MemberView>().refuses(&[$($missing,)+ NotAMember]),
        ]
    }};
}

#[rustfmt::skip]
fn routes() -> Vec<Route> {
    use Code::*;
    use super::route::{delete, get, patch, post, put};
    let mut routes = vec![
        get("/v1/chats", chats::list).named("list_chats").returns::<render::Chats>(),
        put("/v1/chats/{chat}", chats::put).named("put_chat").returns::<ChatView>().refuses(&[PreconditionFailed]),
        patch("/v1/chats/{chat}", chats::patch).named("update_chat").returns::<ChatView>().refuses(&[ChatNotFound, PreconditionFailed]),
        get("/v1/chats/{chat}", chats::get).named("get_chat").returns::<ChatView>().refuses(&[ChatNotFound, PreconditionFailed]),
        delete("/v1/chats/{chat}", chats::delete).named("delete_chat").refuses(&[ChatNotFound]),
        put("/v1/chats/{chat}/pins/{id}", pins::pin).named("pin_message").refuses(&[ChatNotFound, MessageNotFound, MessageUnsent, Banned]),
        delete("/v1/chats/{chat}/pins/{id}", pins::unpin).named("unpin_message").refuses(&[ChatNotFound, MessageNotFound, Banned]),
        get("/v1/chats/{chat}/pins", pins::list).named("list_pins").returns::<render::Messages>().refuses(&[ChatNotFound, NotAMember]),
        put("/v1/chats/{chat}/bans/{user}", bans::ban).named("ban_user").refuses(&[ChatNotFound]),
        delete("/v1/chats/{chat}/bans/{user}", bans::lift).named("unban_user").refuses(&[ChatNotFound]),
        get("/v1/chats/{chat}/bans", bans::list).named("list_bans").returns::<render::Bans>().refuses(&[ChatNotFound]),
    ];
    routes.extend(below!("/v1/chats/{chat}", ChatNotFound));
    routes.extend(below!("/v1/chats/{chat}/threads/{root}", ChatNotFound, MessageNotFound));
    routes.extend([
        get("/v1/users/{user}/changes", users::changes).named("get_user_changes").returns::<render::UserChanges>(),
        get("/v1/users/{user}/chats", users::inbox).named("list_inbox").returns::<render::Inbox>(),
        get("/v1/users/{user}/threads", users::threads).named("list_user_threads").returns::<render::Threads>(),
        get("/v1/users/{user}/unread", users::badge).named("get_unread").returns::<Badge>(),
        get("/v1/users/{user}/messages", users::sent).named("list_user_messages").returns::<render::Messages>(),
        delete("/v1/users/{user}", users::erase).named("erase_user"),
        get("/v1/events", events::subscribe).named("stream_events").streams("text/event-stream").refuses(&[CursorExpired]),
        post("/v1/batch", run_batch).named("batch").returns::<batch::Responses>().unbatchable(),

        put("/v1/items/{item}", items::put).named("put_item").returns::<ItemView>().refuses(&[StockInUse, PreconditionFailed]),
        get("/v1/items/{item}", items::get).named("get_item").returns::<ItemView>().refuses(&[ItemNotFound, PreconditionFailed]),
        delete("/v1/items/{item}", items::delete).named("delete_item").refuses(&[ItemNotFound, StockInUse]),
        get("/v1/items", items::list).named("list_items").returns::<render::Items>(),
        post("/v1/items/{item}/restock", items::restock).named("restock_item").returns::<ItemView>().refuses(&[ItemNotFound, StockInUse, IdempotencyKeyReused]),
        post("/v1/cart/requests", requests::register).named("create_request").creates::<RequestView>().refuses(&[ItemNotFound, IdempotencyKeyReused, Throttled, NotOpen]),
        get("/v1/cart/requests", requests::list).named("list_requests").returns::<render::Requests>(),
        get("/v1/cart/requests/{id}", requests::get).named("get_request").returns::<RequestView>().refuses(&[RequestNotFound]),
        post("/v1/cart/claims", requests::claim).named("claim_requests").returns::<render::Claims>(),
        post("/v1/cart/requests/{id}/transitions", requests::transition).named("transition_request").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition, Throttled, NotOpen]),
        post("/v1/cart/requests/{id}/checkout", holds::checkout).named("checkout_request").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition]),
        post("/v1/cart/requests/{id}/release", holds::release).named("release_request").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition]),
        post("/v1/cart/requests/{id}/extend", holds::extend).named("extend_request").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition]),
        patch("/v1/cart/requests/{id}", holds::change).named("update_request").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition, OutOfStock, LimitReached]),
        post("/v1/cart/requests/{id}/ship", holds::ship).named("ship_request").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition, IdempotencyKeyReused]),
        post("/v1/cart/requests/{id}/return", holds::take_back).named("return_request").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition, IdempotencyKeyReused]),
        post("/v1/cart/requests/{id}/cancel", requests::cancel).named("cancel_request").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition]),
        put("/v1/orders/{order}", orders::put).named("put_order").creates::<OrderView>().refuses(&[IdTaken, LinesNotHeld]),
        get("/v1/orders/{order}", orders::get).named("get_order").returns::<OrderView>().refuses(&[OrderNotFound]),
        post("/v1/orders/{order}/confirm", orders::confirm).named("confirm_order").returns::<OrderView>().refuses(&[OrderNotFound, InvalidTransition]),
        post("/v1/orders/{order}/cancel", orders::cancel).named("cancel_order").returns::<OrderView>().refuses(&[OrderNotFound, InvalidTransition]),
        get("/v1/users/{user}/requests", requests::of_user).named("list_user_requests").returns::<render::Requests>(),
        get("/v1/users/{user}/cart", requests::cart).named("list_cart").returns::<render::Cart>(),

        get("/v1/insights/traffic", insights::traffic).named("get_traffic").returns::<insights::Traffic>(),
        get("/v1/insights/top", insights::top).named("get_top_keys").returns::<insights::Top>(),
        get("/v1/insights/bots", insights::bots).named("get_bots").returns::<insights::Bots>(),
        put("/v1/admin/blocks/{source}", blocks::block).named("block_source"),
        delete("/v1/admin/blocks/{source}", blocks::unblock).named("unblock_source"),
        put("/v1/admin/blocks", blocks::block_by_query).named("block_source_by_query"),
        delete("/v1/admin/blocks", blocks::unblock_by_query).named("unblock_source_by_query"),
        get("/v1/admin/blocks", blocks::list).named("list_blocks").returns::<render::Blocks>(),

        get("/v1/admin/status", status::local).named("get_status").returns::<Status>(),
        get("/v1/admin/peer", status::peer).named("get_peer_status").returns::<Status>(),
        put("/v1/admin/link", failover::link).named("set_link").returns::<Status>(),
        post("/v1/admin/failover", failover::failover).named("fail_over").returns::<Status>().unbatchable(),
        post("/v1/admin/drill", failover::drill).named("run_drill").returns::<DrillReport>().refuses(&[Conflict]).unbatchable(),
        put("/v1/admin/replicas", replicas::set_count).named("set_replicas").returns::<Status>(),
        put("/v1/admin/shards", shards::set_count).named("set_shards").returns::<Status>().unbatchable(),
        post("/v1/admin/moves", replicas::move_replica).named("move_replica").refuses(&[Conflict]),
        get("/v1/admin/conflicts", conflicts::list).named("list_conflicts").returns::<render::Conflicts>(),
        delete("/v1/admin/conflicts/{id}", conflicts::dismiss).named("dismiss_conflict").refuses(&[NotFound]),
        get("/v1/admin/digest", verify::digest).named("get_digest").returns::<Digest>().unbatchable(),
        post("/v1/admin/verify", verify::verify).named("verify_data").returns::<Verification>().unbatchable(),
        get("/v1/admin/backup", backup::download).named("download_backup").streams("application/octet-stream"),
        get("/v1/admin/backup/base", follow::base).named("read_backup_base").streams("application/octet-stream"),
        get("/v1/admin/backup/log", follow::log).named("read_backup_log").streams("application/octet-stream"),
        post("/v1/admin/restore", backup::restore).named("restore_backup").returns::<backup::Restoring>().refuses(&[Conflict]).unbatchable(),

        get("/metrics", metrics::scrape).named("get_metrics").streams("application/openmetrics-text").needs(Access::Metrics),
        get("/openapi.json", serve_openapi).named("get_openapi").streams("application/json"),
        get("/", dashboard::file).named("get_dashboard").streams("text/html").needs(Access::Anyone),
        get("/dashboard/{file}", dashboard::file).streams("*/*").needs(Access::Anyone),
        get("/docs", reference::file).streams("text/html").needs(Access::Anyone),
        get("/docs/{file}", reference::file).streams("*/*").needs(Access::Anyone),
        get("/healthz", health::alive).named("get_health").returns::<health::Health>().needs(Access::Anyone),
        get("/readyz", health::ready).named("get_readiness").returns::<health::Health>().refuses(&[HomeUnreachable]).needs(Access::Anyone),
    ]);
    routes
}

// These two handlers need the table itself, and are handed it here.

fn run_batch(call: Call<'_, Nothing, batch::Unparsed>) -> Result<Action, Refusal> {
    batch::run(&ROUTER, call)
}

fn serve_openapi(_: Call<'_>) -> Result<Action, Refusal> {
    Action::run(async { Ok(HttpReply::ok(&openapi_document())) })
}

/// The OpenAPI document, as `/openapi.json` serves it.
pub fn openapi_document() -> serde_json::Value {
    openapi::describe(&ROUTER.routes)
}
