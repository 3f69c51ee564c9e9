"""A model's classes as the values that the user gave, in the order that scikit-learn expects."""

import json
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._columns import as_bits, factorised, is_missing, spelling


@dataclass(frozen=True)
class Labels:
    #: Sorted. One that the model has no class for is never predicted.
    values: NDArray[Any]
    #: For each of the model's classes, its position among the values.
    positions: NDArray[np.intp]
    #: The same as `values[positions]`.
    of_class: NDArray[Any]

    @staticmethod
    def of(model: _native.Model, facts: dict[str, Any], y: Any = None) -> "Labels":
        """Those of the series `y`, or else those that the model's file tells."""
        given, dtype = _stored(model), None
        if y is not None:
            given = [value for value in factorised(y)[0] if not is_missing(value)]
            dtype = y.dtype if isinstance(y.dtype, np.dtype) and y.dtype.kind in "biuf" else None
        own = _typed(facts["classes"])
        members: list[list[Any]] = [[] for _ in own]
        for value, found in zip(given, classes_of(model, given, spells_truth(facts)), strict=True):
            if found is not None:
                members[found].append(value)
        if facts["positive"] is not None and any(len(values) != 1 for values in members):
            # A class is several labels, or labels unknown: only 0 and 1 can stand for them.
            given, members, dtype = [], [[], []], None
        if any(isinstance(value, str) for value in given):
            own = facts["classes"]
        named = [values[0] if values else label for values, label in zip(members, own, strict=True)]
        ordered = sorted_labels({*given, *named})
        values = _array(ordered, dtype if all(members) else None)
        places = {value: at for at, value in enumerate(ordered)}
        positions = np.array([places[value] for value in named], np.intp)
        return Labels(values, positions, values[positions])

    def stored_in(self, model: _native.Model, facts: dict[str, Any]) -> _native.Model:
        """The model with these labels in its file, if `load` could not otherwise tell them."""
        values = self.values.tolist()
        if not all(isinstance(value, str | int | float) for value in values):
            return model
        told = Labels.of(model, facts)
        # Unlike `==`, `repr` tells 1 from 1.0 and from True.
        if repr(told.values.tolist()) == repr(values) and np.all(told.positions == self.positions):
            return model
        return model.with_annotation(json.dumps({"labels": values}))

    def spread(self, by_class: NDArray[Any]) -> NDArray[Any]:
        """A figure for each row and class, as a table with a column for each value."""
        by_class = by_class.reshape(-1, len(self.positions))
        table = np.zeros((len(by_class), len(self.values)), by_class.dtype)
        table[:, self.positions] = by_class
        return table


def spells_truth(facts: dict[str, Any]) -> bool:
    """Whether the model knows boolean labels as words, and not as 0 and 1."""
    return any(
        label.lower() in ("true", "false") for label in facts["positive"] or facts["classes"]
    )


def classes_of(model: _native.Model, labels: list[Any], as_words: bool) -> list[int | None]:
    return model.classes_of([spelling(it if as_words else as_bits(it)) for it in labels])


def _stored(model: _native.Model) -> list[Any]:
    """Another program may have left an annotation of its own, which says nothing of labels."""
    try:
        labels = list(json.loads(model.annotation or "{}")["labels"])
    except (ValueError, TypeError, LookupError):
        return []
    return labels if all(isinstance(label, str | int | float) for label in labels) else []


def _typed(texts: list[str]) -> list[Any]:
    """Labels from a file, in the type that pandas would read them as."""
    if all(text.lower() in ("true", "false") for text in texts) and len(texts) <= 2:
        truths = [text.lower() == "true" for text in texts]
        return truths if len(set(truths)) == len(texts) else texts
    for kind, pattern in [(int, r"-?[0-9]+"), (float, r"-?[0-9]+(\.[0-9]+)?")]:
        if all(re.fullmatch(pattern, text) for text in texts):
            return [kind(text) for text in texts]
    return texts


def sorted_labels(values: set[Any]) -> list[Any]:
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=spelling)


def _array(values: list[Any], dtype: np.dtype[Any] | None) -> NDArray[Any]:
    if {type(value) for value in values} in ({bool}, {int}, {float}):
        return np.array(values, dtype)
    return np.fromiter(values, object, len(values))
