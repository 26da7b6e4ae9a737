"""Which facts about a release are promises: those that its user docs show, until the changelog
takes one back."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

USER_DOCS = ["README.md", "docs/*.md", "clients/README.md", "clients/*/README.md"]
FOR_DEVELOPERS = {"architecture.md", "performance.md"}


class Fact(NamedTuple):
    text: str
    shown_by: list[str]
    """The docs show the fact if one of their lines has all of these."""


def documented(facts: Iterable[Fact], project: Path) -> list[str]:
    pages = [it for glob in USER_DOCS for it in project.glob(glob) if it.name not in FOR_DEVELOPERS]
    lines = [line for page in pages for line in page.read_text(encoding="utf-8").splitlines()]

    def shows(line: str, words: list[str]) -> bool:
        return all(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", line) for word in words)

    return sorted({it.text for it in facts if any(shows(line, it.shown_by) for line in lines)})


def unlisted(breaks: Iterable[str], changelog: str, since: str) -> list[str]:
    """Those that no version after `since` lists. An item lists the names in its bold opening, and
    one such as `PUT /v1/now userIds` covers only the breaks that have all of its words."""

    def numbers(version: str) -> list[int]:
        return [int(part) for part in version.split(".")]

    parts = re.split(r"^## (\S+)$", changelog, flags=re.MULTILINE)
    sections = zip(parts[1::2], parts[2::2], strict=True)
    later = "".join(text for version, text in sections if numbers(version) > numbers(since))
    openings = re.findall(r"^- \*\*(.*?)\*\*", later, re.MULTILINE | re.DOTALL)
    listed = [set(it.split()) for opening in openings for it in re.findall(r"`(.+?)`", opening)]

    def is_listed(complaint: str) -> bool:
        words = {word.lstrip(".") for word in complaint.split()}
        return any(name <= words for name in listed)

    return sorted(it for it in breaks if not is_listed(it))
