"""Sends calls, either blocking or with `await`."""

import asyncio
import os
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import httpx
from anyio.lowlevel import current_token

from ._call import Call, Result
from ._operations import Operations

Credential = str | Callable[[], str] | None


@dataclass(repr=False)
class _Service:
    """Where a client's calls go, and with which credential."""

    url: str | None
    credential: Credential

    def request(self, call: Call[Any], http: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        url = self.url
        token = self.credential() if callable(self.credential) else self.credential
        # Read at each call, since an app makes its client before a test has started its service.
        if url is None:
            url = os.environ.get("TIMEMACHINE_URL", "").strip()
            token = token or os.environ.get("TIMEMACHINE_CREDENTIAL", "").strip()
            if not url:
                raise LookupError("give the client a URL, or set TIMEMACHINE_URL")
        return call.build(http, str(url), token)


class Client(Operations):
    """Has a method for each route, which gives the reply's body or raises `TimeMachineError`.

    Threads may share one. They cannot share an `httpx.Client`, whose pool may close a connection as
    idle just as another thread begins to use it, so each call in progress has one to itself.
    """

    def __init__(
        self, base_url: str | None = None, credential: Credential = None, **options: Any
    ) -> None:
        """`credential` is an API key, a JWT, or a function that gives one. httpx gets `options`.

        With no URL, it goes by TIMEMACHINE_URL and TIMEMACHINE_CREDENTIAL.
        """
        self._service = _Service(base_url, credential)
        self._new_http = partial(httpx.Client, **options)
        self._opened = [self._new_http()]
        self._idle = self._opened.copy()

    def _send(self, call: Call[Result]) -> Result:
        __tracebackhide__ = True
        http = self._take_http()
        try:
            return call.read(http.send(self._service.request(call, http)))
        finally:
            self._idle.append(http)

    def _take_http(self) -> httpx.Client:
        # `pop` and `append` are atomic, so the lists need no lock.
        try:
            return self._idle.pop()
        except IndexError:
            http = self._new_http()
            self._opened.append(http)
            return http

    def close(self) -> None:
        for http in self._opened:
            http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(Operations):
    """Has the arguments and methods of `Client`, and its methods are awaited.

    Event loops may share one. An `httpx.AsyncClient` works only in the loop that first used it, so
    each loop has its own, which is closed as the loop ends.
    """

    def __init__(
        self, base_url: str | None = None, credential: Credential = None, **options: Any
    ) -> None:
        self._service = _Service(base_url, credential)
        self._new_http = partial(httpx.AsyncClient, **options)
        self._of_loop: dict[object, tuple[httpx.AsyncClient, AsyncGenerator[None, None]]] = {}

    async def _send_async(self, call: Call[Result]) -> Result:
        loop = current_token().native_token
        if loop not in self._of_loop:
            self._forget_closed_loops()
            http = self._new_http()
            closer = self._close_with_loop(loop, http)
            self._of_loop[loop] = http, closer
            await anext(closer)
        http, _ = self._of_loop[loop]
        return call.read(await http.send(self._service.request(call, http)))

    async def _close_with_loop(
        self, loop: object, http: httpx.AsyncClient
    ) -> AsyncGenerator[None, None]:
        """`asyncio.run` and its like end by closing the generators that their loop has started."""
        try:
            yield
        finally:
            self._of_loop.pop(loop, None)
            await http.aclose()

    def _forget_closed_loops(self) -> None:
        """`loop.close()` alone closes no generator. Dropping its client lets its sockets be freed."""
        for loop in self._of_loop.copy():
            if isinstance(loop, asyncio.AbstractEventLoop) and loop.is_closed():
                self._of_loop.pop(loop, None)

    async def aclose(self) -> None:
        if opened := self._of_loop.get(current_token().native_token):
            await opened[1].aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
