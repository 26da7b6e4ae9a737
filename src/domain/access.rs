//! Who may do what.

use std::{str::FromStr, sync::Arc};

use wildmatch::WildMatch;

use super::UserId;

/// What a route asks of its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    Read,
    WriteContext,
    /// Timelines, and erasing.
    Write,
    Travel,
}

/// An API key's role. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Read,
    Write,
    Travel,
}

impl FromStr for Role {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        match name.to_ascii_lowercase().as_str() {
            "read" => Ok(Self::Read),
            "write" => Ok(Self::Write),
            "travel" => Ok(Self::Travel),
            _ => Err(()),
        }
    }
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

impl Caller {
    /// `user` is `None` on a route that spans users. A refusal says only what the caller lacks.
    pub fn check(&self, permission: Permission, user: Option<&UserId>) -> Result<(), String> {
        match &self.grant {
            Grant::Key(role) => {
                let (needed, name) = match permission {
                    Permission::Read => (Role::Read, "read"),
                    Permission::WriteContext | Permission::Write => (Role::Write, "write"),
                    Permission::Travel => (Role::Travel, "travel"),
                };
                if *role < needed {
                    return Err(format!("this needs an API key with the role `{name}`"));
                }
            }
            Grant::Token { subject, scopes } => {
                let is_own = user == Some(subject);
                let needed = [
                    (!is_own).then_some("time:all-users"),
                    (permission == Permission::Write).then_some("time:write"),
                    (permission == Permission::Travel).then_some("time:travel"),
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

/// The users whose clocks may move, as patterns in which `*` is any text and `?` any character.
#[derive(Clone, Debug)]
pub struct TravelUsers(Vec<WildMatch>);

impl TravelUsers {
    pub fn new(patterns: &[String]) -> Self {
        Self(patterns.iter().map(|pattern| WildMatch::new(pattern.trim())).collect())
    }

    pub fn includes(&self, user: &UserId) -> bool {
        self.0.iter().any(|pattern| pattern.matches(user.as_str()))
    }
}
