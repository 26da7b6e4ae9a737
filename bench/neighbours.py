"""The scenes of `bounds`: what one account, webhook or restart can do to others' reminders."""

import base64
import json
import random
import time
from collections.abc import Callable
from functools import partial
from threading import Timer

from reminders import DAY_MS, instant, now_ms, timeline
from rig import COPIED_COLUMNS, Rig
from scene import Scene, scene
from turns import Bench

# Postgres cannot compress it.
LARGE_DATA = {"note": base64.b64encode(random.Random(1).randbytes(6000)).decode()}


def minutely(data: object = None, rule: str = "", days_ago: int = 0) -> dict[str, object]:
    """Due ten seconds from now, among other times."""
    start = (now_ms() + 10_000 - days_ago * DAY_MS) // 1000 * 1000
    return {"at": instant(start), "rrule": f"FREQ=MINUTELY{rule}", "data": data or {}}


def speed_up(it: Scene, users: int) -> None:
    for number in range(users):
        it.put(f"/v1/users/heavy-{number}/offset", {"offsetMs": 0, "rate": 86_400})


def long_series(count: int) -> dict[str, object]:
    """A timeline in which each series takes about 98,000 steps."""
    return {"entries": [minutely(rule=";COUNT=100000", days_ago=68)] * count}


def store_long_counts(it: Scene, users: int, timelines: int) -> None:
    it.put("/v1/users/heavy-0/timelines/t0", long_series(19))
    it.copy_timelines("heavy-0", users, it.bench.scaled(timelines))
    it.webhook("app")


def long_counts(it: Scene, users: int, timelines: int) -> None:
    store_long_counts(it, users, timelines)
    it.measure()


def crowded_long_looks(it: Scene) -> None:
    """One more user needs just more steps than a turn has, and has reminders of their own."""
    modest = long_series(3)
    store_long_counts(it, it.bench.scaled(100), 64)
    it.put("/v1/users/heavy-modest/timelines/t0", modest)
    it.measure()
    log = json.loads(it.service.send("GET", "/v1/users/heavy-modest/deliveries"))["items"]
    print(f"  the user who needs 300,000 steps was late by {[row['latenessMs'] for row in log]} ms")


def long_counts_after_the_webhook(it: Scene) -> None:
    it.webhook("app")
    body = long_series(19)
    for number in range(it.bench.scaled(64)):
        it.put(f"/v1/users/heavy-0/timelines/t{number}", body)
    speed_up(it, 1)
    it.measure()


def large_data(it: Scene, users: int, entries: int, webhooks: int) -> None:
    """The instance is restarted once they are behind."""
    it.webhook("app")
    for number in range(1, webhooks):
        it.webhook(f"other-{number}", "heavy*")
    users = it.bench.scaled(users)
    for number in range(users):
        body = {"entries": [minutely(LARGE_DATA)] * entries}
        it.put(f"/v1/users/heavy-{number}/timelines/t0", body)
    speed_up(it, users)
    time.sleep(it.bench.seconds)
    it.restart(it.service)
    it.measure()


def shared_clocks(it: Scene, clocks: int, answers: str | None) -> None:
    """With no `answers`, the members have the same webhook as everyone."""
    it.webhook("app", "user-*" if answers else "*")
    if answers:
        it.webhook("staging", "heavy*", answers)
    size = max(2, it.bench.scaled(100))
    members = [[f"heavy-{clock}-{n}" for n in range(size)] for clock in range(clocks)]
    for number, users in enumerate(members):
        it.put(f"/v1/clocks/c{number}", {"userIds": users})
        for user in users:
            it.put(f"/v1/users/{user}/timelines/t0", {"entries": [minutely()]})
    for users in members:
        it.put(f"/v1/users/{users[0]}/offset", {"offsetMs": 0, "rate": 86_400})
    it.measure(members[0][:1])


