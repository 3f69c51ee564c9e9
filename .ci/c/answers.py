"""Puts models of every kind in one C program, and holds its answers to the command's."""

import csv
import datetime
import json
import math
import random
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import (
    CORES,
    HERE,
    LINK,
    SMALL,
    WORK,
    call,
    certinet,
    emulate,
    require,
    sensors,
    write_table,
)

RELEASED = HERE.parent.parent / "tests/released/format-1"
SEED, ROWS = 20, 1000
WARNINGS = "-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wdouble-promotion -Wvla -Werror"
SANITISERS = "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
ABSTAINS = -3

# What the released models lack: a name, the number of classes, flags to train and to certify with.
MODELS = [
    ("plain", 3, "--layers 8", ""),
    ("sparse", 3, "--layers 70 --drop-rate 0.05 --predictor gibbs", ""),
    ("smooth", 2, "--layers 6,6 --activation tanh --drop-rate 0.3 --predictor gibbs", ""),
    ("misses", 2, "--layers 8 --activation sigmoid", "--max-miss 0.1 --positive c0"),
    ("abstains", 3, "--layers 8", "--max-error 0.15"),
    ("sets", 3, "--layers 8 --prior-fraction 0", "--coverage 0.9"),
    ("whole", 3, "--layers 9 --quantize integer", ""),
    (
        "whole_misses",
        2,
        "--layers 5,4 --activation tanh --quantize integer",
        "--max-miss 0.1 --positive c0",
    ),
    ("whole_abstains", 3, "--layers 8 --quantize integer", "--max-error 0.15"),
    ("whole_sets", 3, "--layers 8 --quantize integer", "--coverage 0.9"),
]
SIGNALS = [
    ("spectral", "--features spectral --layers 8"),
    ("waveform", "--features waveform"),
    ("whole_waveform", "--quantize integer"),
]
WINDOW, WINDOWS = 12, 200

# Each value of a row in turn is replaced by one that a faulty sensor might give.
HOSTILE = """
static void abuse(int32_t (*run)(const float *, uint64_t), const float *good, int32_t width) {
    static const float bad[] = {NAN, INFINITY, -INFINITY, 3e38f, -3e38f, 1e19f, -1e9f, 1e-45f, 0.5f};
    float *row = (float *)malloc(sizeof(float) * (size_t)width);
    for (int32_t at = -1; at < width && at < 32; at++) {
        for (size_t kind = 0; kind < sizeof bad / sizeof *bad; kind++) {
            for (int32_t i = 0; i < width; i++) row[i] = i == at || at < 0 ? bad[kind] : good[i];
            if (run(row, kind) != -1 && at < 0 && isinf(bad[kind])) abort();
        }
    }
    free(row);
}
"""


@dataclass
class Case:
    name: str
    model: Path
    data: Path
    needs: Any
    rows: list[list[float]]

    def runs(self) -> Iterator[tuple[str, bool]]:
        """Each function to compare, and whether it takes a seed."""
        function = self.needs["function"].removesuffix("_readings")
        yield function.removesuffix("_seeded"), False
        if function.endswith("_seeded"):
            yield function, True
        if self.is_integer():
            yield f"{self.name}_leads", False

    def is_integer(self) -> bool:
        return bool(self.needs["function"].endswith("_readings"))


def floats(column: Any, cell: str) -> list[float]:
    """A cell as the header's comment says to pass it."""
    missing = cell in ("", "NA")
    if column["reading"] == "date":
        since = datetime.datetime.fromisoformat(cell or "1970-01-01") - datetime.datetime(
            1970, 1, 1
        )
        return [math.nan if missing else since.days, since.seconds]
    if missing or not column["used"]:
        return [math.nan]
    if column["reading"] == "category":
        return [column["categories"].index(cell) if cell in column["categories"] else -1]
    return [float(cell)]


def case(name: str, model: Path, source: Path, count: int) -> Case:
    """New rows for a model, each value drawn from its column in the training file."""
    name, draw = name.replace("-", "_"), random.Random(name)
    needs = certinet("export", model, "-o", f"{name}.h")
    if source.suffix == ".idx":
        whole, width = source.read_bytes(), needs["inputs"]
        starts = [draw.randrange(16, len(whole) - width) for _ in range(count)]
        images = [whole[start : start + width] for start in starts]
        data = WORK / f"{name}.idx"
        data.write_bytes(whole[:4] + count.to_bytes(4, "big") + whole[8:16] + b"".join(images))
        return Case(name, model, data, needs, [list(image) for image in images])
    with source.open() as file:
        known, columns = list(csv.DictReader(file)), needs["columns"]
    cells = [[draw.choice(known)[column["name"]] for column in columns] for _ in range(count)]
    for at, column in enumerate(columns):
        if column["reading"] == "category":
            cells[at][at] = "unheard of"
    data = write_table(f"{name}.csv", [[column["name"] for column in columns], *cells])
    rows = [[x for pair in zip(columns, row) for x in floats(*pair)] for row in cells]
    return Case(name, model, data, needs, rows)


