//! Adds to an operation what its method and path imply: parameters, errors and the headers of replies.

use utoipa::openapi::{Header, Ref, RefOr, path::Operation, security::SecurityRequirement};

use super::{
    errors::{ERRORS, not_found},
    parameters::{describe_query, headers, path_parameters, reason_parameter},
};

pub fn apply_conventions(method: &str, path: &str, operation: &mut Operation) {
    operation.operation_id = operation.operation_id.as_deref().map(camel_case);
    let is_read = method == "GET" || path == "/v1/now";
    let is_stream = path.ends_with("/events");
    let is_versioned = operation.responses.responses.contains_key("304");
    let has_version = ![
        "/v1/users/{userId}",
        "/v1/templates/{name}/copies",
        "/v1/templates/{name}/rollout",
        "/v1/webhooks/{name}/retry",
    ]
    .contains(&path);
    let mut errors = Vec::new();
    if path.starts_with("/v1/") {
        operation.security =
            Some(vec![SecurityRequirement::new("bearer", [""; 0]), SecurityRequirement::default()]);
        let queries = operation.parameters.take().into_iter().flatten().map(describe_query);
        let parameters = path_parameters(path)
            .chain(queries)
            .chain((!is_read).then(reason_parameter))
            .chain(headers(method, is_read, is_versioned).filter(|_| !is_stream));
        operation.parameters = Some(parameters.collect());
        errors.extend(["400", "401", "403", "429", "500", "503"]);
        errors.extend((!is_read).then_some("412"));
        if !matches!(method, "GET" | "DELETE") {
            errors.extend(["408", "413", "422"]);
        }
    }
    let responses = &mut operation.responses.responses;
    for error in &ERRORS {
        let status = error.code.status();
        if errors.contains(&status.as_str()) || responses.contains_key(status.as_str()) {
            responses.insert(status.as_str().into(), Ref::from_response_name(error.name).into());
        }
    }
    for (status, response) in responses {
        let RefOr::T(response) = response else { continue };
        match status.as_str() {
            "204" => response.description = "It is gone, or there was nothing".into(),
            "304" => response.description = "`If-None-Match` names the current version".into(),
            "404" => *response = not_found(&response.description),
            _ if is_stream || !path.starts_with("/v1/") => {}
            _ => {
                let mut add = |name: &str, description: &str| {
                    let mut header = Header::default();
                    header.description = Some(description.into());
                    response.headers.insert(name.into(), header.into());
                };
                if is_versioned || (!is_read && has_version) {
                    add("ETag", "The version, in quotes");
                }
                if is_read {
                    add(
                        "Cache-Status",
                        "`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`",
                    );
                }
            }
        }
    }
}

fn camel_case(snake_case: &str) -> String {
    let mut words = snake_case.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}
