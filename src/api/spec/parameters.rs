//! The parameters that many operations share. Their examples fill in "Try it out", and name what the
//! sample user has.

use serde_json::{Value, json};
use utoipa::{
    ToSchema,
    openapi::{
        Ref, RefOr, Required, Schema,
        path::{Parameter, ParameterBuilder, ParameterIn},
    },
};

use crate::domain::{EntryId, Name, RefType, Text, UserId};

pub fn path_parameters(path: &str) -> impl Iterator<Item = RefOr<Parameter>> {
    let shared_name = match path.split('/').nth(2) {
        Some("clocks") => "ward",
        Some("webhooks") => "app",
        _ => "cbti",
    };
    [
        ("userId", UserId::name(), "demo"),
        ("refType", RefType::name(), "trial"),
        ("id", EntryId::name(), "call"),
        ("name", Name::name(), shared_name),
    ]
    .into_iter()
    .filter(|(name, ..)| path.contains(&format!("{{{name}}}")))
    .map(|(name, schema, example)| {
        let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path);
        parameter
            .required(Required::True)
            .schema(Some(Ref::from_schema_name(schema)))
            .example(Some(example.into()))
            .build()
            .into()
    })
}

pub fn reason_parameter() -> RefOr<Parameter> {
    let parameter = ParameterBuilder::new().name("reason").parameter_in(ParameterIn::Query);
    let parameter =
        parameter.description(Some("Shown in the history of any user whom this changes."));
    parameter.schema(Some(Ref::from_schema_name(Text::name()))).build().into()
}

pub fn headers(
    method: &str,
    is_read: bool,
    is_versioned: bool,
) -> impl Iterator<Item = RefOr<Parameter>> {
    [
        (is_read, "Cache-Control", "`no-cache` reads Postgres."),
        (is_versioned, "If-None-Match", "Answer 304 if this is the current version."),
        (!is_read, "If-Match", "Write only if this is the current version."),
        (
            !is_read && method == "POST",
            "Idempotency-Key",
            "A repeat with the same key within 24 hours is applied once and gets the same reply.",
        ),
    ]
    .into_iter()
    .filter(|(applies, ..)| *applies)
    .map(|(_, name, description)| {
        let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Header);
        parameter
            .description(Some(description))
            .schema(schema(json!({"type": "string"})))
            .build()
            .into()
    })
}

pub fn describe_query(mut parameter: RefOr<Parameter>) -> RefOr<Parameter> {
    if let RefOr::T(parameter) = &mut parameter {
        match parameter.name.as_str() {
            "limit" => {
                parameter.description = Some("The most items on a page; 100 by default.".into());
                parameter.schema =
                    schema(json!({"type": "integer", "minimum": 1, "maximum": 1000}));
            }
            "cursor" => parameter.description = Some("The `nextCursor` of the page before.".into()),
            // `after` and `through` get none, since a span takes one bound at each end.
            "from" => set_example(parameter, "now-P7D"),
            "to" => set_example(parameter, "now+P30D"),
            _ => {}
        }
    }
    parameter
}

fn set_example(parameter: &mut Parameter, example: &str) {
    *parameter = ParameterBuilder::from(parameter.clone()).example(Some(example.into())).build();
}

fn schema(json: Value) -> Option<RefOr<Schema>> {
    serde_json::from_value(json).ok()
}
