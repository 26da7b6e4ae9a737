"""A six-week sleep programme. It has no scheduler: TimeMachine calls it when a reminder is due."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import time

from fastapi import FastAPI, HTTPException, Request
from pydantic import BaseModel
from timemachine_client import AsyncClient, WebhookVerificationError, verify_delivery
from timemachine_client.schemas import ContextInput

from programme import SLEEP

timemachine = AsyncClient()


@asynccontextmanager
async def store_the_programme(_: FastAPI) -> AsyncIterator[None]:
    await timemachine.put_template("sleep", SLEEP)
    yield


app = FastAPI(lifespan=store_the_programme)


class Routine(BaseModel):
    zone: str
    wake: time
    bed: time

    def as_context(self) -> ContextInput:
        return {"timeZone": self.zone, "times": {"wake": self.wake, "bed": self.bed}}


class Message(BaseModel):
    patient: str
    reminder: str
    day: int | None
    local_time: str


# Stands in for a push service. A delivery may come twice, so each message is kept under its id.
outbox: dict[str, Message] = {}


# A real app would take the patient from its login, and not from the path.
@app.post("/patients/{patient}")
async def enrol(patient: str, routine: Routine) -> None:
    # The zone comes first, because it decides which date "today" is.
    await timemachine.put_context(patient, routine.as_context())
    await timemachine.put_timeline(patient, "sleep", {"template": "sleep", "startDate": "today"})


@app.put("/patients/{patient}/routine")
async def change_routine(patient: str, routine: Routine) -> None:
    await timemachine.patch_context(patient, routine.as_context())


@app.post("/patients/{patient}/pause")
async def pause_from_tomorrow(patient: str) -> None:
    await timemachine.pause_timeline(patient, "sleep", {"from": "tomorrow"})


@app.post("/patients/{patient}/resume")
async def resume_tomorrow(patient: str) -> None:
    await timemachine.resume_timeline(patient, "sleep", {"on": "tomorrow"})


@app.get("/patients/{patient}/messages")
async def list_messages(patient: str) -> list[Message]:
    return [message for message in outbox.values() if message.patient == patient]


@app.post("/hooks/time", status_code=204)
async def send_reminder(request: Request) -> None:
    try:
        event = verify_delivery(await request.body(), request.headers, os.environ["WEBHOOK_SECRET"])
    except WebhookVerificationError as error:
        raise HTTPException(400, str(error)) from error
    due = event["data"]
    local_time = (await timemachine.get_now(due["userId"]))["local"]
    message = Message(
        patient=due["userId"], reminder=due["id"], day=due.get("day"), local_time=local_time
    )
    outbox.setdefault(request.headers["webhook-id"], message)
