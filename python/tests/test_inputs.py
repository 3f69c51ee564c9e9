"""Whatever holds the rows, the model is the one that their values give."""

import datetime
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import certinet
import numpy as np
import pandas as pd
import polars as pl
import pytest
from certinet import CertinetWarning, Classifier


def contents(model: certinet.Model) -> bytes:
    model.save("saved.safetensors")
    return Path("saved.safetensors").read_bytes()


def unaligned(X: Any) -> Any:
    return np.frombuffer(b"\0" + X.tobytes(), X.dtype, offset=1).reshape(X.shape)


LAYOUTS = {
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
    "unaligned": unaligned,
    "big-endian": lambda X: X.astype(">f4"),
    "lists": np.ndarray.tolist,
    "objects": lambda X: X.astype(object),
    "text": lambda X: X.astype(str),
    "unnamed frame": pd.DataFrame,
    **{kind: lambda X, kind=kind: X.astype(kind) for kind in ["u1", "i2", "u8", "f2", "f4", "g"]},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_and_type_gives_the_same_model(layout: str, points: Any, quick: Any) -> None:
    X, y = points()
    X = np.round(X * 20 + 128)
    plain, other = Classifier(**quick).fit(X, y), Classifier(**quick).fit(LAYOUTS[layout](X), y)
    assert contents(other) == contents(plain)
    assert np.array_equal(plain.predict_proba(LAYOUTS[layout](X)), plain.predict_proba(X))


def test_masked_values_are_missing(points: Any, quick: Any) -> None:
    X, y = points()
    masked = np.ma.masked_greater(X, 1.5)
    expected = contents(Classifier(**quick).fit(masked.filled(np.nan), y))
    assert contents(Classifier(**quick).fit(masked, y)) == expected


@pytest.mark.parametrize(
    "labels",
    [
        np.array([False, True]),
        np.array([0, 1]),
        np.array([7, -3], np.int8),
        np.array([0.0, 1.0], np.float32),
        np.array(["ok", "Fault"]),
        np.array(["10", "9"]),
        np.array([2**60 + 1, 2**60 + 2]),
    ],
    ids=repr,
)
@pytest.mark.parametrize("is_positive_named", [False, True])
@pytest.mark.parametrize("is_frame", [False, True])
def test_labels_come_back_as_they_came(
    labels: Any, is_positive_named: bool, is_frame: bool, points: Any, quick: Any
) -> None:
    X, side = points()
    X, y = pd.DataFrame(X, columns=list("abc")) if is_frame else X, labels[side]
    model = Classifier(**quick, positive=labels[0] if is_positive_named else None).fit(X, y)
    model.save("model.safetensors")
    assert labels.dtype.kind == "U" or model.predict(X).dtype == labels.dtype
    copies: Any = [model, pickle.loads(pickle.dumps(model)), certinet.load("model.safetensors")]
    for copy in copies:
        assert repr(copy.classes_.tolist()) == repr(sorted(labels.tolist()))
        assert copy.score(X, y) == np.mean(copy.predict(X) == y) > 0.85
        assert np.mean(copy.classes_[copy.predict_proba(X).argmax(1)] == y) > 0.85
        assert copy.verify(np.asarray(X), y)


def test_dates_can_be_labels(points: Any, quick: Any) -> None:
    X, side = points()
    y = [datetime.date(2024, 1, 1 + day) for day in side]
    assert np.mean(Classifier(**quick).fit(X, y).predict(X) == np.array(y)) > 0.85


def test_merged_labels_become_zero_and_one(points: Any, quick: Any) -> None:
    X, side = points()
    y = np.where(side, np.where(X[:, 2] > 0, "leak", "crack"), "ok")
    model = Classifier(**quick, positive=["leak", "crack"]).fit(X, y)
    assert model.classes_.tolist() == [0, 1]
    assert model.score(X, y) == np.mean(model.predict(X) == side) > 0.85


def test_pandas_and_polars_give_the_same_model(pumps: Any, quick: Any) -> None:
    table = pumps()
    model = Classifier(**quick).fit(table.drop(columns="outcome"), table.outcome)
    polar = pl.from_pandas(table)
    assert contents(Classifier(**quick).fit(polar.drop("outcome"), polar["outcome"])) == contents(
        model
    )
    readings = {column["name"]: column["reading"] for column in model.inspect().columns}
    assert [readings[name] for name in ["stops", "maker", "built"]] == [
        "number",
        "category",
        "date",
    ]
    assert model.feature_names_in_.tolist() == list(readings)
    assert model.score(pumps(seed=1), "outcome") > 0.85
    assert np.array_equal(model.predict(polar), model.predict(table[table.columns[::-1]]))


def test_a_target_that_was_left_among_the_columns_is_no_input(pumps: Any, quick: Any) -> None:
    table = pumps()
    columns = Classifier(**quick).fit(table, table.outcome).inspect().columns
    assert "outcome" not in [column["name"] for column in columns]


def test_numbers_that_a_frame_calls_categories_are_categories(pumps: Any, quick: Any) -> None:
    table = pumps()[["heat", "stops", "outcome"]].dropna().astype({"stops": "category"})
    assert Classifier(**quick).fit(table, "outcome").inspect().columns[1]["reading"] == "category"


def test_an_unknown_category_is_a_warning_at_the_callers_line(pumps: Any, quick: Any) -> None:
    model = Classifier(**quick).fit(pumps(), "outcome")
    with pytest.warns(CertinetWarning, match="maker") as caught:
        model.predict(pumps(1).assign(maker="new"))
    assert (caught[0].message.kind, caught[0].filename) == ("unknown-category", __file__)


@pytest.mark.filterwarnings("ignore:.*training")
def test_every_row_gets_a_prediction(points: Any, quick: Any) -> None:
    X, y = points()
    table = pd.DataFrame(np.abs(X), columns=list("abc")).assign(y=np.where(X[:, 2] > 1, None, y))
    with pytest.warns(CertinetWarning):
        model = Classifier(**quick, drop_unlabelled=True).fit(table, "y")
    table.loc[len(table)] = [*np.abs(X).sum(0), None]
    assert len(model.predict(table)) == len(table)


@pytest.mark.parametrize("is_frame", [False, True])
def test_one_row_is_predicted_as_the_first_of_many(is_frame: bool, points: Any, quick: Any) -> None:
    X, y = points()
    X[::7, 1] = np.nan
    X = pd.DataFrame(X, columns=list("abc")) if is_frame else X
    model = Classifier(**quick | {"method": "pac-bayes", "draws": 5}).fit(X, y)
    for row in range(30):
        alone, first = model.predict_proba(X[row : row + 1]), model.predict_proba(X[row : row + 2])
        np.testing.assert_allclose(alone[0], first[0], atol=1e-6)
    near_the_plane = np.zeros((1, 3))
    assert len({model.predict_proba(near_the_plane, seed="random")[0, 0] for _ in range(9)}) > 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of memory")
def test_a_float32_array_is_copied_once() -> None:
    program = """
import re, numpy as np, certinet
peak = lambda: int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
X = np.random.default_rng(0).random((40_000, 250), np.float32)
before = peak()
try:
    certinet.Classifier(delta=2).fit(X, X[:, 0] > 0.5)
except certinet.SettingsError:
    print((peak() - before) * 1024 / X.nbytes)
"""
    assert 0.8 < float(subprocess.check_output([sys.executable, "-c", program])) < 1.5
