//! Every route, in one typed table. It needs no socket, so batches and the OpenAPI file use it too.

use http::header::ALLOW;
use http::{Method, StatusCode};
use kidoku_model::cart::{ItemView, RequestView};
use kidoku_model::chat::{Badge, ChatView, MemberView, MessageView};
use kidoku_model::{Code, Refusal};

use super::openapi;
use super::route::{self, Found, Route};
use super::routes::{admin::backup, batch, chats, insights, items, messages, requests, users};

use crate::admin::{dashboard, drill, status as admin};
use crate::http::Served;
use crate::http::access::Access;
use crate::observe::metrics::scrape as metrics;
use crate::{events, render};

#[rustfmt::skip]
fn routes() -> Vec<Route> {
    use Code::*;
    use route::{delete, get, patch, post, put};
    vec![
        put("/v1/chats/{chat}", chats::put).doc("Create a group, add members or change a chat's settings").gives::<ChatView>(),
        get("/v1/chats/{chat}", chats::get).doc("Get a chat").gives::<ChatView>().or(&[ChatNotFound]),
        delete("/v1/chats/{chat}", chats::delete).doc("Clear a group's history and remove its members").or(&[ChatNotFound]),
        post("/v1/chats/{chat}/messages", messages::send).doc("Send a message").creates::<MessageView>().or(&[ChatNotFound, NotAMember, IdTaken, IdempotencyKeyReused]),
        get("/v1/chats/{chat}/messages", messages::page).doc("Get a page of messages").gives::<render::Page>().or(&[ChatNotFound, NotAMember]),
        delete("/v1/chats/{chat}/messages", messages::clear).doc("Clear history up to an id, for good").or(&[ChatNotFound]),
        get("/v1/chats/{chat}/messages/{id}", messages::get).doc("Get a message").gives::<MessageView>().or(&[ChatNotFound, MessageNotFound, MessageUnsent]),
        patch("/v1/chats/{chat}/messages/{id}", messages::edit).doc("Edit a message").gives::<MessageView>().or(&[ChatNotFound, MessageNotFound, MessageUnsent]),
        delete("/v1/chats/{chat}/messages/{id}", messages::unsend).doc("Unsend a message").or(&[ChatNotFound, MessageNotFound]),
        get("/v1/chats/{chat}/messages/{id}/readers", messages::readers).doc("List who has read a message").gives::<render::Readers>().or(&[ChatNotFound, MessageNotFound, MessageUnsent]),
        get("/v1/chats/{chat}/changes", messages::changes).doc("Catch a device up on a chat").gives::<render::Changes>().or(&[ChatNotFound, NotAMember]),
        post("/v1/chats/{chat}/read", chats::read).doc("Mark messages read").gives::<MemberView>().or(&[ChatNotFound, NotAMember]),
        get("/v1/chats/{chat}/members", chats::members).doc("List members").gives::<render::Members>().or(&[ChatNotFound]),
        get("/v1/chats/{chat}/members/{user}", chats::member).doc("Get a member, with their unread count").gives::<MemberView>().or(&[ChatNotFound, NotAMember]).looks_up_member(),
        put("/v1/chats/{chat}/members/{user}", chats::join).doc("Join a group").gives::<MemberView>().or(&[ChatNotFound]),
        delete("/v1/chats/{chat}/members/{user}", chats::leave).doc("Leave a group").or(&[ChatNotFound]),
        patch("/v1/chats/{chat}/members/{user}", chats::prefer).doc("Mute, hide, mark as unread, or delete for this member").gives::<MemberView>().or(&[ChatNotFound, NotAMember]),

        get("/v1/users/{user}/chats", users::inbox).doc("Get a user's inbox, newest first").gives::<render::Inbox>(),
        get("/v1/users/{user}/unread", users::badge).doc("Get a user's badge").gives::<Badge>(),
        delete("/v1/users/{user}", users::erase).doc("Unsend all of a user's messages and remove them from their groups"),
        get("/v1/events", events::subscribe).doc("Follow events as they happen").streams("text/event-stream").or(&[CursorExpired]),
        post("/v1/batch", batch::run).doc("Make up to 1,000 calls at once").gives::<batch::Responses>().alone(),

        put("/v1/items/{item}", items::put).doc("Create an item or change its terms").gives::<ItemView>().or(&[StockInUse]),
        get("/v1/items/{item}", items::get).doc("Get an item, with its stock and queue").gives::<ItemView>().or(&[ItemNotFound]),
        get("/v1/items", items::list).doc("List items").gives::<render::Items>(),
        post("/v1/items/{item}/restock", items::restock).doc("Add to an item's stock").gives::<ItemView>().or(&[ItemNotFound, StockInUse, IdempotencyKeyReused]),
        post("/v1/cart/requests", requests::register).doc("Ask for an item").creates::<RequestView>().or(&[ItemNotFound, IdempotencyKeyReused, Throttled]),
        get("/v1/cart/requests", requests::list).doc("List an item's requests, or all with an unfinished status").gives::<render::Requests>(),
        get("/v1/cart/requests/{id}", requests::get).doc("Get a request, or wait for its outcome").gives::<RequestView>().or(&[RequestNotFound]),
        post("/v1/cart/claims", requests::claim).doc("Take external requests to work on").gives::<render::Claims>(),
        post("/v1/cart/requests/{id}/transitions", requests::transition).doc("Start, report on or time out a request").gives::<RequestView>().or(&[RequestNotFound, InvalidTransition, Throttled]),
        post("/v1/cart/requests/{id}/checkout", requests::checkout).doc("Turn a hold into a sale").gives::<RequestView>().or(&[RequestNotFound, InvalidTransition]),
        post("/v1/cart/requests/{id}/release", requests::release).doc("Give up a hold, or return a sale").gives::<RequestView>().or(&[RequestNotFound, InvalidTransition]),
        post("/v1/cart/requests/{id}/extend", requests::extend).doc("Extend a hold").gives::<RequestView>().or(&[RequestNotFound, InvalidTransition]),
        get("/v1/users/{user}/cart", requests::cart).doc("Get a user's held requests").gives::<render::Cart>(),

        get("/v1/insights/top", insights::top).doc("Get the busiest or most throttled keys").gives::<insights::Top>(),
        get("/v1/insights/bots", insights::bots).doc("Get the sources that look like bots").gives::<insights::Bots>(),
        put("/v1/admin/blocks/{source}", insights::block).doc("Refuse a source's new cart requests"),
        delete("/v1/admin/blocks/{source}", insights::unblock).doc("Lift a block"),
        get("/v1/admin/blocks", insights::blocks).doc("List blocks").gives::<render::Blocks>(),

        get("/v1/admin/status", admin::status).doc("Get the state of this datacenter").gives::<admin::Status>(),
        get("/v1/admin/peer", admin::peer).doc("Get the state of the other datacenter").gives::<admin::Status>(),
        put("/v1/admin/link", admin::link).doc("Cut or heal the link").gives::<admin::Status>(),
        post("/v1/admin/failover", admin::failover).doc("Move the cart home").gives::<admin::Status>().alone(),
        post("/v1/admin/drill", drill::run).doc("Rehearse a cut link and a failover").gives::<drill::DrillReport>().or(&[Conflict]).alone(),
        post("/v1/admin/moves", admin::move_replica).doc("Begin moving a replica to another node").or(&[Conflict]),
        get("/v1/admin/conflicts", admin::conflicts).doc("List what merges could not settle").gives::<render::Conflicts>(),
        delete("/v1/admin/conflicts/{id}", admin::dismiss).doc("Dismiss a conflict").or(&[NotFound]),
        get("/v1/admin/digest", admin::digest).doc("Get a hash of all replicated data").gives::<admin::Digest>().alone(),
        post("/v1/admin/verify", admin::verify).doc("Recount counters and compare copies").gives::<admin::Verification>().alone(),
        get("/v1/admin/backup", backup::download).doc("Download a backup").streams("application/octet-stream"),
        post("/v1/admin/restore", backup::restore).doc("One step of `kidoku restore`").gives::<backup::Restoring>().or(&[Conflict]).alone(),

        get("/metrics", metrics::scrape).doc("Get metrics for Prometheus").streams("application/openmetrics-text"),
        get("/openapi.json", openapi::serve).doc("Get this description").streams("application/json"),
        get("/", dashboard::file).doc("Get the dashboard").streams("text/html").needs(Access::Anyone),
        get("/dashboard/{file}", dashboard::file).streams("*/*").needs(Access::Anyone),
        get("/healthz", admin::alive).doc("Is the proxy alive?").gives::<admin::Health>().needs(Access::Anyone),
        get("/readyz", admin::ready).doc("Does every shard answer?").gives::<admin::Health>().needs(Access::Anyone),
    ]
}

