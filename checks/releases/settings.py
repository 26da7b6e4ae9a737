"""Reads a binary's subcommands, flags, variables and defaults from its help."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .promises import Fact
from .servers import environment


def settings(binary: Path, command: str = "") -> Iterator[Fact]:
    # A wide terminal, so that no default is broken over lines.
    env = environment(COLUMNS="1000")
    text = subprocess.check_output([binary, *command.split(), "--help"], env=env, text=True)
    parts = re.split(r"^ {2,6}(?:-\w, )?(--[\w-]+)", text, flags=re.MULTILINE)
    for flag, about in zip(parts[1::2], parts[2::2], strict=True):
        about = " ".join(about.split())
        # The docs name a setting by its variable, and say how its flag follows from that.
        for name in re.findall(r"\[env: (\w+)", about) if command else []:
            yield Fact(f"{name} is {command} {flag}", [name])
            # One in words, such as "none", is no value.
            for default in re.findall(r"\[default: (\S+)\]", about):
                yield Fact(f"{name} defaults to {default}", [name, default])
            for choices in re.findall(r"\[possible values: (.*?)\]", about):
                yield from (Fact(f"{name} accepts {it}", [name, it]) for it in choices.split(", "))
    for listing in re.findall(r"^Commands:\n(.*?)\n\n", text, re.MULTILINE | re.DOTALL):
        for name in set(re.findall(r"^  (\S+)", listing, re.MULTILINE)) - {"help"}:
            yield Fact(f"{name} is a command", [f"timemachine {name}"])
            yield from settings(binary, name)
