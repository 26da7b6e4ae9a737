"""Reads which module of a Rust crate uses which, and finds the uses that break its layout."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import count
from pathlib import Path

Module = tuple[str, ...]
"""A path from the crate's root, such as `("store", "cache", "read")`."""

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | \br(\#*)".*?"\1 | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])'""",
    re.DOTALL | re.VERBOSE,
)
USE = re.compile(r"\b(pub(?:\([^)]*\))? )?use ([\w:]+[^;]*);")
# What follows `impl` and its own type parameters, up to the body.
IMPL = re.compile(r"(?:^|[]{};])\s*impl\b(?:<(?:[^<>]|<[^<>]*>)*>)?\s([^{;]+)(?=\{)")
MACRO = re.compile(r"^macro_rules! (\w+) \{(.*?)^\}", re.DOTALL | re.MULTILINE)
# A path that an attribute gives as text, such as `#[serde(with = "crate::a")]`.
PATH_AS_TEXT = re.compile(r'\b(\w*with|default|from|into) = "([\w:]+)"')
DEFINITION = re.compile(r"\b(?:struct|enum|trait) (\w+)")


def code_of(file: Path) -> str:
    """Without comments and literals, and without the tests at its end."""
    code = COMMENT_OR_LITERAL.sub(
        "", PATH_AS_TEXT.sub(r"\1 = \2", file.read_text(encoding="utf-8"))
    )
    return re.split(r"^#\[cfg\(test\)\]\n(?:pub )?mod tests \{", code, flags=re.MULTILINE)[0]


def paths_in(tree: str, prefix: Module = ()) -> Iterator[tuple[str, Module]]:
    """Each name that a `use` tree such as `a::{b, c::d as e}` brings in, with its path."""
    head, brace, rest = tree.partition("{")
    head, _, alias = head.partition(" as ")
    path = prefix + tuple(it for it in re.findall(r"\w+", head) if it != "self" or not prefix)
    if not brace:
        yield alias.strip() or path[-1], path
        return
    depth, part = 0, ""
    for character in rest[: rest.rindex("}")] + ",":
        depth += (character == "{") - (character == "}")
        if character == "," and depth == 0:
            yield from paths_in(part, path) if part.strip() else ()
            part = ""
        else:
            part += character


class Crate:
    def __init__(self, source: Path) -> None:
        self.code: dict[Module, str] = {}
        for file in source.rglob("*.rs"):
            parts = file.relative_to(source).with_suffix("").parts
            if parts[-1] != "tests":
                self.code[tuple(it for it in parts if it not in ("mod", "lib"))] = code_of(file)
        self.names = {
            module: dict(it for _, tree in USE.findall(code) for it in paths_in(tree))
            for module, code in self.code.items()
        }
        self.uses = {module: self.used_by(module) for module in self.code}

    def home(self, path: Module, seen_from: Module) -> Module | None:
        """The module that defines `path`, past any re-export; `None` for another crate's."""
        module = seen_from
        for index, name in enumerate(path):
            if name == "crate":
                module = ()
            elif name == "super":
                module = module[:-1]
            elif (*module, name) in self.code:
                module = (*module, name)
            elif (imported := self.names[module].get(name)) and imported[0] != name:
                return self.home(imported + path[index + 1 :], module)
            elif name != "self":
                return module if index > 0 else None
        return module

    def used_by(self, module: Module) -> set[Module]:
        """By `use`, or by a path in the code. To only re-export a name is not to use it."""
        imports, code = USE.findall(self.code[module]), USE.sub("", self.code[module])
        words = set(re.findall(r"\w+", code))
        paths = [
            path
            for public, tree in imports
            for name, path in paths_in(tree)
            if not public or name in words
        ]
        paths += [tuple(it.split("::")) for it in re.findall(r"\w+(?:::\w+)+", code)]
        homes = {self.home(path, module) for path in paths}
        return {home for home in homes if home is not None and home != module}

    def globs(self) -> list[str]:
        """The modules that import with a `*`, which hides where a name comes from."""
        return sorted(
            "/".join(module)
            for module, code in self.code.items()
            for _, tree in USE.findall(code)
            if "*" in tree
            and any(self.home(path, module) is not None for _, path in paths_in(tree))
        )

    def circles(self) -> list[str]:
        """Among the files and folders of each folder, where a folder stands for all that is in it."""
        graphs: dict[Module, dict[str, set[str]]] = {}
        for module, used in self.uses.items():
            for other in used:
                # A folder's own `mod.rs` counts as one of its files.
                a, b = (*module, "mod"), (*other, "mod")
                depth = next(index for index in count() if a[index] != b[index])
                graphs.setdefault(a[:depth], {}).setdefault(a[depth], set()).add(b[depth])
        found = []
        for folder, graph in sorted(graphs.items()):
            try:
                TopologicalSorter(graph).prepare()
            except CycleError as error:
                found.append(
                    " uses ".join("/".join((*folder, it)) for it in reversed(error.args[1]))
                )
        return found

    def upward_uses(self, floors: list[list[str]]) -> list[str]:
        """`floors` go from the top down, and each lists folders and files such as `store/cache`.
        A module is on the floor that names it most exactly."""
        levels = {tuple(name.split("/")): level for level, it in enumerate(floors) for name in it}

        def level(module: Module) -> int:
            named = [module[:length] for length in range(len(module), 0, -1)]
            floor = next((levels[it] for it in named if it in levels), None)
            if floor is None and module:
                raise LookupError(f"{'/'.join(module)} is on no floor")
            return floor or 0

        return sorted(
            f"{'/'.join(module)} uses {'/'.join(other)}"
            for module, used in self.uses.items()
            for other in used
            if level(other) < level(module)
        )

    def foreign_methods(self) -> list[str]:
        """A method can be called with no import of its file, which would hide that use. So methods
        must be in the file of their type, of their trait, or of a type that the trait converts."""
        macros = MACRO.findall("\n".join(self.code.values()))
        # Those that give methods to the type that they are called with.
        givers = [name for name, body in macros if IMPL.search(body) and "struct $" not in body]
        found = []
        for module, code in sorted(self.code.items()):
            defined = set(DEFINITION.findall(code))
            for name, target in re.findall(r"(\w+)!\s*[({[]\s*([\w:]+)", code):
                if name in givers and target not in defined:
                    found.append(f"{'/'.join(module)} gives methods to {target}")
            for header in IMPL.findall(code):
                trait, _, target = " ".join(header.split(" where ")[0].split()).rpartition(" for ")
                target = target.split("<")[0].strip()
                names = {*re.findall(r"\w+", trait), target}
                if not target.startswith("$") and defined.isdisjoint(names):
                    found.append(f"{'/'.join(module)} gives methods to {target}")
        return found