def signal_cases() -> Iterator[Case]:
    """Each window is a recording of two channels, whose pitch is its class."""
    draw = random.Random(SEED)
    samples = [
        [run, math.sin(at * (1 + run % 3)) + draw.gauss(0, 0.5), draw.gauss(9.8, 1), f"c{run % 3}"]
        for run in range(2 * WINDOWS)
        for at in range(WINDOW)
    ]
    old, new = samples[: WINDOW * WINDOWS], samples[WINDOW * WINDOWS :]
    header = ["run", "x", "z", "state"]
    source, data = (
        write_table("old.csv", [header, *old]),
        write_table("sampled.csv", [header, *new]),
    )
    values = [float(str(value)) for sample in new for value in sample[1:3]]
    rows = [values[start : start + 2 * WINDOW] for start in range(0, len(values), 2 * WINDOW)]
    for name, training in SIGNALS:
        model, cutting = WORK / f"{name}.safetensors", ["--window", WINDOW, "--recording", "run"]
        certinet("train", source, *cutting, "--epochs", 10, *training.split(), "-o", model)
        yield Case(name, model, data, certinet("export", model, "-o", f"{name}.h"), rows)


def cases() -> Iterator[Case]:
    for record in sorted(RELEASED.glob("*.json")):
        source = RELEASED / json.loads(record.read_text())["data"]
        yield case(record.stem, record.with_suffix(".safetensors"), source, 100)
    tables = {2: sensors(5, 2, 2000), 3: sensors(6, 3, 2000)}
    for name, classes, training, requirement in MODELS:
        header, *rows = tables[classes]
        source, model = write_table("old.csv", [header, *rows[:1000]]), WORK / f"{name}.safetensors"
        certinet("train", source, "--epochs", 10, "--draws", 5, *training.split(), "-o", model)
        if requirement:
            later = write_table("new.csv", [header, *rows[1000:]])
            certinet("certify", model, later, *requirement.split(), "-o", f"{name}.certified")
            model = WORK / f"{name}.certified"
        yield case(name, model, source, ROWS)


def expected(case: Case, seeded: bool) -> list[float] | None:
    """The command's answers. Its votes and averages take other draws than a device's."""
    predictor = [] if seeded else ["--predictor", "mean-weights"]
    host = certinet("predict", case.model, case.data, "--seed", SEED, *predictor)
    if host["draws"] > 1:
        return None

    def answer(row: Any) -> float:
        if "probabilities" not in row:
            return float(row["prediction"])
        labels = list(row["probabilities"])
        if "set" in row:
            return sum(1 << labels.index(label) for label in row["set"])
        return ABSTAINS if row["prediction"] is None else labels.index(row["prediction"])

    return list(map(answer, host["predictions"]))


def wrapper(case: Case, function: str, seeded: bool) -> str:
    """A function of one shape for every model: it returns a class, a set's bits or a float's."""
    if function.endswith("_leads"):
        return lead_wrapper(case)
    start = f"{function}(row{', the_seed, count' if seeded else ''}"
    if "predict_set" in function:
        body = f"uint8_t set[3]; int32_t code = {start}, set);"
        body += "return code < 0 ? code : set[0] | set[1] << 1 | set[2] << 2;"
    elif is_regression(case):
        body = f"{case.name}_estimate out; int32_t code = {start}, &out); if (code) return code;"
        body += "float mean = (float)out.mean; __builtin_memcpy(&code, &mean, 4); return code;"
    elif case.name in dict(SIGNALS) and not case.is_integer():
        push = start.replace("predict", "push").replace("(row", "(&stream, row + 2 * i")
        body = f"{case.name}_stream stream; int32_t code = 0; stream.filled = 0;"
        body += f"for (int32_t i = 0; i < {WINDOW}; i++) {{ code = {push}); }} return code;"
    else:
        body = f"return {start});"
    return (
        f"static int32_t run_{function}(const float *row, uint64_t count) {{(void)count; {body}}}"
    )


def leads(case: Case) -> list[float]:
    """An integer model's first logit less its second, which the host's probabilities reveal."""
    step = float(re.findall(r"_OUTPUT_STEP (.*)f", (WORK / f"{case.name}.h").read_text())[0])
    rows = certinet("predict", case.model, case.data)["predictions"]
    pairs = [list(row["probabilities"].values())[:2] for row in rows]
    return [round(math.log(first / second) / step) for first, second in pairs]


