"""Runs the firmware under QEMU, and holds it to the host's predictions and to its budgets.

.ci/targets calls this in examples/firmware, with a folder to work in.
"""

import csv
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from string import digits
from typing import Any

ROWS, SEED = 1000, 20
CODE_BUDGET, RAM_BUDGET = 40 << 10, 16 << 10
# A model of format 1 does not say which parts it needs, so it links all that one could.
FORMAT_1_CODE_BUDGET = 48 << 10

WORK = Path(sys.argv[1])
DATA = Path(os.environ["CERTINET_DATA"])
TARGET = "thumbv7em-none-eabihf"
ELF = Path(os.environ["CARGO_TARGET_DIR"]) / TARGET / "release/firmware"
MODEL, EXPORT = WORK / "whole.safetensors", WORK / "device.safetensors"
QEMU = tomllib.loads(Path(".cargo/config.toml").read_text())["target"][TARGET]["runner"].split()


def call(*command: object) -> bytes:
    ended = subprocess.run(list(map(str, command)), capture_output=True, check=False)
    require(ended.returncode == 0, f"{command[:2]} failed: {ended.stderr.decode()}")
    return ended.stdout


def certinet(*arguments: object) -> Any:
    return json.loads(call(os.environ["CERTINET"], *arguments, "--json"))


def require(holds: bool, complaint: str) -> None:
    if not holds:
        sys.exit(f"firmware: {complaint}")


def build(*training: object) -> Any:
    """Trains, exports and links a model. Returns what `export` says of it."""
    certinet("train", *training, "--epochs", 1, "-o", MODEL)
    return link()


def link(budget: int = CODE_BUDGET) -> Any:
    needs = certinet("export", MODEL, "-o", EXPORT)
    command = ["cargo", "build", "--quiet", "--locked", "--release"]
    subprocess.run(command, check=True, env=os.environ | {"CERTINET_MODEL": str(EXPORT)})
    check_code(needs, budget)
    return needs


def emulate(image: Path = ELF) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*QEMU, image], cwd=WORK, capture_output=True, text=True, timeout=600, check=False
    )


@dataclass
class Run:
    rows: list[dict[str, str]]
    bound: float
    ram: int


def run(data: Path, *flags: object) -> Run:
    (WORK / "rows.bin").write_bytes(call(sys.executable, "rows.py", data, "--seed", SEED, *flags))
    ended = emulate()
    require(ended.returncode == 0, f"it failed: {ended.stdout[-200:]}{ended.stderr}")
    first, *table, last = ended.stdout.splitlines()
    return Run(list(csv.DictReader(table)), float(first.split()[-1]) / 100, int(last.split()[-1]))


def compare(name: str, needs: Any, data: Path, rows: int, *flags: object) -> float:
    """Returns the mean instructions of a prediction."""
    device = run(data, "--rows", rows, *flags)
    options = ["--predictor", "mean-weights"] if "--mean-weights" in flags else []
    host = certinet("predict", MODEL, data, "--seed", SEED, *options)
    # The uncertainty tells noise apart that the class alone would not.
    equal = sum(
        ours["prediction"] == theirs["prediction"]
        and abs(float(ours["uncertainty"]) - theirs["entropy"]) < 0.002
        for ours, theirs in zip(device.rows, host["predictions"][:rows], strict=True)
    )
    instructions = statistics.mean(int(row["instructions"]) for row in device.rows)
    print(
        f"{name}, {host['predictor']}: {equal} of {rows} predictions are the host's;",
        f"{instructions:,.0f} instructions each; {device.ram:,} bytes of RAM",
    )
    require(equal >= 0.999 * rows, "too many predictions differ")
    require(device.ram <= needs["ram"]["total"] <= RAM_BUDGET, f"export promised {needs['ram']}")
    require(0 <= device.bound - needs["certificate"]["bound"] < 2e-5, "it misread the bound")
    return instructions


def check_code(needs: Any, budget: int) -> None:
    """Everything in flash counts but the model, the vector table and the example itself."""
    sections = call("readelf", "--sections", "--wide", ELF).decode()
    sizes = re.findall(r"\.(?:text|rodata|data) +PROGBITS +\w+ +\w+ +(\w+)", sections)
    whole = sum(int(size, 16) for size in sizes) - needs["flash"]["model"]
    table = call("readelf", "--symbols", "--wide", "--sym-base=10", ELF).decode()
    symbols = re.findall(r"(\d+) (?:FUNC|OBJECT) +\w+ +\w+ +\w+ (\S+)", table)
    require(any("predict_once" in name for _, name in symbols), "it has no symbols to check")
    # The example's constants are those whose names begin as the model's does.
    model = max(symbols, key=lambda symbol: int(symbol[0]))[1]
    own = re.compile(
        rf"^Reset$|cortex_m_rt_main|8firmware5board|^{re.escape(model.rstrip(digits))}"
    )
    code = whole - sum(int(size) for size, name in symbols if name != model and own.search(name))
    print(f"{code:,} bytes of inference code, and {whole - code:,} of the example's")
    require(code <= min(needs["flash"]["code"], budget), "the code is too large")
    unwanted = [name for _, name in symbols if re.search(r"panic|unwind|fmt|alloc", name)]
    require(not unwanted, f"it links {unwanted}")


