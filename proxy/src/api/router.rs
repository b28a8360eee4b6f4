//! Finds the route for a method and a path. It needs no socket, so batches use it too.

use std::collections::BTreeSet;

use http::header::ALLOW;
use http::{Method, StatusCode};
use kidoku_model::{Code, Refusal};

use super::route::{Matched, Route};
use crate::http::HttpReply;

pub struct Router {
    pub routes: Vec<Route>,
    /// The routes on each path.
    paths: matchit::Router<Vec<usize>>,
}

impl Router {
    pub fn new(mut routes: Vec<Route>) -> Self {
        let mut paths = matchit::Router::new();
        routes.iter_mut().zip(0..).for_each(|(route, index)| route.index = index);
        for path in BTreeSet::from_iter(routes.iter().map(|route| route.path)) {
            let on_path = (0..routes.len()).filter(|&index| routes[index].path == path);
            paths.insert(path, on_path.collect()).expect("the table's paths do not overlap");
        }
        Self { routes, paths }
    }

    pub fn find<'t, 'p>(
        &'t self,
        method: &Method,
        path: &'p str,
    ) -> Result<Matched<'t, 'p>, Box<HttpReply>> {
        let Ok(found) = self.paths.at(path) else {
            return Err(Box::new(
                Refusal::new(Code::NotFound, "there is no such route; see /openapi.json").into(),
            ));
        };
        let on_path = found.value.iter().map(|&index| &self.routes[index]);
        let method = if method == Method::HEAD { &Method::GET } else { method };
        if let Some(route) = on_path.clone().find(|route| route.method == method) {
            return Ok(Matched { route, path: found.params });
        }
        let allowed = on_path.map(|route| route.method.as_str()).collect::<Vec<_>>().join(", ");
        let refusal = Refusal::new(Code::MethodNotAllowed, format!("this route takes {allowed}"));
        Err(Box::new(
            HttpReply::problem(&refusal, StatusCode::METHOD_NOT_ALLOWED).with(ALLOW, &allowed),
        ))
    }
}
