"""The arithmetic of certificates: confidence limits and PAC-Bayes bounds.

Upper limits are rounded up and lower limits down, so floating-point error cannot make a claim
false. Each fails with probability at most `delta`. An argument out of range is a `SettingsError`.

>>> round(binomial_upper(errors=0, rows=59, delta=0.05), 4)
0.0495
"""

import operator
from collections.abc import Iterable

from . import _native
from ._errors import SettingsError

__all__ = [
    "betting_upper",
    "binomial_lower",
    "binomial_upper",
    "catoni",
    "catoni_fixed",
    "catoni_fixed_lambda",
    "catoni_lambda",
    "kl",
    "kl_inverse",
    "kl_inverse_lower",
    "maurer",
    "mean_lower",
    "mean_upper",
    "rows_for_coverage",
]


def binomial_upper(errors: int, rows: int, delta: float = 0.05) -> float:
    """The exact (Clopper-Pearson) upper limit on a fixed predictor's error, from held-out rows."""
    return _native.binomial_upper(_count("errors", errors), _count("rows", rows), delta)


def binomial_lower(errors: int, rows: int, delta: float = 0.05) -> float:
    """The exact lower limit on the same error."""
    return _native.binomial_lower(_count("errors", errors), _count("rows", rows), delta)


def rows_for_coverage(coverage: float, delta: float = 0.05) -> int:
    """The fewest held-out rows that can prove this coverage."""
    return _native.rows_for_coverage(coverage, delta)


def mean_upper(mean: float, terms: int, delta: float = 0.05) -> float:
    """An upper limit on the expectation of a mean of independent terms in [0, 1]."""
    return _native.mean_upper(mean, _count("terms", terms), delta)


def mean_lower(mean: float, terms: int, delta: float = 0.05) -> float:
    """A lower limit on the same expectation."""
    return _native.mean_lower(mean, _count("terms", terms), delta)


def betting_upper(terms: Iterable[float], delta: float = 0.05) -> float:
    """An upper limit on the mean of independent terms in [0, 1], tight if they vary little.

    Their order must not depend on their values.
    """
    return _native.betting_upper(list(terms), delta)


def kl(q: float, p: float) -> float:
    """The divergence of a coin with bias `q` from one with bias `p`, in nats."""
    return _native.kl(q, p)


def kl_inverse(q: float, budget: float) -> float:
    """The largest `p` with `kl(q, p)` at most `budget`."""
    return _native.kl_inverse(q, budget)


def kl_inverse_lower(q: float, budget: float) -> float:
    """The smallest `p` with `kl(q, p)` at most `budget`."""
    return _native.kl_inverse_lower(q, budget)


def maurer(error: float, kl: float, rows: int, delta: float = 0.05) -> float:
    """Maurer's PAC-Bayes bound, from the error on the `rows` and the divergence from the prior."""
    return _native.maurer(error, kl, _count("rows", rows), delta)


def catoni(
    error: float,
    kl: float,
    rows: int,
    delta: float = 0.05,
    lambda_: float | None = None,
    alpha: float = _native.CATONI_ALPHA,
) -> float:
    """Catoni's PAC-Bayes bound. It holds for every `lambda_` at once; the default is the best."""
    if lambda_ is None:
        lambda_ = catoni_lambda(error, kl, rows, delta, alpha)
    return _native.catoni(error, kl, _count("rows", rows), delta, lambda_, alpha)


def catoni_lambda(
    error: float, kl: float, rows: int, delta: float = 0.05, alpha: float = _native.CATONI_ALPHA
) -> float:
    """The `lambda_` at which `catoni` is least."""
    return _native.catoni_lambda(error, kl, _count("rows", rows), delta, alpha)


def catoni_fixed(
    error: float, kl: float, rows: int, delta: float = 0.05, *, lambda_: float
) -> float:
    """Catoni's PAC-Bayes bound at one `lambda_`, which must be fixed before the rows are read."""
    return _native.catoni_fixed(error, kl, _count("rows", rows), delta, lambda_)


def catoni_fixed_lambda(expected_error: float, rows: int, delta: float = 0.05) -> float:
    """The `lambda_` at which `catoni_fixed` is least, if the error is as expected and the KL 0."""
    return _native.catoni_fixed_lambda(expected_error, _count("rows", rows), delta)


def _count(name: str, value: int) -> int:
    if not 0 <= operator.index(value) < 2**64:
        raise SettingsError(f"`{name}` is a count, and cannot be {value}")
    return value
