//! `/v1/templates`

use axum::extract::State;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    App, Json, LARGE, MayReadAll, MayWriteAll, NoBody, PageParameters, PageQuery, Path, PostBody,
    Problem, Query, ReadOptions, Result, page_of, reply,
};
use crate::{
    domain::{
        AnyCase, Bound, Cursor, Limit, Name, Template,
        timeline::{
            enrolled::{DayIndex, Filter, TemplateUser},
            programme::ProgrammeStatus,
            rollout::{Rollout, RolloutInput},
            template::{Copies, CopiesInput, TemplateEdition, TemplateInput, TemplateSummary},
        },
        to_json,
    },
    error::Error,
    store::{
        shared_keys::KeyOwner,
        template::{editions, enrolled, rollout, versions},
    },
    write::{
        once::{KeyUse, once},
        template,
    },
};

page_of!(TemplatePage, TemplateSummary);
page_of!(TemplateEditionPage, TemplateEdition);
page_of!(TemplateUserPage, TemplateUser);

/// List the templates
#[utoipa::path(get, path = "/v1/templates", tag = "Templates", params(PageParameters),
    responses((status = 200, description = "A page of current versions without their schedules, by name", body = TemplatePage)))]
pub async fn list_templates(
    app: State<App>,
    _: MayReadAll,
    Query(query): Query<PageQuery<Name>>,
) -> Result {
    let (after, limit) = query.into_parts();
    TemplatePage::reply(versions::list(&app.store.postgres, after, limit).await?).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct VersionQuery {
    /// The current one by default.
    version: Option<i64>,
}

/// Read a template
#[utoipa::path(get, path = "/v1/templates/{name}", tag = "Templates", params(VersionQuery), responses(
    (status = 200, description = "The template", body = Template),
    (status = 304),
    (status = 404, description = "There is no such template or version"),
))]
pub async fn get_template(
    app: State<App>,
    _: MayReadAll,
    Path(name): Path<Name>,
    options: ReadOptions,
    Query(query): Query<VersionQuery>,
) -> Result {
    let template =
        versions::read(&mut app.store.postgres.connection().await?, &name, query.version).await?;
    let template = template.ok_or_else(|| match query.version {
        Some(version) => Error::NotFound(format!("no template `{name}` has the version {version}")),
        None => versions::not_found(&name),
    })?;
    Ok(reply::shared(template.version, &template, &options))
}

/// Store a template
///
/// A change makes a new version, on which new users are enrolled. Those enrolled before stay on
/// theirs until a rollout.
#[utoipa::path(put, path = "/v1/templates/{name}", tag = "Templates", request_body = TemplateInput,
    responses((status = 200, description = "The template", body = Template)))]
pub async fn put_template(
    app: State<App>,
    MayWriteAll(request): MayWriteAll,
    Path(name): Path<Name>,
    Json(input): Json<TemplateInput, LARGE>,
) -> Result {
    let template = template::put(&app.writer, request, &name, input).await?;
    Ok(reply::saved(template.version, &template))
}

/// Delete a template and all its versions
#[utoipa::path(delete, path = "/v1/templates/{name}", tag = "Templates", responses((status = 204), (status = 409)))]
pub async fn delete_template(
    app: State<App>,
    MayWriteAll(request): MayWriteAll,
    Path(name): Path<Name>,
    _: NoBody,
) -> Result {
    Ok(reply::deleted(template::delete(&app.writer, request, &name).await?))
}

/// List a template's versions
///
/// With when each was stored, and how many users are on it. Counting goes through everyone who is enrolled.
#[utoipa::path(get, path = "/v1/templates/{name}/versions", tag = "Templates", params(PageParameters), responses(
    (status = 200, description = "A page of versions without their schedules, newest first", body = TemplateEditionPage),
    (status = 404, description = "There is no such template"),
))]
pub async fn list_template_versions(
    app: State<App>,
    _: MayReadAll,
    Path(name): Path<Name>,
    Query(query): Query<PageQuery<i64>>,
) -> Result {
    let page = editions::page(&app.store.postgres, &name, query.into_parts()).await?;
    TemplateEditionPage::reply(page).await
}

