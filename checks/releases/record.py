"""Writes a release's folder from its binary and source. `scripts/record-release` calls this."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import httpx

from . import seed
from .endpoint import endpoint
from .promises import documented
from .replies import Exchange, Request, is_hit, lasting_part, send
from .servers import Servers, private_servers, wait_until
from .settings import settings
from .typescript import exported_names

# What the service has yet to do for webhooks. The silent one's queue is meant to stay.
UNSENT = """
SELECT 1 FROM webhooks WHERE walk_after IS NOT NULL;
SELECT 1 FROM queues JOIN webhooks ON id = webhook_id WHERE name <> 'silent';
"""


def send_writes(client: httpx.Client, requests: list[Request]) -> None:
    for request in requests:
        response = send(client, request)
        if not response.is_success:
            sys.exit(f"{request['method']} {request['path']} was refused: {response.text}")


def make_dump(servers: Servers) -> str:
    database = servers.new_database()
    with endpoint() as host:
        allowed = {"TIMEMACHINE_WEBHOOK_HOSTS": host}
        with servers.serve(database, allowed) as client:
            send_writes(client, seed.webhooks(host) + seed.WRITES)
            database.await_rollouts()
            wait_until("the deliveries have been tried", lambda: not database.run(UNSENT))
        # With no Redis and no new term, nothing clears the outbox, so its rows get into the dump.
        locked_out = {"REDIS_URL": servers.redis_url.replace("@", "-wrong@")}
        with (
            database.locking("cache_term"),
            database.locking("timelines WHERE user_id = 'qa-behind'"),
            servers.serve(database, allowed | locked_out, cached=False) as client,
        ):
            send_writes(client, [seed.UNFINISHED_ROLLOUT, *seed.OUTBOX_WRITES])
            rollout = f"{seed.AMENDED}/rollout"
            wait_until("one user is moved", lambda: client.get(rollout).json()["done"] == 1)
    if empty := database.empty_tables():
        sys.exit(f"No rows in {', '.join(empty)}: add requests to checks/releases/seed.py.")
    return database.dump()


def exchanges(client: httpx.Client, request: Request) -> Iterator[Exchange]:
    """Gives one for each page, if the reply is a list."""
    first, second = send(client, request), send(client, request)
    if not first.is_success and first.json()["code"] != "not_found":
        sys.exit(f"{request['method']} {request['path']} was refused: {first.text}")
    if lasting_part(first) != lasting_part(second):
        sys.exit(f"{request['path']} gives another reply each time, so it cannot be recorded.")
    yield {"request": request, "reply": lasting_part(first), "cached": is_hit(second)}
    if first.text.startswith("{") and (cursor := first.json().get("nextCursor")):
        next_page = httpx.URL(request["path"]).copy_set_param("cursor", cursor)
        yield from exchanges(client, seed.get(str(next_page)))


def record_replies(servers: Servers, dump: str) -> list[Exchange]:
    database = servers.new_database()
    database.load(dump)
    repeats = [it for it in seed.WRITES if "Idempotency-Key" in it.get("headers", {})]
    with servers.serve(database) as client:
        database.await_rollouts()
        return [it for request in seed.READS + repeats for it in exchanges(client, request)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("number", type=int)
    parser.add_argument("commit", help="the release's full commit id")
    parser.add_argument("binary", type=Path, help="built from that commit")
    parser.add_argument("source", type=Path, help="a checkout of that commit")
    release = parser.parse_args()
    folder = Path(__file__).parent / str(release.number)
    if folder.exists():
        sys.exit(f"Release {release.number} is already recorded, in {folder}.")

    with private_servers(release.binary) as servers:
        dump = make_dump(servers)
        replies = record_replies(servers, dump)
    files = {
        "commit.txt": release.commit,
        "dump.sql": f"-- The data that release {release.number} stored. Do not edit.\n{dump}",
        "replies.json": json.dumps(replies, indent=1, ensure_ascii=False),
        "openapi.yaml": (release.source / "openapi.yaml").read_text(encoding="utf-8"),
        "settings.txt": "\n".join(documented(settings(release.binary), release.source)),
        "typescript.txt": "\n".join(documented(exported_names(release.source), release.source)),
    }
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text.removesuffix("\n") + "\n", encoding="utf-8")
    print(f"Recorded {len(replies)} replies in {folder}. Commit that folder.")


if __name__ == "__main__":
    main()
