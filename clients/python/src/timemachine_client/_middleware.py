"""ASGI middleware that reads the user's clock once for each request, for `now()`."""

import logging
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any, Literal

import httpx

from ._client import AsyncClient
from ._error import TimeMachineError
from ._now import CLOCK_KEY, user_time
from .schemas import Now, UserIdLike

Scope = MutableMapping[str, Any]

logger = logging.getLogger("timemachine_client")


class TimeMachineMiddleware:
    """Puts `now()` on the clock of the user that `user_id` names, or on real time for None."""

    def __init__(
        self,
        app: Callable[[Any, Any, Any], Awaitable[None]],
        *,
        client: AsyncClient,
        user_id: Callable[[Scope], UserIdLike | None | Awaitable[UserIdLike | None]],
        when_unreachable: Literal["fail", "real-time"] = "fail",
    ) -> None:
        if when_unreachable not in ("fail", "real-time"):
            raise ValueError('when_unreachable must be "fail" or "real-time"')
        self._app = app
        self._client = client
        self._user_id = user_id
        self._may_use_real_time = when_unreachable == "real-time"

    async def __call__(self, scope: Scope, receive: Any, send: Any) -> None:
        with user_time(None if scope["type"] == "lifespan" else await self._read(scope)) as clock:
            scope[CLOCK_KEY] = clock
            await self._app(scope, receive, send)

    async def _read(self, scope: Scope) -> Now | None:
        named = self._user_id(scope)
        user_id = await named if isinstance(named, Awaitable) else named
        if user_id is None or user_id == "":
            return None
        try:
            return await self._client.get_now(user_id)
        except (httpx.TransportError, TimeMachineError) as error:
            # A refusal, such as a wrong key, is a mistake that real time would hide for good.
            is_refusal = isinstance(error, TimeMachineError) and not _is_temporary(error.status)
            if is_refusal or not self._may_use_real_time:
                raise
            logger.warning("Using real time: TimeMachine gave %s: %s", type(error).__name__, error)
            return None


def _is_temporary(status: int) -> bool:
    return status >= 500 or status in (408, 429)
