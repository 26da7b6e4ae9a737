"""Sends calls, either blocking or with `await`."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import httpx

from ._call import Call, Result
from ._operations import Operations

Credential = str | Callable[[], str] | None


def _token(credential: Credential) -> str | None:
    return credential() if callable(credential) else credential


class Client(Operations):
    """Has a method for each route, which gives the reply's body or raises `TimeMachineError`.

    Threads may share one. They cannot share an `httpx.Client`, whose pool may close a connection as
    idle just as another thread begins to use it, so each call in progress has one to itself.
    """

    def __init__(self, base_url: str, credential: Credential = None, **options: Any) -> None:
        """`credential` is an API key, a JWT, or a function that gives one. httpx gets `options`."""
        self._credential = credential
        self._new_http = partial(httpx.Client, base_url=base_url, **options)
        self._opened = [self._new_http()]
        self._idle = self._opened.copy()

    def _send(self, call: Call[Result]) -> Result:
        __tracebackhide__ = True
        http = self._take_http()
        try:
            return call.read(http.send(call.build(http, _token(self._credential))))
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
    """Has the arguments and methods of `Client`, and its methods are awaited."""

    def __init__(self, base_url: str, credential: Credential = None, **options: Any) -> None:
        self._credential = credential
        self._http = httpx.AsyncClient(base_url=base_url, **options)

    async def _send_async(self, call: Call[Result]) -> Result:
        return call.read(await self._http.send(call.build(self._http, _token(self._credential))))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
