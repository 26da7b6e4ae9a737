"""The whole protocol: how long it lasts, and what is sent when on each patient's wall clock."""

from timemachine_client.schemas import TemplateInput

# fmt: off
SLEEP: TemplateInput = {
    "days": 42,
    "schedule": [
        {"id": "diary",  "everyDays": 1, "time": "07:00", "follows": "wake",    "openUntil": "12:00"},
        {"id": "nudge",  "everyDays": 1, "time": "09:00", "follows": "wake+2h", "openUntil": "12:00"},
        {"id": "wind",   "everyDays": 1, "time": "22:00", "follows": "bed-1h",  "openFor": "PT1H"},
        {"id": "survey", "everyDays": 1, "time": "13:00", "randomWithin": "PT3H", "openFor": "PT30M"},
        {"id": "dose",   "everyDays": 1, "time": "08:00", "openFor": "PT1H"},
    ],
}
