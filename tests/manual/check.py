"""Runs the commands of the manual and of --help as they are written, and checks flags and links.

Each page starts in a fresh copy of the fixtures, and every command must exit with 0.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import elsewhere
import fixtures

ROOT = Path(__file__).resolve().parents[2]
CERTINET = Path(sys.argv[1]).absolute()
CODE = re.compile(r"^```(\w*)\n(.*?)^```$|`([^`]+)`", re.MULTILINE | re.DOTALL)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*")


def help_pages():
    """The text of each --help, by its command line."""

    def text(*words):
        return subprocess.check_output([CERTINET, *words, "--help"], text=True)

    listed = re.search(r"Commands:\n(.*?)\n  help ", text(), re.DOTALL)[1]
    names = re.findall(r"^  (\w+)", listed, re.MULTILINE)
    return {"--help": text()} | {f"{name} --help": text(name) for name in names}


def examples(text):
    """The examples of a --help, as a page."""
    found = re.search(r"^Examples:\n((?:  .*\n)+)", text, re.MULTILINE)
    return f"```sh\n{found[1]}```" if found else ""


def steps(text):
    """A page's commands and blocks of code, in order, each after its language."""
    for language, block, inline in CODE.findall(text):
        lines = [" ".join(line.split()) for line in block.replace("\\\n", "").splitlines()]
        if inline:
            # A subcommand's name alone is no command.
            command = " ".join(inline.split())
            if re.match(r"(source <\()?certinet (demo|-|\w+ )", command):
                yield "sh", command
        elif language == "console":
            yield from (("sh", line[2:]) for line in lines if line.startswith("$ "))
        elif language == "sh":
            yield from (("sh", line) for line in lines if line)
        elif language == "text":
            yield from (("sh", line) for line in lines if line.startswith("certinet "))
        else:
            yield language, block


def shell(command, folder):
    """Runs a command, with the programs that are built already in place of `cargo run`."""
    cargo = r"^cargo run( --release| --features \w+)*"
    command = re.sub(cargo + r" --example (\w+)( --(?= ))?", r'"$BUILT"/examples/\2', command)
    command = re.sub(cargo + " -- ", "certinet ", command)
    if not re.search(r'(^|\| |<\()(certinet|python|cc|paste) |^(\./|"\$BUILT")', command):
        return "nothing runs this; list it in tests/manual/elsewhere.py"
    path = os.pathsep.join([str(CERTINET.parent), str(Path(sys.executable).parent)])
    settings = {"PATH": f"{path}{os.pathsep}{os.environ['PATH']}", "HOME": str(folder)}
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=os.environ | settings | {"BUILT": str(CERTINET.parent)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    return done.returncode and f"status {done.returncode}\n{done.stdout[-1000:]}{done.stderr}"


def unquoted(block, sources):
    """The lines of a block, less comments, that none of the sources has."""
    source = "".join((ROOT / name).read_text() for name in sources)
    lines = (re.split(r"(^| )(//|#) ", line)[0].strip() for line in block.splitlines())
    return [line for line in lines if line not in source]


def run(page, text, language, code, folder):
    """What is wrong with one step, if anything."""
    if language == "sh":
        return not code.startswith(tuple(elsewhere.COMMANDS)) and shell(code, folder)
    if (page, language) in elsewhere.BLOCKS:
        return None
    if language == "c":
        name = re.match(r"/\* (\w+\.c)", code)
        if not name or not re.search(rf"^cc .* {name[1]}", text, re.MULTILINE):
            return "C must start with its file's name in a comment, and the page must compile that"
        (folder / name[1]).write_text(code)
        return None
    if page in elsewhere.QUOTED:
        lines = unquoted(code, elsewhere.QUOTED[page])
        return lines and f"{elsewhere.QUOTED[page]} lack {lines}"
    if language == "python":
        (folder / "block.py").write_text(code)
        return shell("python block.py", folder)
    return "nothing runs this block"


def run_page(page, text, originals):
    start, faults, found = time.monotonic(), [], list(steps(text))
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(originals, Path(name) / "page")
        for language, code in found:
            if fault := run(page, text, language, code, folder):
                faults.append(f"{page}: {code.splitlines()[0]}: {fault}")
    print(f"{page}: {len(found)} steps in {time.monotonic() - start:.0f} s", flush=True)
    return faults


def unknown_flags(text, known):
    """The flags in a page that no --help has. Those of other tools' commands are left aside."""
    others = r"\b(cargo|gcc|maturin|perf) (?:\\\n|[^`\n])*"
    return sorted(set(FLAG.findall(re.sub(others, "", text))) - known)


def anchors(text):
    prose = re.sub(r"^```.*?^```$", "", text, flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page, text):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", CODE.sub("", text)):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(target.read_text())):
            yield link


def main():
    paths = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "python/README.md"]
    paths += sorted(ROOT.glob("docs/*.md"))
    manual = {str(path.relative_to(ROOT)): path.read_text() for path in paths}
    helps = help_pages()

    runners = [*elsewhere.COMMANDS.values(), *elsewhere.BLOCKS.values()]
    faults = [f"elsewhere.py: no file {name}" for name in runners if not (ROOT / name).exists()]
    sources = [*helps.values(), *((ROOT / name).read_text() for name in elsewhere.FLAGS)]
    known = set(FLAG.findall(" ".join(sources)))
    for page, text in manual.items():
        faults += [f"{page}: no --help has {flag}" for flag in unknown_flags(text, known)]
        faults += [f"{page}: the link to {link} is broken" for link in broken_links(page, text)]

    pages = manual | {name: examples(text) for name, text in helps.items()}
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(2) as pool:
        originals = Path(name)
        fixtures.write(originals, CERTINET)
        (originals / "examples").mkdir()
        shutil.copy(ROOT / "examples/check_certificate.py", originals / "examples")
        (originals / "examples/firmware").mkdir()
        chosen = sys.argv[2:] or pages
        for found in pool.map(lambda page: run_page(page, pages[page], originals), chosen):
            faults += found
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
