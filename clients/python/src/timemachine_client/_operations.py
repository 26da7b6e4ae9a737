"""A method for each route. generate.py writes this file from openapi.yaml."""

from . import schemas
from ._call import Call, Operation


class Operations:
    @Operation
    def get_now(
        self,
        user_id: schemas.UserIdLike,
        *,
        at: schemas.WhenLike | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.Now]:
        """Ask what time it is for a user"""
        return Call(
            "GET",
            "/v1/users/{userId}/now",
            path={"userId": user_id},
            query={"at": at},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def get_now_for_users(
        self, body: schemas.NowRequest, *, cache_control: str | None = None
    ) -> Call[schemas.NowList]:
        """Ask what time it is for up to 1,000 users"""
        return Call("POST", "/v1/now", header={"Cache-Control": cache_control}, json=body)

    @Operation
    def get_zones(
        self, user_id: schemas.UserIdLike, *, cache_control: str | None = None
    ) -> Call[schemas.UserZones]:
        """Get the UTC offsets of a user's zones"""
        return Call(
            "GET",
            "/v1/users/{userId}/zones",
            path={"userId": user_id},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def get_context(
        self, user_id: schemas.UserIdLike, *, cache_control: str | None = None
    ) -> Call[schemas.Context]:
        """Read a user's context"""
        return Call(
            "GET",
            "/v1/users/{userId}/context",
            path={"userId": user_id},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def put_context(
        self,
        user_id: schemas.UserIdLike,
        body: schemas.ContextInput,
        *,
        correction: bool | None = None,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.Context]:
        """Set a user's context"""
        return Call(
            "PUT",
            "/v1/users/{userId}/context",
            path={"userId": user_id},
            query={"correction": correction, "reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def delete_context(
        self,
        user_id: schemas.UserIdLike,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[None]:
        """Delete a user's context"""
        return Call(
            "DELETE",
            "/v1/users/{userId}/context",
            path={"userId": user_id},
            query={"reason": reason},
            header={"If-Match": if_match},
        )

    @Operation
    def patch_context(
        self,
        user_id: schemas.UserIdLike,
        body: schemas.ContextInput,
        *,
        correction: bool | None = None,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.Context]:
        """Change part of a user's context"""
        return Call(
            "PATCH",
            "/v1/users/{userId}/context",
            path={"userId": user_id},
            query={"correction": correction, "reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def get_offset(
        self, user_id: schemas.UserIdLike, *, cache_control: str | None = None
    ) -> Call[schemas.Offset]:
        """Read a user's offset"""
        return Call(
            "GET",
            "/v1/users/{userId}/offset",
            path={"userId": user_id},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def put_offset(
        self,
        user_id: schemas.UserIdLike,
        body: schemas.OffsetInput,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.Offset]:
        """Set a user's clock"""
        return Call(
            "PUT",
            "/v1/users/{userId}/offset",
            path={"userId": user_id},
            query={"reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def delete_offset(
        self,
        user_id: schemas.UserIdLike,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[None]:
        """Return a user to real time"""
        return Call(
            "DELETE",
            "/v1/users/{userId}/offset",
            path={"userId": user_id},
            query={"reason": reason},
            header={"If-Match": if_match},
        )

    @Operation
    def patch_offset(
        self,
        user_id: schemas.UserIdLike,
        body: schemas.OffsetPatch,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.Offset]:
        """Change a clock's speed or expiry"""
        return Call(
            "PATCH",
            "/v1/users/{userId}/offset",
            path={"userId": user_id},
            query={"reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def advance_offset(
        self,
        user_id: schemas.UserIdLike,
        body: schemas.AdvanceInput,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
        idempotency_key: str | None = None,
    ) -> Call[schemas.Advanced]:
        """Move a user's clock"""
        return Call(
            "POST",
            "/v1/users/{userId}/offset/advance",
            path={"userId": user_id},
            query={"reason": reason},
            header={"If-Match": if_match, "Idempotency-Key": idempotency_key},
            json=body,
        )

    @Operation
    def touch_offset(
        self,
        user_id: schemas.UserIdLike,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
        idempotency_key: str | None = None,
    ) -> Call[schemas.Offset]:
        """Restart a clock's sliding window"""
        return Call(
            "POST",
            "/v1/users/{userId}/offset/touch",
            path={"userId": user_id},
            query={"reason": reason},
            header={"If-Match": if_match, "Idempotency-Key": idempotency_key},
        )

    @Operation
    def list_offset_history(
        self,
        user_id: schemas.UserIdLike,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.HistoryPage]:
        """List the changes of a user's clock"""
        return Call(
            "GET",
            "/v1/users/{userId}/offset/history",
            path={"userId": user_id},
            query={"limit": limit, "cursor": cursor},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def list_offsets(
        self,
        *,
        prefix: schemas.UserIdLike | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.OffsetPage]:
        """List the users who are off real time"""
        return Call(
            "GET",
            "/v1/offsets",
            query={"prefix": prefix, "limit": limit, "cursor": cursor},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def list_clocks(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.SharedClockPage]:
        """List the shared clocks"""
        return Call(
            "GET",
            "/v1/clocks",
            query={"limit": limit, "cursor": cursor},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def get_clock(
        self, name: schemas.Name, *, cache_control: str | None = None
    ) -> Call[schemas.SharedClock]:
        """Ask who shares a clock"""
        return Call(
            "GET", "/v1/clocks/{name}", path={"name": name}, header={"Cache-Control": cache_control}
        )

    @Operation
    def put_clock(
        self,
        name: schemas.Name,
        body: schemas.SharedClockInput,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.SharedClock]:
        """Put users on one clock"""
        return Call(
            "PUT",
            "/v1/clocks/{name}",
            path={"name": name},
            query={"reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def delete_clock(
        self, name: schemas.Name, *, reason: schemas.Text | None = None, if_match: str | None = None
    ) -> Call[None]:
        """End the sharing of a clock"""
        return Call(
            "DELETE",
            "/v1/clocks/{name}",
            path={"name": name},
            query={"reason": reason},
            header={"If-Match": if_match},
        )

    @Operation
    def list_timelines(
        self,
        user_id: schemas.UserIdLike,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.TimelinePage]:
        """List a user's timelines"""
        return Call(
            "GET",
            "/v1/users/{userId}/timelines",
            path={"userId": user_id},
            query={"limit": limit, "cursor": cursor},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def get_timeline(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        *,
        cache_control: str | None = None,
    ) -> Call[schemas.Timeline]:
        """Read a whole timeline"""
        return Call(
            "GET",
            "/v1/users/{userId}/timelines/{refType}",
            path={"userId": user_id, "refType": ref_type},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def put_timeline(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        body: schemas.TimelineInput,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.Timeline]:
        """Replace a whole timeline"""
        return Call(
            "PUT",
            "/v1/users/{userId}/timelines/{refType}",
            path={"userId": user_id, "refType": ref_type},
            query={"reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def delete_timeline(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[None]:
        """Delete a timeline and its entries"""
        return Call(
            "DELETE",
            "/v1/users/{userId}/timelines/{refType}",
            path={"userId": user_id, "refType": ref_type},
            query={"reason": reason},
            header={"If-Match": if_match},
        )

    @Operation
    def patch_timeline(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        body: schemas.TimelineInput,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.Timeline]:
        """Change a timeline, except for its entries"""
        return Call(
            "PATCH",
            "/v1/users/{userId}/timelines/{refType}",
            path={"userId": user_id, "refType": ref_type},
            query={"reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def get_day(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        *,
        at: schemas.WhenLike | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.ProgrammeDay]:
        """Ask which programme day a user is on"""
        return Call(
            "GET",
            "/v1/users/{userId}/timelines/{refType}/day",
            path={"userId": user_id, "refType": ref_type},
            query={"at": at},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def pause_timeline(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        body: schemas.PauseInput | None = None,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
        idempotency_key: str | None = None,
    ) -> Call[schemas.Timeline]:
        """Pause a programme"""
        return Call(
            "POST",
            "/v1/users/{userId}/timelines/{refType}/pause",
            path={"userId": user_id, "refType": ref_type},
            query={"reason": reason},
            header={"If-Match": if_match, "Idempotency-Key": idempotency_key},
            json=body,
        )

    @Operation
    def resume_timeline(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        body: schemas.ResumeInput | None = None,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
        idempotency_key: str | None = None,
    ) -> Call[schemas.Timeline]:
        """Resume a programme"""
        return Call(
            "POST",
            "/v1/users/{userId}/timelines/{refType}/resume",
            path={"userId": user_id, "refType": ref_type},
            query={"reason": reason},
            header={"If-Match": if_match, "Idempotency-Key": idempotency_key},
            json=body,
        )

    @Operation
    def get_calendar(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        *,
        cache_control: str | None = None,
    ) -> Call[str]:
        """Export a timeline as iCalendar"""
        return Call(
            "GET",
            "/v1/users/{userId}/timelines/{refType}/calendar.ics",
            path={"userId": user_id, "refType": ref_type},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def put_calendar(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        body: str,
        *,
        skip_invalid: bool | None = None,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.ImportedTimeline]:
        """Replace a timeline's entries with the events of an iCalendar file"""
        return Call(
            "PUT",
            "/v1/users/{userId}/timelines/{refType}/calendar.ics",
            path={"userId": user_id, "refType": ref_type},
            query={"skipInvalid": skip_invalid, "reason": reason},
            header={"If-Match": if_match},
            calendar=body,
        )

    @Operation
    def list_entries(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        *,
        from_: schemas.BoundLike | None = None,
        after: schemas.BoundLike | None = None,
        to: schemas.BoundLike | None = None,
        through: schemas.BoundLike | None = None,
        overlapping: bool | None = None,
        if_resumed: bool | None = None,
        order: schemas.Order | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.EntryPage]:
        """List a timeline's entries in a span"""
        return Call(
            "GET",
            "/v1/users/{userId}/timelines/{refType}/entries",
            path={"userId": user_id, "refType": ref_type},
            query={
                "from": from_,
                "after": after,
                "to": to,
                "through": through,
                "overlapping": overlapping,
                "ifResumed": if_resumed,
                "order": order,
                "limit": limit,
                "cursor": cursor,
            },
            header={"Cache-Control": cache_control},
        )

    @Operation
    def get_entry(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        id: schemas.EntryIdLike,
        *,
        cache_control: str | None = None,
    ) -> Call[schemas.VersionedEntry]:
        """Read one entry"""
        return Call(
            "GET",
            "/v1/users/{userId}/timelines/{refType}/entries/{id}",
            path={"userId": user_id, "refType": ref_type, "id": id},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def put_entry(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        id: schemas.EntryIdLike,
        body: schemas.EntryInput,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.VersionedEntry]:
        """Add or replace one entry"""
        return Call(
            "PUT",
            "/v1/users/{userId}/timelines/{refType}/entries/{id}",
            path={"userId": user_id, "refType": ref_type, "id": id},
            query={"reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def delete_entry(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        id: schemas.EntryIdLike,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[None]:
        """Delete one entry"""
        return Call(
            "DELETE",
            "/v1/users/{userId}/timelines/{refType}/entries/{id}",
            path={"userId": user_id, "refType": ref_type, "id": id},
            query={"reason": reason},
            header={"If-Match": if_match},
        )

    @Operation
    def shift_entry(
        self,
        user_id: schemas.UserIdLike,
        ref_type: schemas.RefType,
        id: schemas.EntryIdLike,
        body: schemas.ShiftInput,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
        idempotency_key: str | None = None,
    ) -> Call[schemas.VersionedEntry]:
        """Move one entry by a duration"""
        return Call(
            "POST",
            "/v1/users/{userId}/timelines/{refType}/entries/{id}/shift",
            path={"userId": user_id, "refType": ref_type, "id": id},
            query={"reason": reason},
            header={"If-Match": if_match, "Idempotency-Key": idempotency_key},
            json=body,
        )

    @Operation
    def list_due(
        self,
        user_id: schemas.UserIdLike,
        *,
        from_: schemas.BoundLike | None = None,
        after: schemas.BoundLike | None = None,
        to: schemas.BoundLike | None = None,
        through: schemas.BoundLike | None = None,
        overlapping: bool | None = None,
        if_resumed: bool | None = None,
        order: schemas.Order | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.DuePage]:
        """List what fell due in a span, across a user's timelines"""
        return Call(
            "GET",
            "/v1/users/{userId}/due",
            path={"userId": user_id},
            query={
                "from": from_,
                "after": after,
                "to": to,
                "through": through,
                "overlapping": overlapping,
                "ifResumed": if_resumed,
                "order": order,
                "limit": limit,
                "cursor": cursor,
            },
            header={"Cache-Control": cache_control},
        )

    @Operation
    def list_templates(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.TemplatePage]:
        """List the templates"""
        return Call(
            "GET",
            "/v1/templates",
            query={"limit": limit, "cursor": cursor},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def get_template(
        self, name: schemas.Name, *, version: int | None = None, cache_control: str | None = None
    ) -> Call[schemas.Template]:
        """Read a template"""
        return Call(
            "GET",
            "/v1/templates/{name}",
            path={"name": name},
            query={"version": version},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def put_template(
        self,
        name: schemas.Name,
        body: schemas.TemplateInput,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.Template]:
        """Store a template"""
        return Call(
            "PUT",
            "/v1/templates/{name}",
            path={"name": name},
            query={"reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def delete_template(
        self, name: schemas.Name, *, reason: schemas.Text | None = None, if_match: str | None = None
    ) -> Call[None]:
        """Delete a template and all its versions"""
        return Call(
            "DELETE",
            "/v1/templates/{name}",
            path={"name": name},
            query={"reason": reason},
            header={"If-Match": if_match},
        )

    @Operation
    def list_template_versions(
        self,
        name: schemas.Name,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.TemplateEditionPage]:
        """List a template's versions"""
        return Call(
            "GET",
            "/v1/templates/{name}/versions",
            path={"name": name},
            query={"limit": limit, "cursor": cursor},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def put_template_copies(
        self,
        name: schemas.Name,
        body: schemas.CopiesInput,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.Copies]:
        """Give a template the versions that it has in another deployment"""
        return Call(
            "PUT",
            "/v1/templates/{name}/copies",
            path={"name": name},
            query={"reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def list_template_users(
        self,
        name: schemas.Name,
        *,
        status: schemas.ProgrammeStatus | None = None,
        day: int | None = None,
        ends_before: schemas.BoundLike | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.TemplateUserPage]:
        """List who is where on a template"""
        return Call(
            "GET",
            "/v1/templates/{name}/users",
            path={"name": name},
            query={
                "status": status,
                "day": day,
                "endsBefore": ends_before,
                "limit": limit,
                "cursor": cursor,
            },
            header={"Cache-Control": cache_control},
        )

    @Operation
    def get_rollout(
        self, name: schemas.Name, *, cache_control: str | None = None
    ) -> Call[schemas.Rollout]:
        """Ask how far the latest rollout has come"""
        return Call(
            "GET",
            "/v1/templates/{name}/rollout",
            path={"name": name},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def start_rollout(
        self,
        name: schemas.Name,
        body: schemas.RolloutInput | None = None,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
        idempotency_key: str | None = None,
    ) -> Call[schemas.Rollout]:
        """Move those who are enrolled to the current version"""
        return Call(
            "POST",
            "/v1/templates/{name}/rollout",
            path={"name": name},
            query={"reason": reason},
            header={"If-Match": if_match, "Idempotency-Key": idempotency_key},
            json=body,
        )

    @Operation
    def list_users(
        self,
        *,
        prefix: schemas.UserIdLike | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.UserPage]:
        """List the users who have anything stored"""
        return Call(
            "GET",
            "/v1/users",
            query={"prefix": prefix, "limit": limit, "cursor": cursor},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def get_user(
        self, user_id: schemas.UserIdLike, *, cache_control: str | None = None
    ) -> Call[schemas.User]:
        """Read all of a user"""
        return Call(
            "GET",
            "/v1/users/{userId}",
            path={"userId": user_id},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def put_user(
        self,
        user_id: schemas.UserIdLike,
        body: schemas.UserInput,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.User]:
        """Replace all of a user"""
        return Call(
            "PUT",
            "/v1/users/{userId}",
            path={"userId": user_id},
            query={"reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def erase_user(
        self,
        user_id: schemas.UserIdLike,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[None]:
        """Erase a user"""
        return Call(
            "DELETE",
            "/v1/users/{userId}",
            path={"userId": user_id},
            query={"reason": reason},
            header={"If-Match": if_match},
        )

    @Operation
    def list_history(
        self,
        user_id: schemas.UserIdLike,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.UserHistoryPage]:
        """List every write to a user"""
        return Call(
            "GET",
            "/v1/users/{userId}/history",
            path={"userId": user_id},
            query={"limit": limit, "cursor": cursor},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def get_rights(
        self, user_id: schemas.UserIdLike, *, cache_control: str | None = None
    ) -> Call[schemas.Rights]:
        """Ask what you may do to a user"""
        return Call(
            "GET",
            "/v1/users/{userId}/rights",
            path={"userId": user_id},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def list_webhooks(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.WebhookPage]:
        """List the webhooks"""
        return Call(
            "GET",
            "/v1/webhooks",
            query={"limit": limit, "cursor": cursor},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def get_webhook(
        self, name: schemas.Name, *, cache_control: str | None = None
    ) -> Call[schemas.Webhook]:
        """Read a webhook"""
        return Call(
            "GET",
            "/v1/webhooks/{name}",
            path={"name": name},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def put_webhook(
        self,
        name: schemas.Name,
        body: schemas.WebhookInput,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
    ) -> Call[schemas.WebhookWithSecret]:
        """Store a webhook"""
        return Call(
            "PUT",
            "/v1/webhooks/{name}",
            path={"name": name},
            query={"reason": reason},
            header={"If-Match": if_match},
            json=body,
        )

    @Operation
    def delete_webhook(
        self, name: schemas.Name, *, reason: schemas.Text | None = None, if_match: str | None = None
    ) -> Call[None]:
        """Delete a webhook, with its log and all that waits to be sent to it"""
        return Call(
            "DELETE",
            "/v1/webhooks/{name}",
            path={"name": name},
            query={"reason": reason},
            header={"If-Match": if_match},
        )

    @Operation
    def get_webhook_health(
        self, name: schemas.Name, *, cache_control: str | None = None
    ) -> Call[schemas.WebhookHealth]:
        """See how a webhook is doing"""
        return Call(
            "GET",
            "/v1/webhooks/{name}/health",
            path={"name": name},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def list_webhook_deliveries(
        self,
        name: schemas.Name,
        *,
        status: schemas.DeliveryStatus | None = None,
        reason: str | None = None,
        from_: schemas.BoundLike | None = None,
        to: schemas.BoundLike | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.DeliveryPage]:
        """List a webhook's deliveries"""
        return Call(
            "GET",
            "/v1/webhooks/{name}/deliveries",
            path={"name": name},
            query={
                "status": status,
                "reason": reason,
                "from": from_,
                "to": to,
                "limit": limit,
                "cursor": cursor,
            },
            header={"Cache-Control": cache_control},
        )

    @Operation
    def retry_deliveries(
        self,
        name: schemas.Name,
        body: schemas.RetryInput | None = None,
        *,
        reason: schemas.Text | None = None,
        if_match: str | None = None,
        idempotency_key: str | None = None,
    ) -> Call[schemas.Retried]:
        """Send the failed deliveries, and those that wait for a retry, again now"""
        return Call(
            "POST",
            "/v1/webhooks/{name}/retry",
            path={"name": name},
            query={"reason": reason},
            header={"If-Match": if_match, "Idempotency-Key": idempotency_key},
            json=body,
        )

    @Operation
    def list_user_webhooks(
        self, user_id: schemas.UserIdLike, *, cache_control: str | None = None
    ) -> Call[schemas.UserWebhooks]:
        """List the webhooks that are for a user"""
        return Call(
            "GET",
            "/v1/users/{userId}/webhooks",
            path={"userId": user_id},
            header={"Cache-Control": cache_control},
        )

    @Operation
    def list_user_deliveries(
        self,
        user_id: schemas.UserIdLike,
        *,
        status: schemas.DeliveryStatus | None = None,
        reason: str | None = None,
        from_: schemas.BoundLike | None = None,
        to: schemas.BoundLike | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        cache_control: str | None = None,
    ) -> Call[schemas.DeliveryPage]:
        """List a user's deliveries"""
        return Call(
            "GET",
            "/v1/users/{userId}/deliveries",
            path={"userId": user_id},
            query={
                "status": status,
                "reason": reason,
                "from": from_,
                "to": to,
                "limit": limit,
                "cursor": cursor,
            },
            header={"Cache-Control": cache_control},
        )

    @Operation
    def get_health(self) -> Call[schemas.Health]:
        """Check that the process is alive"""
        return Call("GET", "/healthz")

    @Operation
    def get_readiness(self) -> Call[schemas.Readiness]:
        """Check that the service can answer"""
        return Call("GET", "/readyz")
