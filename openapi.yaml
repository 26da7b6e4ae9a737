openapi: 3.1.0
info:
  title: TimeMachine
  description: 'Gives each user of an app their own time: a context (zone, locale, day start), an offset (a virtual clock) and timelines (programmes, reminders, calendars). Once a write is acknowledged, no later read on any instance returns anything older.'
  version: 0.3.0
paths:
  /v1/users/{userId}/now:
    get:
      tags:
      - Now
      summary: Ask what time it is for a user
      description: An unknown user is on real time in UTC.
      operationId: getNow
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: at
        in: query
        description: Answer for this instant in place of the clock's reading.
        required: false
        schema:
          $ref: '#/components/schemas/When'
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The user's time
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Now'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/now:
    post:
      tags:
      - Now
      summary: Ask what time it is for up to 1,000 users
      operationId: getNowForUsers
      parameters:
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NowRequest'
        required: true
      responses:
        '200':
          description: One item for each id, in the order given
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NowList'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/zones:
    get:
      tags:
      - Now
      summary: Get the UTC offsets of a user's zones
      description: With these a frontend can show any instant as the service would, however old its own zone data is.
      operationId: getZones
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The user's zone, and those before it
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/UserZones'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/events:
    get:
      tags:
      - Now
      summary: Follow a user's time
      description: |-
        Server-sent events. `now` has the data of `GET now`; it comes on connect, when the context or
        the offset changes, when the user's day rolls over, and when the clock expires. `timeline` has a
        `TimelineEvent`; it comes when a timeline is written, or a change of zone moves its schedule.
        Changes in quick succession may come as one event, and a comment line comes as
        a heartbeat. The stream ends when its token is no longer valid and when the instance stops: connect again.
        Credentials go in the `Authorization` header, so use `fetch` rather than `EventSource`.
      operationId: streamEvents
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      responses:
        '200':
          description: The stream
          content:
            text/event-stream:
              schema:
                $ref: '#/components/schemas/EventData'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/context:
    get:
      tags:
      - Context
      summary: Read a user's context
      operationId: getContext
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: Answer 304 if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The context
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Context'
        '304':
          description: '`If-None-Match` names the current version'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: The user has no context
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: The user has no context
                status: 404
                title: Not Found
                type: about:blank
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    put:
      tags:
      - Context
      summary: Set a user's context
      description: |-
        Only `timeZone` is required. A change of zone or `dayStart` never takes the user's date back:
        the date holds until the new zone catches up.
      operationId: putContext
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: correction
        in: query
        description: The zone, day start or times before were a mistake, and are forgotten. No date is held for a mistaken zone. A token needs `time:write`.
        required: false
        schema:
          type: boolean
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ContextInput'
        required: true
      responses:
        '200':
          description: The context
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Context'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    delete:
      tags:
      - Context
      summary: Delete a user's context
      description: The user is then in UTC. For a token without `time:write` that is a change of zone, and holds the date.
      operationId: deleteContext
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone, or there was nothing
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    patch:
      tags:
      - Context
      summary: Change part of a user's context
      description: A JSON merge patch. For a user with no context it must include `timeZone`.
      operationId: patchContext
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: correction
        in: query
        description: The zone, day start or times before were a mistake, and are forgotten. No date is held for a mistaken zone. A token needs `time:write`.
        required: false
        schema:
          type: boolean
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ContextInput'
        required: true
      responses:
        '200':
          description: The context
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Context'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/offset:
    get:
      tags:
      - Offset
      summary: Read a user's offset
      description: With nothing stored, or after the clock has expired, `offsetMs` is 0 and `rate` is 1.
      operationId: getOffset
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: Answer 304 if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The offset
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Offset'
        '304':
          description: '`If-None-Match` names the current version'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    put:
      tags:
      - Offset
      summary: Set a user's clock
      operationId: putOffset
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OffsetInput'
        required: true
      responses:
        '200':
          description: The offset
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Offset'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    delete:
      tags:
      - Offset
      summary: Return a user to real time
      operationId: deleteOffset
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone, or there was nothing
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    patch:
      tags:
      - Offset
      summary: Change a clock's speed or expiry
      description: 'The clock''s reading stays where it is: `{"rate": 0}` freezes it and `{"rate": 1}` lets it run.'
      operationId: patchOffset
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OffsetPatch'
        required: true
      responses:
        '200':
          description: The offset
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Offset'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/offset/advance:
    post:
      tags:
      - Offset
      summary: Move a user's clock
      description: |-
        By a duration in either direction, or to an instant, a programme day or a timeline's next entry.
        The move is atomic and keeps the rate and the expiry. Webhooks get what it passes, as `deliver`
        says. A step that fails or outlasts `timeoutSeconds` is a 424, with the clock left at that
        occurrence, and another move meanwhile is a 409. Repeated with its `Idempotency-Key`, it goes on to
        the same target.
      operationId: advanceOffset
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key within 24 hours is applied once and gets the same reply.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AdvanceInput'
        required: true
      responses:
        '200':
          description: The offset and the two readings
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Advanced'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '409':
          $ref: '#/components/responses/Conflict'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '424':
          $ref: '#/components/responses/DeliveryFailed'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/offset/touch:
    post:
      tags:
      - Offset
      summary: Restart a clock's sliding window
      description: Changes nothing on a clock that has no `idleSeconds` or has already expired.
      operationId: touchOffset
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key within 24 hours is applied once and gets the same reply.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The offset
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Offset'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/offset/history:
    get:
      tags:
      - Offset
      summary: List the changes of a user's clock
      description: Newest first. A touch is not a change.
      operationId: listOffsetHistory
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of changes
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HistoryPage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/offsets:
    get:
      tags:
      - Offset
      summary: List the users who are off real time
      operationId: listOffsets
      parameters:
      - name: prefix
        in: query
        description: Only the users whose id starts with this.
        required: false
        schema:
          $ref: '#/components/schemas/UserId'
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of offsets, by user id
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OffsetPage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/clocks:
    get:
      tags:
      - Clocks
      summary: List the shared clocks
      operationId: listClocks
      parameters:
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of clocks, by name
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SharedClockPage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/clocks/{name}:
    get:
      tags:
      - Clocks
      summary: Ask who shares a clock
      operationId: getClock
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: ward
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: Answer 304 if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The clock
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SharedClock'
        '304':
          description: '`If-None-Match` names the current version'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such clock
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such clock
                status: 404
                title: Not Found
                type: about:blank
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    put:
      tags:
      - Clocks
      summary: Put users on one clock
      description: |-
        A new clock takes the first user's offset, and later members take the clock's. From then on a
        write to any member's offset is a write to all of them. One who is left out keeps their reading.
        A user is on at most one clock.
      operationId: putClock
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: ward
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SharedClockInput'
        required: true
      responses:
        '200':
          description: The clock
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SharedClock'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '409':
          $ref: '#/components/responses/Conflict'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    delete:
      tags:
      - Clocks
      summary: End the sharing of a clock
      description: Each member keeps their reading.
      operationId: deleteClock
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: ward
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone, or there was nothing
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/timelines:
    get:
      tags:
      - Timelines
      summary: List a user's timelines
      operationId: listTimelines
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of timelines without their entries, by `refType`
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TimelinePage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/timelines/{refType}:
    get:
      tags:
      - Timelines
      summary: Read a whole timeline
      description: With nothing stored, it has no entries and version 0.
      operationId: getTimeline
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: Answer 304 if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The timeline
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Timeline'
        '304':
          description: '`If-None-Match` names the current version'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    put:
      tags:
      - Timelines
      summary: Replace a whole timeline
      description: To enrol a user on a template, store the template first.
      operationId: putTimeline
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TimelineInput'
            examples:
              own:
                summary: With a schedule of its own
                value:
                  days: 30
                  schedule:
                  - everyDays: 1
                    id: diary
                    time: 07:30
                  startDate: today
                  title: Trial
              template:
                summary: Enrolled on the example template
                value:
                  startDate: today
                  template: cbti
        required: true
      responses:
        '200':
          description: The timeline
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Timeline'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    delete:
      tags:
      - Timelines
      summary: Delete a timeline and its entries
      operationId: deleteTimeline
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone, or there was nothing
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    patch:
      tags:
      - Timelines
      summary: Change a timeline, except for its entries
      description: A JSON merge patch, so a list such as `schedule` or `pauses` is replaced whole.
      operationId: patchTimeline
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TimelineInput'
        required: true
      responses:
        '200':
          description: The timeline
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Timeline'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/timelines/{refType}/day:
    get:
      tags:
      - Timelines
      summary: Ask which programme day a user is on
      description: Days are the user's dates. `startDate` is day 1, and paused dates do not count.
      operationId: getDay
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: at
        in: query
        description: Answer for this instant in place of the clock's reading.
        required: false
        schema:
          $ref: '#/components/schemas/When'
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The programme day
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProgrammeDay'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: The timeline has no `startDate`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: The timeline has no `startDate`
                status: 404
                title: Not Found
                type: about:blank
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/timelines/{refType}/pause:
    post:
      tags:
      - Timelines
      summary: Pause a programme
      description: |-
        Starts a pause with no end. Schedule items wait for it, and entries stay where they are.
        Repeating it changes nothing.
      operationId: pauseTimeline
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key within 24 hours is applied once and gets the same reply.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/PauseInput'
              - type: 'null'
      responses:
        '200':
          description: The timeline
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Timeline'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such timeline
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such timeline
                status: 404
                title: Not Found
                type: about:blank
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/timelines/{refType}/resume:
    post:
      tags:
      - Timelines
      summary: Resume a programme
      description: Ends the pause, and drops it if no date is left in it. Repeating it changes nothing.
      operationId: resumeTimeline
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key within 24 hours is applied once and gets the same reply.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/ResumeInput'
              - type: 'null'
      responses:
        '200':
          description: The timeline
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Timeline'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such timeline
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such timeline
                status: 404
                title: Not Found
                type: about:blank
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/timelines/{refType}/calendar.ics:
    get:
      tags:
      - Timelines
      summary: Export a timeline as iCalendar
      operationId: getCalendar
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: Answer 304 if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: One VEVENT for each entry and override, and for each occurrence of the schedule up to two years ahead
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            text/calendar:
              schema:
                type: string
                format: binary
                description: An iCalendar file in UTF-8.
        '304':
          description: '`If-None-Match` names the current version'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    put:
      tags:
      - Timelines
      summary: Replace a timeline's entries with the events of an iCalendar file
      description: |-
        All or nothing, unless `skipInvalid`. An event's UID becomes its entry's id, so importing the file again changes no
        id. The timeline keeps its title, zone and programme.
      operationId: putCalendar
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: skipInvalid
        in: query
        description: Take the rest of the file when an event cannot be read, and list that in `leftOut.skipped`.
        required: false
        schema:
          type: boolean
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          text/calendar:
            schema:
              type: string
              format: binary
              description: An iCalendar file in UTF-8.
            example: |
              BEGIN:VCALENDAR
              BEGIN:VEVENT
              UID:diary
              DTSTART:20270301T210000
              RRULE:FREQ=DAILY;COUNT=42
              SUMMARY:Diary
              END:VEVENT
              END:VCALENDAR
        required: true
      responses:
        '200':
          description: The timeline, and what was left out
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ImportedTimeline'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/timelines/{refType}/entries:
    get:
      tags:
      - Entries
      summary: List a timeline's entries in a span
      description: |-
        The bounds apply to each entry's `at`. Wall times in them are read in the timeline's zone.
        Each occurrence of a recurring entry or a schedule item is an item, with that `id` and its own `at`.
      operationId: listEntries
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: from
        in: query
        description: Lower bound, inclusive.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
        example: now-P7D
      - name: after
        in: query
        description: Lower bound, exclusive.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
      - name: to
        in: query
        description: Upper bound, exclusive.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
        example: now+P30D
      - name: through
        in: query
        description: Upper bound, inclusive.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
      - name: overlapping
        in: query
        description: Also give what began before the span and has not ended.
        required: false
        schema:
          type: boolean
      - name: ifResumed
        in: query
        description: Place schedule items as a resume today would. Nothing changes.
        required: false
        schema:
          type: boolean
      - name: order
        in: query
        description: '`asc` by default.'
        required: false
        schema:
          $ref: '#/components/schemas/Order'
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of entries, by `at` and then `id`
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EntryPage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/timelines/{refType}/entries/{id}:
    get:
      tags:
      - Entries
      summary: Read one entry
      operationId: getEntry
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: id
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/EntryId'
        example: call
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: Answer 304 if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The entry
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VersionedEntry'
        '304':
          description: '`If-None-Match` names the current version'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such entry
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such entry
                status: 404
                title: Not Found
                type: about:blank
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    put:
      tags:
      - Entries
      summary: Add or replace one entry
      description: A timeline that does not exist is made, in the user's zone.
      operationId: putEntry
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: id
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/EntryId'
        example: call
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EntryInput'
        required: true
      responses:
        '200':
          description: The entry
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VersionedEntry'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    delete:
      tags:
      - Entries
      summary: Delete one entry
      operationId: deleteEntry
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: id
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/EntryId'
        example: call
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone, or there was nothing
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/timelines/{refType}/entries/{id}/shift:
    post:
      tags:
      - Entries
      summary: Move one entry by a duration
      description: |-
        Atomic, so concurrent shifts add up. `until` moves with `at`. A recurring entry moves as a whole,
        in wall time.
      operationId: shiftEntry
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: refType
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/RefType'
        example: trial
      - name: id
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/EntryId'
        example: call
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key within 24 hours is applied once and gets the same reply.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ShiftInput'
        required: true
      responses:
        '200':
          description: The entry
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VersionedEntry'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such entry
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such entry
                status: 404
                title: Not Found
                type: about:blank
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/due:
    get:
      tags:
      - Entries
      summary: List what fell due in a span, across a user's timelines
      description: With no upper bound, the span ends at the user's `now`. Wall times are read in the user's zone.
      operationId: listDue
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: from
        in: query
        description: Lower bound, inclusive.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
        example: now-P7D
      - name: after
        in: query
        description: Lower bound, exclusive.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
      - name: to
        in: query
        description: Upper bound, exclusive.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
        example: now+P30D
      - name: through
        in: query
        description: Upper bound, inclusive.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
      - name: overlapping
        in: query
        description: Also give what began before the span and has not ended.
        required: false
        schema:
          type: boolean
      - name: ifResumed
        in: query
        description: Place schedule items as a resume today would. Nothing changes.
        required: false
        schema:
          type: boolean
      - name: order
        in: query
        description: '`asc` by default.'
        required: false
        schema:
          $ref: '#/components/schemas/Order'
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of entries, by `at`, `refType` and `id`
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DuePage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/templates:
    get:
      tags:
      - Templates
      summary: List the templates
      operationId: listTemplates
      parameters:
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of current versions without their schedules, by name
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TemplatePage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/templates/{name}:
    get:
      tags:
      - Templates
      summary: Read a template
      operationId: getTemplate
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: cbti
      - name: version
        in: query
        description: The current one by default.
        required: false
        schema:
          type: integer
          format: int64
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: Answer 304 if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The template
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Template'
        '304':
          description: '`If-None-Match` names the current version'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such template or version
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such template or version
                status: 404
                title: Not Found
                type: about:blank
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    put:
      tags:
      - Templates
      summary: Store a template
      description: |-
        A change makes a new version, on which new users are enrolled. Those enrolled before stay on
        theirs until a rollout.
      operationId: putTemplate
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: cbti
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TemplateInput'
        required: true
      responses:
        '200':
          description: The template
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Template'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    delete:
      tags:
      - Templates
      summary: Delete a template and all its versions
      operationId: deleteTemplate
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: cbti
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone, or there was nothing
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '409':
          $ref: '#/components/responses/Conflict'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/templates/{name}/versions:
    get:
      tags:
      - Templates
      summary: List a template's versions
      description: With when each was stored, and how many users are on it. Counting goes through everyone who is enrolled.
      operationId: listTemplateVersions
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: cbti
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of versions without their schedules, newest first
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TemplateEditionPage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such template
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such template
                status: 404
                title: Not Found
                type: about:blank
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/templates/{name}/copies:
    put:
      tags:
      - Templates
      summary: Give a template the versions that it has in another deployment
      description: |-
        For copying a user, as `timemachine copy-user` does. Those that it lacks, in this order, are added, and then the
        content that was current is stored again, so new users get the same as before. A repeat adds nothing.
      operationId: putTemplateCopies
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: cbti
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CopiesInput'
        required: true
      responses:
        '200':
          description: The numbers that they have here
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Copies'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/templates/{name}/users:
    get:
      tags:
      - Templates
      summary: List who is where on a template
      description: |-
        Each user is placed by their own clock. A request looks at only some thousands of them, so a page can be short or empty
        though more follow: go on until `nextCursor` is `null`.
      operationId: listTemplateUsers
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: cbti
      - name: status
        in: query
        description: Only those who have this `status`.
        required: false
        schema:
          $ref: '#/components/schemas/ProgrammeStatus'
      - name: day
        in: query
        description: Only those who have this `dayIndex`, paused or not.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: endsBefore
        in: query
        description: |-
          Only those whose `endsAt` is before this, which is read on each user's own clock and in their zone. With
          `status=active`, it leaves out those who have ended already.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of users, by id
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TemplateUserPage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such template
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such template
                status: 404
                title: Not Found
                type: about:blank
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/templates/{name}/rollout:
    get:
      tags:
      - Templates
      summary: Ask how far the latest rollout has come
      operationId: getRollout
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: cbti
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The rollout
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rollout'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There has been none
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There has been none
                status: 404
                title: Not Found
                type: about:blank
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    post:
      tags:
      - Templates
      summary: Move those who are enrolled to the current version
      description: |-
        Each user follows it from their own next day. It leaves alone an ended programme in which nothing goes on
        repeating, and one whose running monthly item it would put on other dates. It runs in the background, and survives a crash.
      operationId: startRollout
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: cbti
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key within 24 hours is applied once and gets the same reply.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/RolloutInput'
              - type: 'null'
      responses:
        '200':
          description: The rollout, just begun; or what it would do
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rollout'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such template
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such template
                status: 404
                title: Not Found
                type: about:blank
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '409':
          $ref: '#/components/responses/Conflict'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users:
    get:
      tags:
      - Users
      summary: List the users who have anything stored
      operationId: listUsers
      parameters:
      - name: prefix
        in: query
        description: Only the users whose id starts with this.
        required: false
        schema:
          $ref: '#/components/schemas/UserId'
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of users, by id
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/UserPage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}:
    get:
      tags:
      - Users
      summary: Read all of a user
      description: From one snapshot, and up to 32 MiB. PUT it to another id to make a twin.
      operationId: getUser
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The user
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/User'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: Nothing is stored
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: Nothing is stored
                status: 404
                title: Not Found
                type: about:blank
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    put:
      tags:
      - Users
      summary: Replace all of a user
      description: The context, the offset and the timelines, whole or not at all. The history stays.
      operationId: putUser
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UserInput'
        required: true
      responses:
        '200':
          description: The user
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/User'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    delete:
      tags:
      - Users
      summary: Erase a user
      description: |-
        Removes the context, the offset, the history and every timeline, from Postgres and the cache.
        Other users' histories lose this user's id and reasons.
      operationId: eraseUser
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone, or there was nothing
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/history:
    get:
      tags:
      - Users
      summary: List every write to a user
      description: Newest first. A page of large items may be shorter than `limit`.
      operationId: listHistory
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of writes
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/UserHistoryPage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/rights:
    get:
      tags:
      - Users
      summary: Ask what you may do to a user
      description: It goes by your credential, by `TIMEMACHINE_TRAVEL_USERS` and by whether the user shares a clock.
      operationId: getRights
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Each kind of write, and why not if it is refused
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rights'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/webhooks:
    get:
      tags:
      - Webhooks
      summary: List the webhooks
      operationId: listWebhooks
      parameters:
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of webhooks, by name
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookPage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/webhooks/{name}:
    get:
      tags:
      - Webhooks
      summary: Read a webhook
      operationId: getWebhook
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: app
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: Answer 304 if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The webhook, without its secret
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
        '304':
          description: '`If-None-Match` names the current version'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such webhook
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such webhook
                status: 404
                title: Not Found
                type: about:blank
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    put:
      tags:
      - Webhooks
      summary: Store a webhook
      description: |-
        From now on it gets a signed POST whenever a user's clock reaches an entry, a recurrence or a
        schedule item. This also enables one that a 410 disabled.
      operationId: putWebhook
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: app
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WebhookInput'
        required: true
      responses:
        '200':
          description: The webhook, with its secret
          headers:
            ETag:
              schema:
                type: string
              description: The version, in quotes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookWithSecret'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
    delete:
      tags:
      - Webhooks
      summary: Delete a webhook, with its log and all that waits to be sent to it
      operationId: deleteWebhook
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: app
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone, or there was nothing
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/webhooks/{name}/health:
    get:
      tags:
      - Webhooks
      summary: See how a webhook is doing
      description: What waits, what has become of the last 24 hours' deliveries, and how the receiver last answered.
      operationId: getWebhookHealth
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: app
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Its state on all instances together
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookHealth'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such webhook
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such webhook
                status: 404
                title: Not Found
                type: about:blank
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/webhooks/{name}/deliveries:
    get:
      tags:
      - Webhooks
      summary: List a webhook's deliveries
      operationId: listWebhookDeliveries
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: app
      - name: status
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/DeliveryStatus'
      - name: reason
        in: query
        description: Only the rows with this `reason`, such as `closed` or `too_late`.
        required: false
        schema:
          type: string
        example: closed
      - name: from
        in: query
        description: Only what was reached from this real time on. A wall time is read in UTC, and `now` is real time.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
        example: now-P7D
      - name: to
        in: query
        description: Only what was reached before this real time.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
        example: now+P30D
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of deliveries, newest first
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeliveryPage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such webhook
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such webhook
                status: 404
                title: Not Found
                type: about:blank
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/webhooks/{name}/retry:
    post:
      tags:
      - Webhooks
      summary: Send the failed deliveries, and those that wait for a retry, again now
      description: |-
        Each keeps its `webhook-id`, and is tried for another `maxLateSeconds`. Each user's go in order. Nothing is
        sent whose window has closed, or that was withdrawn.
      operationId: retryDeliveries
      parameters:
      - name: name
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/Name'
        example: app
      - name: reason
        in: query
        description: Shown in the history of any user whom this changes.
        required: false
        schema:
          $ref: '#/components/schemas/Text'
      - name: If-Match
        in: header
        description: Write only if this is the current version.
        required: false
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key within 24 hours is applied once and gets the same reply.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/RetryInput'
              - type: 'null'
      responses:
        '200':
          description: They are on their way
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Retried'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          description: There is no such webhook
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
              example:
                code: not_found
                detail: There is no such webhook
                status: 404
                title: Not Found
                type: about:blank
        '408':
          $ref: '#/components/responses/RequestTimeout'
        '409':
          $ref: '#/components/responses/Conflict'
        '412':
          $ref: '#/components/responses/PreconditionFailed'
        '413':
          $ref: '#/components/responses/BodyTooLarge'
        '422':
          $ref: '#/components/responses/InvalidValue'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/webhooks:
    get:
      tags:
      - Webhooks
      summary: List the webhooks that are for a user
      operationId: listUserWebhooks
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Their names and timelines, with no URL
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/UserWebhooks'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /v1/users/{userId}/deliveries:
    get:
      tags:
      - Webhooks
      summary: List a user's deliveries
      operationId: listUserDeliveries
      parameters:
      - name: userId
        in: path
        required: true
        schema:
          $ref: '#/components/schemas/UserId'
        example: demo
      - name: status
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/DeliveryStatus'
      - name: reason
        in: query
        description: Only the rows with this `reason`, such as `closed` or `too_late`.
        required: false
        schema:
          type: string
        example: closed
      - name: from
        in: query
        description: Only what was reached from this real time on. A wall time is read in UTC, and `now` is real time.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
        example: now-P7D
      - name: to
        in: query
        description: Only what was reached before this real time.
        required: false
        schema:
          $ref: '#/components/schemas/Bound'
        example: now+P30D
      - name: limit
        in: query
        description: The most items on a page; 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `nextCursor` of the page before.
        required: false
        schema:
          type: string
      - name: Cache-Control
        in: header
        description: '`no-cache` reads Postgres.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of deliveries, newest first
          headers:
            Cache-Status:
              schema:
                type: string
              description: '`timemachine; hit`, `timemachine; fwd=miss` or `timemachine; fwd=bypass`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeliveryPage'
        '400':
          $ref: '#/components/responses/BadRequest'
        '401':
          $ref: '#/components/responses/Unauthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '429':
          $ref: '#/components/responses/RateLimited'
        '500':
          $ref: '#/components/responses/Internal'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - {}
  /healthz:
    get:
      tags:
      - Service
      summary: Check that the process is alive
      operationId: getHealth
      responses:
        '200':
          description: It is
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
  /readyz:
    get:
      tags:
      - Service
      summary: Check that the service can answer
      description: It can while Postgres answers and takes writes, with or without Redis. A 503 gives the cause.
      operationId: getReadiness
      responses:
        '200':
          description: It can
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Readiness'
        '503':
          $ref: '#/components/responses/Unavailable'
