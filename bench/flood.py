"""One caller's requests on many connections at once."""

import asyncio
import resource
import socket
import time
import uuid
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

SLOW_BYTES_A_SECOND = 4096


@dataclass(frozen=True)
class Flood:
    """Each connection repeats the request, and connects again when it is closed."""

    method: str
    path: str
    connections: int
    body: bytes = b""
    manner: Literal["prompt", "reads slowly", "never finishes", "hangs up"] = "prompt"
    header: str = "Accept: */*"

    def head(self, bearer: str) -> bytes:
        lines = [f"{self.method} {self.path} HTTP/1.1", "Host: localhost", self.header]
        lines += [f"Authorization: Bearer {bearer}", f"Content-Length: {len(self.body)}"]
        lines += [f"Idempotency-Key: {uuid.uuid4()}"] * (self.method == "POST")
        return "\r\n".join([*lines, "", ""]).encode()


async def exchange(flood: Flood, client: socket.socket, bearer: str, seen: Counter[str]) -> None:
    loop = asyncio.get_running_loop()
    await loop.sock_sendall(client, flood.head(bearer))
    # A refusal may come, and the connection be closed, before all is sent.
    with suppress(ConnectionError):
        unsent = flood.manner == "never finishes"
        await loop.sock_sendall(client, memoryview(flood.body)[: len(flood.body) - unsent])
    if flood.manner == "hangs up":
        await asyncio.sleep(0.005)
        raise ConnectionAbortedError
    head, found, received = (await loop.sock_recv(client, 2048)).lower().partition(b"\r\n\r\n")
    if not found:
        raise ConnectionResetError
    seen[head[9:12].decode()] += 1
    length = head.partition(b"content-length: ")[2].partition(b"\r")[0]
    # An event stream has no length, and no end.
    left = 0 if flood.method == "HEAD" else int(length or 1 << 60) - len(received)
    is_slow = flood.manner == "reads slowly"
    while left > 0:
        piece = await loop.sock_recv(client, SLOW_BYTES_A_SECOND if is_slow else 1 << 18)
        if not piece:
            raise ConnectionResetError
        left -= len(piece)
        await asyncio.sleep(is_slow)


async def repeat(flood: Flood, port: int, bearer: str, seen: Counter[str]) -> None:
    while True:
        with socket.socket() as client, suppress(ConnectionError):
            client.setblocking(False)
            if flood.manner == "reads slowly":
                client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, SLOW_BYTES_A_SECOND)
            await asyncio.get_running_loop().sock_connect(client, ("127.0.0.1", port))
            while True:
                await exchange(flood, client, bearer, seen)
        await asyncio.sleep(0.01)


def run(floods: list[Flood], port: int, bearer: str, until: float) -> Counter[str]:
    """Gives how often each status came."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    seen: Counter[str] = Counter()

    async def all_at_once() -> None:
        loops = [repeat(it, port, bearer, seen) for it in floods for _ in range(it.connections)]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*loops), until - time.time())

    asyncio.run(all_at_once())
    return seen
