//! The console's files, from inside the binary.

use axum::{
    Router,
    http::{Uri, header},
    response::IntoResponse,
    routing::get,
};
use rust_embed::Embed;

use super::{App, Code, Problem, Result};

#[derive(Embed)]
#[folder = "console/public"]
struct Files;

/// Nothing inline, nothing from elsewhere, and no string that becomes markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'";

pub fn pages() -> Router<App> {
    Router::new().route("/", get(async || file("index.html"))).route(
        "/console/{*file}",
        get(async |uri: Uri| file(uri.path().trim_start_matches("/console/"))),
    )
}

fn file(name: &str) -> Result {
    let file = Files::get(name)
        .ok_or_else(|| Problem::new(Code::RouteNotFound, "there is no such file"))?;
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    Ok((headers, file.data).into_response())
}
