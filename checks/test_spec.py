"""Schemathesis finds no 5xx and no reply that departs from openapi.yaml."""

import json
import os
import subprocess

import httpx
import pytest
import yaml

KEY = "schemathesis-0123456789"
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]


# A stream is read until a time-out, so it gets only its examples.
@pytest.mark.parametrize(
    ("selection", "phases"), [("exclude", "examples,coverage,fuzzing"), ("include", "examples")]
)
def test_the_service_keeps_to_its_description(receiver, start, tmp_path, selection, phases):
    url = start(
        TIMEMACHINE_API_KEYS=f"fuzz:admin:{KEY}",
        TIMEMACHINE_WRITES_PER_MINUTE="0",
        # Whatever URL is made up, nothing else can be called.
        TIMEMACHINE_WEBHOOK_HOSTS=receiver.host,
    )
    spec = yaml.safe_load(httpx.get(f"{url}/openapi.yaml").text)
    # A random If-Match would end nearly every write in a 412 before it did anything.
    for path in spec["paths"].values():
        for method in path.keys() & {"put", "patch", "post"}:
            parameters = path[method]["parameters"]
            path[method]["parameters"] = [it for it in parameters if it["name"] != "If-Match"]
    # Client generators take a stream's schema for that of an event's data, and Schemathesis for the event's.
    stream = spec["paths"]["/v1/users/{userId}/events"]["get"]["responses"]["200"]["content"]
    data = {"type": "string", "contentMediaType": "application/json"}
    data["contentSchema"] = stream["text/event-stream"]["schema"]
    stream["text/event-stream"]["schema"] = {"type": "object", "properties": {"data": data}}
    # A random URL would end every PUT of a webhook in a 422.
    webhook = spec["components"]["schemas"]["WebhookInput"]
    webhook["properties"]["url"] = {"anyOf": [{"const": receiver.url}, {"type": "string"}]}
    for example in webhook["examples"]:
        example["url"] = receiver.url
    # With one for every user, the other routes' writes make deliveries.
    httpx.put(
        f"{url}/v1/webhooks/everyone",
        json={"url": receiver.url},
        headers={"Authorization": f"Bearer {KEY}"},
    ).raise_for_status()
    (tmp_path / "openapi.json").write_text(json.dumps(spec, default=str))
    options = {
        "--url": url,
        "--header": f"Authorization: Bearer {KEY}",
        "--checks": ",".join(CHECKS),
        f"--{selection}-operation-id": "streamEvents",
        "--phases": phases,
        "--seed": os.environ.get("SCHEMATHESIS_SEED", "1"),
        "--max-examples": os.environ.get("SCHEMATHESIS_EXAMPLES", "15"),
        "--generation-database": "none",
        "--suppress-health-check": "all",
    }
    command = ["schemathesis", "run", "openapi.json"]
    command += [word for option in options.items() for word in option]
    assert subprocess.run(command, cwd=tmp_path, check=False, timeout=900).returncode == 0