/// Give a template the versions that it has in another deployment
///
/// For copying a user, as `timemachine copy-user` does. Those that it lacks, in this order, are added, and then the
/// content that was current is stored again, so new users get the same as before. A repeat adds nothing.
#[utoipa::path(put, path = "/v1/templates/{name}/copies", tag = "Templates", request_body = CopiesInput,
    responses((status = 200, description = "The numbers that they have here", body = Copies)))]
pub async fn put_template_copies(
    app: State<App>,
    MayWriteAll(request): MayWriteAll,
    Path(name): Path<Name>,
    Json(input): Json<CopiesInput, LARGE>,
) -> Result {
    Ok(reply::json(to_json(&template::copies::put(&app.writer, request, &name, input).await?)))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct TemplateUsersQuery {
    /// Only those who have this `status`.
    #[param(value_type = Option<ProgrammeStatus>)]
    status: Option<AnyCase<ProgrammeStatus>>,
    /// Only those who have this `dayIndex`, paused or not.
    #[param(value_type = Option<i64>, minimum = 0)]
    day: Option<DayIndex>,
    /// Only those whose `endsAt` is before this, which is read on each user's own clock and in their zone. With
    /// `status=active`, it leaves out those who have ended already.
    ends_before: Option<Bound>,
    #[param(value_type = Option<i64>)]
    limit: Option<Limit>,
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<enrolled::Position>>,
}

/// List who is where on a template
///
/// Each user is placed by their own clock. A request looks at only some thousands of them, so a page can be short or empty
/// though more follow: go on until `nextCursor` is `null`.
#[utoipa::path(get, path = "/v1/templates/{name}/users", tag = "Templates", params(TemplateUsersQuery), responses(
    (status = 200, description = "A page of users, by id", body = TemplateUserPage),
    (status = 404, description = "There is no such template"),
))]
pub async fn list_template_users(
    app: State<App>,
    _: MayReadAll,
    Path(name): Path<Name>,
    Query(query): Query<TemplateUsersQuery>,
) -> Result {
    let TemplateUsersQuery { status, day, ends_before, limit, cursor } = query;
    let filter = Filter { status: status.map(|it| it.0), day: day.map(|it| it.0), ends_before };
    let page = (cursor.map(|it| it.0), limit.unwrap_or_default());
    let page = enrolled::page(&app.store, &name, filter, page).await.map_err(Problem::in_query)?;
    TemplateUserPage::reply(page).await
}

/// Move those who are enrolled to the current version
///
/// Each user follows it from their own next day. It leaves alone an ended programme in which nothing goes on
/// repeating, and one whose running monthly item it would put on other dates. It runs in the background, and survives a crash.
#[utoipa::path(post, path = "/v1/templates/{name}/rollout", tag = "Templates", request_body = Option<RolloutInput>, responses(
    (status = 200, description = "The rollout, just begun; or what it would do", body = Rollout),
    (status = 404, description = "There is no such template"),
    (status = 409),
))]
pub async fn start_rollout(
    app: State<App>,
    MayWriteAll(request): MayWriteAll,
    Path(name): Path<Name>,
    PostBody(input, idempotency): PostBody<RolloutInput>,
) -> Result {
    let users = input.users()?;
    let roll_out = async |KeyUse { key, .. }: KeyUse<'_>| {
        let rollout = if input.is_dry_run() {
            template::dry_run::dry_run(&app.store, request, &name, users).await?
        } else {
            template::rollout::start(&app.writer, request, &name, users, key).await?
        };
        Ok(to_json(&rollout))
    };
    Ok(reply::json(once(&app.store, KeyOwner::Template(&name), idempotency, roll_out).await?))
}

/// Ask how far the latest rollout has come
#[utoipa::path(get, path = "/v1/templates/{name}/rollout", tag = "Templates", responses(
    (status = 200, description = "The rollout", body = Rollout),
    (status = 404, description = "There has been none"),
))]
pub async fn get_rollout(app: State<App>, _: MayReadAll, Path(name): Path<Name>) -> Result {
    let rollout = rollout::progress(&mut app.store.postgres.connection().await?, &name).await?;
    let rollout = rollout.ok_or_else(|| {
        Error::NotFound(format!("no template `{name}` has been rolled out; POST starts that"))
    })?;
    Ok(reply::uncached(to_json(&rollout)))
}