def lead_wrapper(case: Case) -> str:
    name, size = case.name, f"{case.name.upper()}_INPUTS"
    body = f"int16_t readings[{size}], logits[4] = {{0}}; (void)count;"
    body += f"if ({name}_to_readings(row, readings)) {{ return -1; }}"
    body += f"{name}_outputs(readings, logits + ({name.upper()}_CLASSES == 2));"
    body += "return logits[0] - logits[1];"
    return f"static int32_t run_{name}_leads(const float *row, uint64_t count) {{ {body} }}"


def is_regression(case: Case) -> bool:
    return f"#define {case.name.upper()}_CLASSES 0" in (WORK / f"{case.name}.h").read_text()


def program(cases: list[Case], compared: set[str]) -> str:
    top = ['#include "board.h"', f"static const uint8_t the_seed[32] = {{{SEED}}};"]
    top += ["#ifdef ABUSE\n#include <math.h>\n#include <stdlib.h>", HOSTILE, "#endif"]
    main = []
    for case in cases:
        name, width = case.name, len(case.rows[0])
        values = [value for row in case.rows for value in row]
        (WORK / f"{name}.bin").write_bytes(struct.pack(f"<{len(values)}f", *values))
        stored = f'.pushsection .rodata\\n.balign 4\\n{name}_rows: .incbin \\"{name}.bin\\"'
        top += [f'#include "{name}.h"', f'__asm__("{stored}\\n.popsection");']
        top += [f"extern const float {name}_rows[];"]
        main += [f'print("\\n{name}_self_test "); print_word((uint32_t){name}_self_test());']
        for function, seeded in case.runs():
            top += [wrapper(case, function, seeded)]
            main += [f"#ifdef ABUSE\nabuse(run_{function}, {name}_rows, {width});\n#endif"]
            count = len(case.rows) if function in compared else 1
            answer = f"run_{function}({name}_rows + row * {width}, row)"
            main += [f'print("\\n{function} ");']
            main += [
                f"for (uint32_t row = 0; row < {count}; row++) print_word((uint32_t){answer});"
            ]
    return "\n".join([*top, "int main(void) {", *main, "return 0;\n}\n"])


def check(where: str, output: str, cases: list[Case], host: dict[str, list[float]]) -> None:
    lines = map(str.split, output.strip().splitlines())
    found = {name: bytes.fromhex("".join(words)) for name, *words in lines}
    equal = total = 0
    for case in cases:
        require(
            not any(found[f"{case.name}_self_test"]), f"{where}: {case.name} fails its self-test"
        )
        for function in (function for function, _ in case.runs() if function in host):
            theirs = host[function]
            ours = struct.unpack(
                f">{len(theirs)}{'f' if is_regression(case) else 'i'}", found[function]
            )
            same = sum(abs(a - b) < 1e-4 for a, b in zip(ours, theirs, strict=True))
            require(
                same >= len(theirs) - (0 if case.is_integer() else 1),
                f"{where}: {function} agrees on {same} of {len(theirs)} rows",
            )
            equal, total = equal + same, total + len(theirs)
    print(f"{where}: {equal:,} of {total:,} answers of {len(cases)} models are the host's")
    require(equal >= 0.9995 * total, "too many answers differ")


def main() -> None:
    every = [*cases(), *signal_cases()]
    answers = {run: expected(case, seeded) for case in every for run, seeded in case.runs()}
    host = {function: own for function, own in answers.items() if own}
    host |= {f"{case.name}_leads": leads(case) for case in every if case.is_integer()}
    (WORK / "all.c").write_text(program(every, set(host)))
    for compiler, language in [("gcc", "c"), ("clang", "c"), ("g++", "c++"), ("clang++", "c++")]:
        standard = "-std=c99" if language == "c" else "-std=c++11"
        call(
            compiler,
            "-x",
            language,
            standard,
            *WARNINGS.split(),
            f"-I{HERE}",
            "-fsyntax-only",
            "all.c",
        )

    call(
        "g++",
        "-x",
        "c++",
        "-DABUSE",
        *SANITISERS.split(),
        "-no-pie",
        f"-I{HERE}",
        "all.c",
        "-o",
        "all",
    )
    check("g++ with sanitisers", call("./all"), every, host)
    # No C library is linked, and the compilers' own routines come from libgcc.
    clang = ["clang", "--target=thumbv6m-none-eabi"]
    for core, command in [("M4F", ["arm-none-eabi-gcc"]), ("M0+", clang)]:
        flags = [*CORES[core], *SMALL, "-ffreestanding", *WARNINGS.split()]
        call(*command, *flags, "-c", "all.c", "-o", "all.o")
        call("arm-none-eabi-gcc", *CORES[core], *LINK, "all.o", "-lgcc", "-o", "all.elf")
        check(f"{command[0]}, {core}", emulate("all.elf"), every, host)
        _, data, zeros = map(int, call("arm-none-eabi-size", "all.o").split()[6:9])
        require(data + zeros == 0, "a header has mutable globals")


if __name__ == "__main__":
    main()
