"""Measures exported C under QEMU, beside emlearn with the same compiler, flags and weights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import emlearn
import numpy as np
from emlearn.net import c_generate_net_loadable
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

ROWS = 100
FIXED = ["--weights", "fixed", "--predictor", "mean-weights"]


@dataclass
class Cost:
    flash: int
    ram: int
    instructions: float


def build(core: str, header: str, expression: str, kind: str, rows: Any) -> Cost:
    values = ", ".join(map(repr, np.ravel(rows).tolist()))
    lines = [f'#include "{header}"', f"#define INPUT {kind}", f"#define CALL {expression}"]
    lines += [f"#define ROWS {len(rows)}", f"#define WIDTH {len(rows[0])}"]
    lines += [f"const INPUT rows[] = {{{values}}};", "static const uint8_t seed[32] = {1};"]
    (WORK / "case.h").write_text("\n".join(lines))
    flags = [*CORES[core], *SMALL, *LINK, "-I.", f"-I{emlearn.includedir}", "-o", "cost.elf"]
    libraries = ["-lm", "-lc_nano", "-lnosys", "-lgcc"]
    call("arm-none-eabi-gcc", *flags, HERE / "measure.c", *libraries)
    text, data, zeros = map(int, call("arm-none-eabi-size", "cost.elf").split()[6:9])
    instructions, stack = (int(word, 16) for word in emulate("cost.elf").split())
    return Cost(text + data, data + zeros + stack, instructions / len(rows))


def measure(name: str, core: str, header: str, expression: str, kind: str, rows: Any) -> Cost:
    """What a call adds to a program that does nothing with the same rows."""
    whole, empty = (build(core, header, own, kind, rows) for own in (expression, "0"))
    cost = Cost(
        whole.flash - empty.flash, whole.ram - empty.ram, whole.instructions - empty.instructions
    )
    print(
        f"{core}, {name}: {cost.flash:,} bytes of flash, {cost.ram:,} of RAM,",
        f"{cost.instructions:,.0f} instructions",
    )
    return cost


def export(name: str, table: Sequence[Sequence[object]], *flags: object) -> Any:
    data = write_table(f"{name}.csv", table)
    certinet("train", data, "--epochs", 5, *flags, "-o", f"{name}.safetensors")
    return certinet("export", f"{name}.safetensors", "-o", f"{name}.h")


def check_printed(needs: Any, cost: Cost) -> None:
    flash, ram = needs["flash"]["total"], needs["ram"]["total"]
    print(f"  export printed {flash:,} and {ram:,}")
    require(abs(flash - cost.flash) <= 0.15 * cost.flash, "export misjudged the flash")
    require(cost.ram <= ram <= cost.ram + 512, "export misjudged the RAM")


def write_peer(header: str) -> None:
    """The same two layers, for emlearn."""
    arrays = re.findall(
        r"_(weights|biases)_\d+\[\d+\] = \{(.*?)\}", (WORK / header).read_text(), re.DOTALL
    )
    w1, b1, w2, b2 = (np.array(re.findall(r"(\S+)f,", own), float) for _, own in arrays)
    weights = [w1.reshape(len(b1), -1).T, w2.reshape(len(b2), -1).T]
    code = c_generate_net_loadable(["relu", "softmax"], weights, [b1, b2], prefix="peer")
    (WORK / "peer.h").write_text(code)


def check_wide_layer() -> None:
    """What a second layer of 64 units adds, with its biases and activations."""
    table, costs = sensors(8, 4, 500), []
    for layers in ["64", "64,64"]:
        export("wide", table, "--layers", layers, "--activation", "relu", "--quantize", "integer")
        rows = [row[:-1] for row in table[1:21]]
        costs.append(build("M4F", "wide.h", "wide_predict_readings(row)", "int16_t", rows))
    each = (costs[1].instructions - costs[0].instructions) / 64**2
    print(f"M4F, an integer layer of 64 by 64: {each:.2f} instructions a multiply-add")
    require(each <= 3, "that is too many")


def main() -> None:
    table = sensors(24, 4, 2000)
    rows = np.array([row[:-1] for row in table[1 : ROWS + 1]])
    small = ["--layers", 16, "--activation", "relu"]
    needs = export("fixed", table, *small, *FIXED)
    write_peer("fixed.h")
    scaled = (rows - rows.mean(0)) / rows.std(0)
    peer, ours = {}, {}
    for core in CORES:
        peer[core] = measure(
            "emlearn", core, "peer.h", "eml_net_predict(&peer, row, 24)", "float", scaled
        )
        ours[core] = measure("floats", core, "fixed.h", "fixed_predict(row)", "float", rows)
    require(ours["M4F"].flash <= peer["M4F"].flash, "emlearn takes less flash")
    require(ours["M4F"].instructions <= peer["M4F"].instructions, "emlearn is faster")
    check_printed(needs, ours["M4F"])

    needs = export("whole", table, *small, "--quantize", "integer")
    for core in CORES:
        ours[core] = measure(
            "integers", core, "whole.h", "whole_predict_readings(row)", "int16_t", rows
        )
    require(ours["M0+"].flash < peer["M0+"].flash, "emlearn takes less flash than the integers")
    require(8 * ours["M0+"].instructions <= peer["M0+"].instructions, "the integers are too slow")
    check_printed(needs, ours["M4F"])
    check_wide_layer()

    needs = export("gibbs", table, *small, "--method", "pac-bayes", "--draws", 1)
    seeded = "gibbs_predict_seeded(row, seed, count)"
    check_printed(needs, measure("Gibbs", "M4F", "gibbs.h", seeded, "float", rows))


if __name__ == "__main__":
    main()
