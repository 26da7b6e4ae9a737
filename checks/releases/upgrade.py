"""Runs a released instance beside today's, under load. `scripts/check-upgrade` calls this."""

import argparse
import itertools
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any

import httpx

from .replies import is_hit
from .servers import private_servers

SETTINGS = {"TIMEMACHINE_KEY_PREFIX": "upgrade:", "TIMEMACHINE_WRITES_PER_MINUTE": "0"}
USERS = [f"/v1/users/user-{number}" for number in range(3)]
SHARED_CLOCK = "/v1/users/shared/offset"
ROUNDS = 20
# What each of these leaves in Postgres. Either release may then begin the next term.
NEW_TERMS = {
    "After an outage of Redis": "UPDATE cache_term SET term = 1, redis_id = ''",
    "After a backend's crash": "DELETE FROM no_crash",
}

Instances = dict[str, httpx.Client]
numbers = itertools.count(1)


def write(client: httpx.Client, user: str, number: int) -> None:
    """Puts `number` in each of the user's cached resources."""
    entry = {"at": "2027-03-01 09:00", "data": {"number": number}}
    bodies: dict[str, Any] = {
        "context": {"timeZone": "UTC", "metadata": {"number": number}},
        "offset": {"offsetMs": number},
    }
    # A whole timeline's PUT deletes its index, and an entry's updates it in place.
    if number % 3 == 0:
        bodies["timelines/t"] = {"entries": [{"id": "e", **entry}]}
    else:
        bodies["timelines/t/entries/e"] = entry
    for path, body in bodies.items():
        client.put(f"{user}/{path}", json=body).raise_for_status()


READS: dict[str, list[str | int]] = {
    "context": ["metadata", "number"],
    "offset": ["offsetMs"],
    "timelines/t": ["entries", 0, "data", "number"],
    "timelines/t/entries": ["items", 0, "data", "number"],
    "timelines/t/entries/e": ["data", "number"],
    "due?after=2027-03-01&through=2027-03-02": ["items", 0, "data", "number"],
}


def changes(client: httpx.Client, clock: str, limit: int = 1000) -> list[Any]:
    return list(client.get(f"{clock}/history?limit={limit}").json()["items"])


class Load:
    def __init__(self) -> None:
        self.acknowledged: dict[str, int] = {}
        self.advances = 0

    def read(self, instances: Instances, user: str) -> Counter[str]:
        """Reads everything twice on each instance, so that each also meets its own copies."""
        counts: Counter[str] = Counter()
        for (name, client), path, _ in itertools.product(instances.items(), READS, range(2)):
            at_least = self.acknowledged[user]
            reply = client.get(f"{user}/{path}").raise_for_status()
            found = reply.json()
            for step in READS[path]:
                found = found[step]
            if found < at_least:
                raise SystemExit(f"Stale: {name} gave {found} for {path} after {at_least}.")
            counts.update({f"{name} reads": 1, f"{name} hits": is_hit(reply)})
        return counts

    def keep_writing(self, instances: Instances, user: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        for client in itertools.islice(itertools.cycle(instances.values()), ROUNDS):
            number = next(numbers)
            write(client, user, number)
            self.acknowledged[user] = number
            client.post(f"{SHARED_CLOCK}/advance", json={"by": "PT1S"}).raise_for_status()
            counts += self.read(instances, user) + Counter(writes=4)
        return counts

    def keep_reading(self, instances: Instances, user: str, done: Event) -> Counter[str]:
        counts: Counter[str] = Counter()
        while not done.is_set():
            if user in self.acknowledged:
                counts += self.read(instances, user)
            done.wait(0.01)
        return counts

    def run(self, stage: str, **instances: httpx.Client) -> None:
        done = Event()
        with ThreadPoolExecutor(2 * len(USERS)) as threads:
            readers = [threads.submit(self.keep_reading, instances, user, done) for user in USERS]
            try:
                results = list(threads.map(lambda user: self.keep_writing(instances, user), USERS))
            finally:
                done.set()
        counts = sum(results + [reader.result() for reader in readers], Counter[str]())
        self.advances += ROUNDS * len(USERS)
        for name, client in instances.items():
            if client.get(SHARED_CLOCK).json()["offsetMs"] != 1000 * self.advances:
                raise SystemExit(f"On {name}, an advance was lost or applied twice.")
            if name == "new" and len(changes(client, SHARED_CLOCK)) != self.advances:
                raise SystemExit("An advance is missing from the clock's history.")
            if name == "new" and len(changes(client, f"{USERS[0]}/offset", limit=2)) != 2:
                raise SystemExit("Other writes took up a page of the clock's history.")
            if not counts[f"{name} hits"]:
                raise SystemExit(f"{name} served no hits, so its cache was not checked.")
        print(f"{stage}: {', '.join(f'{n} {what}' for what, n in sorted(counts.items()))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path)
    parser.add_argument("today", type=Path)
    binaries, load = parser.parse_args(), Load()
    with private_servers(binaries.today) as today:
        released, database = replace(today, binary=binaries.released), today.new_database()
        with released.serve(database, SETTINGS) as old:
            load.run("Before the migration", old=old)
            with today.serve(database, SETTINGS) as new:
                load.run("Migrated under the old instance", old=old, new=new)
                for event, sql in NEW_TERMS.items():
                    database.run(sql)
                    load.run(event, old=old, new=new)
        with today.serve(database, SETTINGS) as new:
            load.run("Upgraded", new=new)
            with released.serve(database, SETTINGS) as old:
                load.run("The old one started on the new schema", old=old, new=new)
    print("No read was stale, and no advance was lost.")


if __name__ == "__main__":
    main()
