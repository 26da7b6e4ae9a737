"""For mypy: right calls get their types, and wrong ones are errors, or an ignore goes unused."""

from datetime import date, timedelta
from typing import assert_type
from uuid import UUID

from timemachine_client import AsyncClient, Client, schemas
from timemachine_client.pytest_plugin import TimeMachine


async def use(client: Client, async_client: AsyncClient, timemachine: TimeMachine) -> None:
    assert_type(client.get_now("qa-1"), schemas.Now)
    assert_type(await async_client.get_now("qa-1"), schemas.Now)
    assert_type(timemachine.advance(by="P1D")["from"], str)
    assert_type(timemachine.wait_for_delivery(day=3), schemas.Delivery)
    timemachine.advance(by=timedelta(days=1))
    client.put_timeline(7, "trial", {"startDate": date(2027, 3, 1)})
    client.get_now_for_users({"userIds": list[UUID]()})
    client.put_context("qa-1", {"zone": "UTC"})  # type: ignore[typeddict-unknown-key]
    await async_client.get_now(None)  # type: ignore[arg-type]
    timemachine.advance(by="P1D", deliver="soon")  # type: ignore[arg-type]
