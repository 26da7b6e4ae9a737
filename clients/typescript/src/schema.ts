// The API's types, made from openapi.yaml by `npm run generate`. Do not edit.

export interface paths {
    "/v1/users/{userId}/now": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Ask what time it is for a user
         * @description An unknown user is on real time in UTC.
         */
        get: operations["getNow"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/now": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Ask what time it is for up to 1,000 users */
        post: operations["getNowForUsers"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/zones": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get the UTC offsets of a user's zones
         * @description With these a frontend can show any instant as the service would, however old its own zone data is.
         */
        get: operations["getZones"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Follow a user's time
         * @description Server-sent events. `now` has the data of `GET now`; it comes on connect, when the context or
         *     the offset changes, when the user's day rolls over, and when the clock expires. `timeline` has a
         *     `TimelineEvent`; it comes when a timeline is written, or a change of zone moves its schedule.
         *     Changes in quick succession may come as one event, and a comment line comes as
         *     a heartbeat. The stream ends when its token is no longer valid and when the instance stops: connect again.
         *     Credentials go in the `Authorization` header, so use `fetch` rather than `EventSource`.
         */
        get: operations["streamEvents"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/context": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a user's context */
        get: operations["getContext"];
        /**
         * Set a user's context
         * @description Only `timeZone` is required. A change of zone or `dayStart` never takes the user's date back:
         *     the date holds until the new zone catches up.
         */
        put: operations["putContext"];
        post?: never;
        /**
         * Delete a user's context
         * @description The user is then in UTC. For a token without `time:write` that is a change of zone, and holds the date.
         */
        delete: operations["deleteContext"];
        options?: never;
        head?: never;
        /**
         * Change part of a user's context
         * @description A JSON merge patch. For a user with no context it must include `timeZone`.
         */
        patch: operations["patchContext"];
        trace?: never;
    };
    "/v1/users/{userId}/offset": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read a user's offset
         * @description With nothing stored, or after the clock has expired, `offsetMs` is 0 and `rate` is 1.
         */
        get: operations["getOffset"];
        /** Set a user's clock */
        put: operations["putOffset"];
        post?: never;
        /** Return a user to real time */
        delete: operations["deleteOffset"];
        options?: never;
        head?: never;
        /**
         * Change a clock's speed or expiry
         * @description The clock's reading stays where it is: `{"rate": 0}` freezes it and `{"rate": 1}` lets it run.
         */
        patch: operations["patchOffset"];
        trace?: never;
    };
    "/v1/users/{userId}/offset/advance": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Move a user's clock
         * @description By a duration in either direction, or to an instant, a programme day or a timeline's next entry.
         *     The move is atomic and keeps the rate and the expiry. Webhooks get what it passes, as `deliver`
         *     says. A step that fails or outlasts `timeoutSeconds` is a 424, with the clock left at that
         *     occurrence, and another move meanwhile is a 409. Repeated with its `Idempotency-Key`, it goes on to
         *     the same target.
         */
        post: operations["advanceOffset"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/offset/touch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Restart a clock's sliding window
         * @description Changes nothing on a clock that has no `idleSeconds` or has already expired.
         */
        post: operations["touchOffset"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/offset/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the changes of a user's clock
         * @description Newest first. A touch is not a change.
         */
        get: operations["listOffsetHistory"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/offsets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the users who are off real time */
        get: operations["listOffsets"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/clocks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the shared clocks */
        get: operations["listClocks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/clocks/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Ask who shares a clock */
        get: operations["getClock"];
        /**
         * Put users on one clock
         * @description A new clock takes the first user's offset, and later members take the clock's. From then on a
         *     write to any member's offset is a write to all of them. One who is left out keeps their reading.
         *     A user is on at most one clock.
         */
        put: operations["putClock"];
        post?: never;
        /**
         * End the sharing of a clock
         * @description Each member keeps their reading.
         */
        delete: operations["deleteClock"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/timelines": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a user's timelines */
        get: operations["listTimelines"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/timelines/{refType}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read a whole timeline
         * @description With nothing stored, it has no entries and version 0.
         */
        get: operations["getTimeline"];
        /**
         * Replace a whole timeline
         * @description To enrol a user on a template, store the template first.
         */
        put: operations["putTimeline"];
        post?: never;
        /** Delete a timeline and its entries */
        delete: operations["deleteTimeline"];
        options?: never;
        head?: never;
        /**
         * Change a timeline, except for its entries
         * @description A JSON merge patch, so a list such as `schedule` or `pauses` is replaced whole.
         */
        patch: operations["patchTimeline"];
        trace?: never;
    };
    "/v1/users/{userId}/timelines/{refType}/day": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Ask which programme day a user is on
         * @description Days are the user's dates. `startDate` is day 1, and paused dates do not count.
         */
        get: operations["getDay"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/timelines/{refType}/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Pause a programme
         * @description Starts a pause with no end. Schedule items wait for it, and entries stay where they are.
         *     Repeating it changes nothing.
         */
        post: operations["pauseTimeline"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/timelines/{refType}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resume a programme
         * @description Ends the pause, and drops it if no date is left in it. Repeating it changes nothing.
         */
        post: operations["resumeTimeline"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/timelines/{refType}/calendar.ics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Export a timeline as iCalendar */
        get: operations["getCalendar"];
        /**
         * Replace a timeline's entries with the events of an iCalendar file
         * @description All or nothing, unless `skipInvalid`. An event's UID becomes its entry's id, so importing the file again changes no
         *     id. The timeline keeps its title, zone and programme.
         */
        put: operations["putCalendar"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/timelines/{refType}/entries": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List a timeline's entries in a span
         * @description The bounds apply to each entry's `at`. Wall times in them are read in the timeline's zone.
         *     Each occurrence of a recurring entry or a schedule item is an item, with that `id` and its own `at`.
         */
        get: operations["listEntries"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/timelines/{refType}/entries/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read one entry */
        get: operations["getEntry"];
        /**
         * Add or replace one entry
         * @description A timeline that does not exist is made, in the user's zone.
         */
        put: operations["putEntry"];
        post?: never;
        /** Delete one entry */
        delete: operations["deleteEntry"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/timelines/{refType}/entries/{id}/shift": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Move one entry by a duration
         * @description Atomic, so concurrent shifts add up. `until` moves with `at`. A recurring entry moves as a whole,
         *     in wall time.
         */
        post: operations["shiftEntry"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/due": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List what fell due in a span, across a user's timelines
         * @description With no upper bound, the span ends at the user's `now`. Wall times are read in the user's zone.
         */
        get: operations["listDue"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/templates": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the templates */
        get: operations["listTemplates"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/templates/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a template */
        get: operations["getTemplate"];
        /**
         * Store a template
         * @description A change makes a new version, on which new users are enrolled. Those enrolled before stay on
         *     theirs until a rollout.
         */
        put: operations["putTemplate"];
        post?: never;
        /** Delete a template and all its versions */
        delete: operations["deleteTemplate"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/templates/{name}/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List a template's versions
         * @description With when each was stored, and how many users are on it. Counting goes through everyone who is enrolled.
         */
        get: operations["listTemplateVersions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/templates/{name}/copies": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Give a template the versions that it has in another deployment
         * @description For copying a user, as `timemachine copy-user` does. Those that it lacks, in this order, are added, and then the
         *     content that was current is stored again, so new users get the same as before. A repeat adds nothing.
         */
        put: operations["putTemplateCopies"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/templates/{name}/users": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List who is where on a template
         * @description Each user is placed by their own clock. A request looks at only some thousands of them, so a page can be short or empty
         *     though more follow: go on until `nextCursor` is `null`.
         */
        get: operations["listTemplateUsers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/templates/{name}/rollout": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Ask how far the latest rollout has come */
        get: operations["getRollout"];
        put?: never;
        /**
         * Move those who are enrolled to the current version
         * @description Each user follows it from their own next day. It leaves alone an ended programme in which nothing goes on
         *     repeating, and one whose running monthly item it would put on other dates. It runs in the background, and survives a crash.
         */
        post: operations["startRollout"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the users who have anything stored */
        get: operations["listUsers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read all of a user
         * @description From one snapshot, and up to 32 MiB. PUT it to another id to make a twin.
         */
        get: operations["getUser"];
        /**
         * Replace all of a user
         * @description The context, the offset and the timelines, whole or not at all. The history stays.
         */
        put: operations["putUser"];
        post?: never;
        /**
         * Erase a user
         * @description Removes the context, the offset, the history and every timeline, from Postgres and the cache.
         *     Other users' histories lose this user's id and reasons.
         */
        delete: operations["eraseUser"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List every write to a user
         * @description Newest first. A page of large items may be shorter than `limit`.
         */
        get: operations["listHistory"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/rights": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Ask what you may do to a user
         * @description It goes by your credential, by `TIMEMACHINE_TRAVEL_USERS` and by whether the user shares a clock.
         */
        get: operations["getRights"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/webhooks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the webhooks */
        get: operations["listWebhooks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/webhooks/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a webhook */
        get: operations["getWebhook"];
        /**
         * Store a webhook
         * @description From now on it gets a signed POST whenever a user's clock reaches an entry, a recurrence or a
         *     schedule item. This also enables one that a 410 disabled.
         */
        put: operations["putWebhook"];
        post?: never;
        /** Delete a webhook, with its log and all that waits to be sent to it */
        delete: operations["deleteWebhook"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/webhooks/{name}/health": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * See how a webhook is doing
         * @description What waits, what has become of the last 24 hours' deliveries, and how the receiver last answered.
         */
        get: operations["getWebhookHealth"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/webhooks/{name}/deliveries": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a webhook's deliveries */
        get: operations["listWebhookDeliveries"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/webhooks/{name}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Send the failed deliveries, and those that wait for a retry, again now
         * @description Each keeps its `webhook-id`, and is tried for another `maxLateSeconds`. Each user's go in order. Nothing is
         *     sent whose window has closed, or that was withdrawn.
         */
        post: operations["retryDeliveries"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/webhooks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the webhooks that are for a user */
        get: operations["listUserWebhooks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{userId}/deliveries": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a user's deliveries */
        get: operations["listUserDeliveries"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/healthz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Check that the process is alive */
        get: operations["getHealth"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/readyz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Check that the service can answer
         * @description It can while Postgres answers and takes writes, with or without Redis. A 503 gives the cause.
         */
        get: operations["getReadiness"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export interface webhooks {
    "entry.due": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * A user's clock has reached an occurrence
         * @description Signed as Standard Webhooks describes, and sent at least once.
         */
        post: operations["entryDue"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export interface components {
    schemas: {
        /**
         * @description PUT is `set`, PATCH is `adjust` and DELETE is `reset`.
         * @enum {string}
         */
        Action: "set" | "adjust" | "advance" | "reset";
        /**
         * @description One of `{"by"}`, `{"to"}`, `{"timeline", "day"}` with an optional `time`, and
         *     `{"timeline", "next"}`.
         * @example {
         *       "by": "P1D"
         *     }
         * @example {
         *       "day": 29,
         *       "time": "09:00",
         *       "timeline": "trial"
         *     }
         */
        AdvanceInput: {
            by?: components["schemas"]["Duration"] | null;
            to?: components["schemas"]["When"] | null;
            timeline?: components["schemas"]["RefType"] | null;
            /**
             * Format: int64
             * @description A programme day of the timeline.
             */
            day?: number | null;
            time?: components["schemas"]["TimeOfDay"] | null;
            /** @description `true` goes to the timeline's first entry after the clock's reading. */
            next?: boolean | null;
            deliver?: components["schemas"]["Deliver"] | null;
            /**
             * Format: int64
             * @description How long `step` may take; 30 by default.
             */
            timeoutSeconds?: number | null;
            reason?: components["schemas"]["Text"] | null;
        };
        /** @description The offset after an advance, with the clock's two readings. */
        Advanced: components["schemas"]["Offset"] & {
            from: components["schemas"]["Instant"];
            to: components["schemas"]["Instant"];
            /** @description How many deliveries it caused. There if a webhook is for this user. */
            deliveries?: number;
        };
        /**
         * @description An instant, a wall time or a date; or `now`, `now-P7D` or `now+PT1H` on the user's clock.
         * @example now-P7D
         */
        Bound: string;
        /**
         * Format: date
         * @description A calendar date.
         * @example 2027-03-01
         */
        CalendarDate: string;
        Context: {
            userId: components["schemas"]["UserId"];
            timeZone: components["schemas"]["Zone"];
            locale: components["schemas"]["Locale"] | null;
            weekStart: components["schemas"]["WeekStart"];
            /** @description The wall time at which the user's day rolls over. */
            dayStart: components["schemas"]["TimeOfDay"];
            times?: components["schemas"]["Times"];
            hourCycle: components["schemas"]["HourCycle"] | null;
            metadata: components["schemas"]["JsonObject"];
            /**
             * Format: int64
             * @example 7
             */
            version: number;
            updatedAt: components["schemas"]["Instant"];
        };
        /**
         * @description PUT needs `timeZone` and gives the rest their defaults. PATCH keeps what is left out, merges
         *     `times` and `metadata`, and returns a `null` field to its default.
         * @example {
         *       "dayStart": "04:00",
         *       "locale": "ko-KR",
         *       "timeZone": "Asia/Seoul"
         *     }
         */
        ContextInput: {
            timeZone?: components["schemas"]["Zone"];
            locale?: components["schemas"]["Locale"] | null;
            weekStart?: components["schemas"]["WeekStart"] | null;
            dayStart?: components["schemas"]["TimeOfDay"] | null;
            times?: components["schemas"]["TimesInput"] | null;
            hourCycle?: components["schemas"]["HourCycle"] | null;
            metadata?: components["schemas"]["JsonObject"] | null;
            readonly userId?: string | null;
            /** Format: int64 */
            readonly version?: number;
            readonly updatedAt?: string | null;
        };
        Copies: {
            /** @description This deployment's version for each that was given, in the same order. */
            versions: components["schemas"]["TemplateSummary"][];
        };
        /**
         * @example {
         *       "versions": [
         *         {
         *           "days": 28,
         *           "title": "Sleep"
         *         },
         *         {
         *           "days": 42,
         *           "title": "Sleep"
         *         }
         *       ]
         *     }
         */
        CopiesInput: {
            /** @description Oldest first, each as GET gave it in the other deployment. */
            versions: components["schemas"]["TemplateInput"][];
        };
        /**
         * @description What webhooks get of the occurrences that an advance passes. `after` jumps, answers and then sends
         *     them in order. `step` stops the clock at each, waits for its 2xx, and answers when all is done.
         *     `none` sends nothing.
         * @enum {string}
         */
        Deliver: "after" | "step" | "none";
        /** @description One occurrence on its way to one webhook. */
        Delivery: {
            /** @description Its `webhook-id`. */
            id: string;
            webhook: components["schemas"]["Name"];
            userId: components["schemas"]["UserId"];
            refType: components["schemas"]["RefType"];
            entryId: components["schemas"]["EntryId"];
            /** @description The occurrence, on the user's clock. */
            at: components["schemas"]["Instant"];
            /** @description There if a change of zone, day start or times jumped over the time that it was planned for. */
            plannedAt?: components["schemas"]["Instant"];
            /** @description When it ends, or its window closes. */
            until?: components["schemas"]["Instant"];
            /** @description There if it is sent only before `until`. That is left out while an open pause keeps the window open. */
            hasWindow?: boolean;
            /** Format: int64 */
            day: number | null;
            /** @description For a schedule item: the user's date that it belongs to, wherever their own times or a flight put it. */
            date?: components["schemas"]["CalendarDate"];
            title: string | null;
            status: components["schemas"]["DeliveryStatus"];
            /**
             * @description Why it is `skipped` or `failed`: `passed`, `closed`, `withdrawn`, `unlistable`, `too_late`,
             *     `backlog_full` or `disabled`. Later releases may add more.
             * @example closed
             */
            reason?: string;
            /** Format: int32 */
            attempts: number;
            /** @description The real time at which the user's clock reached it. */
            reachedAt: components["schemas"]["Instant"];
            /** @description The real time of the attempt that was accepted. */
            sentAt?: components["schemas"]["Instant"];
            /**
             * Format: int64
             * @description From then to its last attempt.
             */
            latenessMs: number | null;
            retryAt: components["schemas"]["Instant"] | null;
            /**
             * Format: int32
             * @description The HTTP status of the receiver's last reply.
             */
            lastStatus: number | null;
            lastError: string | null;
            /** @description How the receiver's last refusal began. A user's log leaves it out. */
            lastReply?: string;
        };
        /** @description How many rows of the log have one status and reason. */
        DeliveryCount: {
            status: components["schemas"]["DeliveryStatus"];
            /**
             * @description As in the log.
             * @example closed
             */
            reason?: string;
            /** Format: int64 */
            count: number;
        };
        DeliveryPage: {
            items: components["schemas"]["Delivery"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        /** @enum {string} */
        DeliveryStatus: "pending" | "delivered" | "failed" | "skipped";
        DueEntry: components["schemas"]["Entry"] & {
            refType: components["schemas"]["RefType"];
        };
        DuePage: {
            items: components["schemas"]["DueEntry"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        /**
         * @description ISO 8601 (`P1D`, `-PT90M`) or words (`3d 4h`). Days, weeks, months and years follow the
         *     calendar in the zone that applies; hours and below are exact.
         * @example P1D
         * @example -PT90M
         * @example 3d 4h
         */
        Duration: string;
        /** @description A zone, day start and times that the user had before their present ones. */
        EarlierZone: {
            timeZone: components["schemas"]["Zone"];
            dayStart: components["schemas"]["TimeOfDay"];
            times?: components["schemas"]["Times"];
            /** @description What the user's clock read when they changed from these. */
            until: components["schemas"]["Instant"];
        };
        /**
         * @description An entry as it is stored. In the reply of a range query, each occurrence of a recurring entry
         *     is an item of its own, with a `recurrenceId` and with no rule or exceptions. So is each
         *     occurrence of a schedule item, with its `day`.
         */
        Entry: {
            id: components["schemas"]["EntryId"];
            at: components["schemas"]["Instant"];
            until: components["schemas"]["Instant"] | null;
            title: components["schemas"]["Text"] | null;
            data: components["schemas"]["JsonObject"];
            /** @description There if `until` closes a window, after which the entry is not sent to webhooks. */
            openFor?: components["schemas"]["Duration"];
            /** @description Always there if the entry recurs or lasts all day. */
            timeZone?: components["schemas"]["EntryZone"];
            /** @description `at` and `until` are then the starts of days in the entry's zone. */
            allDay?: boolean;
            rrule?: components["schemas"]["RecurrenceRule"];
            /** @description The time at which the entry recurs, if a DST gap moved its first occurrence off it. */
            wallTime?: components["schemas"]["TimeOfDay"];
            /**
             * Format: int64
             * @description This much of each occurrence's length goes by the calendar, and the rest is exact.
             */
            calendarDays?: number;
            /** @description Occurrences that are left out, in order. */
            exdates?: components["schemas"]["Instant"][];
            /** @description Occurrences besides the rule's, in order. */
            rdates?: components["schemas"]["Instant"][];
            /** @description Occurrences that were moved or changed, by `recurrenceId`. */
            overrides?: components["schemas"]["EntryOverride"][];
            /** @description On an occurrence: where its series puts it, which is its `at` unless it was moved. */
            recurrenceId?: components["schemas"]["Instant"];
            /**
             * Format: int64
             * @description On an occurrence of a schedule item: its programme day.
             * @example 29
             */
            day?: number;
            /**
             * @description On such an occurrence that a change of zone, day start or times jumped over: when it was
             *     planned for. Its `at` is then the moment of the change.
             */
            plannedAt?: components["schemas"]["Instant"];
            /** @description On an occurrence of a monthly item whose `until` is when the next is due. Any other item's `until` closes a window. */
            untilNext?: boolean;
        };
        /**
         * @description An entry's id within its timeline: 1 to 256 bytes with no control characters, case-sensitive.
         * @example r1
         */
        EntryId: string;
        /**
         * @example {
         *       "at": "2027-03-23 09:00",
         *       "id": "call",
         *       "title": "Call with support"
         *     }
         * @example {
         *       "at": "2027-03-01 21:00",
         *       "exdates": [
         *         "2027-03-10"
         *       ],
         *       "id": "diary",
         *       "rrule": "FREQ=DAILY;COUNT=42"
         *     }
         */
        EntryInput: {
            id?: components["schemas"]["EntryId"] | null;
            at: components["schemas"]["Bound"];
            until?: components["schemas"]["Bound"] | null;
            openFor?: components["schemas"]["Duration"] | null;
            title?: components["schemas"]["Text"] | null;
            data?: components["schemas"]["JsonObject"] | null;
            timeZone?: components["schemas"]["EntryZone"] | null;
            /** @description `at` and `until` are then dates, and `until` is the day after `at` by default. */
            allDay?: boolean | null;
            rrule?: components["schemas"]["RecurrenceRule"] | null;
            wallTime?: components["schemas"]["TimeOfDay"] | null;
            /**
             * Format: int64
             * @description For a series with an `until`: this much of each occurrence's length goes by the calendar.
             */
            calendarDays?: number | null;
            /** @description Occurrences to leave out. A date stands for every occurrence on it. */
            exdates?: components["schemas"]["When"][] | null;
            /** @description Occurrences besides the rule's. A date takes the entry's time of day. */
            rdates?: components["schemas"]["When"][] | null;
            overrides?: components["schemas"]["OverrideInput"][] | null;
            readonly refType?: string | null;
            /** Format: int64 */
            readonly version?: number;
            readonly updatedAt?: string | null;
        };
        EntryOverride: {
            /** @description Where the series puts the occurrence. */
            recurrenceId: components["schemas"]["Instant"];
            at: components["schemas"]["Instant"];
            until: components["schemas"]["Instant"] | null;
            allDay: boolean;
            /** @description Where its dates are, if it lasts all day in another zone than the entry's. */
            timeZone?: components["schemas"]["EntryZone"];
            title: components["schemas"]["Text"] | null;
            data: components["schemas"]["JsonObject"] | null;
        };
        EntryPage: {
            items: components["schemas"]["Entry"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        /**
         * @description An IANA time zone. For rules that only a calendar file defined, it is a POSIX TZ string.
         * @example Europe/Berlin
         */
        EntryZone: string;
        /** @description The `data` of one event: a `Now` for the event `now`, and a `TimelineEvent` for `timeline`. Later releases may add more. */
        EventData: components["schemas"]["Now"] | components["schemas"]["TimelineEvent"];
        /** @description With both windows, the clock expires when the first of them ends. */
        Expiry: {
            /**
             * Format: int64
             * @description A sliding window, which each write to the offset and each touch restarts.
             * @example 86400
             */
            idleSeconds: number | null;
            /**
             * Format: int64
             * @description A fixed window, counted from when it was set.
             * @example 604800
             */
            maxSeconds: number | null;
        };
        /** @description One window or both. In a PATCH, a window that is left out is kept and a `null` one removed. */
        ExpiryInput: {
            /**
             * Format: int64
             * @description A sliding window, which each write to the offset and each touch restarts.
             */
            idleSeconds?: number | null;
            /**
             * Format: int64
             * @description A fixed window, counted from this request.
             */
            maxSeconds?: number | null;
        };
        Health: {
            /** @example ok */
            status: string;
        };
        /** @description A date that had begun when the user went west, and which lasts until the next begins there. */
        HeldDate: {
            date: components["schemas"]["CalendarDate"];
            startsAt: components["schemas"]["Instant"];
        };
        /** @description One write. */
        HistoryItem: {
            /** @description The real time of the write. */
            at: components["schemas"]["Instant"];
            /**
             * @description An API key's name, `jwt:` and a token's subject, or `anonymous` on an open service. This and
             *     `reason` are `null` if the reader may not see them, or their user was erased.
             * @example qa-suite
             */
            caller: string | null;
            reason: components["schemas"]["Text"] | null;
            /**
             * @description The path under the user, such as `context` or `timelines/trial/entries/r1`; `user` for all of it.
             * @example timelines/trial
             */
            resource: string;
            /**
             * @description `set`, `adjust`, `delete`, `correct`, `advance`, `touch`, `reset`, `shift`, `import`, `pause`,
             *     `resume`, `rollout`, `rezone`, `join` or `leave`. Later releases may add more.
             * @example pause
             */
            action: string;
            /**
             * @description On a move of a clock that a webhook was for: `after` or `step` if what it passed was sent, and `none`
             *     if not. Later releases may add more.
             * @example step
             */
            deliver?: string;
            /**
             * @description The resource before; `null` if there was none. A timeline has `entryCount` for its entries, and
             *     an offset has its `reading`.
             */
            before: {
                [key: string]: unknown;
            } | null;
            /** @description The same, after. */
            after: {
                [key: string]: unknown;
            } | null;
            /** Format: int64 */
            version: number;
        };
        HistoryPage: {
            items: components["schemas"]["OffsetChange"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        /**
         * @description As in `Intl.DateTimeFormat`.
         * @enum {string}
         */
        HourCycle: "h11" | "h12" | "h23" | "h24";
        ImportedTimeline: components["schemas"]["Timeline"] & {
            leftOut: components["schemas"]["LeftOut"];
        };
        /**
         * Format: date-time
         * @description RFC 3339 in UTC, with milliseconds.
         * @example 2027-03-01T00:00:00.000Z
         */
        Instant: string;
        /** @description Any JSON object of yours, up to 8 KiB without white space and nested up to 32 deep. */
        JsonObject: {
            [key: string]: unknown;
        };
        /** @description What a file held that a timeline has no place for. */
        LeftOut: {
            todos: number;
            alarms: number;
            /**
             * @description Events with `STATUS:CANCELLED`, and series that end before they start. A cancelled
             *     occurrence becomes one of its entry's `exdates`.
             */
            cancelled: number;
            /** @description Copies of an event, and versions of it with a lower SEQUENCE or an earlier DTSTAMP. */
            superseded: number;
            /** @description Descriptions that would take an entry's `data` past its limit. */
            longDescriptions: number;
            /** @description Journals, free/busy times and unknown components. */
            other: number;
            /** @description Ends that were before their start. */
            ends?: number;
            /** @description Parts of a rule that cannot apply, such as `COUNT=-1` or BYHOUR on a date, and rules that never match. */
            ruleParts?: number;
            /** @description Titles that were cut at 1,024 characters. */
            longTitles?: number;
            /** @description With `skipInvalid`: the events that could not be read. */
            skipped?: components["schemas"]["SkippedEvent"][];
        };
        /**
         * @description A BCP 47 language tag. A POSIX or Java spelling such as `ko_KR.UTF-8` is accepted and converted.
         * @example ko-KR
         */
        Locale: string;
        /**
         * @description The name of something that all users share, such as a template.
         * @example cbti
         */
        Name: string;
        Now: {
            userId: components["schemas"]["UserId"];
            /** @description What the user's clock reads. */
            now: components["schemas"]["Instant"];
            /**
             * Format: int64
             * @example 1806343200000
             */
            epochMs: number;
            /**
             * @description The same instant, in RFC 3339 with the offset of the user's zone. It has no `format`, since
             *     generated clients would parse it into a type that loses the offset.
             * @example 2027-03-30T03:00:00.000+09:00
             */
            local: string;
            timeZone: components["schemas"]["Zone"];
            locale: components["schemas"]["Locale"] | null;
            /** @description The user's date, which rolls over at their `dayStart`. */
            date: components["schemas"]["CalendarDate"];
            /** @description There while `date` is ahead of the zone's calendar, because the user went west after it began. */
            dateHeld?: boolean;
            dayStartsAt: components["schemas"]["Instant"];
            /** @description Exclusive: the start of the next day. */
            dayEndsAt: components["schemas"]["Instant"];
            /**
             * Format: int64
             * @description How far the user's clock is from real time at `realNow`.
             * @example 2419200000
             */
            offsetMs: number;
            rate: components["schemas"]["Rate"];
            realNow: components["schemas"]["Instant"];
        };
        NowList: {
            items: components["schemas"]["Now"][];
        };
        /**
         * @example {
         *       "userIds": [
         *         "demo",
         *         "qa-1"
         *       ]
         *     }
         */
        NowRequest: {
            userIds: components["schemas"]["UserId"][];
        };
        /** @description At real time `t` the user's clock reads `t + offsetMs + (rate - 1) * (t - anchoredAt)`. */
        Offset: {
            userId: components["schemas"]["UserId"];
            /**
             * Format: int64
             * @example 2419200000
             */
            offsetMs: number;
            rate: components["schemas"]["Rate"];
            anchoredAt: components["schemas"]["Instant"] | null;
            expiry: components["schemas"]["Expiry"] | null;
            expiresAt: components["schemas"]["Instant"] | null;
            /**
             * Format: int64
             * @description 0 when nothing is stored or the clock has expired.
             * @example 8
             */
            version: number;
            updatedAt: components["schemas"]["Instant"] | null;
            /** @description The shared clock that the user is on. Any write to this offset is then a write to every member's. */
            clock?: components["schemas"]["Name"];
        };
        /** @description One change of a user's clock. */
        OffsetChange: {
            /** @description The real time of the change. */
            at: components["schemas"]["Instant"];
            action: components["schemas"]["Action"];
            /**
             * @description As in the user's history.
             * @example step
             */
            deliver?: string;
            /**
             * @description As in the user's history.
             * @example qa-suite
             */
            caller: string | null;
            reason: components["schemas"]["Text"] | null;
            /** @description The clock's reading before. */
            from: components["schemas"]["Instant"];
            /** @description The clock's reading after. */
            to: components["schemas"]["Instant"];
            rate: components["schemas"]["Rate"];
            expiresAt: components["schemas"]["Instant"] | null;
            /** Format: int64 */
            version: number;
        };
        /**
         * @description Takes exactly one of `offsetMs` and `at`.
         * @example {
         *       "at": "2027-03-29T09:00",
         *       "expiry": {
         *         "idleSeconds": 86400
         *       },
         *       "rate": 0
         *     }
         */
        OffsetInput: {
            /**
             * Format: int64
             * @description How far from real time the clock should be, at most 100 years.
             */
            offsetMs?: number | null;
            at?: components["schemas"]["When"] | null;
            rate?: components["schemas"]["Rate"] | null;
            expiry?: components["schemas"]["ExpiryInput"] | null;
            reason?: components["schemas"]["Text"] | null;
            anchoredAt?: components["schemas"]["Instant"] | null;
            readonly userId?: string | null;
            readonly clock?: string | null;
            readonly expiresAt?: string | null;
            /** Format: int64 */
            readonly version?: number;
            readonly updatedAt?: string | null;
        };
        OffsetPage: {
            items: components["schemas"]["Offset"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        /**
         * @description A merge patch of the speed or the expiry. The clock's reading stays where it is.
         * @example {
         *       "rate": 0
         *     }
         */
        OffsetPatch: {
            rate?: components["schemas"]["Rate"] | null;
            expiry?: components["schemas"]["ExpiryInput"] | null;
            reason?: components["schemas"]["Text"] | null;
        };
        /** @enum {string} */
        Order: "asc" | "desc";
        /** @description Moves or changes one occurrence. What is left out stays as the series has it. */
        OverrideInput: {
            /** @description Where the series puts the occurrence. A date takes the entry's time of day. */
            recurrenceId: components["schemas"]["When"];
            at?: components["schemas"]["Bound"] | null;
            until?: components["schemas"]["Bound"] | null;
            allDay?: boolean | null;
            timeZone?: components["schemas"]["EntryZone"] | null;
            title?: components["schemas"]["Text"] | null;
            data?: components["schemas"]["JsonObject"] | null;
        };
        /** @description Dates that do not count as programme days. Both ends are included. */
        Pause: {
            from: components["schemas"]["CalendarDate"];
            through: components["schemas"]["CalendarDate"] | null;
        };
        /**
         * @example {
         *       "from": "today"
         *     }
         */
        PauseInput: {
            from?: components["schemas"]["UserDate"] | null;
        };
        /** @description An error, as RFC 9457 describes. */
        Problem: {
            /** @example about:blank */
            type: string;
            /** @example Unprocessable Entity */
            title: string;
            /**
             * Format: int32
             * @example 422
             */
            status: number;
            /**
             * @description A `ProblemCode`. Later releases may add more, so a client must take any string.
             * @example invalid_value
             */
            code: string;
            /**
             * @description What went wrong and what would be accepted, for people.
             * @example timeZone: `Seoul` is not an IANA time zone name; did you mean Asia/Seoul?
             */
            detail: string;
            /**
             * @description The field, parameter or header at fault.
             * @example timeZone
             */
            field?: string;
            /** @description With `delivery_failed`: the row that the advance stopped at, if it stopped at one. */
            delivery?: components["schemas"]["Delivery"];
        };
        /**
         * @description What went wrong, for programs. Codes never change; later releases may add more.
         * @enum {string}
         */
        ProblemCode: "unreadable_body" | "invalid_path" | "invalid_query" | "invalid_header" | "unauthenticated" | "forbidden" | "travel_not_allowed" | "not_found" | "route_not_found" | "method_not_allowed" | "request_timeout" | "precondition_failed" | "body_too_large" | "invalid_value" | "idempotency_key_reused" | "rate_limited" | "internal" | "unavailable" | "overloaded" | "conflict" | "clock_moved" | "delivery_failed";
        ProgrammeDay: {
            /**
             * Format: int64
             * @description 1 on `startDate` and 0 before it. It holds during a pause and counts on after the end.
             * @example 29
             */
            dayIndex: number;
            status: components["schemas"]["ProgrammeStatus"];
            /**
             * Format: int64
             * @description The programme days after this one; `null` when the timeline has no `days`.
             * @example 1
             */
            remainingDays: number | null;
            date: components["schemas"]["CalendarDate"];
            dayStartsAt: components["schemas"]["Instant"];
            dayEndsAt: components["schemas"]["Instant"];
            lastDate: components["schemas"]["CalendarDate"] | null;
            endsAt: components["schemas"]["Instant"] | null;
        };
        /** @enum {string} */
        ProgrammeStatus: "upcoming" | "active" | "paused" | "ended";
        /**
         * Format: double
         * @description How fast the clock runs: 1 is real speed and 0 is frozen.
         * @example 1
         */
        Rate: number;
        /** @description The item as `due` gives it, with its user. */
        ReachedEntry: components["schemas"]["Entry"] & {
            refType: components["schemas"]["RefType"];
            userId: components["schemas"]["UserId"];
            /** @description There if the user's clock is off real time. */
            shifted?: boolean;
        };
        Readiness: {
            /** @example ok */
            status: string;
            /** @example up */
            postgres: string;
            /**
             * @description `up`, `down`, or `off` when the service runs uncached.
             * @example up
             */
            redis: string;
            /** @description Why Redis is `down`, such as a command that it refuses. */
            redisProblem?: string;
            /** @description There while the system's clock is too far from Postgres's, which the instance then goes by. */
            clockProblem?: string;
            /** @description Whether this instance is serving hits. */
            cacheTrusted: boolean;
            /**
             * @description The release of the IANA time zone database inside the binary.
             * @example 2026f
             */
            tzdb: string;
            /** @example 0.3.0 */
            version: string;
        };
        /**
         * @description An RFC 5545 recurrence rule, which repeats at most once a minute. It may have RFC 7529's `RSCALE=GREGORIAN` and `SKIP`.
         * @example FREQ=DAILY;COUNT=42
         */
        RecurrenceRule: string;
        /**
         * @description The name of one of a user's timelines.
         * @example trial
         */
        RefType: string;
        /**
         * @example {
         *       "on": "tomorrow"
         *     }
         */
        ResumeInput: {
            on?: components["schemas"]["UserDate"] | null;
            /** @description `true` leaves an open pause that starts after that date. By default it is called off. */
            keepLater?: boolean | null;
        };
        Retried: {
            /** @description How many are being sent again. */
            deliveries: number;
        };
        /**
         * @example {
         *       "since": "2027-03-01T00:00:00Z"
         *     }
         */
        RetryInput: {
            since?: components["schemas"]["Bound"] | null;
            userId?: components["schemas"]["UserId"] | null;
        };
        Right: {
            allowed: boolean;
            /**
             * @description Why not, as the 403 would say it.
             * @example this needs an API key with the role `travel`
             */
            detail?: string;
        };
        Rights: {
            /** @description Write their context. */
            writeContext: components["schemas"]["Right"];
            /** @description Write their timelines, correct their zone, and replace or erase them. */
            write: components["schemas"]["Right"];
            /** @description Write their offset. */
            travel: components["schemas"]["Right"];
            /** @description Write any other user's timelines, and templates. */
            writeAll: components["schemas"]["Right"];
            /** @description Manage webhooks, and retry deliveries. */
            admin: components["schemas"]["Right"];
        };
        /** @description How far the latest rollout of a template has come. */
        Rollout: {
            /**
             * Format: int64
             * @example 12
             */
            version: number;
            /**
             * Format: int64
             * @description Which of the template's versions that is, counted from 1.
             * @example 2
             */
            edition: number;
            /**
             * Format: int64
             * @description The timelines that are on this version.
             */
            done: number;
            /**
             * Format: int64
             * @description The timelines still to be looked at; 0 when the rollout has ended. In a dry run, those that it would move.
             */
            remaining: number;
            /**
             * @description There if it is confined to these users. Only their timelines are counted.
             * @example qa-*
             */
            users?: string;
            /** @description There if nothing was started. */
            dryRun?: boolean;
        };
        /**
         * @example {
         *       "dryRun": true,
         *       "users": "qa-*"
         *     }
         */
        RolloutInput: {
            users?: components["schemas"]["Text"] | null;
            /** @description Changes nothing, and gives as `remaining` how many timelines it would move. */
            dryRun?: boolean | null;
        };
        /** @description Something that happens on programme days, at a time on the user's own wall clock. */
        ScheduleItem: {
            id: components["schemas"]["EntryId"];
            /** Format: int64 */
            day?: number;
            /** Format: int64 */
            fromEnd?: number;
            time?: components["schemas"]["TimeOfDay"];
            /** @example wake+2h */
            follows?: string;
            randomWithin?: components["schemas"]["Duration"];
            /** Format: int64 */
            everyDays?: number;
            /** Format: int64 */
            everyMonths?: number;
            /** Format: int64 */
            lastDay?: number;
            weekdays?: components["schemas"]["Weekday"][];
            /** Format: int64 */
            openDays?: number;
            openFor?: components["schemas"]["Duration"];
            openUntil?: components["schemas"]["TimeOfDay"];
            title?: components["schemas"]["Text"];
            data?: components["schemas"]["JsonObject"];
        };
        /**
         * @example {
         *       "day": 1,
         *       "everyDays": 7,
         *       "id": "lesson",
         *       "lastDay": 36,
         *       "time": "09:00"
         *     }
         */
        ScheduleItemInput: {
            /** @description Unique among the timeline's entries and items. */
            id: components["schemas"]["EntryId"];
            /**
             * Format: int64
             * @description Its first programme day; 1 by default. It may lie past the timeline's `days`.
             */
            day?: number | null;
            /**
             * Format: int64
             * @description In place of `day`: 0 is the last programme day, -3 is three days before it, and 1 is the day after. It needs
             *     `days`, and moves with it.
             */
            fromEnd?: number | null;
            time?: components["schemas"]["TimeOfDay"] | null;
            /**
             * @description The name of one of the user's `times`, with up to 12 hours on the wall clock after or before it. The
             *     item moves to the coming of that wall time which is nearest its own `time`. For a user with no such
             *     name, it stays at `time`.
             * @example wake
             * @example wake+2h
             * @example bed-90m
             */
            follows?: string | null;
            randomWithin?: components["schemas"]["Duration"] | null;
            /**
             * Format: int64
             * @description It repeats after this many programme days. With neither this nor `everyMonths`, it happens once.
             */
            everyDays?: number | null;
            /**
             * Format: int64
             * @description In place of `everyDays`: it repeats on the same day of the month as it first came, or on the last of a shorter
             *     month. A pause skips the repeats within it. Unless it has a window, its `until` is when the next one is due.
             */
            everyMonths?: number | null;
            /**
             * Format: int64
             * @description The last day on which it may repeat: the timeline's `days` by default, or never if there are none or
             *     `fromEnd` is above 0.
             */
            lastDay?: number | null;
            /** @description It repeats only on dates that are one of these. */
            weekdays?: components["schemas"]["Weekday"][] | null;
            /**
             * Format: int64
             * @description A window: puts `until` at the end of this many programme days, its own included.
             */
            openDays?: number | null;
            openFor?: components["schemas"]["Duration"] | null;
            openUntil?: components["schemas"]["TimeOfDay"] | null;
            title?: components["schemas"]["Text"] | null;
            data?: components["schemas"]["JsonObject"] | null;
        };
        SharedClock: {
            name: components["schemas"]["Name"];
            /** @description Erasing a member takes them out, which can leave only one. */
            userIds: components["schemas"]["UserId"][];
            /** Format: int64 */
            version: number;
            updatedAt: components["schemas"]["Instant"];
        };
        /**
         * @example {
         *       "userIds": [
         *         "qa-patient",
         *         "qa-carer"
         *       ]
         *     }
         */
        SharedClockInput: {
            /** @description A new clock takes the first one's offset. */
            userIds: components["schemas"]["UserId"][];
            readonly name?: string | null;
            /** Format: int64 */
            readonly version?: number;
            readonly updatedAt?: string | null;
        };
        SharedClockPage: {
            items: components["schemas"]["SharedClock"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        /**
         * @example {
         *       "by": "PT10M"
         *     }
         */
        ShiftInput: {
            by: components["schemas"]["Duration"];
        };
        SkippedEvent: {
            uid: components["schemas"]["EntryId"];
            title: string | null;
            reason: string;
        };
        /** @description One version of a template. */
        Template: {
            name: components["schemas"]["Name"];
            title: components["schemas"]["Text"] | null;
            /**
             * Format: int64
             * @description The default `days` of an enrolled timeline.
             * @example 42
             */
            days: number | null;
            /**
             * Format: int64
             * @example 12
             */
            version: number;
            /**
             * Format: int64
             * @description Which of the template's versions this is, counted from 1.
             * @example 2
             */
            edition: number;
            updatedAt: components["schemas"]["Instant"];
            schedule: components["schemas"]["ScheduleItem"][];
        };
        /** @description One version of a template, and how many are on it. */
        TemplateEdition: components["schemas"]["TemplateSummary"] & {
            /**
             * Format: int64
             * @description Those who have it as the last of their `templateVersions`, also if their programme has ended.
             */
            users: number;
        };
        TemplateEditionPage: {
            items: components["schemas"]["TemplateEdition"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        /**
         * @example {
         *       "days": 42,
         *       "schedule": [
         *         {
         *           "everyDays": 1,
         *           "id": "diary",
         *           "time": "07:30"
         *         }
         *       ],
         *       "title": "Sleep"
         *     }
         */
        TemplateInput: {
            title?: components["schemas"]["Text"] | null;
            /** Format: int64 */
            days?: number | null;
            schedule?: components["schemas"]["ScheduleItemInput"][] | null;
            readonly name?: string | null;
            /** Format: int64 */
            readonly version?: number;
            /** Format: int64 */
            readonly edition?: number;
            readonly updatedAt?: string | null;
        };
        TemplatePage: {
            items: components["schemas"]["TemplateSummary"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        /** @description One version of a template, without its schedule. */
        TemplateSummary: {
            name: components["schemas"]["Name"];
            title: components["schemas"]["Text"] | null;
            /** Format: int64 */
            days: number | null;
            /** Format: int64 */
            version: number;
            /**
             * Format: int64
             * @description Which of the template's versions this is, counted from 1.
             */
            edition: number;
            /** @description When this version was stored. */
            updatedAt: components["schemas"]["Instant"];
        };
        /** @description Where one user is in a template's programme. */
        TemplateUser: components["schemas"]["ProgrammeDay"] & {
            userId: components["schemas"]["UserId"];
            /** @description The timeline that is enrolled. A user with several has an item for each. */
            refType: components["schemas"]["RefType"];
            /**
             * Format: int64
             * @description The version of the template that it follows, or after a rollout will follow from its next day.
             * @example 12
             */
            version: number;
            /**
             * Format: int64
             * @description Which of the template's versions that is, counted from 1.
             * @example 2
             */
            edition: number;
        };
        TemplateUserPage: {
            items: components["schemas"]["TemplateUser"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        /** @description A timeline follows `version` from `fromDay` until the next one's. */
        TemplateVersion: {
            /**
             * Format: int64
             * @example 1
             */
            fromDay: number;
            /**
             * Format: int64
             * @example 12
             */
            version: number;
            /**
             * Format: int64
             * @description Which of the template's versions that is, counted from 1. A request's is ignored. It is absent in a timeline
             *     that has not had a PUT or a PATCH since 0.3.0.
             * @example 2
             */
            edition?: number;
        };
        /** @description Free text of at most 1,024 characters. */
        Text: string;
        /**
         * @description A wall time on the 24-hour clock; seconds are optional.
         * @example 04:00
         */
        TimeOfDay: string;
        Timeline: components["schemas"]["TimelineHead"] & {
            /** @description Sorted by `at`, and then by `id` bytewise. */
            entries: components["schemas"]["Entry"][];
        };
        /** @description The data of a `timeline` event. */
        TimelineEvent: {
            refType: components["schemas"]["RefType"];
            /**
             * Format: int64
             * @description 0 when the timeline was deleted.
             */
            version: number;
        };
        /** @description All of a timeline but its entries. */
        TimelineHead: {
            userId: components["schemas"]["UserId"];
            refType: components["schemas"]["RefType"];
            title: components["schemas"]["Text"] | null;
            timeZone: components["schemas"]["Zone"] | null;
            startDate: components["schemas"]["CalendarDate"] | null;
            /**
             * Format: int64
             * @description How many days the programme lasts.
             * @example 30
             */
            days: number | null;
            pauses: components["schemas"]["Pause"][];
            metadata?: components["schemas"]["JsonObject"];
            /** @description What `randomWithin` draws from; the user's id by default. */
            seed?: components["schemas"]["Text"];
            /** @description The template that the user is enrolled on. */
            template?: components["schemas"]["Name"];
            /** @description Which version of it each programme day follows, in order. */
            templateVersions?: components["schemas"]["TemplateVersion"][];
            /**
             * Format: int64
             * @description 0 when nothing is stored.
             * @example 9
             */
            version: number;
            updatedAt: components["schemas"]["Instant"] | null;
            /**
             * @description The timeline's own items, each of which replaces the template's with its id. The list of
             *     timelines leaves them out.
             */
            schedule?: components["schemas"]["ScheduleItem"][];
        };
        /**
         * @description PUT gives what is left out its default. PATCH keeps it, merges `metadata`, returns a `null`
         *     field to its default, and takes no `entries`.
         * @example {
         *       "days": 30,
         *       "schedule": [
         *         {
         *           "everyDays": 1,
         *           "id": "diary",
         *           "time": "07:30"
         *         }
         *       ],
         *       "startDate": "2027-03-01",
         *       "timeZone": "America/New_York",
         *       "title": "Trial"
         *     }
         */
        TimelineInput: {
            title?: components["schemas"]["Text"] | null;
            timeZone?: components["schemas"]["Zone"] | null;
            startDate?: components["schemas"]["UserDate"] | null;
            /**
             * Format: int64
             * @description The template's by default.
             */
            days?: number | null;
            pauses?: components["schemas"]["Pause"][] | null;
            metadata?: components["schemas"]["JsonObject"] | null;
            seed?: components["schemas"]["Text"] | null;
            template?: components["schemas"]["Name"] | null;
            schedule?: components["schemas"]["ScheduleItemInput"][] | null;
            entries?: components["schemas"]["EntryInput"][] | null;
            refType?: components["schemas"]["RefType"] | null;
            /** @description Kept in a whole user, and ignored elsewhere. */
            templateVersions?: components["schemas"]["TemplateVersion"][] | null;
            readonly userId?: string | null;
            /** Format: int64 */
            readonly entryCount?: number;
            readonly hasSchedule?: boolean;
            leftOut?: Record<string, never>;
            /** Format: int64 */
            readonly version?: number;
            readonly updatedAt?: string | null;
        };
        TimelinePage: {
            items: components["schemas"]["TimelineSummary"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        TimelineSummary: components["schemas"]["TimelineHead"] & {
            /**
             * Format: int64
             * @example 1
             */
            entryCount: number;
            /** @description There if the timeline has a template or schedule items of its own. */
            hasSchedule?: boolean;
        };
        /** @description Up to 16 of the user's own times of day. A name is 1 to 64 of `a-z`, `0-9` and `_`. */
        Times: {
            [key: string]: components["schemas"]["TimeOfDay"];
        };
        /**
         * @description Up to 16 of the user's own times of day, for schedule items to follow. A name is 1 to 64 of `a-z`, `0-9` and `_`, and a `null` removes it.
         * @example {
         *       "wake": "06:30"
         *     }
         */
        TimesInput: {
            [key: string]: string | null;
        };
        User: components["schemas"]["UserHead"] & {
            timelines: components["schemas"]["Timeline"][];
        };
        /** @description A date; `today` or `tomorrow`, by the user's clock; or an instant, for the user's date at it. */
        UserDate: components["schemas"]["CalendarDate"] | ("today" | "tomorrow") | components["schemas"]["Instant"];
        /** @description All of a user but their timelines. */
        UserHead: {
            userId: components["schemas"]["UserId"];
            context: components["schemas"]["Context"] | null;
            offset: components["schemas"]["Offset"];
            heldDate?: components["schemas"]["HeldDate"];
            /** @description The user's earlier zones, day starts and times, oldest first, which place their schedules' past. */
            zoneChanges?: components["schemas"]["EarlierZone"][];
        };
        UserHistoryPage: {
            items: components["schemas"]["HistoryItem"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        /**
         * @description Your own id for a user: 1 to 256 bytes with no control characters, case-sensitive.
         * @example qa-1
         */
        UserId: string;
        /**
         * @description What is left out is deleted.
         * @example {
         *       "context": {
         *         "timeZone": "Asia/Seoul"
         *       },
         *       "timelines": [
         *         {
         *           "days": 30,
         *           "refType": "trial",
         *           "startDate": "today"
         *         }
         *       ]
         *     }
         */
        UserInput: {
            context?: components["schemas"]["ContextInput"] | null;
            offset?: components["schemas"]["OffsetInput"] | null;
            heldDate?: components["schemas"]["HeldDate"] | null;
            zoneChanges?: components["schemas"]["EarlierZone"][] | null;
            timelines?: components["schemas"]["TimelineInput"][] | null;
            readonly userId?: string | null;
        };
        UserPage: {
            items: components["schemas"]["UserSummary"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        UserSummary: {
            userId: components["schemas"]["UserId"];
        };
        UserWebhook: {
            name: components["schemas"]["Name"];
            /** @description Those of the user's timelines that it gets. */
            timelines: components["schemas"]["RefType"][];
            /** @description The receiver answered 410. Nothing is sent until the next PUT. */
            disabled: boolean;
        };
        /** @description The webhooks that get one user's occurrences. */
        UserWebhooks: {
            /** @description By name. */
            items: components["schemas"]["UserWebhook"][];
            /** @description How many more there are, which leave this user out. */
            others: number;
        };
        UserZones: {
            /** @description With its offsets for a little over 100 years either side of real time. */
            present: components["schemas"]["ZoneOffsets"];
            /**
             * @description Those that the user has left, oldest first, each with its offsets while they had it. They are
             *     forgotten when the clock moves back.
             */
            earlier: components["schemas"]["ZoneOffsets"][];
        };
        UtcOffset: {
            from: components["schemas"]["Instant"];
            /**
             * Format: int32
             * @description East of UTC.
             * @example 32400
             */
            seconds: number;
        };
        /** @description An entry, with the version of its timeline. */
        VersionedEntry: components["schemas"]["Entry"] & {
            /** Format: int64 */
            version: number;
            updatedAt: components["schemas"]["Instant"];
        };
        Webhook: {
            name: components["schemas"]["Name"];
            /** @example https://app.example.com/hooks/time */
            url: string;
            /**
             * @description Comma-separated patterns, in which `*` is any text and `?` any character.
             * @example *
             */
            users: string;
            /**
             * @description Patterns of the users who are left out.
             * @example qa-*
             */
            exceptUsers?: string;
            /** @description `null` for all. */
            timelines: components["schemas"]["RefType"][] | null;
            /**
             * Format: int64
             * @example 86400
             */
            maxLateSeconds: number;
            /**
             * Format: int64
             * @description How many calls each instance may have in flight; 64 if it is left out.
             * @example 512
             */
            concurrency?: number;
            /** @description The names of its `headers`, in lower case. Their values are never shown. */
            headerNames?: string[];
            /** @description The receiver answered 410. Nothing is sent until the next PUT. */
            disabled: boolean;
            /** Format: int64 */
            version: number;
            updatedAt: components["schemas"]["Instant"];
        };
        /** @description The body of a delivery. */
        WebhookEvent: {
            /**
             * @description Later releases may add more types.
             * @example entry.due
             */
            type: string;
            /** @description The real time at which the user's clock reached the occurrence. */
            timestamp: components["schemas"]["Instant"];
            data: components["schemas"]["ReachedEntry"];
        };
        /** @description A webhook's state on all instances together. Each count stops at a million. */
        WebhookHealth: {
            /**
             * Format: int64
             * @description How many deliveries wait for a first attempt or a retry.
             */
            pending: number;
            /**
             * Format: int64
             * @description How long ago the oldest of them was reached.
             */
            oldestPendingSeconds: number | null;
            /** @description What became of the deliveries that were reached in the last 24 hours. */
            last24Hours: components["schemas"]["DeliveryCount"][];
            lastSuccessAt: components["schemas"]["Instant"] | null;
            lastErrorAt: components["schemas"]["Instant"] | null;
            /** @example the receiver answered 503 */
            lastError: string | null;
            /** @description An instance takes the receiver to be down, and sends it only probes. */
            backingOff: boolean;
            /** @description The receiver answered 410. Nothing is sent until the next PUT. */
            disabled: boolean;
        };
        /**
         * @example {
         *       "timelines": [
         *         "trial"
         *       ],
         *       "url": "http://localhost:3000/hooks/time"
         *     }
         */
        WebhookInput: {
            /** @description Its host must be in `TIMEMACHINE_WEBHOOK_HOSTS`. Redirects are not followed. */
            url: components["schemas"]["Text"];
            users?: components["schemas"]["Text"] | null;
            exceptUsers?: components["schemas"]["Text"] | null;
            /** @description All by default. */
            timelines?: components["schemas"]["RefType"][] | null;
            /**
             * Format: int64
             * @description How long after it was reached, in real time, an occurrence is still sent; a day by default.
             */
            maxLateSeconds?: number | null;
            /**
             * Format: int64
             * @description How many calls each instance may have in flight, first attempts and retries together; 64 by default.
             */
            concurrency?: number | null;
            /** @description Up to 16 that go with every call. They are kept when this is left out, and `{}` removes them. */
            headers?: {
                [key: string]: string;
            } | null;
            secret?: components["schemas"]["WebhookSecret"] | null;
            readonly name?: string | null;
            headerNames?: string[] | null;
            readonly disabled?: boolean;
            /** Format: int64 */
            readonly version?: number;
            readonly updatedAt?: string | null;
        };
        WebhookPage: {
            items: components["schemas"]["Webhook"][];
            /** @description Pass it as `cursor`, with the same other parameters; `null` on the last page. */
            nextCursor: string | null;
        };
        /**
         * @description `whsec_` and then 24 to 64 bytes in base64.
         * @example whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw
         */
        WebhookSecret: string;
        WebhookWithSecret: components["schemas"]["Webhook"] & {
            secret: components["schemas"]["WebhookSecret"];
        };
        /** @enum {string} */
        WeekStart: "monday" | "tuesday" | "wednesday" | "thursday" | "friday" | "saturday" | "sunday";
        /**
         * @description A day of the week.
         * @enum {string}
         */
        Weekday: "monday" | "tuesday" | "wednesday" | "thursday" | "friday" | "saturday" | "sunday";
        /**
         * @description An RFC 3339 instant, or a wall time or date with no offset, which is read in the zone that
         *     applies: the timeline's for its entries, else the user's, else UTC.
         * @example 2027-03-29T09:00:00+09:00
         * @example 2027-03-29 09:00
         */
        When: string;
        /**
         * @description An IANA time zone, in any letter case. A Windows name is stored as its IANA zone.
         * @example Asia/Seoul
         */
        Zone: string;
        ZoneOffsets: {
            timeZone: components["schemas"]["Zone"];
            /** @description In order. Each holds until the next. */
            offsets: components["schemas"]["UtcOffset"][];
            /** @description Where the last one ends. For an earlier zone, that is what the user's clock read as they left it. */
            until: components["schemas"]["Instant"];
        };
    };
    responses: {
        /** @description The body is unreadable, or the path, the query or a header is bad */
        BadRequest: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "invalid_query",
                 *       "detail": "limit: expected a whole number from 1 to 1000",
                 *       "field": "limit",
                 *       "status": 400,
                 *       "title": "Bad Request",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
        /** @description The body is over its limit */
        BodyTooLarge: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "body_too_large",
                 *       "detail": "the limit for this body is 64 KiB",
                 *       "status": 413,
                 *       "title": "Payload Too Large",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
        /** @description Something else stands in the way, and `detail` says what */
        Conflict: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "conflict",
                 *       "detail": "`qa-carer` is already on the clock `ward`",
                 *       "status": 409,
                 *       "title": "Conflict",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
        /** @description A step was not delivered; `detail` says which and why */
        DeliveryFailed: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "delivery_failed",
                 *       "detail": "`tips` of `trial` was not delivered to `app`: the receiver answered 500",
                 *       "status": 424,
                 *       "title": "Failed Dependency",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
        /** @description The caller may not do this, or this user's clock may not move */
        Forbidden: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "forbidden",
                 *       "detail": "this needs an API key with the role `travel`",
                 *       "status": 403,
                 *       "title": "Forbidden",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
        /** @description The service failed */
        Internal: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "internal",
                 *       "detail": "the service failed; its log has the cause under this X-Request-Id",
                 *       "status": 500,
                 *       "title": "Internal Server Error",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
        /** @description A value is bad or past a limit, or a field is unknown */
        InvalidValue: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "invalid_value",
                 *       "detail": "timeZone: `Seoul` is not an IANA time zone name; did you mean Asia/Seoul?",
                 *       "field": "timeZone",
                 *       "status": 422,
                 *       "title": "Unprocessable Entity",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
        /** @description `If-Match` is not the current version */
        PreconditionFailed: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "precondition_failed",
                 *       "detail": "the current version is 8",
                 *       "status": 412,
                 *       "title": "Precondition Failed",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
        /** @description Over the rate limit, or the caller's share of the instance; see `Retry-After` */
        RateLimited: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "rate_limited",
                 *       "detail": "the limit is 600 writes a minute for each caller and user",
                 *       "status": 429,
                 *       "title": "Too Many Requests",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
        /** @description The body took too long to arrive */
        RequestTimeout: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "request_timeout",
                 *       "detail": "the body did not arrive in time",
                 *       "status": 408,
                 *       "title": "Request Timeout",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
        /** @description The credential is missing or not valid */
        Unauthenticated: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "unauthenticated",
                 *       "detail": "the token has expired",
                 *       "status": 401,
                 *       "title": "Unauthorized",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
        /** @description Postgres is unreachable or read-only, or the service is overloaded; see `Retry-After` */
        Unavailable: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                /**
                 * @example {
                 *       "code": "unavailable",
                 *       "detail": "the database cannot be reached; try again shortly",
                 *       "status": 503,
                 *       "title": "Service Unavailable",
                 *       "type": "about:blank"
                 *     }
                 */
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
    };
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    getNow: {
        parameters: {
            query?: {
                /** @description Answer for this instant in place of the clock's reading. */
                at?: components["schemas"]["When"];
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The user's time */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Now"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getNowForUsers: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NowRequest"];
            };
        };
        responses: {
            /** @description One item for each id, in the order given */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NowList"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getZones: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The user's zone, and those before it */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UserZones"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    streamEvents: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The stream */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/event-stream": components["schemas"]["EventData"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getContext: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
                /** @description Answer 304 if this is the current version. */
                "If-None-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The context */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Context"];
                };
            };
            /** @description `If-None-Match` names the current version */
            304: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description The user has no context */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "The user has no context",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    putContext: {
        parameters: {
            query?: {
                /** @description The zone, day start or times before were a mistake, and are forgotten. No date is held for a mistaken zone. A token needs `time:write`. */
                correction?: boolean;
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ContextInput"];
            };
        };
        responses: {
            /** @description The context */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Context"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    deleteContext: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is gone, or there was nothing */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            412: components["responses"]["PreconditionFailed"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    patchContext: {
        parameters: {
            query?: {
                /** @description The zone, day start or times before were a mistake, and are forgotten. No date is held for a mistaken zone. A token needs `time:write`. */
                correction?: boolean;
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ContextInput"];
            };
        };
        responses: {
            /** @description The context */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Context"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getOffset: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
                /** @description Answer 304 if this is the current version. */
                "If-None-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The offset */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Offset"];
                };
            };
            /** @description `If-None-Match` names the current version */
            304: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    putOffset: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["OffsetInput"];
            };
        };
        responses: {
            /** @description The offset */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Offset"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    deleteOffset: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is gone, or there was nothing */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            412: components["responses"]["PreconditionFailed"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    patchOffset: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["OffsetPatch"];
            };
        };
        responses: {
            /** @description The offset */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Offset"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    advanceOffset: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
                /** @description A repeat with the same key within 24 hours is applied once and gets the same reply. */
                "Idempotency-Key"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AdvanceInput"];
            };
        };
        responses: {
            /** @description The offset and the two readings */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Advanced"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            409: components["responses"]["Conflict"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            424: components["responses"]["DeliveryFailed"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    touchOffset: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
                /** @description A repeat with the same key within 24 hours is applied once and gets the same reply. */
                "Idempotency-Key"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The offset */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Offset"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listOffsetHistory: {
        parameters: {
            query?: {
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of changes */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HistoryPage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listOffsets: {
        parameters: {
            query?: {
                /** @description Only the users whose id starts with this. */
                prefix?: components["schemas"]["UserId"];
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of offsets, by user id */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OffsetPage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listClocks: {
        parameters: {
            query?: {
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of clocks, by name */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SharedClockPage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getClock: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
                /** @description Answer 304 if this is the current version. */
                "If-None-Match"?: string;
            };
            path: {
                /** @example ward */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The clock */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SharedClock"];
                };
            };
            /** @description `If-None-Match` names the current version */
            304: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such clock */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such clock",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    putClock: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example ward */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SharedClockInput"];
            };
        };
        responses: {
            /** @description The clock */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SharedClock"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            409: components["responses"]["Conflict"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    deleteClock: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example ward */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is gone, or there was nothing */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            412: components["responses"]["PreconditionFailed"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listTimelines: {
        parameters: {
            query?: {
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of timelines without their entries, by `refType` */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TimelinePage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getTimeline: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
                /** @description Answer 304 if this is the current version. */
                "If-None-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The timeline */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Timeline"];
                };
            };
            /** @description `If-None-Match` names the current version */
            304: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    putTimeline: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TimelineInput"];
            };
        };
        responses: {
            /** @description The timeline */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Timeline"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    deleteTimeline: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is gone, or there was nothing */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            412: components["responses"]["PreconditionFailed"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    patchTimeline: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TimelineInput"];
            };
        };
        responses: {
            /** @description The timeline */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Timeline"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getDay: {
        parameters: {
            query?: {
                /** @description Answer for this instant in place of the clock's reading. */
                at?: components["schemas"]["When"];
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The programme day */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProgrammeDay"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description The timeline has no `startDate` */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "The timeline has no `startDate`",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    pauseTimeline: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
                /** @description A repeat with the same key within 24 hours is applied once and gets the same reply. */
                "Idempotency-Key"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["PauseInput"] | null;
            };
        };
        responses: {
            /** @description The timeline */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Timeline"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such timeline */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such timeline",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    resumeTimeline: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
                /** @description A repeat with the same key within 24 hours is applied once and gets the same reply. */
                "Idempotency-Key"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ResumeInput"] | null;
            };
        };
        responses: {
            /** @description The timeline */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Timeline"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such timeline */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such timeline",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getCalendar: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
                /** @description Answer 304 if this is the current version. */
                "If-None-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description One VEVENT for each entry and override, and for each occurrence of the schedule up to two years ahead */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "text/calendar": string;
                };
            };
            /** @description `If-None-Match` names the current version */
            304: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    putCalendar: {
        parameters: {
            query?: {
                /** @description Take the rest of the file when an event cannot be read, and list that in `leftOut.skipped`. */
                skipInvalid?: boolean;
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example BEGIN:VCALENDAR
                 *     BEGIN:VEVENT
                 *     UID:diary
                 *     DTSTART:20270301T210000
                 *     RRULE:FREQ=DAILY;COUNT=42
                 *     SUMMARY:Diary
                 *     END:VEVENT
                 *     END:VCALENDAR
                 */
                "text/calendar": string;
            };
        };
        responses: {
            /** @description The timeline, and what was left out */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImportedTimeline"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listEntries: {
        parameters: {
            query?: {
                /**
                 * @description Lower bound, inclusive.
                 * @example now-P7D
                 */
                from?: components["schemas"]["Bound"];
                /** @description Lower bound, exclusive. */
                after?: components["schemas"]["Bound"];
                /**
                 * @description Upper bound, exclusive.
                 * @example now+P30D
                 */
                to?: components["schemas"]["Bound"];
                /** @description Upper bound, inclusive. */
                through?: components["schemas"]["Bound"];
                /** @description Also give what began before the span and has not ended. */
                overlapping?: boolean;
                /** @description Place schedule items as a resume today would. Nothing changes. */
                ifResumed?: boolean;
                /** @description `asc` by default. */
                order?: components["schemas"]["Order"];
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of entries, by `at` and then `id` */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EntryPage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getEntry: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
                /** @description Answer 304 if this is the current version. */
                "If-None-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
                /** @example call */
                id: components["schemas"]["EntryId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The entry */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["VersionedEntry"];
                };
            };
            /** @description `If-None-Match` names the current version */
            304: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such entry */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such entry",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    putEntry: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
                /** @example call */
                id: components["schemas"]["EntryId"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EntryInput"];
            };
        };
        responses: {
            /** @description The entry */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["VersionedEntry"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    deleteEntry: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
                /** @example call */
                id: components["schemas"]["EntryId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is gone, or there was nothing */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            412: components["responses"]["PreconditionFailed"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    shiftEntry: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
                /** @description A repeat with the same key within 24 hours is applied once and gets the same reply. */
                "Idempotency-Key"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
                /** @example trial */
                refType: components["schemas"]["RefType"];
                /** @example call */
                id: components["schemas"]["EntryId"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ShiftInput"];
            };
        };
        responses: {
            /** @description The entry */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["VersionedEntry"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such entry */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such entry",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listDue: {
        parameters: {
            query?: {
                /**
                 * @description Lower bound, inclusive.
                 * @example now-P7D
                 */
                from?: components["schemas"]["Bound"];
                /** @description Lower bound, exclusive. */
                after?: components["schemas"]["Bound"];
                /**
                 * @description Upper bound, exclusive.
                 * @example now+P30D
                 */
                to?: components["schemas"]["Bound"];
                /** @description Upper bound, inclusive. */
                through?: components["schemas"]["Bound"];
                /** @description Also give what began before the span and has not ended. */
                overlapping?: boolean;
                /** @description Place schedule items as a resume today would. Nothing changes. */
                ifResumed?: boolean;
                /** @description `asc` by default. */
                order?: components["schemas"]["Order"];
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of entries, by `at`, `refType` and `id` */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DuePage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listTemplates: {
        parameters: {
            query?: {
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of current versions without their schedules, by name */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TemplatePage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getTemplate: {
        parameters: {
            query?: {
                /** @description The current one by default. */
                version?: number;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
                /** @description Answer 304 if this is the current version. */
                "If-None-Match"?: string;
            };
            path: {
                /** @example cbti */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The template */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Template"];
                };
            };
            /** @description `If-None-Match` names the current version */
            304: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such template or version */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such template or version",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    putTemplate: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example cbti */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TemplateInput"];
            };
        };
        responses: {
            /** @description The template */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Template"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    deleteTemplate: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example cbti */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is gone, or there was nothing */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            409: components["responses"]["Conflict"];
            412: components["responses"]["PreconditionFailed"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listTemplateVersions: {
        parameters: {
            query?: {
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example cbti */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of versions without their schedules, newest first */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TemplateEditionPage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such template */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such template",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    putTemplateCopies: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example cbti */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CopiesInput"];
            };
        };
        responses: {
            /** @description The numbers that they have here */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Copies"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listTemplateUsers: {
        parameters: {
            query?: {
                /** @description Only those who have this `status`. */
                status?: components["schemas"]["ProgrammeStatus"];
                /** @description Only those who have this `dayIndex`, paused or not. */
                day?: number;
                /**
                 * @description Only those whose `endsAt` is before this, which is read on each user's own clock and in their zone. With
                 *     `status=active`, it leaves out those who have ended already.
                 */
                endsBefore?: components["schemas"]["Bound"];
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example cbti */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of users, by id */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TemplateUserPage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such template */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such template",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getRollout: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example cbti */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The rollout */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Rollout"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There has been none */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There has been none",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    startRollout: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
                /** @description A repeat with the same key within 24 hours is applied once and gets the same reply. */
                "Idempotency-Key"?: string;
            };
            path: {
                /** @example cbti */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["RolloutInput"] | null;
            };
        };
        responses: {
            /** @description The rollout, just begun; or what it would do */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Rollout"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such template */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such template",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            408: components["responses"]["RequestTimeout"];
            409: components["responses"]["Conflict"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listUsers: {
        parameters: {
            query?: {
                /** @description Only the users whose id starts with this. */
                prefix?: components["schemas"]["UserId"];
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of users, by id */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UserPage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getUser: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The user */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["User"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description Nothing is stored */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "Nothing is stored",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    putUser: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["UserInput"];
            };
        };
        responses: {
            /** @description The user */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["User"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    eraseUser: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is gone, or there was nothing */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            412: components["responses"]["PreconditionFailed"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listHistory: {
        parameters: {
            query?: {
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of writes */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UserHistoryPage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getRights: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Each kind of write, and why not if it is refused */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Rights"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listWebhooks: {
        parameters: {
            query?: {
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of webhooks, by name */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WebhookPage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getWebhook: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
                /** @description Answer 304 if this is the current version. */
                "If-None-Match"?: string;
            };
            path: {
                /** @example app */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The webhook, without its secret */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Webhook"];
                };
            };
            /** @description `If-None-Match` names the current version */
            304: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such webhook */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such webhook",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    putWebhook: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example app */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WebhookInput"];
            };
        };
        responses: {
            /** @description The webhook, with its secret */
            200: {
                headers: {
                    /** @description The version, in quotes */
                    ETag?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WebhookWithSecret"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            408: components["responses"]["RequestTimeout"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    deleteWebhook: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
            };
            path: {
                /** @example app */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is gone, or there was nothing */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            412: components["responses"]["PreconditionFailed"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getWebhookHealth: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example app */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Its state on all instances together */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WebhookHealth"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such webhook */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such webhook",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listWebhookDeliveries: {
        parameters: {
            query?: {
                status?: components["schemas"]["DeliveryStatus"];
                /**
                 * @description Only the rows with this `reason`, such as `closed` or `too_late`.
                 * @example closed
                 */
                reason?: string;
                /**
                 * @description Only what was reached from this real time on. A wall time is read in UTC, and `now` is real time.
                 * @example now-P7D
                 */
                from?: components["schemas"]["Bound"];
                /**
                 * @description Only what was reached before this real time.
                 * @example now+P30D
                 */
                to?: components["schemas"]["Bound"];
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example app */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of deliveries, newest first */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DeliveryPage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such webhook */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such webhook",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    retryDeliveries: {
        parameters: {
            query?: {
                /** @description Shown in the history of any user whom this changes. */
                reason?: components["schemas"]["Text"];
            };
            header?: {
                /** @description Write only if this is the current version. */
                "If-Match"?: string;
                /** @description A repeat with the same key within 24 hours is applied once and gets the same reply. */
                "Idempotency-Key"?: string;
            };
            path: {
                /** @example app */
                name: components["schemas"]["Name"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["RetryInput"] | null;
            };
        };
        responses: {
            /** @description They are on their way */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Retried"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            /** @description There is no such webhook */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "code": "not_found",
                     *       "detail": "There is no such webhook",
                     *       "status": 404,
                     *       "title": "Not Found",
                     *       "type": "about:blank"
                     *     }
                     */
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            408: components["responses"]["RequestTimeout"];
            409: components["responses"]["Conflict"];
            412: components["responses"]["PreconditionFailed"];
            413: components["responses"]["BodyTooLarge"];
            422: components["responses"]["InvalidValue"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listUserWebhooks: {
        parameters: {
            query?: never;
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Their names and timelines, with no URL */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UserWebhooks"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    listUserDeliveries: {
        parameters: {
            query?: {
                status?: components["schemas"]["DeliveryStatus"];
                /**
                 * @description Only the rows with this `reason`, such as `closed` or `too_late`.
                 * @example closed
                 */
                reason?: string;
                /**
                 * @description Only what was reached from this real time on. A wall time is read in UTC, and `now` is real time.
                 * @example now-P7D
                 */
                from?: components["schemas"]["Bound"];
                /**
                 * @description Only what was reached before this real time.
                 * @example now+P30D
                 */
                to?: components["schemas"]["Bound"];
                /** @description The most items on a page; 100 by default. */
                limit?: number;
                /** @description The `nextCursor` of the page before. */
                cursor?: string;
            };
            header?: {
                /** @description `no-cache` reads Postgres. */
                "Cache-Control"?: string;
            };
            path: {
                /** @example demo */
                userId: components["schemas"]["UserId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of deliveries, newest first */
            200: {
                headers: {
                    /** @description `timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass` */
                    "Cache-Status"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DeliveryPage"];
                };
            };
            400: components["responses"]["BadRequest"];
            401: components["responses"]["Unauthenticated"];
            403: components["responses"]["Forbidden"];
            429: components["responses"]["RateLimited"];
            500: components["responses"]["Internal"];
            503: components["responses"]["Unavailable"];
        };
    };
    getHealth: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    getReadiness: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It can */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Readiness"];
                };
            };
            503: components["responses"]["Unavailable"];
        };
    };
    entryDue: {
        parameters: {
            query?: never;
            header: {
                /** @description The same for a repeat. */
                "webhook-id": string;
                /** @description The real time of this attempt, in seconds since 1970. */
                "webhook-timestamp": string;
                /** @description One signature for each secret in use. */
                "webhook-signature": string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WebhookEvent"];
            };
        };
        responses: {
            /** @description Disables the webhook until its next PUT */
            410: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Within 15 seconds, it is delivered. Anything else is tried again */
            "2XX": {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
}
