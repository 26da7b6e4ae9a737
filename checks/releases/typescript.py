"""Reads the names that the TypeScript package exports from its source."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from .promises import Fact


def exported_names(project: Path) -> Iterator[Fact]:
    package = project / "clients/typescript"
    for entry, files in json.loads((package / "package.json").read_text())["exports"].items():
        for export in exports(package / files["default"].replace("dist/", "src/")):
            kind, name = export.split()
            yield Fact(f"{name} is a {kind} of {entry}", [name])
    [schemas] = re.findall(
        r"^    schemas: \{\n(.*?)^    \};",
        (package / "src/schema.ts").read_text(),
        re.MULTILINE | re.DOTALL,
    )
    for name in re.findall(r"^ {8}(\w+):", schemas, re.MULTILINE):
        yield Fact(f'Schemas["{name}"] is a type', [f'Schemas["{name}"]'])


def exports(module: Path) -> set[str]:
    text = module.with_suffix(".ts").read_text()
    found = set()
    declaration = r"^export (?:async |abstract )?(type|interface|const|let|function|class|enum)\*? "
    for keyword, name in re.findall(declaration + r"(\w+)", text, re.MULTILINE):
        found.add(f"type {name}" if keyword in ("type", "interface") else f"value {name}")
    for only_types, names in re.findall(
        r"^export (type )?\{(.*?)\}", text, re.MULTILINE | re.DOTALL
    ):
        for words in filter(None, map(str.split, names.split(","))):
            found.add(f"{'type' if only_types or words[0] == 'type' else 'value'} {words[-1]}")
    for path in re.findall(r'^export \* from "(.*?)"', text, re.MULTILINE):
        found |= exports(module.parent / path)
    return found
