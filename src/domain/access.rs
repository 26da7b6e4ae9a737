//! Who may do what.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use wildmatch::WildMatch;

use super::{Invalid, UserId};

/// What a route asks of its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    Read,
    WriteContext,
    /// Timelines, and erasing.
    Write,
    Travel,
    /// Webhooks.
    Admin,
}

/// An API key's role. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    Read,
    Write,
    Travel,
    Admin,
}

#[derive(Debug)]
pub struct Caller {
    /// Shown in history, and the unit of rate limiting.
    pub name: Arc<str>,
    pub grant: Grant,
}

#[derive(Debug)]
pub enum Grant {
    Key(Role),
    Token { subject: UserId, scopes: Vec<String> },
}

/// No API key's name has a colon.
const TOKEN_PREFIX: &str = "jwt:";

/// What a caller with the user's token is called.
pub fn token_name(user: &UserId) -> String {
    format!("{TOKEN_PREFIX}{user}")
}

impl Caller {
    /// One who may do everything.
    pub fn admin(name: &str) -> Self {
        Self { name: name.into(), grant: Grant::Key(Role::Admin) }
    }

    pub fn token(subject: UserId, scopes: Vec<String>) -> Self {
        Self { name: token_name(&subject).into(), grant: Grant::Token { subject, scopes } }
    }

    /// The user that the name holds, if it is a token's.
    pub fn token_user(&self) -> Option<&str> {
        self.name.strip_prefix(TOKEN_PREFIX)
    }

    /// False only for a token that reaches just its own user.
    pub fn reaches_all_users(&self) -> bool {
        self.may(Permission::Read, None)
    }

    pub fn may(&self, permission: Permission, user: Option<&UserId>) -> bool {
        self.check(permission, user).is_ok()
    }

    /// `user` is `None` on a route that spans users. A refusal says only what the caller lacks.
    pub fn check(&self, permission: Permission, user: Option<&UserId>) -> Result<(), String> {
        match &self.grant {
            Grant::Key(role) => {
                let needed = match permission {
                    Permission::Read => Role::Read,
                    Permission::WriteContext | Permission::Write => Role::Write,
                    Permission::Travel => Role::Travel,
                    Permission::Admin => Role::Admin,
                };
                if *role < needed {
                    return Err(format!("this needs an API key with the role `{needed}`"));
                }
            }
            Grant::Token { subject, scopes } => {
                let is_own = user == Some(subject);
                let needed = [
                    (!is_own).then_some("time:all-users"),
                    (permission == Permission::Write).then_some("time:write"),
                    (permission == Permission::Travel).then_some("time:travel"),
                    (permission == Permission::Admin).then_some("time:admin"),
                ];
                let lacks = |needed: &&str| !scopes.iter().any(|scope| scope == needed);
                let missing: Vec<_> = needed.into_iter().flatten().filter(lacks).collect();
                if !missing.is_empty() {
                    let missing = missing.join("` and `");
                    return Err(format!("this needs a token with the scope `{missing}`"));
                }
            }
        }
        Ok(())
    }
}

/// Users, as comma-separated patterns in which `*` is any text and `?` any character.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct UserPatterns(Vec<WildMatch>);

impl UserPatterns {
    /// From a request. No user id has a line break or a tab, so those part patterns as a comma does.
    pub fn read(text: &str) -> Self {
        text.replace(char::is_control, ",").into()
    }

    /// For a field that means all users when it is left out.
    pub fn at_least_one(text: &str) -> Result<Self, Invalid> {
        let users = Some(Self::read(text)).filter(|it| !it.is_empty());
        users.ok_or_else(|| Invalid::new("name at least one pattern, or leave it out for all"))
    }

    pub fn each(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(WildMatch::pattern)
    }

    pub fn includes(&self, user: &UserId) -> bool {
        self.0.iter().any(|pattern| pattern.matches(user.as_str()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<String> for UserPatterns {
    fn from(text: String) -> Self {
        let patterns = text.split(',').map(str::trim).filter(|it| !it.is_empty());
        Self(patterns.map(WildMatch::new).collect())
    }
}

impl From<UserPatterns> for String {
    fn from(patterns: UserPatterns) -> Self {
        patterns.each().collect::<Vec<_>>().join(",")
    }
}
