"""Writes schemas.py and _operations.py from openapi.yaml. With --check, fails if they differ."""

import keyword
import re
import subprocess
import sys
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

Node = dict[str, Any]

HERE = Path(__file__).resolve().parent
SPEC: Node = YAML(typ="safe").load(HERE / "../../openapi.yaml")
SCHEMAS: dict[str, Node] = SPEC["components"]["schemas"]
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
# What a request may have in place of text. _values.py writes it as the API takes it.
ALSO_TAKEN = {
    "UserId": "int | UUID",
    "EntryId": "int | UUID",
    "Instant": "datetime",
    "CalendarDate": "date",
    "When": "date",
    "Bound": "date",
    "UserDate": "date",
    "TimeOfDay": "time",
    "Duration": "timedelta",
    "Zone": "ZoneInfo | timezone",
    "EntryZone": "ZoneInfo | timezone",
}
NOTICE = "generate.py writes this file from openapi.yaml."


def name_of(reference: str) -> str:
    return reference.rpartition("/")[2]


def python_name(name: str) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()
    return f"{name}_" if keyword.iskeyword(name) else name


def type_of(schema: Node, prefix: str = "", *, in_request: bool = False) -> str:
    inner = partial(type_of, prefix=prefix, in_request=in_request)
    if "$ref" in schema:
        name = name_of(schema["$ref"])
        return prefix + name + ("Like" if in_request and name in ALSO_TAKEN else "")
    if "enum" in schema:
        return f"Literal{schema['enum']}"
    if union := schema.get("oneOf") or schema.get("anyOf"):
        options = [inner(option) for option in union]
    elif isinstance(schema["type"], list):
        options = [inner({**schema, "type": kind}) for kind in schema["type"]]
    elif schema["type"] == "array":
        # A `list[str]` is no `list[str | int]`, but it is such a `Sequence`.
        item = inner(schema["items"])
        return f"Sequence[{item}]" if item.endswith("Like") else f"list[{item}]"
    else:
        return "dict[str, Any]" if schema["type"] == "object" else SCALARS[schema["type"]]
    return " | ".join(sorted(options, key=lambda option: option == "None"))


def fields_of(schema: Node, in_request: bool) -> dict[str, str]:
    if "$ref" in schema:
        return fields_of(SCHEMAS[name_of(schema["$ref"])], in_request)
    fields: dict[str, str] = {}
    for part in schema.get("allOf", []):
        fields |= fields_of(part, in_request)
    for name, field in schema.get("properties", {}).items():
        if not field.get("readOnly"):
            kind = type_of(field, in_request=in_request)
            kind += " | timedelta" * (in_request and name.endswith(("Ms", "Seconds")))
            fields[name] = kind if name in schema.get("required", []) else f"NotRequired[{kind}]"
    return fields


def define_schema(name: str) -> str:
    fields = fields_of(SCHEMAS[name], in_request=name.endswith(("Input", "Request")))
    if not fields:
        wider = f"\n{name}Like = {name} | {ALSO_TAKEN[name]}" if name in ALSO_TAKEN else ""
        return f"{name} = {type_of(SCHEMAS[name])}{wider}"
    if any(map(keyword.iskeyword, fields)):
        pairs = "".join(f"{key!r}: {kind}," for key, kind in fields.items())
        return f"{name} = TypedDict({name!r}, {{{pairs}}})"
    lines = "".join(f"\n    {key}: {kind}" for key, kind in fields.items())
    return f"class {name}(TypedDict):{lines}"


def define_operation(method: str, path: str, operation: Node) -> str:
    positional, named = ["self"], []
    places: dict[str, list[str]] = {"path": [], "query": [], "header": []}
    for parameter in operation.get("parameters", []):
        # With it, every read could give a 304 and no body, and so would have an optional type.
        if parameter["name"] == "If-None-Match":
            continue
        name = python_name(parameter["name"])
        kind = type_of(parameter["schema"], "schemas.", in_request=True)
        places[parameter["in"]].append(f"{parameter['name']!r}: {name}")
        if parameter.get("required"):
            positional.append(f"{name}: {kind}")
        else:
            named.append(f"{name}: {kind.removesuffix(' | None')} | None = None")
    arguments = [repr(method.upper()), repr(path)]
    arguments += [f"{place}={{{', '.join(pairs)}}}" for place, pairs in places.items() if pairs]

    if body := operation.get("requestBody"):
        media_type, content = next(iter(body["content"].items()))
        default = "" if body.get("required") else " = None"
        positional.append(f"body: {type_of(content['schema'], 'schemas.')}{default}")
        arguments.append("calendar=body" if media_type == "text/calendar" else "json=body")

    replies = operation["responses"].get("200", {}).get("content", {})
    result = next((type_of(reply["schema"], "schemas.") for reply in replies.values()), "None")
    signature = ", ".join(positional + (["*", *named] if named else []))
    return f'''
    @Operation
    def {python_name(operation["operationId"])}({signature}) -> Call[{result}]:
        """{operation["summary"]}"""
        return Call({", ".join(arguments)})
'''


def schemas_module() -> str:
    uses = {name: re.findall(r"/schemas/(\w+)", str(schema)) for name, schema in SCHEMAS.items()}
    return "\n".join(
        [
            f'"""The bodies of requests and replies. {NOTICE}"""',
            "from collections.abc import Sequence",
            "from datetime import date, datetime, time, timedelta, timezone",
            "from typing import Any, Literal, NotRequired, TypedDict",
            "from uuid import UUID",
            "from zoneinfo import ZoneInfo",
            *map(define_schema, TopologicalSorter(uses).static_order()),
        ]
    )


def operations_module() -> str:
    methods = [
        define_operation(method, path, operation)
        for path, operations in SPEC["paths"].items()
        for method, operation in operations.items()
        # A call waits for the whole reply, and a stream has no end.
        if operation["operationId"] != "streamEvents"
    ]
    return f'''"""A method for each route. {NOTICE}"""
from typing import Any, Literal
from . import schemas
from ._call import Call, Operation
class Operations:{"".join(methods)}'''


def tidy(source: str, file: Path) -> str:
    for command in (["check", "--fix-only", "--select", "F401,I"], ["format"]):
        ruff = ["ruff", *command, "--quiet", "--stdin-filename", str(file)]
        source = subprocess.check_output(ruff, input=source, encoding="utf-8")
    return source


if __name__ == "__main__":
    for name, source in {"schemas": schemas_module(), "_operations": operations_module()}.items():
        file = HERE / f"src/timemachine_client/{name}.py"
        if "--check" not in sys.argv:
            file.write_text(tidy(source, file), "utf-8")
        elif file.read_text("utf-8") != tidy(source, file):
            sys.exit(f"{file.name} is out of date. Run clients/python/run generate.")
