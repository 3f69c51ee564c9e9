"""Compares certinet's requirements with LightGBM under MAPIE, at delta = 0.05.

    python3 benches/requirements.py TABLES [--certinet BINARY] [--seeds 3]

TABLES holds CSV files whose last column is `target`, and an index.csv with their `name` and `task`.
A quarter of each table's rows is kept for testing. Of the rest, both sides learn from as many rows
as certinet's recipe takes, and calibrate on the others.

- False alarms: on the two-class tables, at a guaranteed miss rate for the rarer class. MAPIE's risk
  control runs as it comes, and with fixed-sequence testing of thresholds at the quantiles of the
  training rows' cross-validated scores, which suits it best. A side that proves nothing must flag
  every row.
- Set sizes: on all tables of classes. MAPIE's sets cover on average over calibration sets, so it is
  also run at the higher level that covers with probability 1 - delta, as certinet's do.

`assess` is certinet on LightGBM's own scores, which parts the calibration from the model. It needs
lightgbm, mapie, pandas and scipy.
"""

import argparse
import json
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from mapie.classification import SplitConformalClassifier
from mapie.risk_control import BinaryClassificationController, recall
from scipy.stats import binom
from sklearn.model_selection import cross_val_predict, train_test_split

DELTA, MAX_MISS, COVERAGE = 0.05, 0.1, 0.9
Figures = dict[str, float]


def certinet(binary: str, command: str, rows: pd.DataFrame, test: pd.DataFrame, flags: str) -> Any:
    """The predictions for the test rows, or None if the rows cannot prove the requirement."""
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(f"{folder}/rows.csv", index=False)
        test.to_csv(f"{folder}/test.csv", index=False)
        arguments = [binary, command, f"{folder}/rows.csv", "-o", f"{folder}/model", *flags.split()]
        made = subprocess.run(arguments, capture_output=True, text=True, check=False)
        if made.returncode == 1:
            return None
        if made.returncode:
            raise RuntimeError(made.stderr)
        arguments = [binary, "predict", f"{folder}/model", f"{folder}/test.csv", "--json"]
        printed = subprocess.run(arguments, capture_output=True, check=True).stdout
        return pd.DataFrame(json.loads(printed)["predictions"])


class Task:
    """One split of a table, with LightGBM fitted on its training rows."""

    def __init__(self, path: Path, binary: str, seed: int) -> None:
        table = pd.read_csv(path, keep_default_na=False, na_values=[""])
        table.columns = [*(f"x{i}" for i in range(table.shape[1] - 1)), "target"]
        # Classes are numbered from the commonest.
        order = table["target"].value_counts().index
        table["target"] = table["target"].map({label: i for i, label in enumerate(order)})
        text = table.select_dtypes(exclude="number").columns
        table = table.astype(dict.fromkeys(text, "category"))
        self.binary, self.seed, self.classes = binary, seed, len(order)
        self.rows, self.test = train_test_split(table, test_size=0.25, random_state=seed)
        share = 0.6 if len(self.rows) >= 10_000 else 0.5
        self.flags = f"--seed {seed} --prior-fraction {share} --copies keep"
        self.fit, self.held = train_test_split(
            self.rows, train_size=share, random_state=seed, stratify=self.rows["target"]
        )
        self.model = LGBMClassifier(random_state=seed, n_jobs=1, verbose=-1)
        self.model.fit(inputs(self.fit), self.fit["target"])

    def scores(self, rows: pd.DataFrame) -> pd.DataFrame:
        """LightGBM's probabilities, under the names of their classes, beside the targets."""
        scores = pd.DataFrame(self.model.predict_proba(inputs(rows))).add_prefix("p")
        return scores.assign(target=rows["target"].to_numpy())

    def ours(self, flags: str) -> dict[str, Any]:
        """The answers of a model that certinet trains, and of LightGBM once it is assessed."""
        columns = ",".join(f"p{k}" for k in range(self.classes))
        scores = self.scores(self.held), self.scores(self.test)
        return {
            "train": certinet(self.binary, "train", self.rows, self.test, f"{flags} {self.flags}"),
            "assess": certinet(self.binary, "assess", *scores, f"{flags} --score {columns}"),
        }

    def false_alarms(self) -> Figures:
        """The share of the test set's negative rows that each side flags."""
        flagged = {
            name: None if answers is None else answers["prediction"] == "1"
            for name, answers in self.ours(f"--positive 1 --max-miss {MAX_MISS}").items()
        }
        x, y = inputs(self.fit), self.fit["target"]
        unseen = cross_val_predict(self.model, x, y, cv=3, method="predict_proba")[:, 1]
        quantiles = np.quantile(unseen[y == 1], np.linspace(0, 2 * MAX_MISS, 100))
        grid = np.unique(np.concatenate([[0], quantiles]))
        tuned = {"list_predict_params": grid, "fwer_method": "fixed_sequence"}
        for name, options in ("MAPIE", {}), ("MAPIE, tuned", tuned):
            controller = BinaryClassificationController(
                self.model.predict_proba, recall, 1 - MAX_MISS, 1 - DELTA, **options
            )
            controller.calibrate(inputs(self.held), self.held["target"])
            is_proved = controller.best_predict_param is not None
            flagged[name] = controller.predict(inputs(self.test)) if is_proved else None
        is_negative = self.test["target"].to_numpy() == 0
        return {
            name: 1.0 if flags is None else float(np.asarray(flags)[is_negative].mean())
            for name, flags in flagged.items()
        }

    def set_sizes(self) -> Figures:
        """The mean number of labels in the sets of the test rows."""
        sizes = {
            name: self.classes if answers is None else float(answers["set"].map(len).mean())
            for name, answers in self.ours(f"--coverage {COVERAGE}").items()
        }
        rows = len(self.held)
        # MAPIE takes the score of rank ceil((rows + 1) * level).
        rank = binom.ppf(1 - DELTA, rows, COVERAGE) + 1
        for name, level in ("MAPIE, on average", COVERAGE), ("MAPIE", (rank - 0.5) / (rows + 1)):
            sets = SplitConformalClassifier(self.model, level)
            sets.conformalize(inputs(self.held), self.held["target"])
            sizes[name] = float(sets.predict_set(inputs(self.test))[1].sum(axis=1).mean())
        return sizes


def inputs(rows: pd.DataFrame) -> pd.DataFrame:
    """All columns but the target."""
    return rows.drop(columns="target")


def show(title: str, lines: list[dict[str, Any]]) -> None:
    """Prints each table's mean over the seeds, and the mean over the tables."""
    means = pd.DataFrame(lines).groupby("table", sort=False).mean()
    means.loc["mean"] = means.mean()
    print(f"{title}\n{means.round(3).to_string()}\n")


def main() -> None:
    """Runs every table of classes."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("tables", type=Path)
    parser.add_argument("--certinet", default="target/release/certinet")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    warnings.simplefilter("ignore")

    index = pd.read_csv(args.tables / "index.csv")
    alarms, sizes = [], []
    for name in index["name"][index["task"] == "classification"]:
        for seed in range(args.seeds):
            task = Task(args.tables / f"{name}.csv", args.certinet, seed)
            sizes.append({"table": name, **task.set_sizes()})
            if task.classes == 2:
                alarms.append({"table": name, **task.false_alarms()})
    show(f"False alarms at a miss rate of at most {MAX_MISS}", alarms)
    show(f"Labels in a set at a coverage of {COVERAGE}", sizes)


if __name__ == "__main__":
    main()
