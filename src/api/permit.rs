//! Permissions as extractors. A handler learns its user only from one of these, so its signature
//! says who may call it.

use axum::{
    extract::FromRequestParts,
    http::{header, request::Parts},
};

use super::access::Identity;
use crate::{
    api::{
        app::App,
        http::{
            extract::{path_parameter, reason, versions},
            problem::{Code, Problem, Result},
            streams::StreamPermit,
        },
    },
    domain::{Instant, UserId, access::Permission},
    store::rate_limit::throttle,
    write::{Precondition, SharedWrite, WriteRequest},
};

/// May read the user in the path.
pub struct MayRead(pub UserId);
/// May read the user in the path until their credential expires.
pub struct MayListen {
    pub user: UserId,
    pub until: Option<Instant>,
    pub permit: StreamPermit,
}
/// May read across users.
pub struct MayReadAll;
/// May write the context of the user in the path.
pub struct MayWriteContext(pub WriteRequest);
/// May write the timelines of the user in the path, or erase them.
pub struct MayWrite(pub WriteRequest);
/// May move the clock of the user in the path, who is one whose clock may move.
pub struct MayTravel(pub WriteRequest);
/// May replace all of the user in the path.
pub struct MayReplace {
    pub request: WriteRequest,
    /// The refusal to give if that would take their clock off real time.
    pub may_travel: Result<()>,
}
/// May write what all users share.
pub struct MayWriteAll(pub SharedWrite);
/// May manage webhooks.
pub struct MayAdminister(pub SharedWrite);
/// May move any user's clock.
pub struct MayTravelAll(pub SharedWrite);

impl FromRequestParts<App> for MayRead {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Ok(Self(admit_to_user(parts, app, Permission::Read).await?.0))
    }
}

impl FromRequestParts<App> for MayListen {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let (user, identity) = admit_to_user(parts, app, Permission::Read).await?;
        Ok(Self { user, until: identity.expires_at, permit: app.streams.admit(&identity.caller)? })
    }
}

impl FromRequestParts<App> for MayReadAll {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        admit(app, &app.access.identify(&parts.headers).await?, Permission::Read, None).await?;
        Ok(Self)
    }
}

impl FromRequestParts<App> for MayWriteContext {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        admit_write(parts, app, Permission::WriteContext).await.map(Self)
    }
}

impl FromRequestParts<App> for MayWrite {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        admit_write(parts, app, Permission::Write).await.map(Self)
    }
}

impl FromRequestParts<App> for MayTravel {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let request = admit_write(parts, app, Permission::Travel).await?;
        check_travel_user(app, &request.user)?;
        Ok(Self(request))
    }
}

impl FromRequestParts<App> for MayReplace {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let (user, identity) = admit_to_user(parts, app, Permission::Write).await?;
        let may_travel = check(&identity, Permission::Travel, Some(&user))
            .and_then(|()| check_travel_user(app, &user));
        Ok(Self { request: write_request(parts, &identity, user)?, may_travel })
    }
}

impl FromRequestParts<App> for MayWriteAll {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        admit_shared(parts, app, Permission::Write).await.map(Self)
    }
}

impl FromRequestParts<App> for MayAdminister {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        admit_shared(parts, app, Permission::Admin).await.map(Self)
    }
}

impl FromRequestParts<App> for MayTravelAll {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        admit_shared(parts, app, Permission::Travel).await.map(Self)
    }
}

async fn admit_shared(parts: &Parts, app: &App, permission: Permission) -> Result<SharedWrite> {
    let identity = app.access.identify(&parts.headers).await?;
    admit(app, &identity, permission, None).await?;
    shared_write(parts, &identity)
}

fn check_travel_user(app: &App, user: &UserId) -> Result<()> {
    let detail = "only the users that TIMEMACHINE_TRAVEL_USERS names may have their clock moved";
    app.store
        .travel_users
        .includes(user)
        .then_some(())
        .ok_or_else(|| Problem::new(Code::TravelNotAllowed, detail))
}

fn check(identity: &Identity, permission: Permission, user: Option<&UserId>) -> Result<()> {
    identity
        .caller
        .check(permission, user)
        .map_err(|missing| Problem::new(Code::Forbidden, missing))
}

fn shared_write(parts: &Parts, identity: &Identity) -> Result<SharedWrite> {
    let precondition = Precondition {
        if_match: versions(&parts.headers, header::IF_MATCH),
        if_none_match: versions(&parts.headers, header::IF_NONE_MATCH),
    };
    Ok(SharedWrite { caller: identity.caller.name.clone(), reason: reason(parts)?, precondition })
}

fn write_request(parts: &Parts, identity: &Identity, user: UserId) -> Result<WriteRequest> {
    let may_move_all = identity.caller.check(Permission::Travel, None).is_ok();
    Ok(WriteRequest { may_move_all, ..shared_write(parts, identity)?.to(user) })
}

async fn admit_write(parts: &mut Parts, app: &App, permission: Permission) -> Result<WriteRequest> {
    let (user, identity) = admit_to_user(parts, app, permission).await?;
    write_request(parts, &identity, user)
}

async fn admit_to_user(
    parts: &mut Parts,
    app: &App,
    permission: Permission,
) -> Result<(UserId, Identity)> {
    let identity = app.access.identify(&parts.headers).await?;
    let user = path_parameter(parts, "userId").await?;
    admit(app, &identity, permission, Some(&user)).await?;
    Ok((user, identity))
}

/// Checks the permission, and then the rate limit.
async fn admit(
    app: &App,
    identity: &Identity,
    permission: Permission,
    user: Option<&UserId>,
) -> Result<()> {
    check(identity, permission, user)?;
    let (kind, limit) = match permission {
        Permission::Read => ("reads", app.access.reads_per_minute),
        _ => ("writes", app.access.writes_per_minute),
    };
    if limit > 0
        && let Some(wait) =
            Box::pin(throttle(&app.store.cache, kind, &identity.caller.name, user, limit)).await
    {
        let detail = format!("the limit is {limit} {kind} a minute for each caller and user");
        return Err(Problem::new(Code::RateLimited, detail).retry_after(wait));
    }
    Ok(())
}
