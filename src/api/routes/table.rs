//! Every route of the API. Each is registered with its OpenAPI entry, so the two cannot part ways.

use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    App, calendar, clock, context, due, entry, events, now, offset, service, template, timeline,
    user, webhook,
};

pub fn all_routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(now::get_now))
        .routes(routes!(now::get_now_for_users))
        .routes(routes!(now::get_zones))
        .routes(routes!(events::stream_events))
        .routes(routes!(
            context::get_context,
            context::put_context,
            context::patch_context,
            context::delete_context
        ))
        .routes(routes!(
            offset::get_offset,
            offset::put_offset,
            offset::patch_offset,
            offset::delete_offset
        ))
        .routes(routes!(offset::advance_offset))
        .routes(routes!(offset::touch_offset))
        .routes(routes!(offset::list_offset_history))
        .routes(routes!(offset::list_offsets))
        .routes(routes!(clock::list_clocks))
        .routes(routes!(clock::get_clock, clock::put_clock, clock::delete_clock))
        .routes(routes!(timeline::list_timelines))
        .routes(routes!(
            timeline::get_timeline,
            timeline::put_timeline,
            timeline::patch_timeline,
            timeline::delete_timeline
        ))
        .routes(routes!(timeline::get_day))
        .routes(routes!(timeline::pause_timeline))
        .routes(routes!(timeline::resume_timeline))
        .routes(routes!(calendar::get_calendar, calendar::put_calendar))
        .routes(routes!(entry::list_entries))
        .routes(routes!(entry::get_entry, entry::put_entry, entry::delete_entry))
        .routes(routes!(entry::shift_entry))
        .routes(routes!(due::list_due))
        .routes(routes!(template::list_templates))
        .routes(routes!(template::get_template, template::put_template, template::delete_template))
        .routes(routes!(template::list_template_versions))
        .routes(routes!(template::put_template_copies))
        .routes(routes!(template::list_template_users))
        .routes(routes!(template::get_rollout, template::start_rollout))
        .routes(routes!(user::list_users))
        .routes(routes!(user::get_user, user::put_user, user::erase_user))
        .routes(routes!(user::list_history))
        .routes(routes!(user::get_rights))
        .routes(routes!(webhook::list_webhooks))
        .routes(routes!(webhook::get_webhook, webhook::put_webhook, webhook::delete_webhook))
        .routes(routes!(webhook::get_webhook_health))
        .routes(routes!(webhook::list_webhook_deliveries))
        .routes(routes!(webhook::retry_deliveries))
        .routes(routes!(webhook::list_user_webhooks))
        .routes(routes!(webhook::list_user_deliveries))
        .routes(routes!(service::get_health))
        .routes(routes!(service::get_readiness))
}
