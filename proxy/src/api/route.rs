//! One row of the table. A handler's signature says what the route takes, so parsing and the
//! OpenAPI file follow from it.

use std::sync::Arc;

use http::{Method, StatusCode};
use kidoku_model::{Code, Refusal};
use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;

use super::action::Action;
use super::input::{Call, Content, Describe, parse_query};
use super::services::Services;
use crate::events::EVENT_STREAM;
use crate::http::{Access, HttpReply, RequestOptions, status_of};

type Handler<Q, B> = fn(Call<'_, Q, B>) -> Result<Action, Refusal>;
type Plan = dyn Fn(
        &Arc<Services>,
        &matchit::Params<'_, '_>,
        &str,
        &[u8],
        &RequestOptions,
    ) -> Result<Action, Refusal>
    + Send
    + Sync;

pub enum Success {
    NoContent,
    /// With whether it may be a 201.
    Json(Describe, bool),
    Other(&'static str),
}

pub struct Route {
    /// Its place in the table.
    pub index: usize,
    pub method: Method,
    pub path: &'static str,
    pub access: Access,
    /// Its `operationId`, and so the name of its method in each client. A route without one is no
    /// part of the interface.
    pub name: Option<&'static str>,
    pub query: Describe,
    pub body: Option<(&'static str, Describe)>,
    pub success: Success,
    /// Beyond those that any route can give.
    pub refusals: &'static [Code],
    pub is_batchable: bool,
    looks_up_member: bool,
    plan: Box<Plan>,
}

macro_rules! constructors {
    ($($name:ident => $method:ident),*) => {$(
        pub fn $name<Q, B>(path: &'static str, handler: Handler<Q, B>) -> Route
        where
            Q: DeserializeOwned + JsonSchema + 'static,
            B: Content + 'static,
        {
            Route::new(Method::$method, path, handler)
        }
    )*};
}

constructors!(get => GET, put => PUT, post => POST, patch => PATCH, delete => DELETE);

impl Route {
    fn new<Q, B>(method: Method, path: &'static str, handler: Handler<Q, B>) -> Self
    where
        Q: DeserializeOwned + JsonSchema + 'static,
        B: Content + 'static,
    {
        let access = match path.starts_with("/v1/admin/") {
            true => Access::Admin,
            false if method == Method::GET => Access::Read,
            false => Access::App,
        };
        Self {
            index: 0,
            method,
            path,
            access,
            name: None,
            query: Q::json_schema,
            body: B::describe(),
            success: Success::NoContent,
            refusals: &[],
            is_batchable: true,
            looks_up_member: false,
            plan: Box::new(move |services, path, query, body, options| {
                handler(Call {
                    services,
                    path,
                    options,
                    query: parse_query(query)?,
                    body: B::parse(body)?,
                })
            }),
        }
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    pub fn needs(self, access: Access) -> Self {
        Self { access, ..self }
    }

    pub fn returns<T: JsonSchema>(self) -> Self {
        Self { success: Success::Json(SchemaGenerator::subschema_for::<T>, false), ..self }
    }

    pub fn creates<T: JsonSchema>(self) -> Self {
        Self { success: Success::Json(SchemaGenerator::subschema_for::<T>, true), ..self }
    }

    pub fn streams(self, content_type: &'static str) -> Self {
        Self { success: Success::Other(content_type), ..self.unbatchable() }
    }

    /// The refusals that it can give, beyond those of any route.
    pub fn refuses(self, refusals: &'static [Code]) -> Self {
        Self { refusals, ..self }
    }

    pub fn unbatchable(self) -> Self {
        Self { is_batchable: false, ..self }
    }

    /// Here a non-member is what was not found, rather than someone who is forbidden.
    pub fn looks_up_member(self) -> Self {
        Self { looks_up_member: true, ..self }
    }

    /// Whether it replies with an `ETag`, and takes `If-Match` and `If-None-Match`.
    pub fn is_conditional(&self) -> bool {
        self.refusals.contains(&Code::PreconditionFailed)
    }

    /// A batch hands its headers on to its calls.
    pub fn is_batch(&self) -> bool {
        self.path == "/v1/batch"
    }

    pub fn streams_events(&self) -> bool {
        matches!(self.success, Success::Other(EVENT_STREAM))
    }

    pub fn status_of(&self, code: Code) -> StatusCode {
        if code == Code::NotAMember && self.looks_up_member {
            StatusCode::NOT_FOUND
        } else {
            status_of(code)
        }
    }

    pub fn refuse(&self, refusal: &Refusal) -> HttpReply {
        HttpReply::problem(refusal, self.status_of(refusal.code))
    }
}

/// A route, with the names in the path that led to it.
pub struct Matched<'t, 'p> {
    pub route: &'t Route,
    pub path: matchit::Params<'t, 'p>,
}

impl Matched<'_, '_> {
    /// Checks the request, and says what to do. Nothing has happened yet.
    pub fn plan(
        &self,
        services: &Arc<Services>,
        query: &str,
        body: &[u8],
        options: &RequestOptions,
    ) -> Result<Action, Refusal> {
        let route = self.route;
        // To pass over it would make a write that its caller meant to forbid.
        if options.only_if.is_set()
            && !(route.is_conditional() || route.method.is_safe() || route.is_batch())
        {
            return Err(Refusal::invalid(format!(
                "{} {} takes no `If-Match` or `If-None-Match`",
                route.method, route.path
            )));
        }
        (route.plan)(services, &self.path, query, body, options)
    }
}
