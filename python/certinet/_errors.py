"""Exceptions and warnings."""

import inspect
import warnings
from collections.abc import Iterable


class Error(Exception):
    """The base of certinet's exceptions. A file that cannot be read or written is an `OSError`."""


class DataError(Error, ValueError):
    """The rows cannot be used as they are. Messages count rows and columns from 1."""


class SettingsError(Error, ValueError):
    """An argument is out of range, or does not go with another."""


class ModelError(Error, ValueError):
    """The bytes are no model, or the model cannot do what was asked."""


class UnprovenError(Error, ValueError):
    """The rows cannot prove the requirement. The message says how many could."""


class NumericError(Error, ArithmeticError):
    """Training diverged, or a figure could not be computed accurately."""


class InternalError(Error, RuntimeError):
    """A bug in certinet. The interpreter and every model are unharmed."""


class CertinetWarning(UserWarning):
    """Something that may make a result misleading.

    `kind` is its name in the command's JSON, such as `"rare-class"`.
    """

    def __init__(self, message: str, kind: str = "unknown") -> None:
        super().__init__(message)
        self.kind = kind


def warn(kinds_and_messages: Iterable[tuple[str, str]]) -> None:
    for kind, message in kinds_and_messages:
        warn_caller(CertinetWarning(message, kind))


def warn_caller(warning: Warning) -> None:
    """Issues a warning at the line that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
