"""scikit-learn's networks and linear models behind a scaler, as skl2onnx writes them."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from case import Case, normal
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType
from sklearn.base import is_regressor
from sklearn.compose import make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler


def cases(folder: Path) -> Iterator[Case]:
    warnings.simplefilter("ignore", ConvergenceWarning)
    scores = normal(200, 5)
    # One column lies far from 0, and one row far from the others.
    rows = (scores * [1, 10, 0.01, 5, 1] + [0, 50, 0, 1e6, -3]).astype(np.float32)
    new_rows = np.vstack([rows, rows[0] + np.float32([9, 0, 0, 0, 0])])
    three = scores[:, :3].argmax(axis=1)
    names, two, amount = np.array(["fault", "ok", "worn"])[three], 7 * (three == 1), scores.sum(1)
    some_columns = make_column_transformer((StandardScaler(), [3, 0]), (MaxAbsScaler(), [1, 2]))

    def network(activation: str) -> MLPClassifier:
        return MLPClassifier((8, 6), activation=activation, max_iter=30, random_state=0)

    pipelines = {
        "mlp-names": (StandardScaler(), network("relu"), names),
        "mlp-two": (RobustScaler(), network("tanh"), two),
        "mlp-columns": (some_columns, network("logistic"), three),
        "mlp-number": (StandardScaler(), MLPRegressor(max_iter=30, random_state=0), amount),
        "logistic-names": (StandardScaler(), LogisticRegression(), names),
        "logistic-two": (StandardScaler(), LogisticRegression(), two),
        "ridge": (StandardScaler(), Ridge(), amount),
    }
    for name, (scaler, model, targets) in pipelines.items():
        pipeline = make_pipeline(scaler, model).fit(rows, targets)
        for form, options in enumerate(
            [None] if is_regressor(model) else [None, {"zipmap": False}]
        ):
            path = folder / f"sklearn-{name}-{form}.onnx"
            path.write_bytes(to_onnx(pipeline, rows, options=options).SerializeToString())
            yield Case(path, new_rows, "number" if is_regressor(model) else "probabilities")

    pipeline = make_pipeline(MinMaxScaler(), LogisticRegression()).fit(scores, names)
    columns = [(name, FloatTensorType([None, 1])) for name in "abcde"]
    path = folder / "sklearn-named-inputs.onnx"
    path.write_bytes(to_onnx(pipeline, initial_types=columns).SerializeToString())
    yield Case(path, scores, "probabilities")
