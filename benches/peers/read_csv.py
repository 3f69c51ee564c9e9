"""Times certinet's readers beside pandas.read_csv, and on MNIST and Adult ten times over.

Run from the crate's root, with CERTINET_DATA set to a folder that holds mnist/ and adult/.
"""

import gzip
import json
import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd  # type: ignore[import-untyped, unused-ignore]

REPEATS = 3


def certinet(path: Path, *threads: str) -> dict[str, float]:
    """Rows, seconds and peak megabytes of the fastest read. Each has a process of its own."""
    command = ["cargo", "bench", "-q", "--profile=release", "--features=cli", "--bench=read", "--"]
    runs: list[dict[str, float]] = [
        json.loads(subprocess.check_output([*command, path, *threads])) for _ in range(REPEATS)
    ]
    return min(runs, key=lambda run: run["seconds"])


def pandas_seconds(path: Path, rows: float) -> float:
    start = time.perf_counter()
    frame = pd.read_csv(path, header=None)
    seconds = time.perf_counter() - start
    assert len(frame) == rows
    return seconds


def files(data: Path, folder: Path) -> Iterator[tuple[str, Path]]:
    """Writes each file to time in turn, over the one before."""
    csv, idx = folder / "table.csv", folder / "images.idx"
    normals = np.random.default_rng(0).normal(size=(200_000, 20))
    for digits in (6, 17):
        np.savetxt(csv, normals, fmt=f"%.{digits}g", delimiter=",")
        yield f"Normal draws, {digits} digits", csv

    packed = (data / "mnist/train-images-idx3-ubyte.gz").read_bytes()
    pixels = gzip.decompress(packed)[16:]
    images = np.frombuffer(pixels, np.uint8).reshape(-1, 784)
    np.savetxt(csv, images, fmt="%d", delimiter=",")
    yield "MNIST as CSV", csv
    for times in (1, 10):
        header = struct.pack(">4I", 0x803, len(images) * times, 28, 28)
        idx.write_bytes(header + pixels * times)
        yield f"MNIST x {times}", idx
    for times in (1, 10):
        csv.write_bytes((data / "adult/adult.data").read_bytes() * times)
        yield f"Adult x {times}", csv


def main() -> None:
    data = Path(os.environ["CERTINET_DATA"])
    print("| File | Rows | certinet | On one thread | Peak memory | pandas |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, path in files(data, Path(folder)):
            best, alone = certinet(path), certinet(path, "1")
            peer = ""
            if path.suffix == ".csv":
                times = (pandas_seconds(path, best["rows"]) for _ in range(REPEATS))
                peer = f"{min(times):.3f} s"
            memory = f"{best['megabytes']:.0f} MB" if best["megabytes"] else ""
            ours = (
                f"{best['rows']:,} | {best['seconds']:.3f} s | {alone['seconds']:.3f} s | {memory}"
            )
            print(f"| {name} | {ours} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
