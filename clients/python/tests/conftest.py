"""Gives keys to the throwaway service that the fixture starts, as a user would."""

import os

import pytest

pytest_plugins = ["pytester"]

KEY = "python-package-0123456789"

os.environ.pop("TIMEMACHINE_URL", None)
os.environ["TIMEMACHINE_API_KEYS"] = f"tests:admin:{KEY}"
os.environ["TIMEMACHINE_TRAVEL_USERS"] = "qa-*,0,7"
os.environ["TIMEMACHINE_CREDENTIAL"] = KEY


@pytest.fixture
def url(timemachine_url):
    return timemachine_url


@pytest.fixture
def anyio_backend():
    return "asyncio"
