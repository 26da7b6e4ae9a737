//! Permissions as extractors. A handler learns its user only from one of these, so its signature
//! says who may call it.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{header, request::Parts},
};

use super::access::{Identity, authorization};
use crate::{
    api::{
        app::App,
        http::{
            Code, Problem, Result,
            extract::{path_parameter, reason, versions},
        },
    },
    domain::{
        Caller, Instant, UserId,
        access::Permission::{self, Admin, Read, Travel, Write, WriteContext},
        rights,
    },
    shares::{Admitted, Ticket},
    store::rate_limit::throttle,
    write::{Precondition, SharedWrite, WriteRequest},
};

/// May read the user in the path.
pub struct MayRead(pub UserId);
/// The same, with the caller, for a reply that depends on who asks.
pub struct MayReadAs(pub UserId, pub Arc<Caller>);
/// May read the user in the path for as long as their credential is valid.
pub struct MayListen {
    pub user: UserId,
    pub authorization: Option<Box<str>>,
    pub until: Option<Instant>,
    /// Its place among the caller's streams.
    pub place: Admitted,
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

/// Makes `$permit` an extractor, which `$admit` gives or refuses.
macro_rules! extractor {
    ($permit:ty, |$parts:ident, $app:ident| $admit:expr) => {
        impl FromRequestParts<App> for $permit {
            type Rejection = Problem;

            async fn from_request_parts($parts: &mut Parts, $app: &App) -> Result<Self> {
                $admit
            }
        }
    };
}

extractor!(MayRead, |parts, app| Ok(Self(admit_to_user(parts, app, Read).await?.0)));
extractor!(MayReadAs, |parts, app| {
    let (user, identity) = admit_to_user(parts, app, Read).await?;
    Ok(Self(user, identity.caller))
});
extractor!(MayListen, |parts, app| {
    let (user, identity) = admit_to_user(parts, app, Read).await?;
    let (authorization, until) =
        (authorization(&parts.headers).map(Box::from), identity.expires_at);
    let place = Ticket::new(&app.shares, &identity.caller).admit_stream()?;
    Ok(Self { user, authorization, until, place })
});
extractor!(MayReadAll, |parts, app| {
    admit(app, &identity(parts)?, Read, None).await.map(|()| Self)
});
extractor!(MayWriteContext, |parts, app| admit_write(parts, app, WriteContext).await.map(Self));
extractor!(MayWrite, |parts, app| admit_write(parts, app, Write).await.map(Self));
extractor!(MayTravel, |parts, app| {
    let request = admit_write(parts, app, Travel).await?;
    check_travel_user(app, &request.user).map(|()| Self(request))
});
extractor!(MayReplace, |parts, app| {
    let (user, identity) = admit_to_user(parts, app, Write).await?;
    let may_travel =
        check(&identity, Travel, Some(&user)).and_then(|()| check_travel_user(app, &user));
    Ok(Self { request: shared_write(parts, &identity)?.to(user), may_travel })
});
extractor!(MayWriteAll, |parts, app| admit_shared(parts, app, Write).await.map(Self));
extractor!(MayAdminister, |parts, app| admit_shared(parts, app, Admin).await.map(Self));
extractor!(MayTravelAll, |parts, app| admit_shared(parts, app, Travel).await.map(Self));

/// Who the request was admitted as.
fn identity(parts: &Parts) -> Result<Identity> {
    let identity = parts.extensions.get().cloned();
    identity.ok_or_else(|| Problem::internal("a route outside /v1 asks who its caller is"))
}

async fn admit_shared(parts: &Parts, app: &App, permission: Permission) -> Result<SharedWrite> {
    let identity = identity(parts)?;
    admit(app, &identity, permission, None).await?;
    shared_write(parts, &identity)
}

fn check_travel_user(app: &App, user: &UserId) -> Result<()> {
    let allowed = rights::check_travel_user(&app.store.travel_users, user);
    allowed.map_err(|detail| Problem::new(Code::TravelNotAllowed, detail))
}

fn check(identity: &Identity, permission: Permission, user: Option<&UserId>) -> Result<()> {
    let allowed = identity.caller.check(permission, user);
    allowed.map_err(|missing| Problem::new(Code::Forbidden, missing))
}

fn shared_write(parts: &Parts, identity: &Identity) -> Result<SharedWrite> {
    let precondition = Precondition {
        if_match: versions(&parts.headers, header::IF_MATCH),
        if_none_match: versions(&parts.headers, header::IF_NONE_MATCH),
    };
    Ok(SharedWrite { caller: identity.caller.clone(), reason: reason(parts)?, precondition })
}

async fn admit_write(parts: &mut Parts, app: &App, permission: Permission) -> Result<WriteRequest> {
    let (user, identity) = admit_to_user(parts, app, permission).await?;
    Ok(shared_write(parts, &identity)?.to(user))
}

async fn admit_to_user(
    parts: &mut Parts,
    app: &App,
    permission: Permission,
) -> Result<(UserId, Identity)> {
    let identity = identity(parts)?;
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
        Read => ("reads", app.access.reads_per_minute),
        _ => ("writes", app.access.writes_per_minute),
    };
    if limit > 0
        && let Some(wait) =
            Box::pin(throttle(&app.store, kind, &identity.caller.name, user, limit)).await
    {
        let detail = format!("the limit is {limit} {kind} a minute for each caller and user");
        return Err(Problem::new(Code::RateLimited, detail).retry_after(wait));
    }
    Ok(())
}
