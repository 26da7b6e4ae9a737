"""One test's users, their clock, their webhooks and what those were sent."""

import time
from contextlib import ExitStack
from datetime import timedelta
from typing import Any, Unpack, cast
from uuid import uuid4

from .._client import Client
from .._error import TimeMachineError
from .._monotonic import real_monotonic
from ..schemas import Advanced, AdvanceInput, Delivery, Offset, OffsetInput, WebhookInput
from .deliveries import Match, describe_clock, describe_log, matching, read_log
from .relay import relay_to

# A service takes 32 webhooks, and more tests than that may run at once.
SECONDS_FOR_A_FREE_WEBHOOK = 20
POLL_SECONDS = 0.05
# Of a UUID, all but its last group.
STEM_LENGTH = 24


class TimeMachine:
    """One test's clock. Its ids are random, so tests that run at once never share anything."""

    def __init__(self, client: Client, user_prefix: str, cleanup: ExitStack) -> None:
        self.client = client
        self._user_prefix = user_prefix
        self._cleanup = cleanup
        # What the ids of this test's users have in common, so that one pattern covers them all.
        self._stem = str(uuid4())[:STEM_LENGTH]
        self.user_id = self._new_user()
        self._members = [self.user_id]
        self._clock_name = f"test-{uuid4()}"

    def set(self, **offset: Unpack[OffsetInput]) -> Offset:
        """Sets the clock, as `PUT offset` does."""
        __tracebackhide__ = True
        return self.client.put_offset(self.user_id, offset)

    def advance(self, **move: Unpack[AdvanceInput]) -> Advanced:
        """Moves the clock. By default it returns once the app has handled each reminder passed."""
        __tracebackhide__ = True
        move.setdefault("deliver", "step")
        return self.client.advance_offset(self.user_id, move)

    def set_rate(self, rate: float) -> Offset:
        """Freezes the clock with 0, or runs it at that many times real speed."""
        return self.client.patch_offset(self.user_id, {"rate": rate})

    def add_user(self) -> str:
        """Puts a new user on this test's clock, and gives their id."""
        user_id = self._new_user()
        self.client.put_clock(self._clock_name, {"userIds": [*self._members, user_id]})
        if self._members == [self.user_id]:
            self._cleanup.callback(self.client.delete_clock, self._clock_name)
        self._members.append(user_id)
        return user_id

    def add_webhook(self, url: str, *, through: object = None, **settings: Any) -> str:
        """Sends the reminders of this test's users to `url` until the test ends. Gives the secret.

        With `through`, a `TestClient` or a WSGI app, `url` is a path of that app. `settings` are
        the webhook's other fields, such as `secret` and `timelines`.
        """
        __tracebackhide__ = True
        if through is not None:
            url = self._cleanup.enter_context(relay_to(through, url))
        elif url.startswith("/"):
            raise ValueError(f"{url} is a path, so also give its app as `through`")
        name = f"test-{uuid4()}"
        body = cast(WebhookInput, dict(url=url, users=f"*{self._stem}*", **settings))
        deadline = real_monotonic() + SECONDS_FOR_A_FREE_WEBHOOK
        while True:
            try:
                secret = self.client.put_webhook(name, body)["secret"]
            except TimeMachineError as error:
                if error.field != "name" or real_monotonic() > deadline:
                    raise
                time.sleep(10 * POLL_SECONDS)
            else:
                self._cleanup.callback(self.client.delete_webhook, name)
                return secret

    def deliveries(self, **match: Unpack[Match]) -> list[Delivery]:
        """The rows in the log of this test's users that have those values, oldest first."""
        return matching(read_log(self.client, self._users_in(match)), match)

    def wait_for_delivery(
        self, *, timeout: float | timedelta = 10, **match: Unpack[Match]
    ) -> Delivery:
        """Gives the first such row within `timeout` seconds.

        It must be `delivered`, unless a status or a reason is named.
        """
        __tracebackhide__ = True
        if not (match.get("status") or match.get("reason")):
            match["status"] = "delivered"
        seconds = timeout.total_seconds() if isinstance(timeout, timedelta) else timeout
        deadline, user_ids = real_monotonic() + seconds, self._users_in(match)
        while not (found := matching(rows := read_log(self.client, user_ids), match)):
            if real_monotonic() > deadline:
                raise AssertionError(
                    f"No delivery matched {match} within {seconds} s.\n"
                    f"{describe_clock(self.client, user_ids)}\n{describe_log(rows, match)}"
                )
            time.sleep(POLL_SECONDS)
        return found[0]

    def _users_in(self, match: Match) -> list[str]:
        user_id = match.get("userId")
        if user_id is None:
            return self._members
        if str(user_id) not in self._members:
            raise ValueError(f"{user_id} is not one of this test's users; use `client` for others")
        return [str(user_id)]

    def _new_user(self) -> str:
        user_id = f"{self._user_prefix}{self._stem}{str(uuid4())[STEM_LENGTH:]}"
        self._cleanup.callback(self.client.erase_user, user_id)
        return user_id
