"""Models that `fit` did not make."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._classifier import Classifier
from ._columns import factorised, is_missing
from ._errors import SettingsError
from ._labels import sorted_labels
from ._model import FilePath, open_model
from ._regressor import Regressor
from ._results import Result
from ._rows import Data, Inputs, is_frame, series_of
from ._settings import Seed, settings_of


def load(path: FilePath) -> Classifier | Regressor:
    """Opens a model file from `save`, `export` or the command.

    Its keywords are the defaults, since a file does not record them.
    """
    model = open_model(path)
    return _estimator_for(model)._adopt(model)


def assess(
    y: Data,
    *,
    score: Data = None,
    prediction: Data = None,
    deviation: Data = None,
    data: Data = None,
    groups: Data = None,
    subgroups: Data = None,
    regress: bool | None = None,
    positive: Any = None,
    classes: Sequence[Any] | None = None,
    threshold: float | None = None,
    max_miss: float | None = None,
    max_false_alarm: float | None = None,
    min_precision: float | None = None,
    max_error: float | None = None,
    coverage: float | None = None,
    per_class: bool | None = None,
    delta: float | None = None,
    missing: Any = None,
    drop_unlabelled: bool | None = None,
    exact_text: bool | None = None,
    seed: Seed = 0,
    threads: int | None = None,
) -> Classifier | Regressor:
    """Certifies any other model, from its outputs for rows that it never saw.

        rule = certinet.assess(y, score=forest.predict_proba(X)[:, 1], positive=1, max_miss=0.02)
        rule.predict(forest.predict_proba(X_new)[:, 1])

    Nothing can check that the other model never saw the rows, in training or in tuning. The result
    has no network: its `X` is that model's outputs. The requirements are those of `Classifier`.

    Args:
        y: The true targets.
        score: The positive class's scores, or a table with each class's probabilities.
        prediction: Predicted labels, or with `regress` predicted numbers.
        deviation: Predicted deviations of those numbers, by which the intervals scale.
        data: A frame. The arguments above, `groups` and `subgroups` may then name its columns.
        classes: The label of each column of `score`. By default they are the columns' names, or
            for an array the sorted labels of `y`, as in scikit-learn's `predict_proba`.
        threshold: The least score that the other model calls positive, by default 0.5.
    """
    if (score is None) == (prediction is None):
        raise SettingsError("give the other model's outputs as `score` or as `prediction`")
    outputs = {"score": score, "prediction": prediction, "deviation": deviation}
    y, groups, subgroups = (_looked_up(it, data) for it in (y, groups, subgroups))
    y = series_of(y, "y")
    inputs, columns = Inputs.side_by_side(
        {name: _looked_up(it, data) for name, it in outputs.items() if it is not None}
    )
    if classes is None and len(columns.get("score", [])) > 1 and inputs.names is None:
        classes = sorted_labels({label for label in factorised(y)[0] if not is_missing(label)})
    settings = settings_of(
        **columns,
        regress=regress,
        positive=positive,
        classes=classes,
        threshold=threshold,
        max_miss=max_miss,
        max_false_alarm=max_false_alarm,
        min_precision=min_precision,
        max_error=max_error,
        coverage=coverage,
        per_class=per_class,
        delta=delta,
        seed=seed,
        threads=threads,
    )
    reading = settings_of(missing=missing, drop_unlabelled=drop_unlabelled, exact_text=exact_text)
    rows = inputs.read("train", reading, target=y, group=groups, subgroups=subgroups)
    model, described = _native.assess(rows, settings)
    estimator = _estimator_for(model).set_params(threads=threads)
    return estimator._adopt(model, Result(*described)._warned(), inputs, y)


def import_onnx(
    path: FilePath,
    *,
    divisor: float | None = None,
    mean: float | Sequence[float] | None = None,
    std: float | Sequence[float] | None = None,
    columns: Sequence[str] | None = None,
    target: str | None = None,
    classes: Sequence[Any] | None = None,
    regress: bool | None = None,
    quantize: str | None = None,
) -> Classifier | Regressor:
    """Turns an ONNX network into a model, to `certify` or to use as a `prior`.

    Args:
        divisor: What values were divided by before the network saw them, such as 255.
        mean, std: What was then subtracted and divided by: one number, or one a column or channel.
        columns: The inputs' names in order. Without them, columns are taken by position.
        target: The name of the column that the network predicts.
        classes: The outputs' labels in order; by default the file's, or 0, 1, 2 and so on.
        regress: The one output is a number to predict, not a logit.
        quantize: Stores the weights in fewer bits.
    """
    settings = settings_of(
        divisor=divisor,
        mean=mean,
        std=std,
        columns=columns,
        target=target,
        classes=classes,
        regress=regress,
        quantize=quantize,
    )
    # Python's own exceptions tell a missing file from a forbidden one.
    Path(path).open("rb").close()
    model, described = _native.import_onnx(path, settings)
    labels = None if classes is None else np.fromiter(classes, object)
    return _estimator_for(model)._adopt(model, Result(*described)._warned(), y=labels)


def _estimator_for(model: _native.Model) -> Classifier | Regressor:
    return Classifier() if model.is_classifier else Regressor()


def _looked_up(values: Data, data: Data) -> Data:
    is_names = isinstance(values, list) and all(isinstance(name, str) for name in values)
    if is_frame(data) and (
        isinstance(values, str) or is_names and set(values) <= set(data.columns)
    ):
        return data[values]
    if isinstance(values, str):
        raise SettingsError(f"{values!r} is a column's name, so give the frame as `data`")
    return values
