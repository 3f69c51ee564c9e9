"""Reproduces the table of certificates on MNIST, Fashion-MNIST and Adult.

    CERTINET_DATA=DATA python3 benches/certificates.py

DATA holds mnist/ and adult/. Fashion-MNIST is DATA/fashion-mnist or Debian's copy. Each run is
appended to the results file as it ends, so a second call goes on where the first stopped.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")
COLUMNS = {
    "Hold-out": ["--method", "holdout"],
    "Default": [],
    "Prior without data": ["--prior-fraction", "0"],
    "Pixels, prior without data": ["--features", "raw", "--prior-fraction", "0"],
    "Gradients": ["--features", "gradients"],
}


def tasks(data: Path, scratch: Path) -> dict[str, list[str]]:
    # The labels of Adult's test file end in a full stop, and those of its training file do not.
    adult_test = scratch / "adult.test"
    lines = (data / "adult/adult.test").read_text().splitlines()
    adult_test.write_text("".join(line.rstrip(".") + "\n" for line in lines if "," in line))
    fashion = data / "fashion-mnist"
    return {
        "Binary MNIST": [str(data / "mnist"), "--positive", "5,6,7,8,9"],
        "MNIST": [str(data / "mnist")],
        "Fashion-MNIST": [str(fashion if fashion.exists() else DEBIAN_FASHION)],
        "Adult": [str(data / "adult/adult.data"), "--test", str(adult_test)],
    }


def train(certinet: str, arguments: list[str], scratch: Path) -> dict[str, float]:
    command = [certinet, "train", *arguments, "--json", "-o", str(scratch / "model.safetensors")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    result = json.loads(output)
    return {
        "bound": result["certificate"]["bound"],
        "test_error": result["test_error"],
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "megabytes": usage.ru_maxrss / 1024,
    }


def cell(runs: list[dict[str, Any]], seeds: int) -> str:
    if not runs:
        return ""
    bound, error = (
        100 * statistics.median(run[key] for run in runs) for key in ("bound", "test_error")
    )
    partial = "" if len(runs) == seeds else f", {len(runs)} of {seeds} seeds"
    return f"{math.ceil(100 * bound) / 100:.2f} ({error:.2f}){partial}"


def show(results: list[dict[str, Any]], names: list[str], seeds: int) -> None:
    print("Median bound in % (median test error)\n")
    print("| Task | " + " | ".join(COLUMNS) + " |\n" + "|---" * (len(COLUMNS) + 1) + "|")
    for name in names:
        own = [run for run in results if run["task"] == name and run["seed"] < seeds]
        cells = (cell([run for run in own if run["column"] == column], seeds) for column in COLUMNS)
        print(f"| {name} | " + " | ".join(cells) + " |")
    for key in ("cpu_seconds", "megabytes"):
        most = max(results, key=lambda run: run[key])
        print(f"\nMost {key}: {most[key]:.0f} ({most['task']}, {most['column']})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--results", type=Path, default=ROOT / "target/certificates.jsonl")
    parser.add_argument("--certinet", help="the binary, if it is not to be built")
    parser.add_argument("--skip", default="", help="leave out this task")
    args = parser.parse_args()
    if not args.certinet:
        subprocess.run(["cargo", "build", "--release", "--features", "cli"], cwd=ROOT, check=True)
    certinet = args.certinet or str(ROOT / "target/release/certinet")

    lines = args.results.read_text().splitlines() if args.results.exists() else []
    results = [json.loads(line) for line in lines]
    done = {(run["task"], run["column"], run["seed"]) for run in results}
    with tempfile.TemporaryDirectory() as folder:
        inputs = tasks(Path(os.environ["CERTINET_DATA"]), Path(folder))
        for seed in range(args.seeds):
            for task, column in ((task, column) for column in COLUMNS for task in inputs):
                is_left_out = task == args.skip or (
                    task == "Adult" and "--features" in COLUMNS[column]
                )
                if is_left_out or (task, column, seed) in done:
                    continue
                flags = [*COLUMNS[column], "--seed", str(seed), "--threads", str(args.threads)]
                run = train(certinet, inputs[task] + flags, Path(folder))
                results.append({"task": task, "column": column, "seed": seed, **run})
                with args.results.open("a") as file:
                    print(json.dumps(results[-1]), file=file)
    show(results, list(inputs), args.seeds)


if __name__ == "__main__":
    main()
