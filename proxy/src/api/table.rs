//! Every route: its method, path and handler, and what `/openapi.json` says of it.

use std::sync::LazyLock;

use kidoku_model::cart::{ItemView, RequestView};
use kidoku_model::chat::{Badge, ChatView, MemberView, MessageView};
use kidoku_model::{Code, Refusal};

use super::action::Action;
use super::input::{Call, Nothing};
use super::openapi;
use super::route::Route;
use super::router::Router;
use super::routes::admin::{
    backup, blocks, conflicts, dashboard, failover, health, replicas, status, verify,
};
use super::routes::{batch, chats, events, insights, items, messages, metrics, requests, users};
use crate::admin::verify::{Digest, Verification};
use crate::admin::{DrillReport, Status};
use crate::http::{Access, HttpReply};
use crate::render;

pub static ROUTER: LazyLock<Router> = LazyLock::new(|| Router::new(routes()));

#[rustfmt::skip]
fn routes() -> Vec<Route> {
    use Code::*;
    use super::route::{delete, get, patch, post, put};
    vec![
        put("/v1/chats/{chat}", chats::put).summary("Create a group, add members or change a chat's settings").returns::<ChatView>(),
        get("/v1/chats/{chat}", chats::get).summary("Get a chat").returns::<ChatView>().refuses(&[ChatNotFound]),
        delete("/v1/chats/{chat}", chats::delete).summary("Clear a group's history and remove its members").refuses(&[ChatNotFound]),
        post("/v1/chats/{chat}/messages", messages::send).summary("Send a message").creates::<MessageView>().refuses(&[ChatNotFound, NotAMember, IdTaken, IdempotencyKeyReused]),
        get("/v1/chats/{chat}/messages", messages::page).summary("Get a page of messages").returns::<render::Page>().refuses(&[ChatNotFound, NotAMember]),
        delete("/v1/chats/{chat}/messages", messages::clear).summary("Clear history up to an id, for good").refuses(&[ChatNotFound]),
        get("/v1/chats/{chat}/messages/{id}", messages::get).summary("Get a message").returns::<MessageView>().refuses(&[ChatNotFound, MessageNotFound, MessageUnsent]),
        patch("/v1/chats/{chat}/messages/{id}", messages::edit).summary("Edit a message").returns::<MessageView>().refuses(&[ChatNotFound, MessageNotFound, MessageUnsent]),
        delete("/v1/chats/{chat}/messages/{id}", messages::unsend).summary("Unsend a message").refuses(&[ChatNotFound, MessageNotFound]),
        get("/v1/chats/{chat}/messages/{id}/readers", messages::readers).summary("List who has read a message").returns::<render::Readers>().refuses(&[ChatNotFound, MessageNotFound, MessageUnsent]),
        get("/v1/chats/{chat}/changes", messages::changes).summary("Catch a device up on a chat").returns::<render::Changes>().refuses(&[ChatNotFound, NotAMember]),
        post("/v1/chats/{chat}/read", chats::read).summary("Mark messages read").returns::<MemberView>().refuses(&[ChatNotFound, NotAMember]),
        get("/v1/chats/{chat}/members", chats::members).summary("List members").returns::<render::Members>().refuses(&[ChatNotFound]),
        get("/v1/chats/{chat}/members/{user}", chats::member).summary("Get a member, with their unread count").returns::<MemberView>().refuses(&[ChatNotFound, NotAMember]).looks_up_member(),
        put("/v1/chats/{chat}/members/{user}", chats::join).summary("Join a group").returns::<MemberView>().refuses(&[ChatNotFound]),
        delete("/v1/chats/{chat}/members/{user}", chats::leave).summary("Leave a group").refuses(&[ChatNotFound]),
        patch("/v1/chats/{chat}/members/{user}", chats::prefer).summary("Mute, hide, mark as unread, or delete for this member").returns::<MemberView>().refuses(&[ChatNotFound, NotAMember]),

        get("/v1/users/{user}/chats", users::inbox).summary("Get a user's inbox, newest first").returns::<render::Inbox>(),
        get("/v1/users/{user}/unread", users::badge).summary("Get a user's badge").returns::<Badge>(),
        delete("/v1/users/{user}", users::erase).summary("Unsend all of a user's messages and remove them from their groups"),
        get("/v1/events", events::subscribe).summary("Follow events as they happen").streams("text/event-stream").refuses(&[CursorExpired]),
        post("/v1/batch", run_batch).summary("Make up to 1,000 calls at once").returns::<batch::Responses>().unbatchable(),

        put("/v1/items/{item}", items::put).summary("Create an item or change its terms").returns::<ItemView>().refuses(&[StockInUse]),
        get("/v1/items/{item}", items::get).summary("Get an item, with its stock and queue").returns::<ItemView>().refuses(&[ItemNotFound]),
        get("/v1/items", items::list).summary("List items").returns::<render::Items>(),
        post("/v1/items/{item}/restock", items::restock).summary("Add to an item's stock").returns::<ItemView>().refuses(&[ItemNotFound, StockInUse, IdempotencyKeyReused]),
        post("/v1/cart/requests", requests::register).summary("Ask for an item").creates::<RequestView>().refuses(&[ItemNotFound, IdempotencyKeyReused, Throttled]),
        get("/v1/cart/requests", requests::list).summary("List an item's requests, or all with an unfinished status").returns::<render::Requests>(),
        get("/v1/cart/requests/{id}", requests::get).summary("Get a request, or wait for its outcome").returns::<RequestView>().refuses(&[RequestNotFound]),
        post("/v1/cart/claims", requests::claim).summary("Take external requests to work on").returns::<render::Claims>(),
        post("/v1/cart/requests/{id}/transitions", requests::transition).summary("Start, report on or time out a request").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition, Throttled]),
        post("/v1/cart/requests/{id}/checkout", requests::checkout).summary("Turn a hold into a sale").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition]),
        post("/v1/cart/requests/{id}/release", requests::release).summary("Give up a hold, or return a sale").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition]),
        post("/v1/cart/requests/{id}/extend", requests::extend).summary("Extend a hold").returns::<RequestView>().refuses(&[RequestNotFound, InvalidTransition]),
        get("/v1/users/{user}/cart", requests::cart).summary("Get a user's held requests").returns::<render::Cart>(),

        get("/v1/insights/top", insights::top).summary("Get the busiest or most throttled keys").returns::<insights::Top>(),
        get("/v1/insights/bots", insights::bots).summary("Get the sources that look like bots").returns::<insights::Bots>(),
        put("/v1/admin/blocks/{source}", blocks::block).summary("Refuse a source's new cart requests"),
        delete("/v1/admin/blocks/{source}", blocks::unblock).summary("Lift a block"),
        get("/v1/admin/blocks", blocks::list).summary("List blocks").returns::<render::Blocks>(),

        get("/v1/admin/status", status::local).summary("Get the state of this datacenter").returns::<Status>(),
        get("/v1/admin/peer", status::peer).summary("Get the state of the other datacenter").returns::<Status>(),
        put("/v1/admin/link", failover::link).summary("Cut or heal the link").returns::<Status>(),
        post("/v1/admin/failover", failover::failover).summary("Move the cart home").returns::<Status>().unbatchable(),
        post("/v1/admin/drill", failover::drill).summary("Rehearse a cut link and a failover").returns::<DrillReport>().refuses(&[Conflict]).unbatchable(),
        post("/v1/admin/moves", replicas::move_replica).summary("Begin moving a replica to another node").refuses(&[Conflict]),
        get("/v1/admin/conflicts", conflicts::list).summary("List what merges could not settle").returns::<render::Conflicts>(),
        delete("/v1/admin/conflicts/{id}", conflicts::dismiss).summary("Dismiss a conflict").refuses(&[NotFound]),
        get("/v1/admin/digest", verify::digest).summary("Get a hash of all replicated data").returns::<Digest>().unbatchable(),
        post("/v1/admin/verify", verify::verify).summary("Recount counters and compare copies").returns::<Verification>().unbatchable(),
        get("/v1/admin/backup", backup::download).summary("Download a backup").streams("application/octet-stream"),
        post("/v1/admin/restore", backup::restore).summary("One step of `kidoku restore`").returns::<backup::Restoring>().refuses(&[Conflict]).unbatchable(),

        get("/metrics", metrics::scrape).summary("Get metrics for Prometheus").streams("application/openmetrics-text"),
        get("/openapi.json", serve_openapi).summary("Get this description").streams("application/json"),
        get("/", dashboard::file).summary("Get the dashboard").streams("text/html").needs(Access::Anyone),
        get("/dashboard/{file}", dashboard::file).streams("*/*").needs(Access::Anyone),
        get("/healthz", health::alive).summary("Is the proxy alive?").returns::<health::Health>().needs(Access::Anyone),
        get("/readyz", health::ready).summary("Does every shard answer?").returns::<health::Health>().needs(Access::Anyone),
    ]
}

// These two handlers need the table itself, and are handed it here.

fn run_batch(call: Call<'_, Nothing, batch::Unparsed>) -> Result<Action, Refusal> {
    batch::run(&ROUTER, call)
}

fn serve_openapi(_: Call<'_>) -> Result<Action, Refusal> {
    Action::run(async { Ok(HttpReply::ok(&openapi::describe(&ROUTER.routes))) })
}
