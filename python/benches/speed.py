"""Times `fit` against the command, and `predict` on one row against scikit-learn's MLPClassifier.

Run it with a release wheel installed, and the path of a release build of the command:

    python python/benches/speed.py target/release/certinet

Times are the processor's, in rounds that take turns, so that a busy machine slows both sides alike.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import certinet
import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier

ROWS, COLUMNS = 10_000, 20


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def compare(name: str, jobs: list[Callable[[], object]], rounds: int, calls: int = 1) -> None:
    """Prints the median time of our job and of theirs, and the median of the rounds' ratios."""
    times: list[list[float]] = [[], []]
    for turn in range(rounds):
        for side in (turn % 2, 1 - turn % 2):
            start = processor_seconds()
            for _ in range(calls):
                jobs[side]()
            times[side].append((processor_seconds() - start) / calls)
    ratios = [ours / theirs for ours, theirs in zip(*times, strict=True)]
    ours, theirs, ratio = map(statistics.median, [*times, ratios])
    spread = f"{min(ratios):.3f} to {max(ratios):.3f}"
    print(f"{name:<36}{ours:10.3g} s against {theirs:8.3g} s: {ratio:.3f} ({spread})", flush=True)


def main(command: str, folder: Path) -> None:
    random = np.random.default_rng(0)
    X = random.normal(size=(ROWS, COLUMNS)).astype(np.float32)
    y = (X[:, 0] * X[:, 1] + X[:, 2] > 0).astype(int)
    numbers = pd.DataFrame(X.astype(float)).add_prefix("x").round(4)
    mixed = numbers.assign(kind=random.choice(list("abcdefgh"), ROWS), y=y)
    np.save(folder / "x.npy", X)
    np.save(folder / "y.npy", y)
    mixed.to_csv(folder / "mixed.csv", index=False)

    def train(*arguments: str) -> None:
        line = [command, "train", *arguments, "--threads", "1", "-o", "model.safetensors"]
        subprocess.run(line, cwd=folder, check=True, capture_output=True)

    fit = certinet.Classifier(threads=1).fit
    compare("fit, array", [lambda: fit(X, y), lambda: train("x.npy", "--labels", "y.npy")], 7)
    compare("fit, frame", [lambda: fit(mixed, "y"), lambda: train("mixed.csv")], 7)

    inputs: dict[str, Any] = {"array": X, "frame": numbers}
    for layers in [(100,), (100, 100)]:
        for kind, rows in inputs.items():
            ours = certinet.Classifier(layers=layers, epochs=2).fit(rows, y)
            theirs = MLPClassifier(layers, max_iter=2).fit(rows, y)
            jobs: list[Any] = [partial(model.predict, rows[:1]) for model in (ours, theirs)]
            compare(f"predict one row, {kind}, {layers}", jobs, rounds=15, calls=200)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        main(str(Path(sys.argv[1]).resolve()), Path(folder))
