"""Compares the ways to certify an existing model on shifted rows, and prints a table of bounds.

    python benches/adaptation.py CERTINET DATA

DATA holds mnist/ and adult/. It needs numpy and scipy. Each figure is the mean over three disjoint
samples of new rows.
"""

import gzip
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

SIZES, SAMPLES = [100, 300, 1000, 3000], 3
ORDINARY = "--drop-rate 0.1 --layers 64 --epochs 5 --copies keep"
WAYS = {
    "Unchanged": "certify {model} {rows} --predictor mean-weights",
    "Fine-tune half": "train {rows} --prior {model} --method holdout",
    "PAC-Bayes": "train {rows} --prior {model}",
}
# The old rows' file, how many new rows there are, and what writes a file of some of them.
Shift = tuple[Path, int, Callable[[list[int]], Path]]


def rotated_digits(data: Path, folder: Path) -> Shift:
    """From MNIST's training images to its test images, turned by 30 degrees."""

    def read(name: str, header: int) -> Any:
        contents = gzip.decompress((data / "mnist" / f"t10k-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(contents, np.uint8, offset=header)

    images, labels = read("images-idx3", 16).reshape(-1, 28, 28), read("labels-idx1", 8)
    images = ndimage.rotate(images, 30, axes=(1, 2), reshape=False, order=1)

    def write(rows: list[int]) -> Path:
        np.savez(folder / "new.npz", x=images[rows], y=labels[rows])
        return folder / "new.npz"

    return data / "mnist", len(labels), write


def men_to_women(data: Path, folder: Path) -> Shift:
    """From the men of the Adult census to its women."""
    lines = (data / "adult" / "adult.data").read_bytes().splitlines(keepends=True)
    women = [line for line in lines if b" Female," in line]
    (folder / "men.csv").write_bytes(b"".join(line for line in lines if b" Male," in line))

    def write(rows: list[int]) -> Path:
        (folder / "new.csv").write_bytes(b"".join(women[row] for row in rows))
        return folder / "new.csv"

    return folder / "men.csv", len(women), write


def main(certinet: str, data: Path, folder: Path) -> None:
    def run(command: str, output: Path, **files: Path) -> Any:
        arguments = [word.format(**files) for word in command.split()]
        arguments += ["-o", str(output), "--threads", "1", "--json"]
        return json.loads(subprocess.check_output([certinet, *arguments]))

    print("| Shift | Rows |", " | ".join(WAYS), "|\n|---|" + "--:|" * (1 + len(WAYS)))
    for shift in (rotated_digits, men_to_women):
        (old, count, write), model = shift(data, folder), folder / "old.safetensors"
        run("train {old} " + ORDINARY, model, old=old)
        order = np.random.default_rng(0).permutation(count).tolist()
        for size in SIZES:
            bounds = np.zeros(len(WAYS))
            for sample in range(SAMPLES):
                rows = write(order[sample * size : (sample + 1) * size])
                for way, command in enumerate(WAYS.values()):
                    result = run(command, folder / "new.safetensors", model=model, rows=rows)
                    bounds[way] += 100 * result["certificate"]["bound"] / SAMPLES
            figures = " | ".join(f"{bound:.1f}" for bound in bounds)
            print(f"| {shift.__name__} | {size} | {figures} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(sys.argv[2]), Path(scratch))
