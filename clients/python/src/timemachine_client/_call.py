"""Describes a request without sending it, so that one method serves both clients."""

from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, cast, overload
from urllib.parse import quote

import httpx

from ._error import TimeMachineError
from ._values import as_id, as_json

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

DEFAULT_STEP_SECONDS = 30


@dataclass
class Call(Generic[Result]):
    method: str
    route: str
    path: Mapping[str, object] = field(default_factory=dict)
    query: Mapping[str, Any] = field(default_factory=dict)
    header: Mapping[str, Any] = field(default_factory=dict)
    json: Mapping[str, Any] | None = None
    calendar: str | None = None

    def build(
        self, http: httpx.Client | httpx.AsyncClient, base_url: str, token: str | None
    ) -> httpx.Request:
        path = self.route.format_map({name: _segment(value) for name, value in self.path.items()})
        headers = {name: str(value) for name, value in _given(self.header).items()}
        body = as_json(self.json)
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if self.calendar is not None:
            headers["Content-Type"] = "text/calendar"
        return http.build_request(
            self.method,
            base_url.rstrip("/") + path,
            params=as_json(_given(self.query)),
            headers=headers,
            json=body,
            content=self.calendar,
            timeout=_timeout(http.timeout, body),
        )

    def read(self, response: httpx.Response) -> Result:
        __tracebackhide__ = True
        if not response.is_success:
            raise TimeMachineError(response)
        if response.status_code == 204:
            return cast(Result, None)
        return cast(Result, response.text if self.route.endswith(".ics") else response.json())


def _timeout(usual: httpx.Timeout, body: Mapping[str, Any] | None) -> httpx.Timeout:
    """Outlasts a stepping advance, since only its reply says which reminder held it up."""
    if not body or body.get("deliver") != "step" or usual.read is None:
        return usual
    read = usual.read + (body.get("timeoutSeconds") or DEFAULT_STEP_SECONDS)
    return httpx.Timeout(connect=usual.connect, read=read, write=usual.write, pool=usual.pool)


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _segment(value: object) -> str:
    text = as_id(value)
    # These would name another route: deleting the timeline ".." would erase its user.
    if text in ("", ".", ".."):
        raise ValueError(f"{text!r} cannot be an id or a name")
    return quote(text, safe="")


class Sender(Protocol):
    def _send(self, call: Call[Result]) -> Result: ...


class AsyncSender(Protocol):
    async def _send_async(self, call: Call[Result]) -> Result: ...


class Operation(Generic[Arguments, Result]):
    """Turns a method that describes a call into one that sends it, in its client's own way."""

    def __init__(self, describe: Callable[Concatenate[Any, Arguments], Call[Result]]) -> None:
        self._describe = describe

    @overload
    def __get__(self, client: Sender, owner: type) -> Callable[Arguments, Result]: ...
    @overload
    def __get__(
        self, client: AsyncSender, owner: type
    ) -> Callable[Arguments, Coroutine[Any, Any, Result]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self._describe
        describe = self._describe.__get__(client)
        send = getattr(client, "_send_async", None) or client._send

        @wraps(describe)
        def method(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            return send(describe(*args, **kwargs))

        return method
