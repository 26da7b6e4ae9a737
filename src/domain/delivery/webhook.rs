//! Webhooks: where to send, and for which users and timelines.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::secret::{Secret, Secrets};
use crate::domain::{
    AllowedHosts, InField, Instant, Invalid, List, Name, ReadOnly, RefType, Text, UserId, Whole,
    access::UserPatterns, refuse, refuse_field, stored, timeline::range::Bound,
};

pub const MAX_WEBHOOKS: usize = 32;
const MAX_LATE_SECONDS: i64 = 7 * 86_400;
/// Only a collection that lags behind this many changes of scope could miss anything.
const MAX_SCOPES: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Webhook {
    #[serde(deserialize_with = "stored")]
    pub name: Name,
    #[schema(examples("https://app.example.com/hooks/time"))]
    pub url: String,
    /// Comma-separated patterns, in which `*` is any text and `?` any character.
    #[schema(examples("*"))]
    pub users: String,
    /// `null` for all.
    #[schema(required, value_type = Option<Vec<RefType>>)]
    pub timelines: Option<BTreeSet<String>>,
    #[schema(examples(86_400))]
    pub max_late_seconds: i64,
    /// The receiver answered 410. Nothing is sent until the next PUT.
    pub disabled: bool,
    pub version: i64,
    pub updated_at: Instant,
}

#[derive(Serialize, ToSchema)]
pub struct WebhookWithSecret {
    #[serde(flatten)]
    pub webhook: Webhook,
    pub secret: Secret,
}

/// What is stored of a webhook that callers do not see.
#[derive(Clone, Serialize, Deserialize)]
pub struct WebhookPrivate {
    pub secrets: Secrets,
    /// Newest first. What a clock reaches goes by the scope of that moment, however late it is collected.
    pub scopes: Vec<Scope>,
}

/// The users and timelines that a webhook was for during a stretch of real time.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scope {
    users: UserPatterns,
    timelines: Option<BTreeSet<String>>,
    pub from: Instant,
    until: Option<Instant>,
}

impl Scope {
    pub fn has_timeline(&self, ref_type: &RefType) -> bool {
        self.timelines.as_ref().is_none_or(|names| names.contains(ref_type.as_str()))
    }

    pub fn has_not_ended_by(&self, real: Instant) -> bool {
        self.until.is_none_or(|until| real < until)
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"url": "http://localhost:3000/hooks/time", "timelines": ["trial"]})))]
#[expect(dead_code, reason = "read-only fields are ignored")]
pub struct WebhookInput {
    /// Its host must be in `TIMEMACHINE_WEBHOOK_HOSTS`. Redirects are not followed.
    url: Text,
    /// Comma-separated patterns, in which `*` is any text and `?` any character; `*` by default.
    users: Option<Text>,
    /// All by default.
    #[schema(value_type = Option<Vec<RefType>>, min_items = 1, max_items = 256)]
    timelines: Option<List<RefType, 256>>,
    /// How long after it was reached, in real time, an occurrence is still sent; a day by default.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 604_800)]
    max_late_seconds: Option<Whole<1, MAX_LATE_SECONDS>>,
    /// Kept, or made, when left out. After a change the old one signs too for a day.
    secret: Option<Secret>,
    #[schema(read_only, value_type = Option<String>)]
    name: ReadOnly,
    #[schema(read_only, required = false, value_type = bool)]
    disabled: ReadOnly,
    #[schema(read_only, required = false, value_type = i64)]
    version: ReadOnly,
    #[schema(read_only, value_type = Option<String>)]
    updated_at: ReadOnly,
}

impl WebhookInput {
    pub fn apply(
        self,
        name: Name,
        before: Option<&WebhookPrivate>,
        hosts: &AllowedHosts,
        version: i64,
        now: Instant,
    ) -> Result<(Webhook, WebhookPrivate), Invalid> {
        let url = read_url(self.url.as_str(), hosts).in_field("url")?;
        let users = UserPatterns::from(self.users.as_ref().map_or("*", Text::as_str).to_owned());
        if users.is_empty() {
            refuse_field!("users", "name at least one pattern, or leave it out for all");
        }
        let timelines: Option<BTreeSet<_>> =
            self.timelines.map(|names| names.0.iter().map(RefType::to_string).collect());
        if timelines.as_ref().is_some_and(BTreeSet::is_empty) {
            refuse_field!("timelines", "name at least one, or leave it out for all");
        }
        let webhook = Webhook {
            name,
            url: url.into(),
            users: users.clone().into(),
            timelines: timelines.clone(),
            max_late_seconds: self.max_late_seconds.map_or(86_400, |seconds| seconds.0),
            disabled: false,
            version,
            updated_at: now,
        };
        let mut scopes = before.map(|it| it.scopes.clone()).unwrap_or_default();
        if scopes.first().is_none_or(|last| (&last.users, &last.timelines) != (&users, &timelines))
        {
            if let Some(last) = scopes.first_mut() {
                last.until = Some(now);
            }
            scopes.insert(0, Scope { users, timelines, from: now, until: None });
            scopes.truncate(MAX_SCOPES);
        }
        let secrets = Secrets::after(before.map(|it| &it.secrets), self.secret, now);
        Ok((webhook, WebhookPrivate { secrets, scopes }))
    }
}

/// A refusal does not repeat the URL, which may hold a secret.
fn read_url(text: &str, hosts: &AllowedHosts) -> Result<Url, Invalid> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or_else(|| Invalid::new("expected a URL that starts with https:// or http://"))?;
    if !url.username().is_empty() || url.password().is_some() {
        refuse!("must have no user or password, since GET shows it; check the signature instead");
    }
    hosts.check(&url).map(|()| url)
}

/// A stored webhook, with all that sending to it needs.
pub struct Endpoint {
    pub id: i64,
    pub url: Url,
    pub webhook: Webhook,
    pub private: WebhookPrivate,
}

impl Endpoint {
    /// The scopes that have included `user`.
    pub fn scopes_for<'a>(&'a self, user: &'a UserId) -> impl Iterator<Item = &'a Scope> {
        self.private.scopes.iter().filter(|scope| scope.users.includes(user))
    }

    /// Whether it has been for the user's timeline at any real time from `since` on.
    pub fn covers(&self, user: &UserId, ref_type: &RefType, since: Instant) -> bool {
        self.covers_from(user, ref_type, since).is_some()
    }

    /// The first real time, from `since` on, at which it was for the user's timeline.
    pub fn covers_from(
        &self,
        user: &UserId,
        ref_type: &RefType,
        since: Instant,
    ) -> Option<Instant> {
        let scopes = self.scopes_for(user);
        let scopes = scopes.filter(|it| it.has_timeline(ref_type) && it.has_not_ended_by(since));
        scopes.map(|it| it.from.max(since)).min()
    }

    pub fn has_been_for(&self, user: &UserId) -> bool {
        self.scopes_for(user).next().is_some()
    }

    pub fn is_for(&self, user: &UserId) -> bool {
        self.scopes_for(user).any(|scope| scope.until.is_none())
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"since": "2027-03-01T00:00:00Z"})))]
pub struct RetryInput {
    /// Only what was reached from this real time on. A wall time is read in UTC, and `now` is real time.
    pub since: Option<Bound>,
    /// Only this user's.
    pub user_id: Option<UserId>,
}