webhooks:
  entry.due:
    post:
      tags:
      - Receiver
      summary: A user's clock has reached an occurrence
      description: Signed as Standard Webhooks describes, and sent at least once.
      operationId: entryDue
      parameters:
      - name: webhook-id
        in: header
        description: The same for a repeat.
        required: true
        schema:
          type: string
      - name: webhook-timestamp
        in: header
        description: The real time of this attempt, in seconds since 1970.
        required: true
        schema:
          type: string
      - name: webhook-signature
        in: header
        description: One signature for each secret in use.
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WebhookEvent'
        required: true
      responses:
        2XX:
          description: Within 15 seconds, it is delivered. Anything else is tried again
        '410':
          description: Disables the webhook until its next PUT
components:
  schemas:
    Action:
      type: string
      description: PUT is `set`, PATCH is `adjust` and DELETE is `reset`.
      enum:
      - set
      - adjust
      - advance
      - reset
    AdvanceInput:
      type: object
      description: |-
        One of `{"by"}`, `{"to"}`, `{"timeline", "day"}` with an optional `time`, and
        `{"timeline", "next"}`.
      properties:
        by:
          oneOf:
          - $ref: '#/components/schemas/Duration'
          - type: 'null'
        to:
          oneOf:
          - $ref: '#/components/schemas/When'
            description: What the clock should read.
          - type: 'null'
        timeline:
          oneOf:
          - $ref: '#/components/schemas/RefType'
          - type: 'null'
        day:
          type:
          - integer
          - 'null'
          format: int64
          description: A programme day of the timeline.
          maximum: 36525
          minimum: 1
        time:
          oneOf:
          - $ref: '#/components/schemas/TimeOfDay'
            description: The wall time on that day, in the user's zone; the user's `dayStart` by default.
          - type: 'null'
        next:
          type:
          - boolean
          - 'null'
          description: '`true` goes to the timeline''s first entry after the clock''s reading.'
        deliver:
          oneOf:
          - $ref: '#/components/schemas/Deliver'
            description: '`after` by default.'
          - type: 'null'
        timeoutSeconds:
          type:
          - integer
          - 'null'
          format: int64
          description: How long `step` may take; 30 by default.
          maximum: 300
          minimum: 1
        reason:
          oneOf:
          - $ref: '#/components/schemas/Text'
            description: Shown in the history.
          - type: 'null'
      additionalProperties: false
      examples:
      - by: P1D
      - day: 29
        time: 09:00
        timeline: trial
    Advanced:
      allOf:
      - $ref: '#/components/schemas/Offset'
      - type: object
        required:
        - from
        - to
        properties:
          from:
            $ref: '#/components/schemas/Instant'
          to:
            $ref: '#/components/schemas/Instant'
          deliveries:
            type: integer
            description: How many deliveries it caused. There if a webhook is for this user.
            minimum: 0
      description: The offset after an advance, with the clock's two readings.
    Bound:
      type: string
      description: An instant, a wall time or a date; or `now`, `now-P7D` or `now+PT1H` on the user's clock.
      examples:
      - now-P7D
    CalendarDate:
      type: string
      format: date
      description: A calendar date.
      examples:
      - 2027-03-01
    Context:
      type: object
      required:
      - userId
      - timeZone
      - locale
      - weekStart
      - dayStart
      - hourCycle
      - metadata
      - version
      - updatedAt
      properties:
        userId:
          $ref: '#/components/schemas/UserId'
        timeZone:
          $ref: '#/components/schemas/Zone'
        locale:
          oneOf:
          - $ref: '#/components/schemas/Locale'
          - type: 'null'
        weekStart:
          $ref: '#/components/schemas/WeekStart'
        dayStart:
          $ref: '#/components/schemas/TimeOfDay'
          description: The wall time at which the user's day rolls over.
        times:
          $ref: '#/components/schemas/Times'
        hourCycle:
          oneOf:
          - $ref: '#/components/schemas/HourCycle'
          - type: 'null'
        metadata:
          $ref: '#/components/schemas/JsonObject'
        version:
          type: integer
          format: int64
          examples:
          - 7
        updatedAt:
          $ref: '#/components/schemas/Instant'
    ContextInput:
      type: object
      description: |-
        PUT needs `timeZone` and gives the rest their defaults. PATCH keeps what is left out, merges
        `times` and `metadata`, and returns a `null` field to its default.
      properties:
        timeZone:
          $ref: '#/components/schemas/Zone'
        locale:
          oneOf:
          - $ref: '#/components/schemas/Locale'
          - type: 'null'
        weekStart:
          oneOf:
          - $ref: '#/components/schemas/WeekStart'
            description: '`monday` by default.'
          - type: 'null'
        dayStart:
          oneOf:
          - $ref: '#/components/schemas/TimeOfDay'
            description: '`00:00` by default.'
          - type: 'null'
        times:
          oneOf:
          - $ref: '#/components/schemas/TimesInput'
          - type: 'null'
        hourCycle:
          oneOf:
          - $ref: '#/components/schemas/HourCycle'
          - type: 'null'
        metadata:
          oneOf:
          - $ref: '#/components/schemas/JsonObject'
          - type: 'null'
        userId:
          type:
          - string
          - 'null'
          readOnly: true
        version:
          type: integer
          format: int64
          readOnly: true
        updatedAt:
          type:
          - string
          - 'null'
          readOnly: true
      additionalProperties: false
      examples:
      - dayStart: 04:00
        locale: ko-KR
        timeZone: Asia/Seoul
    Copies:
      type: object
      required:
      - versions
      properties:
        versions:
          type: array
          items:
            $ref: '#/components/schemas/TemplateSummary'
          description: This deployment's version for each that was given, in the same order.
    CopiesInput:
      type: object
      required:
      - versions
      properties:
        versions:
          type: array
          items:
            $ref: '#/components/schemas/TemplateInput'
          description: Oldest first, each as GET gave it in the other deployment.
          maxItems: 1000
          minItems: 1
      additionalProperties: false
      examples:
      - versions:
        - days: 28
          title: Sleep
        - days: 42
          title: Sleep
    Deliver:
      type: string
      description: |-
        What webhooks get of the occurrences that an advance passes. `after` jumps, answers and then sends
        them in order. `step` stops the clock at each, waits for its 2xx, and answers when all is done.
        `none` sends nothing.
      enum:
      - after
      - step
      - none
    Delivery:
      type: object
      description: One occurrence on its way to one webhook.
      required:
      - id
      - webhook
      - userId
      - refType
      - entryId
      - at
      - day
      - title
      - status
      - attempts
      - reachedAt
      - latenessMs
      - retryAt
      - lastStatus
      - lastError
      properties:
        id:
          type: string
          description: Its `webhook-id`.
        webhook:
          $ref: '#/components/schemas/Name'
        userId:
          $ref: '#/components/schemas/UserId'
        refType:
          $ref: '#/components/schemas/RefType'
        entryId:
          $ref: '#/components/schemas/EntryId'
        at:
          $ref: '#/components/schemas/Instant'
          description: The occurrence, on the user's clock.
        plannedAt:
          $ref: '#/components/schemas/Instant'
          description: There if a change of zone, day start or times jumped over the time that it was planned for.
        until:
          $ref: '#/components/schemas/Instant'
          description: When it ends, or its window closes.
        hasWindow:
          type: boolean
          description: There if it is sent only before `until`. That is left out while an open pause keeps the window open.
        day:
          type:
          - integer
          - 'null'
          format: int64
        date:
          $ref: '#/components/schemas/CalendarDate'
          description: 'For a schedule item: the user''s date that it belongs to, wherever their own times or a flight put it.'
        title:
          type:
          - string
          - 'null'
        status:
          $ref: '#/components/schemas/DeliveryStatus'
        reason:
          type: string
          description: |-
            Why it is `skipped` or `failed`: `passed`, `closed`, `withdrawn`, `unlistable`, `too_late`,
            `backlog_full` or `disabled`. Later releases may add more.
          examples:
          - closed
        attempts:
          type: integer
          format: int32
        reachedAt:
          $ref: '#/components/schemas/Instant'
          description: The real time at which the user's clock reached it.
        sentAt:
          $ref: '#/components/schemas/Instant'
          description: The real time of the attempt that was accepted.
        latenessMs:
          type:
          - integer
          - 'null'
          format: int64
          description: From then to its last attempt.
        retryAt:
          oneOf:
          - $ref: '#/components/schemas/Instant'
            description: When it is tried again after a failure. `null` once that is due, and it only waits for its turn.
          - type: 'null'
        lastStatus:
          type:
          - integer
          - 'null'
          format: int32
          description: The HTTP status of the receiver's last reply.
        lastError:
          type:
          - string
          - 'null'
        lastReply:
          type: string
          description: How the receiver's last refusal began. A user's log leaves it out.
    DeliveryCount:
      type: object
      description: How many rows of the log have one status and reason.
      required:
      - status
      - count
      properties:
        status:
          $ref: '#/components/schemas/DeliveryStatus'
        reason:
          type: string
          description: As in the log.
          examples:
          - closed
        count:
          type: integer
          format: int64
    DeliveryPage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Delivery'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    DeliveryStatus:
      type: string
      enum:
      - pending
      - delivered
      - failed
      - skipped
    DueEntry:
      allOf:
      - $ref: '#/components/schemas/Entry'
      - type: object
        required:
        - refType
        properties:
          refType:
            $ref: '#/components/schemas/RefType'
    DuePage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/DueEntry'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    Duration:
      type: string
      description: |-
        ISO 8601 (`P1D`, `-PT90M`) or words (`3d 4h`). Days, weeks, months and years follow the
        calendar in the zone that applies; hours and below are exact.
      examples:
      - P1D
      - -PT90M
      - 3d 4h
    EarlierZone:
      type: object
      description: A zone, day start and times that the user had before their present ones.
      required:
      - timeZone
      - dayStart
      - until
      properties:
        timeZone:
          $ref: '#/components/schemas/Zone'
        dayStart:
          $ref: '#/components/schemas/TimeOfDay'
        times:
          $ref: '#/components/schemas/Times'
        until:
          $ref: '#/components/schemas/Instant'
          description: What the user's clock read when they changed from these.
      additionalProperties: false
    Entry:
      type: object
      description: |-
        An entry as it is stored. In the reply of a range query, each occurrence of a recurring entry
        is an item of its own, with a `recurrenceId` and with no rule or exceptions. So is each
        occurrence of a schedule item, with its `day`.
      required:
      - id
      - at
      - until
      - title
      - data
      properties:
        id:
          $ref: '#/components/schemas/EntryId'
        at:
          $ref: '#/components/schemas/Instant'
        until:
          oneOf:
          - $ref: '#/components/schemas/Instant'
          - type: 'null'
        title:
          oneOf:
          - $ref: '#/components/schemas/Text'
          - type: 'null'
        data:
          $ref: '#/components/schemas/JsonObject'
        openFor:
          $ref: '#/components/schemas/Duration'
          description: There if `until` closes a window, after which the entry is not sent to webhooks.
        timeZone:
          $ref: '#/components/schemas/EntryZone'
          description: Always there if the entry recurs or lasts all day.
        allDay:
          type: boolean
          description: '`at` and `until` are then the starts of days in the entry''s zone.'
        rrule:
          $ref: '#/components/schemas/RecurrenceRule'
        wallTime:
          $ref: '#/components/schemas/TimeOfDay'
          description: The time at which the entry recurs, if a DST gap moved its first occurrence off it.
        calendarDays:
          type: integer
          format: int64
          description: This much of each occurrence's length goes by the calendar, and the rest is exact.
        exdates:
          type: array
          items:
            $ref: '#/components/schemas/Instant'
          description: Occurrences that are left out, in order.
        rdates:
          type: array
          items:
            $ref: '#/components/schemas/Instant'
          description: Occurrences besides the rule's, in order.
        overrides:
          type: array
          items:
            $ref: '#/components/schemas/EntryOverride'
          description: Occurrences that were moved or changed, by `recurrenceId`.
        recurrenceId:
          $ref: '#/components/schemas/Instant'
          description: 'On an occurrence: where its series puts it, which is its `at` unless it was moved.'
        day:
          type: integer
          format: int64
          description: 'On an occurrence of a schedule item: its programme day.'
          examples:
          - 29
        plannedAt:
          $ref: '#/components/schemas/Instant'
          description: |-
            On such an occurrence that a change of zone, day start or times jumped over: when it was
            planned for. Its `at` is then the moment of the change.
        untilNext:
          type: boolean
          description: On an occurrence of a monthly item whose `until` is when the next is due. Any other item's `until` closes a window.
    EntryId:
      type: string
      description: 'An entry''s id within its timeline: 1 to 256 bytes with no control characters, case-sensitive.'
      examples:
      - r1
      maxLength: 256
      minLength: 1
    EntryInput:
      type: object
      required:
      - at
      properties:
        id:
          oneOf:
          - $ref: '#/components/schemas/EntryId'
            description: Made for you when left out.
          - type: 'null'
        at:
          $ref: '#/components/schemas/Bound'
        until:
          oneOf:
          - $ref: '#/components/schemas/Bound'
            description: When the entry ends, exclusive; not before `at`.
          - type: 'null'
        openFor:
          oneOf:
          - $ref: '#/components/schemas/Duration'
            description: |-
              A window, in place of `until`: the entry ends exactly this long after `at`, up to 7 days, and is
              sent to webhooks only until then.
          - type: 'null'
        title:
          oneOf:
          - $ref: '#/components/schemas/Text'
          - type: 'null'
        data:
          oneOf:
          - $ref: '#/components/schemas/JsonObject'
          - type: 'null'
        timeZone:
          oneOf:
          - $ref: '#/components/schemas/EntryZone'
            description: Where this entry's wall times are read and where it recurs; the timeline's zone by default.
          - type: 'null'
        allDay:
          type:
          - boolean
          - 'null'
          description: '`at` and `until` are then dates, and `until` is the day after `at` by default.'
        rrule:
          oneOf:
          - $ref: '#/components/schemas/RecurrenceRule'
          - type: 'null'
        wallTime:
          oneOf:
          - $ref: '#/components/schemas/TimeOfDay'
            description: As GET returned it. Ignored unless a DST gap moves this time to `at`.
          - type: 'null'
        calendarDays:
          type:
          - integer
          - 'null'
          format: int64
          description: 'For a series with an `until`: this much of each occurrence''s length goes by the calendar.'
          maximum: 36525
          minimum: 1
        exdates:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/When'
          description: Occurrences to leave out. A date stands for every occurrence on it.
          maxItems: 5000
        rdates:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/When'
          description: Occurrences besides the rule's. A date takes the entry's time of day.
          maxItems: 5000
        overrides:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/OverrideInput'
          maxItems: 5000
        refType:
          type:
          - string
          - 'null'
          readOnly: true
        version:
          type: integer
          format: int64
          readOnly: true
        updatedAt:
          type:
          - string
          - 'null'
          readOnly: true
      additionalProperties: false
      examples:
      - at: 2027-03-23 09:00
        id: call
        title: Call with support
      - at: 2027-03-01 21:00
        exdates:
        - 2027-03-10
        id: diary
        rrule: FREQ=DAILY;COUNT=42
    EntryOverride:
      type: object
      required:
      - recurrenceId
      - at
      - until
      - allDay
      - title
      - data
      properties:
        recurrenceId:
          $ref: '#/components/schemas/Instant'
          description: Where the series puts the occurrence.
        at:
          $ref: '#/components/schemas/Instant'
        until:
          oneOf:
          - $ref: '#/components/schemas/Instant'
          - type: 'null'
        allDay:
          type: boolean
        timeZone:
          $ref: '#/components/schemas/EntryZone'
          description: Where its dates are, if it lasts all day in another zone than the entry's.
        title:
          oneOf:
          - $ref: '#/components/schemas/Text'
            description: '`null` for the entry''s own.'
          - type: 'null'
        data:
          oneOf:
          - $ref: '#/components/schemas/JsonObject'
            description: '`null` for the entry''s own.'
          - type: 'null'
    EntryPage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Entry'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    EntryZone:
      type: string
      description: An IANA time zone. For rules that only a calendar file defined, it is a POSIX TZ string.
      examples:
      - Europe/Berlin
    EventData:
      oneOf:
      - $ref: '#/components/schemas/Now'
      - $ref: '#/components/schemas/TimelineEvent'
      description: 'The `data` of one event: a `Now` for the event `now`, and a `TimelineEvent` for `timeline`. Later releases may add more.'
    Expiry:
      type: object
      description: With both windows, the clock expires when the first of them ends.
      required:
      - idleSeconds
      - maxSeconds
      properties:
        idleSeconds:
          type:
          - integer
          - 'null'
          format: int64
          description: A sliding window, which each write to the offset and each touch restarts.
          examples:
          - 86400
        maxSeconds:
          type:
          - integer
          - 'null'
          format: int64
          description: A fixed window, counted from when it was set.
          examples:
          - 604800
    ExpiryInput:
      type: object
      description: One window or both. In a PATCH, a window that is left out is kept and a `null` one removed.
      properties:
        idleSeconds:
          type:
          - integer
          - 'null'
          format: int64
          description: A sliding window, which each write to the offset and each touch restarts.
          maximum: 3155760000
          minimum: 1
        maxSeconds:
          type:
          - integer
          - 'null'
          format: int64
          description: A fixed window, counted from this request.
          maximum: 3155760000
          minimum: 1
      additionalProperties: false
    Health:
      type: object
      required:
      - status
      properties:
        status:
          type: string
          examples:
          - ok
    HeldDate:
      type: object
      description: A date that had begun when the user went west, and which lasts until the next begins there.
      required:
      - date
      - startsAt
      properties:
        date:
          $ref: '#/components/schemas/CalendarDate'
        startsAt:
          $ref: '#/components/schemas/Instant'
      additionalProperties: false
    HistoryItem:
      type: object
      description: One write.
      required:
      - at
      - caller
      - reason
      - resource
      - action
      - before
      - after
      - version
      properties:
        at:
          $ref: '#/components/schemas/Instant'
          description: The real time of the write.
        caller:
          type:
          - string
          - 'null'
          description: |-
            An API key's name, `jwt:` and a token's subject, or `anonymous` on an open service. This and
            `reason` are `null` if the reader may not see them, or their user was erased.
          examples:
          - qa-suite
        reason:
          oneOf:
          - $ref: '#/components/schemas/Text'
          - type: 'null'
        resource:
          type: string
          description: The path under the user, such as `context` or `timelines/trial/entries/r1`; `user` for all of it.
          examples:
          - timelines/trial
        action:
          type: string
          description: |-
            `set`, `adjust`, `delete`, `correct`, `advance`, `touch`, `reset`, `shift`, `import`, `pause`,
            `resume`, `rollout`, `rezone`, `join` or `leave`. Later releases may add more.
          examples:
          - pause
        deliver:
          type: string
          description: |-
            On a move of a clock that a webhook was for: `after` or `step` if what it passed was sent, and `none`
            if not. Later releases may add more.
          examples:
          - step
        before:
          type:
          - object
          - 'null'
          description: |-
            The resource before; `null` if there was none. A timeline has `entryCount` for its entries, and
            an offset has its `reading`.
          additionalProperties: {}
          propertyNames:
            type: string
        after:
          type:
          - object
          - 'null'
          description: The same, after.
          additionalProperties: {}
          propertyNames:
            type: string
        version:
          type: integer
          format: int64
    HistoryPage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/OffsetChange'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    HourCycle:
      type: string
      description: As in `Intl.DateTimeFormat`.
      enum:
      - h11
      - h12
      - h23
      - h24
    ImportedTimeline:
      allOf:
      - $ref: '#/components/schemas/Timeline'
      - type: object
        required:
        - leftOut
        properties:
          leftOut:
            $ref: '#/components/schemas/LeftOut'
    Instant:
      type: string
      format: date-time
      description: RFC 3339 in UTC, with milliseconds.
      examples:
      - 2027-03-01T00:00:00.000Z
    JsonObject:
      type: object
      description: Any JSON object of yours, up to 8 KiB without white space and nested up to 32 deep.
      additionalProperties: {}
      propertyNames:
        type: string
    LeftOut:
      type: object
      description: What a file held that a timeline has no place for.
      required:
      - todos
      - alarms
      - cancelled
      - superseded
      - longDescriptions
      - other
      properties:
        todos:
          type: integer
          minimum: 0
        alarms:
          type: integer
          minimum: 0
        cancelled:
          type: integer
          description: |-
            Events with `STATUS:CANCELLED`, and series that end before they start. A cancelled
            occurrence becomes one of its entry's `exdates`.
          minimum: 0
        superseded:
          type: integer
          description: Copies of an event, and versions of it with a lower SEQUENCE or an earlier DTSTAMP.
          minimum: 0
        longDescriptions:
          type: integer
          description: Descriptions that would take an entry's `data` past its limit.
          minimum: 0
        other:
          type: integer
          description: Journals, free/busy times and unknown components.
          minimum: 0
        ends:
          type: integer
          description: Ends that were before their start.
          minimum: 0
        ruleParts:
          type: integer
          description: Parts of a rule that cannot apply, such as `COUNT=-1` or BYHOUR on a date, and rules that never match.
          minimum: 0
        longTitles:
          type: integer
          description: Titles that were cut at 1,024 characters.
          minimum: 0
        skipped:
          type: array
          items:
            $ref: '#/components/schemas/SkippedEvent'
          description: 'With `skipInvalid`: the events that could not be read.'
    Locale:
      type: string
      description: A BCP 47 language tag. A POSIX or Java spelling such as `ko_KR.UTF-8` is accepted and converted.
      examples:
      - ko-KR
    Name:
      type: string
      description: The name of something that all users share, such as a template.
      examples:
      - cbti
      pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
    Now:
      type: object
      required:
      - userId
      - now
      - epochMs
      - local
      - timeZone
      - locale
      - date
      - dayStartsAt
      - dayEndsAt
      - offsetMs
      - rate
      - realNow
      properties:
        userId:
          $ref: '#/components/schemas/UserId'
        now:
          $ref: '#/components/schemas/Instant'
          description: What the user's clock reads.
        epochMs:
          type: integer
          format: int64
          examples:
          - 1806343200000
        local:
          type: string
          description: |-
            The same instant, in RFC 3339 with the offset of the user's zone. It has no `format`, since
            generated clients would parse it into a type that loses the offset.
          examples:
          - 2027-03-30T03:00:00.000+09:00
        timeZone:
          $ref: '#/components/schemas/Zone'
        locale:
          oneOf:
          - $ref: '#/components/schemas/Locale'
          - type: 'null'
        date:
          $ref: '#/components/schemas/CalendarDate'
          description: The user's date, which rolls over at their `dayStart`.
        dateHeld:
          type: boolean
          description: There while `date` is ahead of the zone's calendar, because the user went west after it began.
        dayStartsAt:
          $ref: '#/components/schemas/Instant'
        dayEndsAt:
          $ref: '#/components/schemas/Instant'
          description: 'Exclusive: the start of the next day.'
        offsetMs:
          type: integer
          format: int64
          description: How far the user's clock is from real time at `realNow`.
          examples:
          - 2419200000
        rate:
          $ref: '#/components/schemas/Rate'
        realNow:
          $ref: '#/components/schemas/Instant'
    NowList:
      type: object
      required:
      - items
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Now'
    NowRequest:
      type: object
      required:
      - userIds
      properties:
        userIds:
          type: array
          items:
            $ref: '#/components/schemas/UserId'
          maxItems: 1000
      additionalProperties: false
      examples:
      - userIds:
        - demo
        - qa-1
    Offset:
      type: object
      description: At real time `t` the user's clock reads `t + offsetMs + (rate - 1) * (t - anchoredAt)`.
      required:
      - userId
      - offsetMs
      - rate
      - anchoredAt
      - expiry
      - expiresAt
      - version
      - updatedAt
      properties:
        userId:
          $ref: '#/components/schemas/UserId'
        offsetMs:
          type: integer
          format: int64
          examples:
          - 2419200000
        rate:
          $ref: '#/components/schemas/Rate'
        anchoredAt:
          oneOf:
          - $ref: '#/components/schemas/Instant'
            description: '`null` when nothing is stored.'
          - type: 'null'
        expiry:
          oneOf:
          - $ref: '#/components/schemas/Expiry'
          - type: 'null'
        expiresAt:
          oneOf:
          - $ref: '#/components/schemas/Instant'
            description: The real time at which the clock returns to real time; `null` for never.
          - type: 'null'
        version:
          type: integer
          format: int64
          description: 0 when nothing is stored or the clock has expired.
          examples:
          - 8
        updatedAt:
          oneOf:
          - $ref: '#/components/schemas/Instant'
          - type: 'null'
        clock:
          $ref: '#/components/schemas/Name'
          description: The shared clock that the user is on. Any write to this offset is then a write to every member's.
    OffsetChange:
      type: object
      description: One change of a user's clock.
      required:
      - at
      - action
      - caller
      - reason
      - from
      - to
      - rate
      - expiresAt
      - version
      properties:
        at:
          $ref: '#/components/schemas/Instant'
          description: The real time of the change.
        action:
          $ref: '#/components/schemas/Action'
        deliver:
          type: string
          description: As in the user's history.
          examples:
          - step
        caller:
          type:
          - string
          - 'null'
          description: As in the user's history.
          examples:
          - qa-suite
        reason:
          oneOf:
          - $ref: '#/components/schemas/Text'
          - type: 'null'
        from:
          $ref: '#/components/schemas/Instant'
          description: The clock's reading before.
        to:
          $ref: '#/components/schemas/Instant'
          description: The clock's reading after.
        rate:
          $ref: '#/components/schemas/Rate'
        expiresAt:
          oneOf:
          - $ref: '#/components/schemas/Instant'
          - type: 'null'
        version:
          type: integer
          format: int64
    OffsetInput:
      type: object
      description: Takes exactly one of `offsetMs` and `at`.
      properties:
        offsetMs:
          type:
          - integer
          - 'null'
          format: int64
          description: How far from real time the clock should be, at most 100 years.
          maximum: 3155760000000
          minimum: -3155760000000
        at:
          oneOf:
          - $ref: '#/components/schemas/When'
            description: What the clock should read.
          - type: 'null'
        rate:
          oneOf:
          - $ref: '#/components/schemas/Rate'
            description: 1 by default.
          - type: 'null'
        expiry:
          oneOf:
          - $ref: '#/components/schemas/ExpiryInput'
            description: Without it, the clock stays for good.
          - type: 'null'
        reason:
          oneOf:
          - $ref: '#/components/schemas/Text'
            description: Shown in the history.
          - type: 'null'
        anchoredAt:
          oneOf:
          - $ref: '#/components/schemas/Instant'
            description: As GET gave it. Sent back with its `offsetMs` and `rate`, it leaves the clock's reading as it is.
          - type: 'null'
        userId:
          type:
          - string
          - 'null'
          readOnly: true
        clock:
          type:
          - string
          - 'null'
          readOnly: true
        expiresAt:
          type:
          - string
          - 'null'
          readOnly: true
        version:
          type: integer
          format: int64
          readOnly: true
        updatedAt:
          type:
          - string
          - 'null'
          readOnly: true
      additionalProperties: false
      examples:
      - at: 2027-03-29T09:00
        expiry:
          idleSeconds: 86400
        rate: 0
    OffsetPage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Offset'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    OffsetPatch:
      type: object
      description: A merge patch of the speed or the expiry. The clock's reading stays where it is.
      properties:
        rate:
          oneOf:
          - $ref: '#/components/schemas/Rate'
          - type: 'null'
        expiry:
          oneOf:
          - $ref: '#/components/schemas/ExpiryInput'
          - type: 'null'
        reason:
          oneOf:
          - $ref: '#/components/schemas/Text'
            description: Shown in the history.
          - type: 'null'
      additionalProperties: false
      examples:
      - rate: 0
    Order:
      type: string
      enum:
      - asc
      - desc
    OverrideInput:
      type: object
      description: Moves or changes one occurrence. What is left out stays as the series has it.
      required:
      - recurrenceId
      properties:
        recurrenceId:
          $ref: '#/components/schemas/When'
          description: Where the series puts the occurrence. A date takes the entry's time of day.
        at:
          oneOf:
          - $ref: '#/components/schemas/Bound'
          - type: 'null'
        until:
          oneOf:
          - $ref: '#/components/schemas/Bound'
          - type: 'null'
        allDay:
          type:
          - boolean
          - 'null'
        timeZone:
          oneOf:
          - $ref: '#/components/schemas/EntryZone'
            description: Where its dates are if it lasts all day; the entry's zone by default.
          - type: 'null'
        title:
          oneOf:
          - $ref: '#/components/schemas/Text'
          - type: 'null'
        data:
          oneOf:
          - $ref: '#/components/schemas/JsonObject'
          - type: 'null'
      additionalProperties: false
    Pause:
      type: object
      description: Dates that do not count as programme days. Both ends are included.
      required:
      - from
      - through
      properties:
        from:
          $ref: '#/components/schemas/CalendarDate'
        through:
          oneOf:
          - $ref: '#/components/schemas/CalendarDate'
            description: '`null` until the programme is resumed.'
          - type: 'null'
      additionalProperties: false
    PauseInput:
      type: object
      properties:
        from:
          oneOf:
          - $ref: '#/components/schemas/UserDate'
            description: 'The first paused date: tomorrow by default, since today has begun and counts.'
          - type: 'null'
      additionalProperties: false
      examples:
      - from: today
    Problem:
      type: object
      description: An error, as RFC 9457 describes.
      required:
      - type
      - title
      - status
      - code
      - detail
      properties:
        type:
          type: string
          examples:
          - about:blank
        title:
          type: string
          examples:
          - Unprocessable Entity
        status:
          type: integer
          format: int32
          examples:
          - 422
          minimum: 0
        code:
          type: string
          description: A `ProblemCode`. Later releases may add more, so a client must take any string.
          examples:
          - invalid_value
        detail:
          type: string
          description: What went wrong and what would be accepted, for people.
          examples:
          - 'timeZone: `Seoul` is not an IANA time zone name; did you mean Asia/Seoul?'
        field:
          type: string
          description: The field, parameter or header at fault.
          examples:
          - timeZone
        delivery:
          $ref: '#/components/schemas/Delivery'
          description: 'With `delivery_failed`: the row that the advance stopped at, if it stopped at one.'
    ProblemCode:
      type: string
      description: What went wrong, for programs. Codes never change; later releases may add more.
      enum:
      - unreadable_body
      - invalid_path
      - invalid_query
      - invalid_header
      - unauthenticated
      - forbidden
      - travel_not_allowed
      - not_found
      - route_not_found
      - method_not_allowed
      - request_timeout
      - precondition_failed
      - body_too_large
      - invalid_value
      - idempotency_key_reused
      - rate_limited
      - internal
      - unavailable
      - overloaded
      - conflict
      - clock_moved
      - delivery_failed
    ProgrammeDay:
      type: object
      required:
      - dayIndex
      - status
      - remainingDays
      - date
      - dayStartsAt
      - dayEndsAt
      - lastDate
      - endsAt
      properties:
        dayIndex:
          type: integer
          format: int64
          description: 1 on `startDate` and 0 before it. It holds during a pause and counts on after the end.
          examples:
          - 29
        status:
          $ref: '#/components/schemas/ProgrammeStatus'
        remainingDays:
          type:
          - integer
          - 'null'
          format: int64
          description: The programme days after this one; `null` when the timeline has no `days`.
          examples:
          - 1
        date:
          $ref: '#/components/schemas/CalendarDate'
        dayStartsAt:
          $ref: '#/components/schemas/Instant'
        dayEndsAt:
          $ref: '#/components/schemas/Instant'
        lastDate:
          oneOf:
          - $ref: '#/components/schemas/CalendarDate'
            description: The date of the last programme day; `null` when the timeline has no `days`, or an open pause comes first.
          - type: 'null'
        endsAt:
          oneOf:
          - $ref: '#/components/schemas/Instant'
            description: When `status` becomes `ended`, or became so; `null` when `lastDate` is.
          - type: 'null'
    ProgrammeStatus:
      type: string
      enum:
      - upcoming
      - active
      - paused
      - ended
    Rate:
      type: number
      format: double
      description: 'How fast the clock runs: 1 is real speed and 0 is frozen.'
      examples:
      - 1
      maximum: 86400
      minimum: 0
    ReachedEntry:
      allOf:
      - $ref: '#/components/schemas/Entry'
      - type: object
        required:
        - refType
        - userId
        properties:
          refType:
            $ref: '#/components/schemas/RefType'
          userId:
            $ref: '#/components/schemas/UserId'
          shifted:
            type: boolean
            description: There if the user's clock is off real time.
      description: The item as `due` gives it, with its user.
    Readiness:
      type: object
      required:
      - status
      - postgres
      - redis
      - cacheTrusted
      - tzdb
      - version
      properties:
        status:
          type: string
          examples:
          - ok
        postgres:
          type: string
          examples:
          - up
        redis:
          type: string
          description: '`up`, `down`, or `off` when the service runs uncached.'
          examples:
          - up
        redisProblem:
          type: string
          description: Why Redis is `down`, such as a command that it refuses.
        clockProblem:
          type: string
          description: There while the system's clock is too far from Postgres's, which the instance then goes by.
        cacheTrusted:
          type: boolean
          description: Whether this instance is serving hits.
        tzdb:
          type: string
          description: The release of the IANA time zone database inside the binary.
          examples:
          - 2026f
        version:
          type: string
          examples:
          - 0.3.0
    RecurrenceRule:
      type: string
      description: An RFC 5545 recurrence rule, which repeats at most once a minute. It may have RFC 7529's `RSCALE=GREGORIAN` and `SKIP`.
      examples:
      - FREQ=DAILY;COUNT=42
    RefType:
      type: string
      description: The name of one of a user's timelines.
      examples:
      - trial
      pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
    ResumeInput:
      type: object
      properties:
        'on':
          oneOf:
          - $ref: '#/components/schemas/UserDate'
            description: The first date that counts again; today by default.
          - type: 'null'
        keepLater:
          type:
          - boolean
          - 'null'
          description: '`true` leaves an open pause that starts after that date. By default it is called off.'
      additionalProperties: false
      examples:
      - 'on': tomorrow
    Retried:
      type: object
      required:
      - deliveries
      properties:
        deliveries:
          type: integer
          description: How many are being sent again.
          minimum: 0
    RetryInput:
      type: object
      properties:
        since:
          oneOf:
          - $ref: '#/components/schemas/Bound'
            description: Only what was reached from this real time on. A wall time is read in UTC, and `now` is real time.
          - type: 'null'
        userId:
          oneOf:
          - $ref: '#/components/schemas/UserId'
            description: Only this user's.
          - type: 'null'
      additionalProperties: false
      examples:
      - since: 2027-03-01T00:00:00Z
    Right:
      type: object
      required:
      - allowed
      properties:
        allowed:
          type: boolean
        detail:
          type: string
          description: Why not, as the 403 would say it.
          examples:
          - this needs an API key with the role `travel`
    Rights:
      type: object
      required:
      - writeContext
      - write
      - travel
      - writeAll
      - admin
      properties:
        writeContext:
          $ref: '#/components/schemas/Right'
          description: Write their context.
        write:
          $ref: '#/components/schemas/Right'
          description: Write their timelines, correct their zone, and replace or erase them.
        travel:
          $ref: '#/components/schemas/Right'
          description: Write their offset.
        writeAll:
          $ref: '#/components/schemas/Right'
          description: Write any other user's timelines, and templates.
        admin:
          $ref: '#/components/schemas/Right'
          description: Manage webhooks, and retry deliveries.
    Rollout:
      type: object
      description: How far the latest rollout of a template has come.
      required:
      - version
      - edition
      - done
      - remaining
      properties:
        version:
          type: integer
          format: int64
          examples:
          - 12
        edition:
          type: integer
          format: int64
          description: Which of the template's versions that is, counted from 1.
          examples:
          - 2
        done:
          type: integer
          format: int64
          description: The timelines that are on this version.
        remaining:
          type: integer
          format: int64
          description: The timelines still to be looked at; 0 when the rollout has ended. In a dry run, those that it would move.
        users:
          type: string
          description: There if it is confined to these users. Only their timelines are counted.
          examples:
          - qa-*
        dryRun:
          type: boolean
          description: There if nothing was started.
    RolloutInput:
      type: object
      properties:
        users:
          oneOf:
          - $ref: '#/components/schemas/Text'
            description: Confines it to these users, as comma-separated patterns in which `*` is any text and `?` any character.
          - type: 'null'
        dryRun:
          type:
          - boolean
          - 'null'
          description: Changes nothing, and gives as `remaining` how many timelines it would move.
      additionalProperties: false
      examples:
      - dryRun: true
        users: qa-*
    ScheduleItem:
      type: object
      description: Something that happens on programme days, at a time on the user's own wall clock.
      required:
      - id
      properties:
        id:
          $ref: '#/components/schemas/EntryId'
        day:
          type: integer
          format: int64
        fromEnd:
          type: integer
          format: int64
        time:
          $ref: '#/components/schemas/TimeOfDay'
        follows:
          type: string
          examples:
          - wake+2h
        randomWithin:
          $ref: '#/components/schemas/Duration'
        everyDays:
          type: integer
          format: int64
        everyMonths:
          type: integer
          format: int64
        lastDay:
          type: integer
          format: int64
        weekdays:
          type: array
          items:
            $ref: '#/components/schemas/Weekday'
        openDays:
          type: integer
          format: int64
        openFor:
          $ref: '#/components/schemas/Duration'
        openUntil:
          $ref: '#/components/schemas/TimeOfDay'
        title:
          $ref: '#/components/schemas/Text'
        data:
          $ref: '#/components/schemas/JsonObject'
    ScheduleItemInput:
      type: object
      required:
      - id
      properties:
        id:
          $ref: '#/components/schemas/EntryId'
          description: Unique among the timeline's entries and items.
        day:
          type:
          - integer
          - 'null'
          format: int64
          description: Its first programme day; 1 by default. It may lie past the timeline's `days`.
          maximum: 36525
          minimum: 1
        fromEnd:
          type:
          - integer
          - 'null'
          format: int64
          description: |-
            In place of `day`: 0 is the last programme day, -3 is three days before it, and 1 is the day after. It needs
            `days`, and moves with it.
          maximum: 36525
          minimum: -36525
        time:
          oneOf:
          - $ref: '#/components/schemas/TimeOfDay'
            description: The user's `dayStart` by default. A time before that is on the next morning.
          - type: 'null'
        follows:
          type:
          - string
          - 'null'
          description: |-
            The name of one of the user's `times`, with up to 12 hours on the wall clock after or before it. The
            item moves to the coming of that wall time which is nearest its own `time`. For a user with no such
            name, it stays at `time`.
          examples:
          - wake
          - wake+2h
          - bed-90m
        randomWithin:
          oneOf:
          - $ref: '#/components/schemas/Duration'
            description: Puts it later by less than this, up to 12 hours, as drawn from the timeline's `seed`, its id and the day.
          - type: 'null'
        everyDays:
          type:
          - integer
          - 'null'
          format: int64
          description: It repeats after this many programme days. With neither this nor `everyMonths`, it happens once.
          maximum: 36525
          minimum: 1
        everyMonths:
          type:
          - integer
          - 'null'
          format: int64
          description: |-
            In place of `everyDays`: it repeats on the same day of the month as it first came, or on the last of a shorter
            month. A pause skips the repeats within it. Unless it has a window, its `until` is when the next one is due.
          maximum: 1200
          minimum: 1
        lastDay:
          type:
          - integer
          - 'null'
          format: int64
          description: |-
            The last day on which it may repeat: the timeline's `days` by default, or never if there are none or
            `fromEnd` is above 0.
          maximum: 36525
          minimum: 1
        weekdays:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Weekday'
          description: It repeats only on dates that are one of these.
          maxItems: 7
          minItems: 1
        openDays:
          type:
          - integer
          - 'null'
          format: int64
          description: 'A window: puts `until` at the end of this many programme days, its own included.'
          maximum: 36525
          minimum: 1
        openFor:
          oneOf:
          - $ref: '#/components/schemas/Duration'
            description: 'A window: puts `until` exactly this long after the planned instant, up to 7 days.'
          - type: 'null'
        openUntil:
          oneOf:
          - $ref: '#/components/schemas/TimeOfDay'
            description: 'A window: puts `until` at the first coming of this wall time after the item''s own `time`.'
          - type: 'null'
        title:
          oneOf:
          - $ref: '#/components/schemas/Text'
          - type: 'null'
        data:
          oneOf:
          - $ref: '#/components/schemas/JsonObject'
          - type: 'null'
      additionalProperties: false
      examples:
      - day: 1
        everyDays: 7
        id: lesson
        lastDay: 36
        time: 09:00
    SharedClock:
      type: object
      required:
      - name
      - userIds
      - version
      - updatedAt
      properties:
        name:
          $ref: '#/components/schemas/Name'
        userIds:
          type: array
          items:
            $ref: '#/components/schemas/UserId'
          description: Erasing a member takes them out, which can leave only one.
        version:
          type: integer
          format: int64
        updatedAt:
          $ref: '#/components/schemas/Instant'
    SharedClockInput:
      type: object
      required:
      - userIds
      properties:
        userIds:
          type: array
          items:
            $ref: '#/components/schemas/UserId'
          description: A new clock takes the first one's offset.
          maxItems: 100
          minItems: 2
        name:
          type:
          - string
          - 'null'
          readOnly: true
        version:
          type: integer
          format: int64
          readOnly: true
        updatedAt:
          type:
          - string
          - 'null'
          readOnly: true
      additionalProperties: false
      examples:
      - userIds:
        - qa-patient
        - qa-carer
    SharedClockPage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/SharedClock'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    ShiftInput:
      type: object
      required:
      - by
      properties:
        by:
          $ref: '#/components/schemas/Duration'
      additionalProperties: false
      examples:
      - by: PT10M
    SkippedEvent:
      type: object
      required:
      - uid
      - title
      - reason
      properties:
        uid:
          $ref: '#/components/schemas/EntryId'
        title:
          type:
          - string
          - 'null'
        reason:
          type: string
    Template:
      type: object
      description: One version of a template.
      required:
      - name
      - title
      - days
      - version
      - edition
      - updatedAt
      - schedule
      properties:
        name:
          $ref: '#/components/schemas/Name'
        title:
          oneOf:
          - $ref: '#/components/schemas/Text'
            description: The default `title` of an enrolled timeline.
          - type: 'null'
        days:
          type:
          - integer
          - 'null'
          format: int64
          description: The default `days` of an enrolled timeline.
          examples:
          - 42
        version:
          type: integer
          format: int64
          examples:
          - 12
        edition:
          type: integer
          format: int64
          description: Which of the template's versions this is, counted from 1.
          examples:
          - 2
        updatedAt:
          $ref: '#/components/schemas/Instant'
        schedule:
          type: array
          items:
            $ref: '#/components/schemas/ScheduleItem'
    TemplateEdition:
      allOf:
      - $ref: '#/components/schemas/TemplateSummary'
      - type: object
        required:
        - users
        properties:
          users:
            type: integer
            format: int64
            description: Those who have it as the last of their `templateVersions`, also if their programme has ended.
      description: One version of a template, and how many are on it.
    TemplateEditionPage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/TemplateEdition'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    TemplateInput:
      type: object
      properties:
        title:
          oneOf:
          - $ref: '#/components/schemas/Text'
          - type: 'null'
        days:
          type:
          - integer
          - 'null'
          format: int64
          maximum: 36525
          minimum: 1
        schedule:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ScheduleItemInput'
          maxItems: 500
        name:
          type:
          - string
          - 'null'
          readOnly: true
        version:
          type: integer
          format: int64
          readOnly: true
        edition:
          type: integer
          format: int64
          readOnly: true
        updatedAt:
          type:
          - string
          - 'null'
          readOnly: true
      additionalProperties: false
      examples:
      - days: 42
        schedule:
        - everyDays: 1
          id: diary
          time: 07:30
        title: Sleep
    TemplatePage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/TemplateSummary'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    TemplateSummary:
      type: object
      description: One version of a template, without its schedule.
      required:
      - name
      - title
      - days
      - version
      - edition
      - updatedAt
      properties:
        name:
          $ref: '#/components/schemas/Name'
        title:
          oneOf:
          - $ref: '#/components/schemas/Text'
          - type: 'null'
        days:
          type:
          - integer
          - 'null'
          format: int64
        version:
          type: integer
          format: int64
        edition:
          type: integer
          format: int64
          description: Which of the template's versions this is, counted from 1.
        updatedAt:
          $ref: '#/components/schemas/Instant'
          description: When this version was stored.
    TemplateUser:
      allOf:
      - $ref: '#/components/schemas/ProgrammeDay'
      - type: object
        required:
        - userId
        - refType
        - version
        - edition
        properties:
          userId:
            $ref: '#/components/schemas/UserId'
          refType:
            $ref: '#/components/schemas/RefType'
            description: The timeline that is enrolled. A user with several has an item for each.
          version:
            type: integer
            format: int64
            description: The version of the template that it follows, or after a rollout will follow from its next day.
            examples:
            - 12
          edition:
            type: integer
            format: int64
            description: Which of the template's versions that is, counted from 1.
            examples:
            - 2
      description: Where one user is in a template's programme.
    TemplateUserPage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/TemplateUser'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    TemplateVersion:
      type: object
      description: A timeline follows `version` from `fromDay` until the next one's.
      required:
      - fromDay
      - version
      properties:
        fromDay:
          type: integer
          format: int64
          examples:
          - 1
        version:
          type: integer
          format: int64
          examples:
          - 12
        edition:
          type: integer
          format: int64
          description: |-
            Which of the template's versions that is, counted from 1. A request's is ignored. It is absent in a timeline
            that has not had a PUT or a PATCH since 0.3.0.
          examples:
          - 2
    Text:
      type: string
      description: Free text of at most 1,024 characters.
      maxLength: 1024
    TimeOfDay:
      type: string
      description: A wall time on the 24-hour clock; seconds are optional.
      examples:
      - 04:00
    Timeline:
      allOf:
      - $ref: '#/components/schemas/TimelineHead'
      - type: object
        required:
        - entries
        properties:
          entries:
            type: array
            items:
              $ref: '#/components/schemas/Entry'
            description: Sorted by `at`, and then by `id` bytewise.
    TimelineEvent:
      type: object
      description: The data of a `timeline` event.
      required:
      - refType
      - version
      properties:
        refType:
          $ref: '#/components/schemas/RefType'
        version:
          type: integer
          format: int64
          description: 0 when the timeline was deleted.
    TimelineHead:
      type: object
      description: All of a timeline but its entries.
      required:
      - userId
      - refType
      - title
      - timeZone
      - startDate
      - days
      - pauses
      - version
      - updatedAt
      properties:
        userId:
          $ref: '#/components/schemas/UserId'
        refType:
          $ref: '#/components/schemas/RefType'
        title:
          oneOf:
          - $ref: '#/components/schemas/Text'
          - type: 'null'
        timeZone:
          oneOf:
          - $ref: '#/components/schemas/Zone'
            description: Where wall times of its entries are read; `null` when nothing is stored.
          - type: 'null'
        startDate:
          oneOf:
          - $ref: '#/components/schemas/CalendarDate'
            description: Day 1 of the programme.
          - type: 'null'
        days:
          type:
          - integer
          - 'null'
          format: int64
          description: How many days the programme lasts.
          examples:
          - 30
        pauses:
          type: array
          items:
            $ref: '#/components/schemas/Pause'
        metadata:
          $ref: '#/components/schemas/JsonObject'
        seed:
          $ref: '#/components/schemas/Text'
          description: What `randomWithin` draws from; the user's id by default.
        template:
          $ref: '#/components/schemas/Name'
          description: The template that the user is enrolled on.
        templateVersions:
          type: array
          items:
            $ref: '#/components/schemas/TemplateVersion'
          description: Which version of it each programme day follows, in order.
        version:
          type: integer
          format: int64
          description: 0 when nothing is stored.
          examples:
          - 9
        updatedAt:
          oneOf:
          - $ref: '#/components/schemas/Instant'
          - type: 'null'
        schedule:
          type: array
          items:
            $ref: '#/components/schemas/ScheduleItem'
          description: |-
            The timeline's own items, each of which replaces the template's with its id. The list of
            timelines leaves them out.
    TimelineInput:
      type: object
      description: |-
        PUT gives what is left out its default. PATCH keeps it, merges `metadata`, returns a `null`
        field to its default, and takes no `entries`.
      properties:
        title:
          oneOf:
          - $ref: '#/components/schemas/Text'
            description: The template's by default.
          - type: 'null'
        timeZone:
          oneOf:
          - $ref: '#/components/schemas/Zone'
            description: The user's zone by default.
          - type: 'null'
        startDate:
          oneOf:
          - $ref: '#/components/schemas/UserDate'
          - type: 'null'
        days:
          type:
          - integer
          - 'null'
          format: int64
          description: The template's by default.
          maximum: 36525
          minimum: 1
        pauses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Pause'
          maxItems: 366
        metadata:
          oneOf:
          - $ref: '#/components/schemas/JsonObject'
          - type: 'null'
        seed:
          oneOf:
          - $ref: '#/components/schemas/Text'
            description: What `randomWithin` draws from; the user's id by default.
          - type: 'null'
        template:
          oneOf:
          - $ref: '#/components/schemas/Name'
            description: Enrols the user on this template's current version, unless they are enrolled on it already.
          - type: 'null'
        schedule:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ScheduleItemInput'
          maxItems: 500
        entries:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/EntryInput'
          maxItems: 20000
        refType:
          oneOf:
          - $ref: '#/components/schemas/RefType'
            description: Required in a whole user, and ignored elsewhere.
          - type: 'null'
        templateVersions:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/TemplateVersion'
          description: Kept in a whole user, and ignored elsewhere.
        userId:
          type:
          - string
          - 'null'
          readOnly: true
        entryCount:
          type: integer
          format: int64
          readOnly: true
        hasSchedule:
          type: boolean
          readOnly: true
        leftOut:
          type: object
        version:
          type: integer
          format: int64
          readOnly: true
        updatedAt:
          type:
          - string
          - 'null'
          readOnly: true
      additionalProperties: false
      examples:
      - days: 30
        schedule:
        - everyDays: 1
          id: diary
          time: 07:30
        startDate: 2027-03-01
        timeZone: America/New_York
        title: Trial
    TimelinePage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/TimelineSummary'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    TimelineSummary:
      allOf:
      - $ref: '#/components/schemas/TimelineHead'
      - type: object
        required:
        - entryCount
        properties:
          entryCount:
            type: integer
            format: int64
            examples:
            - 1
          hasSchedule:
            type: boolean
            description: There if the timeline has a template or schedule items of its own.
    Times:
      type: object
      description: Up to 16 of the user's own times of day. A name is 1 to 64 of `a-z`, `0-9` and `_`.
      additionalProperties:
        $ref: '#/components/schemas/TimeOfDay'
      propertyNames:
        type: string
        examples:
        - bed: 23:00
          wake: 06:30
    TimesInput:
      type: object
      description: Up to 16 of the user's own times of day, for schedule items to follow. A name is 1 to 64 of `a-z`, `0-9` and `_`, and a `null` removes it.
      additionalProperties:
        type:
        - string
        - 'null'
      examples:
      - wake: 06:30
    User:
      allOf:
      - $ref: '#/components/schemas/UserHead'
      - type: object
        required:
        - timelines
        properties:
          timelines:
            type: array
            items:
              $ref: '#/components/schemas/Timeline'
    UserDate:
      anyOf:
      - $ref: '#/components/schemas/CalendarDate'
      - type: string
        enum:
        - today
        - tomorrow
      - $ref: '#/components/schemas/Instant'
      description: A date; `today` or `tomorrow`, by the user's clock; or an instant, for the user's date at it.
    UserHead:
      type: object
      description: All of a user but their timelines.
      required:
      - userId
      - context
      - offset
      properties:
        userId:
          $ref: '#/components/schemas/UserId'
        context:
          oneOf:
          - $ref: '#/components/schemas/Context'
          - type: 'null'
        offset:
          $ref: '#/components/schemas/Offset'
        heldDate:
          $ref: '#/components/schemas/HeldDate'
        zoneChanges:
          type: array
          items:
            $ref: '#/components/schemas/EarlierZone'
          description: The user's earlier zones, day starts and times, oldest first, which place their schedules' past.
    UserHistoryPage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/HistoryItem'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    UserId:
      type: string
      description: 'Your own id for a user: 1 to 256 bytes with no control characters, case-sensitive.'
      examples:
      - qa-1
      maxLength: 256
      minLength: 1
    UserInput:
      type: object
      description: What is left out is deleted.
      properties:
        context:
          oneOf:
          - $ref: '#/components/schemas/ContextInput'
          - type: 'null'
        offset:
          oneOf:
          - $ref: '#/components/schemas/OffsetInput'
            description: One that is off real time needs the right to move this user's clock.
          - type: 'null'
        heldDate:
          oneOf:
          - $ref: '#/components/schemas/HeldDate'
          - type: 'null'
        zoneChanges:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/EarlierZone'
          maxItems: 128
        timelines:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/TimelineInput'
          maxItems: 256
        userId:
          type:
          - string
          - 'null'
          readOnly: true
      additionalProperties: false
      examples:
      - context:
          timeZone: Asia/Seoul
        timelines:
        - days: 30
          refType: trial
          startDate: today
    UserPage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/UserSummary'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    UserSummary:
      type: object
      required:
      - userId
      properties:
        userId:
          $ref: '#/components/schemas/UserId'
    UserWebhook:
      type: object
      required:
      - name
      - timelines
      - disabled
      properties:
        name:
          $ref: '#/components/schemas/Name'
        timelines:
          type: array
          items:
            $ref: '#/components/schemas/RefType'
          description: Those of the user's timelines that it gets.
        disabled:
          type: boolean
          description: The receiver answered 410. Nothing is sent until the next PUT.
    UserWebhooks:
      type: object
      description: The webhooks that get one user's occurrences.
      required:
      - items
      - others
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/UserWebhook'
          description: By name.
        others:
          type: integer
          description: How many more there are, which leave this user out.
          minimum: 0
    UserZones:
      type: object
      required:
      - present
      - earlier
      properties:
        present:
          $ref: '#/components/schemas/ZoneOffsets'
          description: With its offsets for a little over 100 years either side of real time.
        earlier:
          type: array
          items:
            $ref: '#/components/schemas/ZoneOffsets'
          description: |-
            Those that the user has left, oldest first, each with its offsets while they had it. They are
            forgotten when the clock moves back.
    UtcOffset:
      type: object
      required:
      - from
      - seconds
      properties:
        from:
          $ref: '#/components/schemas/Instant'
        seconds:
          type: integer
          format: int32
          description: East of UTC.
          examples:
          - 32400
    VersionedEntry:
      allOf:
      - $ref: '#/components/schemas/Entry'
      - type: object
        required:
        - version
        - updatedAt
        properties:
          version:
            type: integer
            format: int64
          updatedAt:
            $ref: '#/components/schemas/Instant'
      description: An entry, with the version of its timeline.
    Webhook:
      type: object
      required:
      - name
      - url
      - users
      - timelines
      - maxLateSeconds
      - disabled
      - version
      - updatedAt
      properties:
        name:
          $ref: '#/components/schemas/Name'
        url:
          type: string
          examples:
          - https://app.example.com/hooks/time
        users:
          type: string
          description: Comma-separated patterns, in which `*` is any text and `?` any character.
          examples:
          - '*'
        exceptUsers:
          type: string
          description: Patterns of the users who are left out.
          examples:
          - qa-*
        timelines:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/RefType'
          description: '`null` for all.'
        maxLateSeconds:
          type: integer
          format: int64
          examples:
          - 86400
        concurrency:
          type: integer
          format: int64
          description: How many calls each instance may have in flight; 64 if it is left out.
          examples:
          - 512
        headerNames:
          type: array
          items:
            type: string
          description: The names of its `headers`, in lower case. Their values are never shown.
        disabled:
          type: boolean
          description: The receiver answered 410. Nothing is sent until the next PUT.
        version:
          type: integer
          format: int64
        updatedAt:
          $ref: '#/components/schemas/Instant'
    WebhookEvent:
      type: object
      description: The body of a delivery.
      required:
      - type
      - timestamp
      - data
      properties:
        type:
          type: string
          description: Later releases may add more types.
          examples:
          - entry.due
        timestamp:
          $ref: '#/components/schemas/Instant'
          description: The real time at which the user's clock reached the occurrence.
        data:
          $ref: '#/components/schemas/ReachedEntry'
    WebhookHealth:
      type: object
      description: A webhook's state on all instances together. Each count stops at a million.
      required:
      - pending
      - oldestPendingSeconds
      - last24Hours
      - lastSuccessAt
      - lastErrorAt
      - lastError
      - backingOff
      - disabled
      properties:
        pending:
          type: integer
          format: int64
          description: How many deliveries wait for a first attempt or a retry.
        oldestPendingSeconds:
          type:
          - integer
          - 'null'
          format: int64
          description: How long ago the oldest of them was reached.
        last24Hours:
          type: array
          items:
            $ref: '#/components/schemas/DeliveryCount'
          description: What became of the deliveries that were reached in the last 24 hours.
        lastSuccessAt:
          oneOf:
          - $ref: '#/components/schemas/Instant'
            description: The real time of the last attempt that got a 2xx.
          - type: 'null'
        lastErrorAt:
          oneOf:
          - $ref: '#/components/schemas/Instant'
            description: The real time of the last attempt that did not.
          - type: 'null'
        lastError:
          type:
          - string
          - 'null'
          examples:
          - the receiver answered 503
        backingOff:
          type: boolean
          description: An instance takes the receiver to be down, and sends it only probes.
        disabled:
          type: boolean
          description: The receiver answered 410. Nothing is sent until the next PUT.
    WebhookInput:
      type: object
      required:
      - url
      properties:
        url:
          $ref: '#/components/schemas/Text'
          description: Its host must be in `TIMEMACHINE_WEBHOOK_HOSTS`. Redirects are not followed.
        users:
          oneOf:
          - $ref: '#/components/schemas/Text'
            description: Comma-separated patterns, in which `*` is any text and `?` any character; `*` by default.
          - type: 'null'
        exceptUsers:
          oneOf:
          - $ref: '#/components/schemas/Text'
            description: The same, for users to leave out.
          - type: 'null'
        timelines:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/RefType'
          description: All by default.
          maxItems: 256
          minItems: 1
        maxLateSeconds:
          type:
          - integer
          - 'null'
          format: int64
          description: How long after it was reached, in real time, an occurrence is still sent; a day by default.
          maximum: 604800
          minimum: 1
        concurrency:
          type:
          - integer
          - 'null'
          format: int64
          description: How many calls each instance may have in flight, first attempts and retries together; 64 by default.
          maximum: 1024
          minimum: 1
        headers:
          type:
          - object
          - 'null'
          description: Up to 16 that go with every call. They are kept when this is left out, and `{}` removes them.
          additionalProperties:
            type: string
          propertyNames:
            type: string
        secret:
          oneOf:
          - $ref: '#/components/schemas/WebhookSecret'
            description: Kept, or made, when left out. After a change the old one signs too for a day.
          - type: 'null'
        name:
          type:
          - string
          - 'null'
          readOnly: true
        headerNames:
          type:
          - array
          - 'null'
          items:
            type: string
            readOnly: true
        disabled:
          type: boolean
          readOnly: true
        version:
          type: integer
          format: int64
          readOnly: true
        updatedAt:
          type:
          - string
          - 'null'
          readOnly: true
      additionalProperties: false
      examples:
      - timelines:
        - trial
        url: http://localhost:3000/hooks/time
    WebhookPage:
      type: object
      required:
      - items
      - nextCursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Webhook'
        nextCursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same other parameters; `null` on the last page.
    WebhookSecret:
      type: string
      description: '`whsec_` and then 24 to 64 bytes in base64.'
      examples:
      - whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw
    WebhookWithSecret:
      allOf:
      - $ref: '#/components/schemas/Webhook'
      - type: object
        required:
        - secret
        properties:
          secret:
            $ref: '#/components/schemas/WebhookSecret'
    WeekStart:
      type: string
      enum:
      - monday
      - tuesday
      - wednesday
      - thursday
      - friday
      - saturday
      - sunday
    Weekday:
      type: string
      description: A day of the week.
      enum:
      - monday
      - tuesday
      - wednesday
      - thursday
      - friday
      - saturday
      - sunday
    When:
      type: string
      description: |-
        An RFC 3339 instant, or a wall time or date with no offset, which is read in the zone that
        applies: the timeline's for its entries, else the user's, else UTC.
      examples:
      - 2027-03-29T09:00:00+09:00
      - 2027-03-29 09:00
    Zone:
      type: string
      description: An IANA time zone, in any letter case. A Windows name is stored as its IANA zone.
      examples:
      - Asia/Seoul
    ZoneOffsets:
      type: object
      required:
      - timeZone
      - offsets
      - until
      properties:
        timeZone:
          $ref: '#/components/schemas/Zone'
        offsets:
          type: array
          items:
            $ref: '#/components/schemas/UtcOffset'
          description: In order. Each holds until the next.
        until:
          $ref: '#/components/schemas/Instant'
          description: Where the last one ends. For an earlier zone, that is what the user's clock read as they left it.
  responses:
    BadRequest:
      description: The body is unreadable, or the path, the query or a header is bad
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: invalid_query
            detail: 'limit: expected a whole number from 1 to 1000'
            field: limit
            status: 400
            title: Bad Request
            type: about:blank
    BodyTooLarge:
      description: The body is over its limit
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: body_too_large
            detail: the limit for this body is 64 KiB
            status: 413
            title: Payload Too Large
            type: about:blank
    Conflict:
      description: Something else stands in the way, and `detail` says what
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: conflict
            detail: '`qa-carer` is already on the clock `ward`'
            status: 409
            title: Conflict
            type: about:blank
    DeliveryFailed:
      description: A step was not delivered; `detail` says which and why
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: delivery_failed
            detail: '`tips` of `trial` was not delivered to `app`: the receiver answered 500'
            status: 424
            title: Failed Dependency
            type: about:blank
    Forbidden:
      description: The caller may not do this, or this user's clock may not move
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: forbidden
            detail: this needs an API key with the role `travel`
            status: 403
            title: Forbidden
            type: about:blank
    Internal:
      description: The service failed
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: internal
            detail: the service failed; its log has the cause under this X-Request-Id
            status: 500
            title: Internal Server Error
            type: about:blank
    InvalidValue:
      description: A value is bad or past a limit, or a field is unknown
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: invalid_value
            detail: 'timeZone: `Seoul` is not an IANA time zone name; did you mean Asia/Seoul?'
            field: timeZone
            status: 422
            title: Unprocessable Entity
            type: about:blank
    PreconditionFailed:
      description: '`If-Match` is not the current version'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: precondition_failed
            detail: the current version is 8
            status: 412
            title: Precondition Failed
            type: about:blank
    RateLimited:
      description: Over the rate limit, or the caller's share of the instance; see `Retry-After`
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: rate_limited
            detail: the limit is 600 writes a minute for each caller and user
            status: 429
            title: Too Many Requests
            type: about:blank
    RequestTimeout:
      description: The body took too long to arrive
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: request_timeout
            detail: the body did not arrive in time
            status: 408
            title: Request Timeout
            type: about:blank
    Unauthenticated:
      description: The credential is missing or not valid
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: unauthenticated
            detail: the token has expired
            status: 401
            title: Unauthorized
            type: about:blank
    Unavailable:
      description: Postgres is unreachable or read-only, or the service is overloaded; see `Retry-After`
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            code: unavailable
            detail: the database cannot be reached; try again shortly
            status: 503
            title: Service Unavailable
            type: about:blank
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: An API key or a JWT. A service that has neither set up is open.
tags:
- name: Now
  description: What time it is for a user
- name: Context
  description: A user's zone, locale and day start
- name: Offset
  description: A user's virtual clock
- name: Clocks
  description: Several users on one clock
- name: Timelines
  description: Programmes and calendars, whole
- name: Entries
  description: Spans of timelines, and single entries
- name: Templates
  description: One schedule for many users
- name: Users
  description: Listing, copying and erasing users, and their history
- name: Webhooks
  description: Telling your app when a clock reaches something
- name: Receiver
  description: What a webhook sends to your app
- name: Service
  description: Probes
