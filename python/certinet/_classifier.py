"""Predicts labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._columns import Coded, block_of, factorised
from ._errors import DataError, ModelError
from ._estimator import Estimator
from ._labels import Labels, classes_of
from ._model import Predictor
from ._rows import Data, series_of
from ._settings import Seed


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(Estimator):
    """A neural network that classifies rows, with a proof of how often it will be wrong.

    `fit` sets rows aside for the certificate. An earlier step of a `Pipeline`, or a grid search,
    sees those rows too, which voids it: after either, `certify` on fresh rows.

    Every keyword is the flag of `certinet train` with that name, which `certinet train --help`
    explains; `lambda_` is `--lambda`. `None` leaves the choice to the recipe. The usual ones are:

    Args:
        positive: The label, or a list of those, that counts as positive.
        max_miss: Miss at most this share of the positive rows.
        max_false_alarm: Flag at most this share of the other rows.
        min_precision: At least this share of the flagged rows are positive.
        max_error: Abstain on unsure rows, so that at most this share of the answers are wrong.
        coverage: Give sets of labels that hold the true one so often; see `predict_set`.
        per_class: Certify the error of each class, so that a rare one cannot be neglected.
        subgroups: The name of a column, such as a site, for each of whose values to certify.
        delta: The chance that the certificate is false, by default 0.05.
        layers: The hidden layers, such as `(100, 100)` or `"conv8x5,pool2,100"`.
        prior: A fitted model, or its file, to adapt to these rows.
        seed: The same seed gives the same model, on any number of `threads`.
        verbose: Show progress on standard error.

    Attributes:
        classes_: The labels, sorted, in the type they came in. Where `positive` merges several
            labels into a class, they are 0 and 1.

    `Model` has the other attributes, and the methods that save, verify and report.
    """

    _REGRESS = False

    positive: Any = None
    classes: Sequence[Any] | None = None
    per_class: bool | None = None
    max_miss: float | None = None
    max_false_alarm: float | None = None
    min_precision: float | None = None
    max_error: float | None = None
    inequality: Literal["maurer", "catoni", "catoni-fixed"] | None = None
    output_activation: Literal["sign", "tanh", "sigmoid", "probit"] | None = None
    lambda_: float | None = None

    @property
    def classes_(self) -> NDArray[Any]:
        self._fitted()
        return self._labels.values

    def predict(
        self,
        X: Data,
        *,
        predictor: Predictor | None = None,
        draws: int | None = None,
        seed: Seed | None = None,
    ) -> NDArray[Any]:
        """Each row's label. With `max_error` it is `None` where the model abstains.

        Args:
            predictor, draws: How the network answers; by default as its certificate says.
            seed: Of the noise, which is fresh for each row. By default it comes from the first
                row, so that a call can be repeated. Give `"random"` if the same rows recur.
        """
        return self._labelled(self._answers(X, predictor, draws, seed))

    def predict_proba(
        self,
        X: Data,
        *,
        predictor: Predictor | None = None,
        draws: int | None = None,
        seed: Seed | None = None,
    ) -> NDArray[np.float64]:
        """Each row's probability of each of `classes_`. These are estimates, and not certified."""
        answers = self._answers(X, predictor, draws, seed)
        return self._labels.spread(answers.probabilities)

    def predict_set(self, X: Data, *, seed: Seed | None = None) -> NDArray[np.bool_]:
        """For a model with a `coverage`, whether each row's set holds each of `classes_`."""
        sets = self._answers(X, None, None, seed).sets
        if not len(sets):
            raise ModelError("the model gives no sets; fit or certify it with a `coverage`")
        return self._labels.spread(sets)

    def predict_details(
        self,
        X: Data,
        *,
        predictor: Predictor | None = None,
        draws: int | None = None,
        seed: Seed | None = None,
    ) -> dict[str, NDArray[Any]]:
        """All that `certinet predict` prints, from the same draws.

        That is `prediction`, `probabilities`, `entropy` and `mutual_information`, with the `score`
        or the `set` of a model that has a requirement.
        """
        answers = self._answers(X, predictor, draws, seed)
        details = {
            "prediction": self._labelled(answers),
            "probabilities": self._labels.spread(answers.probabilities),
            "entropy": answers.entropy,
            "mutual_information": answers.mutual_information,
            "score": answers.score,
            "set": self._labels.spread(answers.sets),
        }
        return {name: values for name, values in details.items() if len(values)}

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The share of rows that get the right label. An abstention is not one."""
        answered = self._answers(X, None, None, None).classes
        labels, codes = factorised(series_of(X[y] if isinstance(y, str) else y, "y", len(answered)))
        classes = classes_of(self._model, labels, self._spells_truth)
        true = np.array([np.nan if known is None else known for known in classes])
        return float(np.average(answered == true[codes], weights=sample_weight))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _targets(self, X: Data, y: Data) -> Any:
        y = super()._targets(X, y)
        numbers = block_of(y) if self.classes is None and self.positive is None else None
        if numbers is not None and not isinstance(numbers, Coded):
            finite = numbers[np.isfinite(numbers)]
            if np.any(finite != np.floor(finite)):
                raise DataError(
                    "Unknown label type: continuous. Use a `Regressor`, or list the `classes`"
                )
        return y

    def _with_labels(self, model: _native.Model, facts: dict[str, Any], y: Any) -> _native.Model:
        self._labels = Labels.of(model, facts, y)
        return model if y is None else self._labels.stored_in(model, facts)

    def _labelled(self, answers: _native.Answers) -> NDArray[Any]:
        if self._model.may_abstain:
            # An abstention is class -1, and so the last of these.
            return np.append(self._labels.of_class.astype(object), np.array([None]))[
                answers.classes
            ]
        return self._labels.of_class[answers.classes]
