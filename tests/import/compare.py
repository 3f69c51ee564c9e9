"""Imports ONNX networks with the command, and compares its predictions with ONNX Runtime's.

Usage: compare.py CERTINET SOURCE... [--keep FOLDER]. A source is a module beside this one:
built, from_sklearn, from_torch or from_keras.
"""

import argparse
import csv
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from case import Array, Case

TOLERANCE = 1e-4


def reference(case: Case) -> tuple[Array, list[str] | None]:
    """ONNX Runtime's probabilities or numbers, and its labels if the network gives any."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(case.path, options)
    inputs = session.get_inputs()
    batch = inputs[0].shape[0] if isinstance(inputs[0].shape[0], int) else len(case.rows)
    figures, labels = [], []
    for rows in np.split(case.rows, len(case.rows) // batch):
        parts = np.split(rows, len(inputs), axis=1)
        *label, last = session.run(None, {i.name: p for i, p in zip(inputs, parts, strict=True)})
        labels += [str(one) for output in label for one in output]
        figures += [list(row.values()) if isinstance(row, dict) else row for row in last]
    values = np.array(figures, dtype=np.float64).reshape(len(case.rows), -1)
    if values.shape[1] == 1 and case.gives != "number":
        values = np.hstack([1 - values if case.gives == "probabilities" else 0 * values, values])
    if case.gives == "logits":
        values = np.exp(values - values.max(axis=1, keepdims=True))
        values /= values.sum(axis=1, keepdims=True)
    return values, labels or None


def difference(certinet: str, case: Case) -> float:
    def run(*arguments: str | Path) -> str:
        done = subprocess.run([certinet, *arguments], check=False, capture_output=True, text=True)
        if done.returncode != 0:
            raise ValueError(done.stderr.strip())
        return done.stdout

    model, data = case.path.with_suffix(".safetensors"), case.path.with_suffix(".npy")
    np.save(data, case.rows if case.raw_rows is None else case.raw_rows)
    run("import", case.path, *case.flags, "-o", model)
    table = list(csv.DictReader(run("predict", model, data).splitlines()))
    names = [name for name in table[0] if name.startswith("p_")] or ["prediction"]
    ours = np.array([[float(row[name]) for name in names] for row in table])
    theirs, labels = reference(case)
    if ours.shape != theirs.shape or theirs.std(axis=0).max() < 20 * TOLERANCE:
        raise ValueError("the outputs differ in shape, or vary too little to show a fault")
    if labels not in (None, [row["prediction"] for row in table]):
        raise ValueError("the labels differ")
    return float((abs(ours - theirs) / np.maximum(1, abs(theirs))).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("certinet")
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--keep", type=Path, help="leave the networks and models in this folder")
    arguments = parser.parse_args()
    differences = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for source in arguments.sources:
            for case in importlib.import_module(source).cases(folder):
                try:
                    differences.append(difference(arguments.certinet, case))
                    finding = f"differs by {differences[-1]:.1e}"
                except ValueError as error:
                    differences.append(np.inf)
                    finding = str(error)
                if not differences[-1] <= TOLERANCE:
                    print(f"{case.path.name}: {finding}")
    passed = [one for one in differences if one <= TOLERANCE]
    print(f"The largest difference of those that pass is {max(passed, default=0):.1e}")
    print(f"{len(passed)} passed, {len(differences) - len(passed)} failed")
    sys.exit(len(passed) < len(differences))


if __name__ == "__main__":
    main()
