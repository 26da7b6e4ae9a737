//! The API's description, and the page that shows it.

use axum::{
    Router,
    http::{Uri, header::CONTENT_TYPE},
    response::{Html, IntoResponse, Redirect},
    routing::get,
};
use bytes::Bytes;

use super::{App, Code, Problem, Result};

/// Fits the page to a phone, and lets it show an event stream.
const ADDITIONS: &str = r#"<meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="../console/styles/reference.css">
    <script type="module" src="../console/reference.js"></script></head>"#;

pub fn pages(spec: String) -> Router<App> {
    let spec = Bytes::from(spec);
    Router::new()
        .route("/openapi.yaml", get(async move || ([(CONTENT_TYPE, "application/yaml")], spec)))
        .route("/docs", get(async || Redirect::to("docs/")))
        .route("/docs/", get(async || swagger_ui("")))
        .route(
            "/docs/{file}",
            get(async |uri: Uri| swagger_ui(uri.path().trim_start_matches("/docs/"))),
        )
}

fn swagger_ui(file: &str) -> Result {
    // Its default validator is a service on the internet.
    let config =
        utoipa_swagger_ui::Config::from("../openapi.yaml").validator_url("none").use_base_layout();
    let file = utoipa_swagger_ui::serve(file, config.into()).ok().flatten();
    let file = file.ok_or_else(|| Problem::new(Code::RouteNotFound, "there is no such file"))?;
    if file.content_type == "text/html" {
        let page = String::from_utf8_lossy(&file.bytes);
        let page = page.replace("Swagger UI", "TimeMachine API").replace("</head>", ADDITIONS);
        return Ok(Html(page).into_response());
    }
    Ok(([(CONTENT_TYPE, file.content_type)], file.bytes).into_response())
}
