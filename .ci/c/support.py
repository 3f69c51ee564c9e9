"""What the checks of exported C share: the command, the compilers and the emulator."""

import csv
import json
import math
import os
import random
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
WORK = Path(os.environ["C_WORK"])
CORES = {
    "M4F": ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"],
    "M0+": ["-mcpu=cortex-m0plus", "-mthumb", "-mfloat-abi=soft"],
}
SMALL = ["-Os", "-ffunction-sections", "-fdata-sections", f"-I{HERE}"]
LINK = ["-nostdlib", "-Wl,--gc-sections", f"-T{HERE}/board.ld"]


def require(holds: bool, complaint: str) -> None:
    if not holds:
        sys.exit(f"C export: {complaint}")


def call(*command: object) -> str:
    words = list(map(str, command))
    ended = subprocess.run(words, cwd=WORK, capture_output=True, text=True, check=False)
    require(ended.returncode == 0, f"{' '.join(words)} failed:\n{ended.stderr[:1500]}")
    return ended.stdout


def certinet(*arguments: object) -> Any:
    return json.loads(call(os.environ["CERTINET"], *arguments, "--json"))


def emulate(program: str) -> str:
    board = "-machine mps2-an386 -icount shift=0 -display none -serial none -monitor none"
    console = "-chardev file,id=out,path=console -semihosting-config enable=on,chardev=out"
    call("timeout", 300, "qemu-system-arm", *board.split(), *console.split(), "-kernel", program)
    return (WORK / "console").read_text()


def write_table(name: str, rows: Iterable[Sequence[object]]) -> Path:
    with (WORK / name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return WORK / name


def sensors(inputs: int, classes: int, count: int) -> list[list[object]]:
    """A header, and rows of whole readings whose class is a noisy function of them."""
    draw = random.Random(inputs)
    weights = [[draw.gauss(0, 1) for _ in range(inputs)] for _ in range(classes)]
    rows: list[list[object]] = [[*(f"s{at}" for at in range(inputs)), "state"]]
    for _ in range(count):
        scores = [draw.gauss(0, 1) for _ in range(inputs)]
        sums = [math.fsum(map(float.__mul__, own, scores)) + draw.gauss(0, 1) for own in weights]
        readings = [round(100 * at + (20 + at) * score) for at, score in enumerate(scores)]
        rows.append([*readings, f"c{sums.index(max(sums))}"])
    return rows
