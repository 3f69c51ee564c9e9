"""Measures time and peak memory on large tables, each at two sizes, on one thread.

    python benches/large_tables.py CERTINET [assess] [categories]

It needs numpy, polars and GNU time.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

RANDOM = np.random.default_rng(0)


def scores(rows: int) -> pl.DataFrame:
    is_fault = RANDOM.random(rows) < 0.3
    log_odds = RANDOM.normal(4.0 * is_fault - 2, 1.5)
    labels = pl.Series(["ok", "fault"]).gather(is_fault.astype(int))
    return pl.DataFrame({"score": (1 / (1 + np.exp(-log_odds))).round(6), "label": labels})


def categories(rows: int) -> pl.DataFrame:
    """70 columns of 200 categories each, which make 14,070 features."""
    codes, names = RANDOM.integers(0, 200, (70, rows)), pl.Series([f"c{k}" for k in range(200)])
    columns = {f"x{at}": names.gather(column) for at, column in enumerate(codes)}
    return pl.DataFrame({**columns, "label": codes[0] % 2})


JOBS: dict[str, tuple[Callable[[int], pl.DataFrame], int, str]] = {
    "assess": (scores, 1_000_000, "assess --score score --positive fault --max-miss 0.02"),
    "categories": (categories, 30_000, "train --layers 4 --epochs 1 --draws 1"),
}


def main(certinet: str, names: list[str], folder: Path) -> None:
    print("| Job | Rows | File, MB | Seconds | Peak memory, MB |\n|---" + "|--:" * 4 + "|")
    table, usage = folder / "table.csv", folder / "usage"
    for name in names:
        make, fewest, job = JOBS[name]
        for rows in (fewest, 10 * fewest):
            make(rows).write_csv(table)
            flags = ["--target", "label", "--threads", "1", "-o", str(folder / "model")]
            timed = ["/usr/bin/time", "-f", "%U %S %M", "-o", str(usage), certinet]
            subprocess.run([*timed, *job.split(), table, *flags], check=True, capture_output=True)
            user, system, kibibytes = map(float, usage.read_text().split())
            sizes = f"{rows:,} | {table.stat().st_size / 1e6:.0f}"
            print(f"| {name} | {sizes} | {user + system:.1f} | {kibibytes * 1.024e-3:.0f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2:] or list(JOBS), Path(scratch))
