"""Gives a URL to an app that has none, because it runs inside the test's process."""

import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any

import httpx


def _client_of(app: Any) -> Any:
    # Starlette's `TestClient` may be on httpx or on httpx2, so it is known by its methods.
    if hasattr(app, "build_request") and not inspect.iscoroutinefunction(app.post):
        return app
    is_async = callable(app) and any(map(inspect.iscoroutinefunction, [app, app.__call__]))
    if callable(app) and not is_async:
        return httpx.Client(transport=httpx.WSGITransport(app), base_url="http://testserver")
    raise TypeError(
        f"`through` cannot be a {type(app).__name__}. For FastAPI or Starlette, give a TestClient; "
        "for Flask, the app; for Django, get_wsgi_application()"
    )


@contextmanager
def relay_to(app: object, path: str) -> Iterator[str]:
    """Gives a URL on loopback, and posts to the app's `path` whatever is posted there."""
    client = _client_of(app)

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            headers = {name: text for name, text in self.headers.items() if name.lower() != "host"}
            try:
                # The service follows no redirect, so one must fail here as it would in production.
                reply = client.post(path, content=body, headers=headers, follow_redirects=False)
                status, content = reply.status_code, reply.content
            # A test client raises what the app raises, where a server would answer 500.
            except Exception as error:  # noqa: BLE001
                traceback.print_exc()
                status, content = 500, f"{type(error).__name__}: {error}".encode()
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(content)

    # Not an `HTTPServer`, which looks up its own name, and on macOS can take half a minute for that.
    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/"
        finally:
            server.shutdown()
