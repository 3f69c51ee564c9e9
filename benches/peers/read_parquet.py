"""Times certinet's Parquet reader beside pandas.read_parquet. It needs pyarrow and polars.

Run from the crate's root, with CERTINET_DATA set to a folder that holds adult/. Each read has a
process of its own: a second read in one process finds its memory already mapped, which makes pandas
several times faster than a user finds it. Imports and a first, tiny read are not timed.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import polars as pl
from read_csv import REPEATS, certinet

READ = """
import io, sys, timeit, pandas
pandas.read_parquet(io.BytesIO(pandas.DataFrame({"x": [0.5], "y": ["a"]}).to_parquet()))
frames = []
print(timeit.timeit(lambda: frames.append(pandas.read_parquet(sys.argv[1])), number=1))
"""


def pandas_seconds(path: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", READ, path]))


def tables(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    random = np.random.default_rng(0)
    normals = pd.DataFrame(random.normal(size=(1_000_000, 20))).add_prefix("x")
    yield "Normal draws", normals
    stamps = pd.date_range("2024-01-01", periods=len(normals), freq="s")
    yield "A log with time stamps", normals.round(2).assign(x0=stamps)
    adult = pd.read_csv(data / "adult/adult.data", header=None, skipinitialspace=True)
    yield "Adult x 30", pd.concat([adult.add_prefix("x")] * 30, ignore_index=True)


def main() -> None:
    print("| Table | Written by | certinet | Peak memory | pandas | Ratio |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.parquet"
        for name, frame in tables(Path(os.environ["CERTINET_DATA"])):
            writers = {"pandas": frame.to_parquet, "Polars": pl.from_pandas(frame).write_parquet}
            for writer, write in writers.items():
                write(path)
                ours = certinet(path)
                assert ours["rows"] == len(frame)
                peer = min(pandas_seconds(path) for _ in range(REPEATS))
                memory = f"{ours['megabytes']:.0f} MB" if ours["megabytes"] else ""
                times = f"{ours['seconds']:.3f} s | {memory} | {peer:.3f} s"
                print(f"| {name} | {writer} | {times} | {ours['seconds'] / peer:.2f} |", flush=True)


if __name__ == "__main__":
    main()
