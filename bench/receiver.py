"""The webhook of the delivery parts, and what arrived at its receiver."""

import json
import time

from rig import Rig

STALL_SECONDS = 30


class Receiver:
    """Starts node/receiver.js, and stores a webhook that sends to it."""

    def __init__(self, rig: Rig, users: str = "*", path: str = "hooks", **fields: int) -> None:
        self.server = rig.node("receiver.js")
        self.url = f"http://127.0.0.1:{self.server.port}/{path}"
        webhook = {"url": self.url, "users": users, **fields}
        rig.setup.send("PUT", "/v1/webhooks/bench", json.dumps(webhook))
        rig.await_no_rows("webhooks WHERE walk_after IS NOT NULL")
        rig.await_no_rows("watermarks WHERE wake_ms <= date_part('epoch', now()) * 1000")

    def take(self) -> list[tuple[str, int]]:
        """The user and time of each delivery since the last call. A repeat is not listed."""
        return [(user, ms) for user, ms in json.loads(self.server.send("GET", "/arrivals"))]

    def lateness_ms(self, users: int, first_ms: int, gap_ms: int = 0) -> list[int]:
        """Waits for user n's delivery, due n gaps after the first. A lost or early one fails it."""
        progressed, arrived = first_ms / 1000, 0
        while arrived < users:
            time.sleep(0.2)
            before, arrived = arrived, int(self.server.send("GET", "/count"))
            if arrived > before:
                progressed = time.time()
            elif time.time() > progressed + STALL_SECONDS:
                raise RuntimeError(f"only {arrived:,} of {users:,} deliveries arrived")
        due = {f"user-{n}": first_ms + n * gap_ms for n in range(users)}
        arrivals = self.take()
        if sorted(user for user, _ in arrivals) != sorted(due):
            raise RuntimeError("the users did not get one delivery each")
        lateness = [ms - due[user] for user, ms in arrivals]
        if min(lateness) < 0:
            raise RuntimeError(f"a delivery came {-min(lateness)} ms early")
        return lateness
