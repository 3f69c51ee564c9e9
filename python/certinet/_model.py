"""What every finished model can do, however it was made."""

import os
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._certificate import Certificate, certificate_of
from ._columns import as_bits
from ._errors import DataError, ModelError, warn
from ._labels import spells_truth
from ._results import Monitoring, Result, Verification
from ._rows import Data, Inputs, Purpose, as_table, is_frame
from ._scikit import not_fitted
from ._settings import Seed, Settings, seed_of, settings_of

FilePath: TypeAlias = str | os.PathLike[str]
Predictor: TypeAlias = Literal["gibbs", "vote", "average", "mean-weights"]
Copies: TypeAlias = Literal["refuse", "drop", "keep"]


class Model:
    """The base of `Classifier` and `Regressor`.

    `X` is an array of rows or images, or a pandas or Polars frame, whose columns are
    matched by name. `y`, `groups` and `subgroups` have a value for each row, or name a column of
    `X`. Those that are left out are looked for in `X` under the names that they had in training.

    Attributes:
        certificate_: What is guaranteed. An imported model has none until `certify`.
        result_: What the command would have printed on making the model, or on inspecting it.
        n_features_in_, feature_names_in_: The width and the column names of `X`.
    """

    threads: int | None
    instruction_set: str | None

    result_: Result
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    @property
    def certificate_(self) -> Certificate:
        self._fitted()
        if self._certificate is None:
            raise AttributeError("the model has no certificate; `certify` gives it one")
        return self._certificate

    def certify(
        self,
        X: Data,
        y: Data = None,
        groups: Data = None,
        *,
        subgroups: Data = None,
        drop_unlabelled: bool | None = None,
        delta: float | None = None,
        per_class: bool | None = None,
        positive: Any = None,
        max_miss: float | None = None,
        max_false_alarm: float | None = None,
        min_precision: float | None = None,
        max_error: float | None = None,
        coverage: float | None = None,
        predictor: Predictor | None = None,
        draws: int | None = None,
        copies: Copies | None = None,
        seed: Seed = 0,
    ) -> Self:
        """Replaces the certificate with a hold-out one from rows that nothing has seen.

        It holds however the model was made, so this is the last step after a pipeline or a search:

            pipeline[-1].certify(pipeline[:-1].transform(X_fresh), y_fresh)

        What is not given is as in the old certificate. If you try several models or settings on
        these rows and keep the best, divide `delta` by their number.
        """
        rows = self._read("certify", X, y, groups, subgroups, drop_unlabelled)
        settings = self._running(
            delta=delta,
            per_class=per_class,
            positive=positive if self._spells_truth else as_bits(positive),
            max_miss=max_miss,
            max_false_alarm=max_false_alarm,
            min_precision=min_precision,
            max_error=max_error,
            coverage=coverage,
            predictor=predictor,
            draws=draws,
            copies=copies,
            seed=seed,
        )
        model, described = _native.certify(self._model, rows, settings)
        self._hold(model, Result(*described))
        self.result_._warned()
        return self

    def verify(
        self,
        X: Data,
        y: Data = None,
        groups: Data = None,
        *,
        subgroups: Data = None,
        drop_unlabelled: bool | None = None,
        retrain: bool = False,
        prior: "Model | FilePath | None" = None,
        export: FilePath | None = None,
        draws: int | None = None,
        seed: Seed = "random",
    ) -> Verification:
        """Recomputes the certificate from the rows that `fit` or `certify` was given.

        The result is true if it stands. `retrain` also trains a learnt prior again, and `export`
        confirms that a file from the method of that name is this model. `prior` is the model that
        this one was adapted from.
        """
        rows = self._read("verify", X, y, groups, subgroups, drop_unlabelled)
        exported = None if export is None else (Path(export).read_bytes(), _is_header(export))
        settings = self._running(retrain=retrain, draws=draws)
        start = native_model(prior)
        described = _native.verify(self._model, rows, seed_of(seed), exported, start, settings)
        return Verification(*described)._warned()

    def monitor(
        self,
        X: Data,
        y: Data = None,
        groups: Data = None,
        *,
        subgroups: Data = None,
        drop_unlabelled: bool | None = None,
        alpha: float | None = None,
        seed: Seed = 0,
    ) -> Monitoring:
        """Tells whether new rows contradict the certificate, and which columns have drifted.

        Give all the rows so far, in the order they came. The chance of ever raising a false alarm
        is `alpha`, by default 0.01, however often you ask.
        """
        rows = self._read("monitor", X, y, groups, subgroups, drop_unlabelled)
        described = _native.monitor(self._model, rows, self._running(alpha=alpha, seed=seed))
        return Monitoring(*described)._warned()

    def report(
        self,
        path: FilePath,
        X: Data = None,
        y: Data = None,
        groups: Data = None,
        *,
        subgroups: Data = None,
        drop_unlabelled: bool | None = None,
        seed: Seed | None = None,
    ) -> Result:
        """Writes one self-contained HTML page, with the model's mistakes on `X` if that is given."""
        rows = None if X is None else self._read("report", X, y, groups, subgroups, drop_unlabelled)
        settings = self._running(seed=seed)
        page, described = _native.report(self._fitted(), type(self).__name__, rows, settings)
        _native.write(path, page.encode())
        return Result(f"Saved {path}", described[1])._warned()

    def save(self, path: FilePath) -> None:
        """Writes the model file, which `load` and the command read."""
        _native.write(path, self._fitted().as_bytes())

    def export(self, path: FilePath) -> Result:
        """Writes only what a device needs: a C header if `path` ends in `.h`, else a model file."""
        name = Path(path).stem if _is_header(path) else None
        contents, described = self._fitted().export(name)
        _native.write(path, contents)
        return Result(*described)._warned()

    def inspect(self) -> Result:
        """The columns, layers, sizes and certificate, as the model's file claims them."""
        return Result(*self._fitted().inspect())

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def _repr_html_(self) -> str | None:
        certificate = vars(self).get("_certificate")
        return certificate and certificate._repr_html_()

    def _fitted(self) -> _native.Model:
        if "_model" not in vars(self):
            raise not_fitted(type(self).__name__)
        return self._model

    def _adopt(
        self,
        model: _native.Model,
        result: Result | None = None,
        inputs: Inputs | None = None,
        y: Any = None,
    ) -> Self:
        """Becomes a model that was just made from `inputs` and the series `y`, or from a file."""
        facts = Result(*model.inspect()).members
        self._hold(self._with_labels(model, facts, y), result)
        # Only a model that cuts its own windows lists their channels.
        channels = ((facts["image"] or {}).get("signal") or {}).get("channels")
        self._cuts_windows = bool(channels)
        own = channels or [column["name"] for column in facts["columns"] or []]
        self._names = own if own and all(own) else None
        self._spells_truth = spells_truth(facts)
        self._inputs: int = facts["inputs"]
        self.n_features_in_ = inputs.shape[1] if inputs else self._inputs
        names = inputs.names if inputs else self._names
        vars(self).pop("feature_names_in_", None)
        if names:
            self.feature_names_in_ = np.array(names, object)
        return self

    def _with_labels(self, model: _native.Model, facts: dict[str, Any], y: Any) -> _native.Model:
        return model

    def _hold(self, model: _native.Model, result: Result | None) -> None:
        inspection = Result(*model.inspect())
        self._model, self.result_ = model, result or inspection
        self._certificate = certificate_of(model, inspection.warnings)

    def _running(self, **keywords: Any) -> Settings:
        return settings_of(threads=self.threads, instruction_set=self.instruction_set, **keywords)

    def _read(
        self,
        purpose: Purpose,
        X: Data,
        y: Data = None,
        groups: Data = None,
        subgroups: Data = None,
        drop_unlabelled: bool | None = None,
    ) -> _native.Rows:
        model = self._fitted()
        inputs = Inputs(as_table(X) if model.is_assessed and self._inputs == 1 else X)
        is_by_position = inputs.array is None and not (inputs.names and self._names)
        fits = self._cuts_windows or inputs.shape[1] in (self._inputs, self.n_features_in_)
        if is_by_position and not fits:
            raise DataError(
                f"X has {inputs.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        if is_by_position and not isinstance(y, str):
            inputs.names = None
        y = y if self._spells_truth else as_bits(y)
        settings = settings_of(drop_unlabelled=drop_unlabelled)
        return inputs.read(purpose, settings, model, target=y, group=groups, subgroups=subgroups)

    def _answers(
        self, X: Data, predictor: Predictor | None, draws: int | None, seed: Seed | None
    ) -> _native.Answers:
        model, settings = self._fitted(), {}
        if not (predictor is draws is seed is self.threads is self.instruction_set is None):
            settings = self._running(predictor=predictor, draws=draws, seed=seed)
        row = self._single_row(X)
        answers = None if row is None else _native.predict_row(model, row, settings)
        if answers is None:
            answers = _native.predict(model, self._read("predict", X), settings)
        if warnings := answers.warnings:
            warn(warnings)
        return answers

    def _single_row(self, X: Data) -> NDArray[np.float64] | None:
        """The numbers of `X`, if it is one row of the model's columns in their order."""
        if getattr(X, "shape", None) != (1, self._inputs):
            return None
        if type(X) is not np.ndarray:
            if not is_frame(X) or list(X.columns) != self._names:
                return None
            X = X.to_numpy()
        return X[0].astype(np.float64) if X.dtype.kind in "iuf" else None


def _is_header(path: FilePath) -> bool:
    return Path(path).suffix.lower() in (".h", ".hpp")


def native_model(model: Model | FilePath | None) -> _native.Model | None:
    if model is None:
        return None
    return model._fitted() if isinstance(model, Model) else open_model(model)


def open_model(path: FilePath) -> _native.Model:
    try:
        return _native.Model(Path(path).read_bytes())
    except ModelError as error:
        raise ModelError(f"{os.fspath(path)}: {error}") from None
