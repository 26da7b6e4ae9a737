"""A typed client for TimeMachine, and a `now()` that is on the current request's user's clock."""

from standardwebhooks import WebhookVerificationError

from . import schemas
from ._client import AsyncClient, Client
from ._error import TimeMachineError
from ._middleware import TimeMachineMiddleware
from ._now import now, now_of, require_scope, user_time
from ._verify import verify_delivery

__all__ = [
    "AsyncClient",
    "Client",
    "TimeMachineError",
    "TimeMachineMiddleware",
    "WebhookVerificationError",
    "now",
    "now_of",
    "require_scope",
    "schemas",
    "user_time",
    "verify_delivery",
]