def check_corruption() -> None:
    image, model = bytearray(ELF.read_bytes()), EXPORT.read_bytes()
    image[image.index(model) + len(model) - 1] ^= 1
    (WORK / "corrupt.elf").write_bytes(image)
    ended = emulate(WORK / "corrupt.elf")
    require(ended.returncode == 1 and "is corrupt" in ended.stdout, "a corrupt model ran")


def check_bad_rows(good: list[str]) -> None:
    rows = [good[1:], ["inf", *good[1:]], ["old", *good[1:]], good]
    (WORK / "bad.csv").write_text("\n".join(map(",".join, rows)))
    *refusals, last = (row["prediction"] for row in run(WORK / "bad.csv").rows)
    causes = ["wrong length", "not finite", "unusable value"]
    require(refusals == [f"refused: {cause}" for cause in causes], f"it answered {refusals}")
    require(last.endswith("50K"), "it did not recover from bad rows")


def census() -> list[list[str]]:
    """Adult's test rows, with more missing values and a category that training never saw."""
    lines = (DATA / "adult/adult.test").read_text().splitlines()[:ROWS]
    rows = [line.split(", ")[:-1] for line in lines]
    for row in rows[::7]:
        row[6] = "Astronaut"
    for row in rows[1::9]:
        row[0] = ""
    return rows


def check_small_network() -> None:
    """24 numbers, 16 units and 4 classes, where preprocessing and set-up are most of the work."""
    draw, table = random.Random(SEED), WORK / "small.csv"
    rows = [[draw.gauss(at, 1) for at in range(24)] for _ in range(ROWS)]
    labelled = [[*row, (row[0] > 0) + 2 * (row[1] > 1)] for row in rows]
    table.write_text("".join(",".join(map(str, row)) + "\n" for row in labelled))
    needs = build(table, "--layers", 16, "--weights", "fixed", "--predictor", "mean-weights")
    columns = ",".join(map(str, range(1, 25)))
    instructions = compare("24-16-4", needs, table, ROWS, "--columns", columns)
    require(instructions <= 10_000, "the small network is too slow")


def check_format_1() -> None:
    released = Path("../../tests/released/format-1").resolve()
    MODEL.write_bytes((released / "int8.safetensors").read_bytes())
    needs = link(FORMAT_1_CODE_BUDGET)
    require(
        EXPORT.read_bytes() == (released / "int8.export.safetensors").read_bytes(),
        "format 1 changed",
    )
    columns = ",".join(str(column["position"]) for column in needs["columns"])
    compare("Format 1", needs, released / "pumps.csv", 100, "--header", "--columns", columns)


def main() -> None:
    check_small_network()
    check_format_1()
    images = DATA / "mnist/t10k-images-idx3-ubyte.gz"
    models, quick = {}, ["--features", "gradients", "--draws", 1]
    for name, flags in [("f32", []), ("int8", ["--quantize", "int8"])]:
        models[name] = needs = build(DATA / "mnist", *quick, *flags)
        compare(f"MNIST, {name}", needs, images, ROWS)
        compare(f"MNIST, {name}", needs, images, 20, "--mean-weights")
    share = models["int8"]["flash"]["model"] / models["f32"]["flash"]["model"]
    print(f"the int8 export is {share:.1%} of the f32 export")
    require(share <= 0.3, "the int8 export is too large")
    check_corruption()

    rows, table = census(), WORK / "census.csv"
    table.write_text("".join(",".join(row) + "\n" for row in rows))
    training = DATA / "adult/adult.data"
    small = [training, "--max-weights", 50_000]
    compare("Adult, int8", build(*small, "--draws", 1, "--quantize", "int8"), table, ROWS)
    check_bad_rows(rows[0])
    dropout = ["--method", "holdout", "--drop-rate", 0.2, "--predictor", "gibbs"]
    compare("Adult, integers", build(training, "--quantize", "integer"), table, ROWS)
    compare("Adult, dropout", build(training, *dropout), table, ROWS)


if __name__ == "__main__":
    main()
