//! The operations in `openapi.yaml`, for tests that must cover every one.

use serde_json::Value;

pub struct Operation {
    pub id: String,
    pub method: String,
    /// For the user `u`, their timeline `t` and its entry `e`. Whatever else has a name is `n`.
    pub path: String,
    pub description: Value,
}

pub fn operations() -> Vec<Operation> {
    let spec: Value = yaml_serde::from_str(include_str!("../../../openapi.yaml")).unwrap();
    let mut operations = Vec::new();
    for (path, methods) in spec["paths"].as_object().unwrap() {
        let names = [("{userId}", "u"), ("{refType}", "t"), ("{id}", "e"), ("{name}", "n")];
        let path = names.iter().fold(path.clone(), |path, (from, to)| path.replace(from, to));
        operations.extend(methods.as_object().unwrap().iter().map(|(method, it)| Operation {
            id: it["operationId"].as_str().unwrap().to_owned(),
            method: method.to_uppercase(),
            path: path.clone(),
            description: it.clone(),
        }));
    }
    operations
}

impl Operation {
    pub fn takes(&self, parameter: &str) -> bool {
        let mut all = self.description["parameters"].as_array().into_iter().flatten();
        all.any(|it| it["name"] == parameter)
    }
}
