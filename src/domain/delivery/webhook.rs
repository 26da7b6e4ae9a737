//! Webhooks: where to send, and for which users and timelines.

use std::{collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::{
    headers::Headers,
    secret::{Secret, Secrets},
};
use crate::domain::{
    AllowedHosts, Bound, InField, Instant, Invalid, List, Name, ReadOnly, RefType, Text, UserId,
    Whole, access::UserPatterns, refuse, refuse_field, stored,
};

pub const MAX_WEBHOOKS: usize = 32;
const MAX_CONCURRENCY: i64 = 1024;
const DEFAULT_CONCURRENCY: i64 = 64;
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
    /// Patterns of the users who are left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, examples("qa-*"))]
    pub except_users: Option<String>,
    /// `null` for all.
    #[schema(required, value_type = Option<Vec<RefType>>)]
    pub timelines: Option<BTreeSet<String>>,
    #[schema(examples(86_400))]
    pub max_late_seconds: i64,
    /// How many calls each instance may have in flight; 64 if it is left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, examples(512))]
    pub concurrency: Option<i64>,
    /// The names of its `headers`, in lower case. Their values are never shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub header_names: Vec<String>,
    /// The receiver answered 410. Nothing is sent until the next PUT.
    pub disabled: bool,
    pub version: i64,
    pub updated_at: Instant,
}

impl Webhook {
    pub fn most_calls(&self) -> usize {
        self.concurrency.unwrap_or(DEFAULT_CONCURRENCY).try_into().unwrap_or(1)
    }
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
    #[serde(default, skip_serializing_if = "Headers::is_empty")]
    pub headers: Headers,
    /// Newest first. What a clock reaches goes by the scope of that moment, however late it is collected.
    pub scopes: Vec<Scope>,
}

/// The users and timelines that a webhook was for during a stretch of real time.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scope {
    users: UserPatterns,
    #[serde(default, skip_serializing_if = "UserPatterns::is_empty")]
    except_users: UserPatterns,
    timelines: Option<BTreeSet<String>>,
    pub from: Instant,
    until: Option<Instant>,
}

impl Scope {
    fn has_user(&self, user: &UserId) -> bool {
        self.users.includes(user) && !self.except_users.includes(user)
    }

    fn covers_the_same_as(&self, other: &Self) -> bool {
        (&self.users, &self.except_users, &self.timelines)
            == (&other.users, &other.except_users, &other.timelines)
    }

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
    /// The same, for users to leave out.
    except_users: Option<Text>,
    /// All by default.
    #[schema(value_type = Option<Vec<RefType>>, min_items = 1, max_items = 256)]
    timelines: Option<List<RefType, 256>>,
    /// How long after it was reached, in real time, an occurrence is still sent; a day by default.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 604_800)]
    max_late_seconds: Option<Whole<1, MAX_LATE_SECONDS>>,
    /// How many calls each instance may have in flight, first attempts and retries together; 64 by default.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 1024)]
    concurrency: Option<Whole<1, MAX_CONCURRENCY>>,
    /// Up to 16 that go with every call. They are kept when this is left out, and `{}` removes them.
    #[schema(value_type = Option<std::collections::BTreeMap<String, String>>)]
    headers: Option<serde_json::Value>,
    /// Kept, or made, when left out. After a change the old one signs too for a day.
    secret: Option<Secret>,
    #[schema(read_only, value_type = Option<String>)]
    name: ReadOnly,
    #[schema(read_only, value_type = Option<Vec<String>>)]
    header_names: ReadOnly,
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
        let users = self.users.as_ref().map_or("*", Text::as_str);
        let users = UserPatterns::at_least_one(users).in_field("users")?;
        let timelines: Option<BTreeSet<_>> =
            self.timelines.map(|names| names.0.iter().map(RefType::to_string).collect());
        if timelines.as_ref().is_some_and(BTreeSet::is_empty) {
            refuse_field!("timelines", "name at least one, or leave it out for all");
        }
        let except_users = UserPatterns::read(self.except_users.as_ref().map_or("", Text::as_str));
        let headers = match &self.headers {
            Some(given) => Headers::read(given).in_field("headers")?,
            None => before.map(|it| it.headers.clone()).unwrap_or_default(),
        };
        let webhook = Webhook {
            name,
            url: url.into(),
            users: users.clone().into(),
            except_users: (!except_users.is_empty()).then(|| except_users.clone().into()),
            timelines: timelines.clone(),
            max_late_seconds: self.max_late_seconds.map_or(86_400, |seconds| seconds.0),
            concurrency: self.concurrency.map(|calls| calls.0),
            header_names: headers.iter().map(|(name, _)| name.to_owned()).collect(),
            disabled: false,
            version,
            updated_at: now,
        };
        let mut scopes = before.map(|it| it.scopes.clone()).unwrap_or_default();
        let scope = Scope { users, except_users, timelines, from: now, until: None };
        if scopes.first().is_none_or(|last| !last.covers_the_same_as(&scope)) {
            if let Some(last) = scopes.first_mut() {
                last.until = Some(now);
            }
            scopes.insert(0, scope);
            scopes.truncate(MAX_SCOPES);
        }
        let secrets = Secrets::after(before.map(|it| &it.secrets), self.secret, now);
        Ok((webhook, WebhookPrivate { secrets, headers, scopes }))
    }
}

/// A refusal does not repeat the URL, which may hold a secret.
fn read_url(text: &str, hosts: &AllowedHosts) -> Result<Url, Invalid> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or_else(|| Invalid::new("expected a URL that starts with https:// or http://"))?;
    if !url.username().is_empty() || url.password().is_some() {
        refuse!(
            "must have no user or password, since GET shows it; put `Authorization` in `headers`"
        );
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
        self.private.scopes.iter().filter(|scope| scope.has_user(user))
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
        self.present_scope_for(user).is_some()
    }

    fn present_scope_for(&self, user: &UserId) -> Option<&Scope> {
        self.private.scopes.iter().find(|scope| scope.has_user(user) && scope.until.is_none())
    }
}

/// The webhooks that get one user's occurrences.
#[derive(Serialize, ToSchema)]
pub struct UserWebhooks<'a> {
    /// By name.
    items: Vec<UserWebhook<'a>>,
    /// How many more there are, which leave this user out.
    others: usize,
}

#[derive(Serialize, ToSchema)]
pub struct UserWebhook<'a> {
    name: &'a Name,
    /// Those of the user's timelines that it gets.
    timelines: Vec<&'a RefType>,
    /// The receiver answered 410. Nothing is sent until the next PUT.
    disabled: bool,
}

impl<'a> UserWebhooks<'a> {
    pub fn new(all: &'a [Arc<Endpoint>], user: &UserId, timelines: &'a [RefType]) -> Self {
        let shown = |endpoint: &'a Arc<Endpoint>| {
            let scope = endpoint.present_scope_for(user)?;
            let timelines = timelines.iter().filter(|it| scope.has_timeline(it)).collect();
            let Webhook { name, disabled, .. } = &endpoint.webhook;
            Some(UserWebhook { name, timelines, disabled: *disabled })
        };
        let mut items: Vec<_> = all.iter().filter_map(shown).collect();
        items.sort_by_key(|it| it.name.as_str());
        Self { others: all.len() - items.len(), items }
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
