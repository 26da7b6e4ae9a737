"""Keeps one user's clock for each request or job, and patches nothing."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from typing import Any

from ._monotonic import real_monotonic
from .schemas import Now

Clock = Callable[[], datetime]

# Where the middleware leaves the clock in a request's ASGI scope.
CLOCK_KEY = "timemachine.clock"

_clock: ContextVar[Clock | None] = ContextVar("timemachine_clock", default=None)
_is_scope_required = False


def now() -> datetime:
    """The current user's time, in UTC, or real time where there is no user. It sends no request."""
    clock = _clock.get()
    if clock is None and _is_scope_required:
        raise LookupError(
            "now() was called outside the middleware and `user_time`, or in a thread that has lost "
            "their context. Use now_of(request), or `with user_time(None)` for real time"
        )
    return (clock or _real_time)()


def now_of(request: Mapping[str, Any]) -> datetime:
    """The time of the user of a Starlette request or an ASGI scope, from any thread or task."""
    clock: Clock | None = request.get(CLOCK_KEY)
    if clock is None:
        raise LookupError("this request has not been through TimeMachineMiddleware")
    return clock()


def require_scope(is_required: bool = True) -> None:
    """Makes `now()` raise outside the middleware and `user_time`, in the whole process."""
    global _is_scope_required
    _is_scope_required = is_required


@contextmanager
def user_time(reading: Now | None) -> Iterator[Clock]:
    """Makes `now()` count on from a fresh reply of `get_now`, or give real time for None."""
    clock = _count_from(reading) if reading else _real_time
    token = _clock.set(clock)
    try:
        yield clock
    finally:
        _clock.reset(token)


def _real_time() -> datetime:
    return datetime.now(UTC)


def _count_from(reading: Now) -> Clock:
    start, read_at = datetime.fromisoformat(reading["now"]), real_monotonic()
    return lambda: start + timedelta(seconds=(real_monotonic() - read_at) * reading["rate"])
