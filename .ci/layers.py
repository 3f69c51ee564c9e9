"""Fails if a module uses one that comes after it in src/lib.rs, if source files form a cycle,
or if two types have one name.

A name counts as coming from the file that defines it, whichever modules export it again.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
USE = re.compile(r"^ *(pub(?:\([^)]*\))? )?use ([\w\s:{},*]+);", re.MULTILINE)
TYPE = re.compile(r"^ *(?:pub(?:\([^)]*\))? )?(?:struct|enum|trait) ([A-Z]\w*)", re.MULTILINE)
Name = tuple[str, ...]


def code(file: Path) -> str:
    return re.sub(r"//.*|(?<=pub)\(in [\w:]+\)", "", file.read_text().split("mod tests {")[0])


def name(file: Path) -> Name:
    return tuple(part for part in file.relative_to(SOURCE).with_suffix("").parts if part != "mod")


FILES = [file for file in SOURCE.rglob("*.rs") if not {"bin", "lib", "tests"} & {*name(file)}]
MODULES = {name(file): code(file) for file in FILES}


def leaves(tree: str) -> Iterator[Name]:
    """The paths of a `use` tree, such as `a::{b, c::d}`."""
    stems: list[list[str]] = [[]]
    path: list[str] = []
    for token in [*re.findall(r"\w+|[{},]", re.sub(r" as \w+", "", tree)), ","]:
        if token == "{":
            stems.append(stems[-1] + path)
        elif token not in "},":
            path.append(token)
            continue
        elif path:
            yield (*stems[-1], *path)
        if token == "}":
            stems.pop()
        path = []


def definer(module: Name, path: Name) -> Name | None:
    """The module that defines what `module` calls `path`, if it is one of ours."""
    if path[0] in ("crate", "super"):
        return definer(module[:-1] if path[0] == "super" else (), path[1:])
    if (*module, path[0]) in MODULES:
        return definer((*module, path[0]), path[1:]) if path[1:] else (*module, path[0])
    for _, tree in USE.findall(MODULES.get(module, "")):
        for leaf in leaves(tree):
            if leaf[-1] == path[0] and is_ours(module, leaf) and leaf != path:
                return definer(module, leaf)
    return module or None


def is_ours(module: Name, path: Name) -> bool:
    return path[0] in ("crate", "super") or (*module, path[0]) in MODULES


def used_by(module: Name) -> set[Name]:
    text = MODULES[module]
    imported = [leaf for export, tree in USE.findall(text) if not export for leaf in leaves(tree)]
    spelt = [tuple(path.split("::")) for path in re.findall(r"\w+(?:::\w+)+", USE.sub("", text))]
    found = (definer(module, path) for path in imported + spelt if is_ours(module, path))
    return {other for other in found if other and other != module}


def twins() -> dict[str, list[str]]:
    """Types that share a name. A device's stands in for the host's, and each token has a vector."""
    homes = defaultdict(list)
    for module, text in MODULES.items():
        if "device" not in module and module[:2] != ("math", "simd"):
            for kind in TYPE.findall(text):
                homes[kind].append("::".join(module))
    return {kind: places for kind, places in homes.items() if len(places) > 1}


def main() -> None:
    if found := twins():
        sys.exit("\n".join(f"{kind} is in {' and '.join(at)}" for kind, at in found.items()))
    layers = re.findall(r"mod (\w+);", code(SOURCE / "lib.rs"))
    graph = {module: used_by(module) for module in MODULES}
    for module, others in graph.items():
        for other in others:
            if layers.index(other[0]) > layers.index(module[0]):
                sys.exit(f"{'::'.join(module)} uses {'::'.join(other)}, which is built on it")
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        sys.exit("a cycle: " + " uses ".join(map("::".join, reversed(error.args[1]))))


if __name__ == "__main__":
    main()
