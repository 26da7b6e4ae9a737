"""Checks that a delivery came from the service."""

from collections.abc import Mapping
from typing import cast

from standardwebhooks import Webhook

from .schemas import WebhookEvent


def verify_delivery(body: bytes | str, headers: Mapping[str, str], secret: str) -> WebhookEvent:
    """Gives the event in `body`, which must be as it arrived, or raises `WebhookVerificationError`."""
    if not secret:
        raise ValueError("the webhook's secret is missing")
    return cast(WebhookEvent, Webhook(secret.strip()).verify(body, dict(headers)))
