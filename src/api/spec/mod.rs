//! The OpenAPI description. A handler declares what is particular to it; what follows from the
//! API's conventions (path parameters, headers, errors) is added here, once.

mod conventions;
mod errors;
mod parameters;

use serde_json::{Value, json};
use utoipa::{
    OpenApi, ToSchema,
    openapi::{
        Ref,
        security::{HttpAuthScheme, HttpBuilder, SecurityScheme},
    },
};

use self::{conventions::apply_conventions, errors::ERRORS};
use super::{
    http::{Code, Problem},
    routes::table::all_routes,
};
use crate::domain::{Bound, Name, Order, delivery::message::WebhookEvent};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "TimeMachine",
        description = "Gives each user of an app their own time: a context (zone, locale, day start), \
            an offset (a virtual clock) and timelines (programmes, reminders, calendars). Once a write \
            is acknowledged, no later read on any instance returns anything older."
    ),
    tags(
        (name = "Now", description = "What time it is for a user"),
        (name = "Context", description = "A user's zone, locale and day start"),
        (name = "Offset", description = "A user's virtual clock"),
        (name = "Clocks", description = "Several users on one clock"),
        (name = "Timelines", description = "Programmes and calendars, whole"),
        (name = "Entries", description = "Spans of timelines, and single entries"),
        (name = "Templates", description = "One schedule for many users"),
        (name = "Users", description = "Listing, copying and erasing users, and their history"),
        (name = "Webhooks", description = "Telling your app when a clock reaches something"),
        (name = "Receiver", description = "What a webhook sends to your app"),
        (name = "Service", description = "Probes"),
    ),
    components(schemas(Problem, Code, Name, Bound, Order, WebhookEvent))
)]
struct Description;

pub fn openapi() -> utoipa::openapi::OpenApi {
    let mut spec = Description::openapi();
    spec.merge(all_routes().into_openapi());
    spec.info.license = None;
    for (path, item) in &mut spec.paths.paths {
        let methods = [
            ("GET", &mut item.get),
            ("PUT", &mut item.put),
            ("PATCH", &mut item.patch),
            ("POST", &mut item.post),
            ("DELETE", &mut item.delete),
        ];
        for (method, operation) in methods {
            if let Some(operation) = operation {
                apply_conventions(method, path, operation);
            }
        }
    }
    let components = spec.components.get_or_insert_default();
    let bearer = HttpBuilder::new().scheme(HttpAuthScheme::Bearer);
    let bearer =
        bearer.description(Some("An API key or a JWT. A service that has neither set up is open."));
    components.add_security_scheme("bearer", SecurityScheme::Http(bearer.build()));
    components
        .responses
        .extend(ERRORS.iter().map(|error| (error.name.into(), error.response().into())));
    spec.webhooks = Some(serde_json::from_value(webhooks()).expect("it is a valid description"));
    spec
}

pub fn to_yaml(spec: &utoipa::openapi::OpenApi) -> String {
    let yaml = spec.to_yaml().expect("the description is plain data");
    yaml.split_inclusive('\n').map(quote_on).collect()
}

/// Client generators read YAML 1.1, in which a bare `on` is `true`.
fn quote_on(line: &str) -> String {
    if line.trim_start_matches([' ', '-']).starts_with("on:") {
        line.replacen("on:", "'on':", 1)
    } else {
        line.to_owned()
    }
}

/// What the service sends, as opposed to what it answers.
fn webhooks() -> Value {
    let header = |name: &str, description: &str| json!({"name": name, "in": "header", "required": true, "description": description, "schema": {"type": "string"}});
    json!({"entry.due": {"post": {
        // Generators write a file for each tag, and under `Webhooks` this one would replace that of the routes.
        "tags": ["Receiver"],
        "summary": "A user's clock has reached an occurrence",
        "description": "Signed as Standard Webhooks describes, and sent at least once.",
        "operationId": "entryDue",
        "parameters": [
            header("webhook-id", "The same for a repeat."),
            header("webhook-timestamp", "The real time of this attempt, in seconds since 1970."),
            header("webhook-signature", "One signature for each secret in use."),
        ],
        "requestBody": {
            "required": true,
            "content": {"application/json": {"schema": Ref::from_schema_name(WebhookEvent::name())}},
        },
        "responses": {
            "2XX": {"description": "Within 15 seconds, it is delivered. Anything else is tried again"},
            "410": {"description": "Disables the webhook until its next PUT"},
        },
    }}})
}
