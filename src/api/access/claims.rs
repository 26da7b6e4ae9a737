//! Where in a verified token its user, its rights and its audience are, which differs by provider.

use serde_json::Value;

use crate::{
    config::{AccessSettings, given, listed},
    domain::{Caller, UserId},
};

pub struct ClaimNames {
    user: String,
    rights: Vec<String>,
    rights_prefix: String,
    audience_claim: String,
    /// That claim must hold one of these, if there are any.
    audiences: Vec<String>,
}

impl ClaimNames {
    pub fn new(settings: &AccessSettings) -> Self {
        let name =
            |setting: &String, default: &str| given(Some(setting)).unwrap_or(default).to_owned();
        let list = |text: &str| listed(text).map(str::to_owned).collect();
        Self {
            user: name(&settings.jwt_user_claim, "sub"),
            rights: list(&name(&settings.jwt_rights_claim, "scope,scp")),
            rights_prefix: given(settings.jwt_rights_prefix.as_ref())
                .unwrap_or_default()
                .to_owned(),
            audience_claim: name(&settings.jwt_audience_claim, "aud"),
            audiences: list(settings.jwt_audience.as_deref().unwrap_or_default()),
        }
    }

    pub fn has_audience(&self) -> bool {
        !self.audiences.is_empty()
    }

    /// A refusal is for the caller.
    pub fn caller(&self, claims: &Value) -> Result<Caller, String> {
        let required =
            |name: &str| claim(claims, name).ok_or_else(|| format!("the token has no `{name}`"));
        let is_ours = |text: &str| self.audiences.iter().any(|audience| audience == text);
        if self.has_audience() && !texts(required(&self.audience_claim)?).any(is_ours) {
            return Err(format!(
                "the token's `{}` does not name this service",
                self.audience_claim
            ));
        }
        let subject = self.user_id(required(&self.user)?)?;
        let rights = self.rights.iter().filter_map(|name| claim(claims, name)).flat_map(|rights| {
            // A string holds several, and each item of a list is one.
            texts(rights)
                .flat_map(|text| text.split(|it: char| it.is_whitespace() && rights.is_string()))
        });
        let scopes = rights
            .filter_map(|right| right.strip_prefix(&self.rights_prefix))
            .filter(|right| right.starts_with("time:"));
        Ok(Caller::token(subject, scopes.map(str::to_owned).collect()))
    }

    fn user_id(&self, claim: &Value) -> Result<UserId, String> {
        // RFC 7519 has `sub` be a string. A number with a fraction or too many digits may have been rounded.
        let may_be_number = self.user != "sub";
        let text = match claim {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) if may_be_number && !number.is_f64() => Some(number.to_string()),
            _ => None,
        };
        text.and_then(|text| text.parse().ok()).ok_or_else(|| {
            let forms = if may_be_number { "a string or a whole number" } else { "a string" };
            format!("a claim is malformed: `{}` must be a user id as {forms}", self.user)
        })
    }
}

/// A dot goes into an object, unless it is part of a name, as in `https://example.com/roles`.
fn claim<'a>(claims: &'a Value, path: &str) -> Option<&'a Value> {
    let nested = || {
        path.match_indices('.')
            .find_map(|(dot, _)| claim(claims.get(&path[..dot])?, &path[dot + 1..]))
    };
    claims.get(path).filter(|value| !value.is_null()).or_else(nested)
}

/// A string, or the strings of a list.
fn texts(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}
