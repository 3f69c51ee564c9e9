"""Python and the command make, read and check each other's files."""

import dataclasses
import inspect
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import certinet
import numpy as np
import polars as pl
import pytest
from certinet import Classifier, Regressor

QUICK = ["--method", "holdout", "--layers", 16, "--epochs", 15, "--learning-rate", 0.02]

WRITERS = {
    "pandas.csv": lambda table, name: table.to_csv(name, index=False),
    "indexed.csv": lambda table, name: table.to_csv(name),
    "pandas.parquet": lambda table, name: table.to_parquet(name),
    "polars.csv": lambda table, name: pl.from_pandas(table).write_csv(name),
    "polars.parquet": lambda table, name: pl.from_pandas(table).write_parquet(name),
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_command_verifies_a_frames_file(
    name: str, command: Any, pumps: Any, quick: Any
) -> None:
    table = pumps().assign(pump=np.arange(900) // 3)
    X = table.drop(columns=["outcome", "pump"])
    Classifier(**quick).fit(X, table.outcome, groups=table.pump).save("model.safetensors")
    WRITERS[name](table, name)
    found = command("verify", "model.safetensors", name)
    assert found["stands"] and found["certificate"]["grouped"]

    table.loc[5, "heat"] += 1
    WRITERS[name](table, name)
    assert not command("verify", "model.safetensors", name, status=1)["stands"]


def test_both_train_and_predict_alike(command: Any, pumps: Any, quick: Any) -> None:
    table, new = (it.astype({"load": float}) for it in [pumps(), pumps(200, seed=1)])
    table.to_csv("old.csv", index=False)
    new.to_csv("new.csv", index=False)
    printed = command("train", "old.csv", "--target", "outcome", *QUICK, "-o", "model.safetensors")
    ours = Classifier(**quick).fit(table, "outcome")
    assert ours.result_.certificate == printed["certificate"]

    rows = command("predict", "model.safetensors", "new.csv")["predictions"]
    theirs: Any = certinet.load("model.safetensors")
    assert theirs.verify(table) and not theirs.verify(pumps(seed=2))
    for model in [ours, theirs]:
        assert model.predict(new).tolist() == [row["prediction"] for row in rows]
        expected = [[row["probabilities"][label] for label in model.classes_] for row in rows]
        np.testing.assert_allclose(model.predict_proba(new), expected, atol=1e-7)


@pytest.mark.parametrize(
    ("shape", "dtype"), [((6,), "f4"), ((8, 8), "u1"), ((8, 8, 3), "f8"), ((3, 8, 8), "u1")]
)
def test_arrays_are_read_as_their_files(shape: Any, dtype: str, command: Any, quick: Any) -> None:
    random = np.random.default_rng(0)
    y = random.random(400) < 0.5
    X = (random.integers(0, 128, (400, *shape)).T + 100 * y).T.astype(dtype)
    groups = np.arange(400) // 2
    np.savez("data.npz", x=X, y=y, groups=groups)
    printed = command("train", "data.npz", "--group", "groups", *QUICK, "-o", "theirs.safetensors")
    model = Classifier(**quick).fit(X, y, groups)
    assert model.result_.certificate == printed["certificate"]
    assert model.score(X, y) > 0.8
    model.save("ours.safetensors")
    assert command("verify", "ours.safetensors", "data.npz")["stands"]


def test_a_regressor_goes_both_ways(command: Any, pumps: Any) -> None:
    table = pumps()[["heat", "maker", "load"]].assign(cost=lambda it: 50 * it.heat + 1e4)
    table.cost += np.random.default_rng(0).normal(size=len(table))
    table = table.astype({"cost": "float32"})
    table.to_csv("data.csv", index=False)
    ours = Regressor(layers=16, epochs=40, learning_rate=0.02, drop_rate=0.01, tau=1, draws=10)
    ours.set_params(coverage=0.9).fit(table, "cost").save("model.safetensors")
    assert command("verify", "model.safetensors", "data.csv")["stands"]

    model = certinet.load("model.safetensors")
    assert isinstance(model, Regressor)
    rows = command("predict", "model.safetensors", "data.csv")["predictions"]
    for name, values in model.predict_details(table).items():
        assert values.tolist() == [row[name] for row in rows]
    lower, upper = model.predict_interval(table).T
    assert np.mean((lower <= table.cost) & (table.cost <= upper)) > 0.9
    assert model.score(table, "cost") > 0.95


@pytest.mark.parametrize("name", ["device.safetensors", "device.h"])
def test_an_export_is_the_commands(name: str, command: Any, fitted: Any, points: Any) -> None:
    fitted.save("model.safetensors")
    command("export", "model.safetensors", "-o", name)
    theirs = Path(name).read_bytes()
    Path(name).unlink()
    assert fitted.export(name).inputs == 3
    assert Path(name).read_bytes() == theirs
    assert fitted.verify(*points(), export=name)
    Classifier(**fitted.get_params() | {"seed": 1}).fit(*points()).export(name)
    assert not fitted.verify(*points(), export=name)


#: What only a file needs, and what Python takes as an argument of `fit` or as a class.
NOT_KEYWORDS = {
    *["help", "json", "output", "test", "test_labels", "labels", "target", "group", "regress"],
    *["decimal", "skip_lines", "header", "sheet"],
}


def keywords_of(function: Any) -> set[str]:
    return set(inspect.signature(function).parameters) | {"threads", "instruction_set"}


@pytest.mark.parametrize(
    ("subcommand", "keywords"),
    [
        ("train", {it.name for kind in [Classifier, Regressor] for it in dataclasses.fields(kind)}),
        ("predict", keywords_of(Classifier.predict)),
        ("certify", keywords_of(Classifier.certify)),
        ("verify", keywords_of(Classifier.verify)),
        ("monitor", keywords_of(Classifier.monitor)),
        ("report", keywords_of(Classifier.report)),
        ("assess", keywords_of(certinet.assess) | {"ignore", "column"}),
        ("import", keywords_of(certinet.import_onnx)),
    ],
)
def test_each_flag_has_its_keyword(subcommand: str, keywords: set[str]) -> None:
    page = subprocess.check_output([sys.executable, "-m", "certinet", subcommand, "--help"])
    flags = re.findall(r"^ {2,6}(?:-\w, )?--([\w-]+)", page.decode(), re.MULTILINE)
    assert len(flags) > 3
    names = {flag.replace("-", "_") for flag in flags} - NOT_KEYWORDS
    assert names - {keyword.rstrip("_") for keyword in keywords} == set()
