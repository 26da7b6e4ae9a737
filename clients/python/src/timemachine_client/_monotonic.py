"""A monotonic clock that freezegun leaves running."""

import sys
import time
from functools import partial

# freezegun replaces `time.monotonic`, and every module's own name for it, but sees into no `partial`.
if sys.platform == "win32":
    real_monotonic = partial(time.monotonic)
else:
    real_monotonic = partial(time.clock_gettime, time.CLOCK_MONOTONIC)
