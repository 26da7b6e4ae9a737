//! Where in a verified token its user, its rights and its audience are, which differs by provider.

use serde_json::Value;

use crate::{
    config::{AccessSettings, given},
    domain::{Caller, UserId},
};

pub struct ClaimNames {
    user: String,
    rights: Vec<String>,
    rights_prefix: String,
    /// The claim, and what it must hold.
    audience: Option<(String, String)>,
}

impl ClaimNames {
    pub fn new(settings: &AccessSettings) -> Self {
        let name =
            |setting: &String, default: &str| given(Some(setting)).unwrap_or(default).to_owned();
        let audience = given(settings.jwt_audience.as_ref());
        Self {
            user: name(&settings.jwt_user_claim, "sub"),
            rights: name(&settings.jwt_rights_claim, "scope,scp")
                .split(',')
                .map(|it| it.trim().to_owned())
                .collect(),
            rights_prefix: given(settings.jwt_rights_prefix.as_ref())
                .unwrap_or_default()
                .to_owned(),
            audience: audience
                .map(|audience| (name(&settings.jwt_audience_claim, "aud"), audience.to_owned())),
        }
    }

    /// A refusal is for the caller.
    pub fn caller(&self, claims: &Value) -> Result<Caller, String> {
        let required =
            |name: &str| claim(claims, name).ok_or_else(|| format!("the token has no `{name}`"));
        if let Some((name, audience)) = &self.audience
            && !texts(required(name)?).any(|text| text == audience)
        {
            return Err(format!("the token's `{name}` does not name this service"));
        }
        let subject = required(&self.user)?.as_str().and_then(|text| text.parse::<UserId>().ok());
        let subject = subject.ok_or_else(|| {
            format!("a claim is malformed: `{}` must be a user id as a string", self.user)
        })?;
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
