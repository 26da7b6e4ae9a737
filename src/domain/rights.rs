//! What one caller may do to one user, so that a page can offer only that.

use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Caller, Offset, UserId,
    access::{Permission, UserPatterns},
};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rights {
    /// Write their context.
    write_context: Right,
    /// Write their timelines, correct their zone, and replace or erase them.
    write: Right,
    /// Write their offset.
    travel: Right,
    /// Write any other user's timelines, and templates.
    write_all: Right,
    /// Manage webhooks, and retry deliveries.
    admin: Right,
}

#[derive(Serialize, ToSchema)]
pub struct Right {
    allowed: bool,
    /// Why not, as the 403 would say it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, examples("this needs an API key with the role `travel`"))]
    detail: Option<String>,
}

impl From<Result<(), String>> for Right {
    fn from(check: Result<(), String>) -> Self {
        Self { allowed: check.is_ok(), detail: check.err() }
    }
}

impl Rights {
    /// `clock` is the user's.
    pub fn new(caller: &Caller, clock: &Offset, travel_users: &UserPatterns) -> Self {
        let user = &clock.user_id;
        let travel = caller.check(Permission::Travel, Some(user));
        let travel = travel.and_then(|()| check_travel_user(travel_users, user));
        Self {
            write_context: caller.check(Permission::WriteContext, Some(user)).into(),
            write: caller.check(Permission::Write, Some(user)).into(),
            travel: travel.and_then(|()| check_shared_clock(caller, clock)).into(),
            write_all: caller.check(Permission::Write, None).into(),
            admin: caller.check(Permission::Admin, None).into(),
        }
    }
}

pub fn check_travel_user(travel_users: &UserPatterns, user: &UserId) -> Result<(), String> {
    let detail = "only the users that TIMEMACHINE_TRAVEL_USERS names may have their clock moved";
    travel_users.includes(user).then_some(()).ok_or_else(|| detail.to_owned())
}

/// Refuses to move a shared clock for a caller who may move only one user's.
pub fn check_shared_clock(caller: &Caller, clock: &Offset) -> Result<(), String> {
    match &clock.clock {
        Some(name) if !caller.may(Permission::Travel, None) => Err(format!(
            "this user is on the shared clock `{name}`, and moving it needs the right to move any user's clock"
        )),
        _ => Ok(()),
    }
}
