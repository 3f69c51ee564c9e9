"""Predicts numbers."""

from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from ._errors import ModelError
from ._estimator import Estimator
from ._model import Predictor
from ._rows import Data, series_of
from ._settings import Seed

Numbers = NDArray[np.float64]


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(Estimator):
    """A neural network that predicts a number, with intervals that provably cover new targets.

    `fit` sets rows aside for the certificate. An earlier step of a `Pipeline`, or a grid search,
    sees those rows too, which voids it: after either, `certify` on fresh rows.

    Every keyword is the flag of `certinet train --regress` with that name, which
    `certinet train --help` explains. `None` leaves the choice to the recipe. The usual ones are:

    Args:
        coverage: The share of new targets that the intervals hold, by default 0.95.
        subgroups: The name of a column, such as a site, for each of whose values to certify.
        delta: The chance that the certificate is false, by default 0.05.
        layers: The hidden layers, such as `(100, 100)`.
        target_min, target_max: The range that targets can have. Intervals stay within it.
        tau: The inverse variance of the noise, in the target's own units.
        seed: The same seed gives the same model, on any number of `threads`.
        verbose: Show progress on standard error.

    `Model` has the attributes, and the methods that save, verify and report.
    """

    _REGRESS = True

    target_min: float | None = None
    target_max: float | None = None
    tau: float | None = None

    @overload
    def predict(
        self,
        X: Data,
        return_std: Literal[False] = False,
        *,
        predictor: Predictor | None = None,
        draws: int | None = None,
        seed: Seed | None = None,
    ) -> Numbers: ...

    @overload
    def predict(
        self,
        X: Data,
        return_std: Literal[True],
        *,
        predictor: Predictor | None = None,
        draws: int | None = None,
        seed: Seed | None = None,
    ) -> tuple[Numbers, Numbers]: ...

    def predict(
        self,
        X: Data,
        return_std: bool = False,
        *,
        predictor: Predictor | None = None,
        draws: int | None = None,
        seed: Seed | None = None,
    ) -> Numbers | tuple[Numbers, Numbers]:
        """Each row's predicted number, and with `return_std` its estimated deviation too.

        Args:
            predictor, draws: How the network answers; by default as its certificate says.
            seed: Of the noise, which is fresh for each row. By default it comes from the first
                row, so that a call can be repeated. Give `"random"` if the same rows recur.
        """
        answers = self._answers(X, predictor, draws, seed)
        if return_std and len(answers.deviation) < len(answers.mean):
            raise ModelError("the model was assessed without a `deviation`, and so has none")
        return (answers.mean, answers.deviation) if return_std else answers.mean

    def predict_interval(self, X: Data, *, seed: Seed | None = None) -> Numbers:
        """The lower and the upper end of each row's certified interval, in two columns."""
        intervals = self._answers(X, None, None, seed).intervals
        if not len(intervals):
            raise ModelError("the model has no certificate, and so no intervals; see `certify`")
        return intervals.reshape(-1, 2)

    def predict_details(
        self,
        X: Data,
        *,
        predictor: Predictor | None = None,
        draws: int | None = None,
        seed: Seed | None = None,
    ) -> dict[str, Numbers]:
        """`prediction` and `std`, and if certified `lower` and `upper`, from the same draws."""
        answers = self._answers(X, predictor, draws, seed)
        lower, upper = answers.intervals.reshape(-1, 2).T
        all_ = {
            "prediction": answers.mean,
            "std": answers.deviation,
            "lower": lower,
            "upper": upper,
        }
        return {name: values for name, values in all_.items() if len(values)}

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """R², the share of the targets' variance that the predictions explain."""
        predicted = self.predict(X)
        true = np.asarray(series_of(X[y] if isinstance(y, str) else y, "y", len(predicted)), float)
        centre = np.average(true, weights=sample_weight)
        residual = np.average((true - predicted) ** 2, weights=sample_weight)
        total = np.average((true - centre) ** 2, weights=sample_weight)
        return float(1 - residual / total) if total else float(residual == 0)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags
