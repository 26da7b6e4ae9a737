//! Refuses a query parameter that its route does not take, before any handler runs. The OpenAPI
//! description says what each takes, so no handler can forget to.

use std::collections::HashMap;

use axum::http::Method;
use serde_json::Value;
use utoipa::openapi::OpenApi;

use super::problem::{Code, Problem, Result};
use crate::domain::Invalid;

/// What libraries add to get past a browser's cache. It means nothing here.
const CACHE_BUSTER: &str = "_";

/// For each route of the API, by method.
pub struct KnownQueries(HashMap<String, HashMap<Method, Names>>);

/// What one operation takes.
struct Names {
    in_query: Vec<String>,
    in_body: Vec<String>,
}

impl KnownQueries {
    pub fn new(spec: &OpenApi) -> Self {
        let spec = serde_json::to_value(spec).expect("the description is plain data");
        let operations = |item| {
            let named = |(method, operation): (&String, &Value)| {
                Some((method.to_uppercase().parse().ok()?, Names::new(&spec, operation)))
            };
            members(item).filter_map(named).collect()
        };
        let routes = members(&spec["paths"]).filter(|(path, _)| path.starts_with("/v1/"));
        Self(routes.map(|(path, item)| (path.clone(), operations(item))).collect())
    }

    /// `route` is the path's pattern.
    pub fn check(&self, method: &Method, route: &str, query: &str) -> Result<()> {
        let method = if method == Method::HEAD { &Method::GET } else { method };
        let Some(names) = self.0.get(route).and_then(|operations| operations.get(method)) else {
            return Ok(());
        };
        let is_unknown =
            |name: &str| name != CACHE_BUSTER && !names.in_query.iter().any(|it| it == name);
        match form_urlencoded::parse(query.as_bytes()).find(|(name, _)| is_unknown(name)) {
            Some((name, _)) => Err(names.refusal(&name)),
            None => Ok(()),
        }
    }
}

impl Names {
    fn new(spec: &Value, operation: &Value) -> Self {
        let in_query = items(&operation["parameters"]).filter(|it| it["in"] == "query");
        let body = &operation["requestBody"]["content"]["application/json"]["schema"];
        // A body that may be left out is one of `null` and a schema.
        let schemas = items(&body["oneOf"]).chain([body]);
        let schemas =
            schemas.filter_map(|it| spec.pointer(it["$ref"].as_str()?.strip_prefix('#')?));
        let fields = schemas.flat_map(|schema| members(&schema["properties"]));
        Self {
            in_query: in_query.filter_map(|it| Some(it["name"].as_str()?.to_owned())).collect(),
            in_body: fields
                .filter(|(_, field)| field["readOnly"] != true)
                .map(|(name, _)| name.clone())
                .collect(),
        }
    }

    fn refusal(&self, name: &str) -> Problem {
        let message = if self.in_body.iter().any(|field| field == name) {
            "this belongs in the JSON body, not in the query".to_owned()
        } else if self.in_query.is_empty() {
            "unknown query parameter; this route takes none".to_owned()
        } else {
            format!("unknown query parameter; this route takes `{}`", self.in_query.join("`, `"))
        };
        Problem::invalid(Code::InvalidQuery, &Invalid::field(name, message))
    }
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