def full_backlog(it: Scene, is_deleted: bool) -> None:
    it.webhook("app")
    it.webhook("failing", "heavy*", "refuse")
    it.put("/v1/users/heavy-0/offset", {"offsetMs": 0, "rate": 0})
    it.put("/v1/users/heavy-0/timelines/t0", {"entries": [minutely(days_ago=1)]})
    for _ in range(2):
        it.service.send("POST", "/v1/users/heavy-0/offset/advance", '{"by": "PT5000M"}')
    of_app = "deliveries WHERE webhook_id = (SELECT id FROM webhooks WHERE name = 'app')"
    it.rig.await_no_rows(f"{of_app} AND status = 'pending'")
    if is_deleted:
        it.service.send("DELETE", "/v1/webhooks/failing")
    it.service.send("PATCH", "/v1/users/heavy-0/offset", '{"rate": 8640}')
    it.measure(heavy=[])
    skipped = it.rig.sql(f"SELECT count(*) FROM {of_app} AND status = 'skipped'")
    print(f"= the healthy webhook's skipped rows: {skipped}; target 0")


def waiting_retries(it: Scene, rows: int) -> None:
    """One user has a tenth of them."""
    it.webhook("app", "user-*")
    it.webhook("failing", "heavy*", "refuse")
    it.put("/v1/users/heavy-0/timelines/t0/entries/e", {"at": instant(now_ms())})
    it.rig.await_no_rows("deliveries WHERE retry_ms IS NULL")
    columns = "webhook_id, give_up_ms, status, attempts, body, ref_type, entry_id, at_ms"
    it.rig.sql(
        f"INSERT INTO deliveries (user_id, seq, id, reached_ms, retry_ms, {columns}) "
        "SELECT 'heavy-' || CASE WHEN n % 10 = 0 THEN 0 ELSE n / 100 END, -n, n, reached_ms - n, "
        f"retry_ms + 3600000, {columns} FROM deliveries, generate_series(1, {it.bench.scaled(rows)}) n"
    )
    it.measure()


def all_at_one_instant(it: Scene) -> None:
    """Postgres's statistics then say that timelines are large, and that the log is empty."""
    due = now_ms() + 5000 + it.bench.scaled(25_000)
    it.service.send("PUT", "/v1/users/heavy-0/timelines/t0", timeline([due] * 20_000))
    it.copy_timelines("heavy-0", 1, it.bench.scaled(64))
    it.webhook("app")
    it.rig.sql("ANALYZE")
    time.sleep(max(0, due - now_ms() - 4000) / 1000)
    it.measure()


def just_within_a_turn(it: Scene) -> None:
    entries = [minutely(rule=";COUNT=100000", days_ago=62)] * 2
    it.put("/v1/users/heavy-0/timelines/t0", {"entries": entries})
    it.copy_timelines("heavy-0", it.bench.scaled(200), 1)
    it.webhook("app")
    it.measure()


def large_advance(it: Scene) -> None:
    it.webhook("app")
    it.put("/v1/users/heavy-0/offset", {"offsetMs": 0, "rate": 0})
    it.put("/v1/users/heavy-0/timelines/t0", {"entries": [minutely(LARGE_DATA)]})
    advance = "POST", "/v1/users/heavy-0/offset/advance", '{"by": "PT9999M"}'
    later = Timer(5, it.service.send, advance)
    later.start()
    it.measure()
    later.join()


