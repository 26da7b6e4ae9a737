//! `/v1/templates`

use axum::extract::State;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    App, Json, LARGE, MayReadAll, MayWriteAll, NoBody, Nothing, PageParameters, PageQuery, Path,
    PostBody, Query, ReadOptions, Result, page_of, reply,
};
use crate::{
    domain::{
        Name, Template,
        timeline::template::{Rollout, TemplateInput, TemplateSummary},
        to_json,
    },
    error::Error,
    store::template::{rollout, versions},
    write::template,
};

page_of!(TemplatePage, TemplateSummary);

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

/// Move everyone enrolled to the current version
///
/// Each user follows it from their own next day, and ended programmes are left alone. It runs in
/// the background, and survives a crash.
#[utoipa::path(post, path = "/v1/templates/{name}/rollout", tag = "Templates", responses(
    (status = 200, description = "The rollout, just begun", body = Rollout),
    (status = 404, description = "There is no such template"),
))]
pub async fn start_rollout(
    app: State<App>,
    MayWriteAll(request): MayWriteAll,
    Path(name): Path<Name>,
    PostBody(Nothing {}, _): PostBody<Nothing>,
) -> Result {
    Ok(reply::json(to_json(&template::rollout::start(&app.writer, request, &name).await?)))
}

/// Ask how far the latest rollout has come
#[utoipa::path(get, path = "/v1/templates/{name}/rollout", tag = "Templates", responses(
    (status = 200, description = "The rollout", body = Rollout),
    (status = 404, description = "There has been none"),
))]
pub async fn get_rollout(app: State<App>, _: MayReadAll, Path(name): Path<Name>) -> Result {
    Ok(reply::uncached(to_json(&rollout::progress(&app.store.postgres, &name).await?)))
}