pub struct Table {
    pub routes: Vec<Route>,
    /// The routes on each path.
    paths: matchit::Router<Vec<usize>>,
}

impl Table {
    pub fn new() -> Self {
        let (mut routes, mut paths) = (routes(), matchit::Router::new());
        routes.iter_mut().zip(0..).for_each(|(route, index)| route.index = index);
        for path in std::collections::BTreeSet::from_iter(routes.iter().map(|route| route.path)) {
            let on_path = (0..routes.len()).filter(|&index| routes[index].path == path);
            paths.insert(path, on_path.collect()).expect("the table's paths do not overlap");
        }
        Self { routes, paths }
    }

    pub fn find<'t, 'p>(
        &'t self,
        method: &Method,
        path: &'p str,
    ) -> Result<Found<'t, 'p>, Box<Served>> {
        let Ok(found) = self.paths.at(path) else {
            return Err(Box::new(
                Refusal::new(Code::NotFound, "there is no such route; see /openapi.json").into(),
            ));
        };
        let on_path = found.value.iter().map(|&index| &self.routes[index]);
        let method = if method == Method::HEAD { &Method::GET } else { method };
        if let Some(route) = on_path.clone().find(|route| route.method == method) {
            return Ok(Found { route, path: found.params });
        }
        let allowed = on_path.map(|route| route.method.as_str()).collect::<Vec<_>>().join(", ");
        let refusal = Refusal::new(Code::MethodNotAllowed, format!("this route takes {allowed}"));
        Err(Box::new(
            Served::problem(&refusal, StatusCode::METHOD_NOT_ALLOWED).with(ALLOW, &allowed),
        ))
    }
}