def rollout(it: Scene) -> None:
    users = it.bench.scaled(50_000)
    it.webhook("app")
    schedule = [{"id": "diary", "everyDays": 1, "time": "00:00"}]
    it.put("/v1/templates/p", {"days": 42, "schedule": schedule})
    it.put("/v1/users/heavy-0/timelines/t0", {"template": "p", "startDate": "today"})
    peak, same = now_ms() + 10_000, f"ref_type, template, template_version, {COPIED_COLUMNS}"
    it.service.send("PUT", "/v1/users/heavy-0/timelines/peak", timeline([peak]))
    numbers = f"generate_series(1, {users - 1}) n"
    it.rig.sql(
        f"WITH copies AS (INSERT INTO timelines (user_id, document, {same}) "
        f"SELECT 'heavy-' || n, replace(document, 'heavy-0', 'heavy-' || n), {same} "
        f"FROM timelines, {numbers} WHERE template = 'p' OR n < {users // 20} RETURNING *) "
        "INSERT INTO entries (timeline_id, id, at_ms, score, document) "
        "SELECT copies.id, e.id, at_ms, score, e.document FROM copies, entries e "
        "WHERE ref_type = 'peak'; "
        "INSERT INTO watermarks (user_id, collected_ms, epoch, wake_ms) "
        f"SELECT 'heavy-' || n, collected_ms, epoch, wake_ms FROM watermarks, {numbers} "
        f"WHERE n < {users // 20}; ANALYZE"
    )
    it.put("/v1/templates/p", {"days": 43, "schedule": schedule})
    it.service.send("POST", "/v1/templates/p/rollout")
    it.measure()


def rolling_restart(it: Scene, users: int) -> None:
    """The same burst twice, to a receiver that takes 200 ms."""
    it.webhook("app", answers="slow")
    instances, users = [it.service, it.start()], it.bench.scaled(users)
    worst = []
    for restarts in [], instances:
        due = now_ms() + 2000 + 10 * users
        for number in range(users):
            it.service.send("PUT", f"/v1/users/user-{number}/timelines/t", timeline([due] * 4))
        time.sleep(max(0, due + 300 - now_ms()) / 1000)
        for instance in restarts:
            stopped = now_ms()
            it.restart(instance)
            print(f"  an instance was away for {now_ms() - stopped:,} ms")
        arrivals = it.arrivals(4 * users, due + 60_000)
        worst.append(max(ms for _, ms in arrivals) - due)
        print(f"  {len(arrivals):,} of {4 * users:,} came, the last after {worst[-1]:,} ms")
    repeats = it.receiver.send("GET", "/repeats")
    print(
        f"= {repeats} sent twice; target 0. Delayed by {worst[1] - worst[0]:,} ms; target <= 2000"
    )


SCENES: dict[str, Callable[[Scene], None]] = {
    "64 timelines of 19 long COUNTs": partial(long_counts, users=1, timelines=64),
    "256 such timelines": partial(long_counts, users=1, timelines=256),
    "10 users with 64 each": partial(long_counts, users=10, timelines=64),
    "100 users with 64 each": crowded_long_looks,
    "64, stored after the webhook, on a fast clock": long_counts_after_the_webhook,
    "200 users with 2 each, which just fit a turn": just_within_a_turn,
    "20 fast clocks with 8 KB a minute": partial(large_data, users=20, entries=1, webhooks=1),
    "200 such clocks": partial(large_data, users=200, entries=1, webhooks=1),
    "one with 20 entries and 16 webhooks": partial(large_data, users=1, entries=20, webhooks=16),
    "one with 200 entries and 32 webhooks": partial(large_data, users=1, entries=200, webhooks=32),
    "a fast shared clock of 100": partial(shared_clocks, clocks=1, answers="accept"),
    "its receiver hangs": partial(shared_clocks, clocks=1, answers="hang"),
    "10 such clocks, on everyone's webhook": partial(shared_clocks, clocks=10, answers=None),
    "a full backlog for a failing webhook": partial(full_backlog, is_deleted=False),
    "and for a deleted one": partial(full_backlog, is_deleted=True),
    "a million retries waiting": partial(waiting_retries, rows=1_000_000),
    "64 timelines of 20,000 entries at one instant": all_at_one_instant,
    "an advance over 10,000 of 8 KB": large_advance,
    "a rollout to 50,000 during a peak of 2,500": rollout,
    "a rolling restart in a burst of 800": partial(rolling_restart, users=200),
    "in a burst of 8,000": partial(rolling_restart, users=2000),
}


def neighbours(bench: Bench, rig: Rig) -> None:
    for title, play in SCENES.items():
        with scene(bench, rig, title) as made:
            play(made)
