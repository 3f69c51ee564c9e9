"""Training, and the keywords that classifiers and regressors share."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np

from . import _native
from ._columns import as_bits
from ._errors import DataError, warn_caller
from ._model import Copies, FilePath, Model, Predictor, native_model
from ._progress import Progress, print_progress
from ._results import Result
from ._rows import Data, Inputs, is_frame, series_of
from ._scikit import Parameters, other_user_of_the_rows, scikit_exception
from ._settings import LABELS, Seed, Settings, listed, settings_of


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(Model, Parameters):
    """Each keyword is the flag of `certinet train` with that name. `None` leaves it to the recipe."""

    _REGRESS: ClassVar[bool]

    # The guarantee
    delta: float | None = None
    coverage: float | None = None
    subgroups: str | None = None
    copies: Copies | None = None
    method: Literal["pac-bayes", "holdout"] | None = None
    prior_fraction: float | None = None
    predictor: Predictor | None = None
    draws: int | None = None
    tries: int | None = None

    # The network
    recipe: Literal["auto", "paper", "dropout"] | None = None
    prior: Model | FilePath | None = None
    layers: str | int | Sequence[int | str] | None = None
    max_weights: int | None = None
    activation: Literal["relu", "sigmoid", "tanh", "sign", "identity"] | None = None
    features: str | None = None
    weights: str | None = None
    learn_std: bool | None = None
    quantize: str | None = None
    drop_rate: float | None = None

    # Training
    objective: str | None = None
    estimator: str | None = None
    sampling: str | None = None
    full_precision: bool | None = None
    samples: int | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    batch: int | None = None
    annealing: str | None = None
    length_scale: float | None = None
    weight_decay: float | None = None

    # Reading
    ignore: str | Sequence[str] | None = None
    missing: Any = None
    column: Mapping[str, str] | None = None
    drop_unlabelled: bool | None = None
    exact_text: bool | None = None
    window: int | None = None
    hop: int | None = None
    recording: str | None = None

    # Running
    seed: Seed = 0
    threads: int | None = None
    instruction_set: str | None = None
    verbose: bool = False

    def fit(
        self,
        X: Data,
        y: Data,
        groups: Data = None,
        *,
        subgroups: Data = None,
        progress: Callable[[Progress], object] | None = None,
    ) -> Self:
        """Trains a network, and certifies it on rows that it sets aside for that.

        The certificate is void if anything else has learnt from these rows: an earlier step of a
        `Pipeline`, a grid search, or you, trying settings. Then `certify` on fresh rows.

        Args:
            X: An array of rows or images, or a pandas or Polars frame. Text, dates and
                missing values need no preparation, and numbers no scaling. With `window`, each row
                is a sample of a signal; with `features="signal"`, X is (windows, time, channels).
            y: The targets, or the name of their column in `X`.
            groups: Which rows belong together, such as a patient's, or the name of that column.
                The certificate then counts groups.
            subgroups: Parts of the population, such as sites, that each get their own claim.
            progress: Is told how far training has come. An exception from it stops training.

        Raises:
            UnprovenError: If the rows cannot prove a requirement.
            DataError, SettingsError: If the rows or the keywords cannot be used.
        """
        inputs = Inputs(X)
        if inputs.shape[0] == 1:
            raise DataError("X has 1 sample, which cannot both train and certify")
        labels, keywords = self._targets(X, y), self.get_params()
        y = labels
        if inputs.names is None:
            y = as_bits(labels)
            keywords |= {name: as_bits(keywords[name]) for name in LABELS if name in keywords}
        verbose, prior = keywords.pop("verbose"), native_model(keywords.pop("prior"))
        named_subgroups = keywords.pop("subgroups")
        subgroups = named_subgroups if subgroups is None else subgroups
        reading = reading_settings(keywords, inputs)
        rows = inputs.read("train", reading, prior, target=y, group=groups, subgroups=subgroups)

        watchers = [watch for watch in (progress, verbose and print_progress) if watch]

        def show(*fields: Any) -> None:
            for watch in watchers:
                watch(Progress(*fields))

        settings = settings_of(regress=self._REGRESS, **keywords)
        try:
            model, described = _native.train(rows, settings, prior, other_user_of_the_rows(), show)
        finally:
            if verbose:
                print(file=sys.stderr)
        self._adopt(model, Result(*described), inputs, labels)
        self.result_._warned()
        return self

    def _targets(self, X: Data, y: Data) -> Any:
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if isinstance(y, str):
            if not is_frame(X) or y not in list(X.columns):
                raise DataError(f"X has no column named {y!r}")
            return series_of(X[y], "y")
        if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
            message = "A column-vector y was passed when a 1d array was expected; it is flattened"
            warn_caller(scikit_exception("DataConversionWarning", UserWarning)(message))
        return series_of(y, "y")


def reading_settings(keywords: dict[str, Any], inputs: Inputs) -> Settings:
    """Takes those that the reader needs out of `keywords`."""
    names = ("ignore", "missing", "drop_unlabelled", "exact_text", "window", "hop", "recording")
    reading = {name: keywords.pop(name, None) for name in names}
    declared = dict.fromkeys(inputs.categories, "category") | (keywords.pop("column", None) or {})
    labels = [keywords[name] for name in LABELS if keywords.get(name) is not None]
    classes = [label for some in labels for label in listed(some)]
    return settings_of(**reading, declared=declared, column=declared.values(), classes=classes)
