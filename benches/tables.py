"""Compares certinet's bounds on tables with those of standard models and a hold-out.

    python3 benches/tables.py TABLES RESULTS.csv [--certinet BINARY] [--seeds 3]

TABLES holds CSV files whose last column is `target`, and an index.csv with their `name` and `task`.
Each measurement is a line of RESULTS.csv, and a second run adds only those that it lacks. The
tables of medians follow. Every bound is at delta = 0.05.

- Classes: the peer learns from 60 % of the rows, and gets the exact binomial limit on the others.
  It is whichever of LightGBM, a random forest and logistic regression does best in threefold
  cross-validation on the 60 %. For the log loss, both sides run again without a fifth of the rows,
  and are scored on that.
- Numbers: both sides are scored on a fifth of the rows. The peer is LightGBM, with intervals from
  the same order statistic as certinet's, on as many rows.

Processor time covers certinet's whole process, but only the peer's fitting and predicting. It needs
lightgbm, pandas, scikit-learn and scipy.
"""

import argparse
import io
import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.stats import beta, binom
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

DELTA, COVERAGE = 0.05, 0.95
# A forest can give the true class no chance at all, which would make its mean loss infinite.
LEAST_CHANCE = 1e-3
Figures = dict[str, float]


def log_loss(chances: pd.DataFrame, truth: pd.Series) -> float:
    of_truth = (chances.to_numpy() * np.equal.outer(list(truth), list(chances.columns))).sum(axis=1)
    return float(-np.log(of_truth.clip(LEAST_CHANCE)).mean())


class Task:
    """One table under one seed."""

    def __init__(self, path: Path, binary: str, seed: int, folder: Path) -> None:
        table = pd.read_csv(path, keep_default_na=False, na_values=[""])
        self.path, self.binary, self.seed, self.model = path, binary, seed, str(folder / "model")
        self.files = [folder / "rows.csv", folder / "test.csv"]
        for part, file in zip(self.split(table, 0.2), self.files, strict=True):
            part.to_csv(file, index=False)
        table.columns = [*(f"x{i}" for i in range(table.shape[1] - 1)), "target"]
        self.words = list(table.iloc[:, :-1].select_dtypes(exclude="number").columns)
        self.table = table.astype(dict.fromkeys(self.words, "category"))
        self.rows, self.test = self.split(self.table, 0.2)

    def split(self, table: pd.DataFrame, size: float) -> list[pd.DataFrame]:
        return list(train_test_split(table, test_size=size, random_state=self.seed))

    def run(self, *arguments: object) -> str:
        command = [self.binary, *map(str, arguments), "--threads", "1"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def train(self, rows: Path, *flags: object) -> Any:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        common = ["-o", self.model, "--seed", self.seed, "--json"]
        printed = json.loads(self.run("train", rows, *common, *flags))
        return printed | {"seconds": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before}

    def bound(self, *flags: str) -> Figures:
        trained = self.train(self.path, *flags)
        return {"bound": trained["certificate"]["bound"], "seconds": trained["seconds"]}

    def holdout(self) -> Figures:
        return self.bound("--method", "holdout")

    def default(self) -> Figures:
        self.train(self.files[0])
        printed = pd.read_csv(io.StringIO(self.run("predict", self.model, self.files[1])))
        chances = printed.filter(regex="^p_").rename(columns=lambda name: name[2:])
        return self.bound() | {"log loss": log_loss(chances, self.test["target"].astype(str))}

    def best_of_three(self, rows: pd.DataFrame) -> Any:
        inputs, labels = rows.iloc[:, :-1], rows["target"].astype(str)

        def encoder() -> ColumnTransformer:
            words = ("words", OneHotEncoder(handle_unknown="ignore"), self.words)
            numbers = SimpleImputer(add_indicator=True)
            return ColumnTransformer([words], remainder=numbers, sparse_threshold=0)

        models = [
            LGBMClassifier(random_state=self.seed, n_jobs=1, verbose=-1),
            make_pipeline(encoder(), RandomForestClassifier(200, random_state=self.seed)),
            make_pipeline(encoder(), StandardScaler(), LogisticRegression(max_iter=1000)),
        ]
        folds = KFold(3, shuffle=True, random_state=self.seed)
        scores = [cross_val_score(model, inputs, labels, cv=folds).mean() for model in models]
        return models[int(np.argmax(scores))].fit(inputs, labels)

    def peer(self) -> Figures:
        start, (learnt, held) = time.process_time(), self.split(self.table, 0.4)
        answers = self.best_of_three(learnt).predict(held.iloc[:, :-1])
        wrong = int((answers != held["target"].astype(str)).sum())
        seconds, model = (
            time.process_time() - start,
            self.best_of_three(self.split(self.rows, 0.4)[0]),
        )
        chances = pd.DataFrame(model.predict_proba(self.test.iloc[:, :-1]), columns=model.classes_)
        return {
            "bound": beta.ppf(1 - DELTA, wrong + 1, len(held) - wrong),
            "seconds": seconds,
            "log loss": log_loss(chances, self.test["target"].astype(str)),
        }

    def regress(self) -> Figures:
        trained = self.train(self.files[0], "--regress", "--test", self.files[1])
        return {"rmse": trained["test_rmse"], "width": trained["test_interval_width"]}

    def lightgbm(self) -> Figures:
        fewest = int(np.ceil(np.log(DELTA) / np.log(COVERAGE)))
        learnt, held = self.split(self.rows, max(len(self.rows) // 5, fewest))
        model = LGBMRegressor(random_state=self.seed, n_jobs=1, verbose=-1)
        model.fit(learnt.iloc[:, :-1], learnt["target"])
        of_held, of_test = (
            np.abs(model.predict(part.iloc[:, :-1]) - part["target"].to_numpy())
            for part in (held, self.test)
        )
        reach = np.sort(of_held)[int(binom.ppf(1 - DELTA, len(held), COVERAGE))]
        return {"rmse": np.sqrt(np.mean(of_test**2)), "width": 2 * reach}


METHODS: dict[str, list[Callable[[Task], Figures]]] = {
    "classification": [Task.peer, Task.holdout, Task.default],
    "regression": [Task.lightgbm, Task.regress],
}


def measure(tables: Path, results: Path, binary: str, seeds: int) -> None:
    if not results.exists():
        results.write_text("table,seed,method,figure,value\n")
    done = {tuple(line[:3]) for line in pd.read_csv(results).to_numpy()}
    for seed in range(seeds):
        for name, kind in pd.read_csv(tables / "index.csv")[["name", "task"]].to_numpy():
            for method in METHODS[kind]:
                if (name, seed, method.__name__) not in done:
                    with tempfile.TemporaryDirectory() as folder, results.open("a") as file:
                        figures = method(Task(tables / f"{name}.csv", binary, seed, Path(folder)))
                        start = f"{name},{seed},{method.__name__}"
                        file.writelines(f"{start},{key},{it}\n" for key, it in figures.items())


def summarise(results: Path) -> None:
    for figure, lines in pd.read_csv(results).groupby("figure"):
        table = lines.pivot_table("value", "table", "method", "median", sort=False)
        peer = table["peer" if "peer" in table else "lightgbm"]
        ratios = np.exp(np.log(table.div(peer, axis=0)).mean())
        table.loc["÷ peer"] = table.sum() / peer.sum() if figure == "seconds" else ratios
        print(f"{figure}\n{table.round(4).to_string()}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--certinet", default="target/release/certinet")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    with threadpool_limits(1):
        measure(options.tables, options.results, options.certinet, options.seeds)
    summarise(options.results)
