"""Schemathesis finds no 5xx and no reply that departs from openapi.yaml."""

import os
import subprocess

KEY = "schemathesis-0123456789"
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]


def test_the_service_keeps_to_its_description(start, tmp_path):
    url = start(TIMEMACHINE_API_KEYS=f"fuzz:travel:{KEY}", TIMEMACHINE_WRITES_PER_MINUTE="0")
    options = {
        "--header": f"Authorization: Bearer {KEY}",
        "--checks": ",".join(CHECKS),
        "--phases": "examples,coverage,fuzzing",
        "--seed": os.environ.get("SCHEMATHESIS_SEED", "1"),
        "--max-examples": os.environ.get("SCHEMATHESIS_EXAMPLES", "15"),
        "--generation-database": "none",
        "--suppress-health-check": "all",
    }
    command = ["schemathesis", "run", f"{url}/openapi.yaml"]
    command += [word for option in options.items() for word in option]
    assert subprocess.run(command, cwd=tmp_path).returncode == 0
