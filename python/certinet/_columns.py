"""One column of an array, a list, or a pandas or Polars frame, in a form that Rust can read."""

import datetime
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import DataError

#: Beyond this, a float no longer tells one whole number from the next.
EXACT_INTEGERS = 2**53


class Coded(NamedTuple):
    """Anything but numbers: the distinct texts, and each row's position among them."""

    codes: NDArray[np.int64]
    texts: list[str]


#: Numbers are `float32` or `float64` with NaN for a missing value, in one column or several.
Block: TypeAlias = NDArray[Any] | Coded


def block_of(values: Any) -> Block:
    """`values` is a series, or an array of one dimension."""
    numbers = _numbers(values)
    if numbers is not None:
        return numbers
    distinct, codes = factorised(values)
    return Coded(codes, [spelling(value) for value in distinct])


def floats(array: NDArray[Any]) -> NDArray[Any]:
    """Numbers of any type in the narrower float that holds them. Floats are not copied."""
    narrow = np.can_cast(array.dtype, np.float32)
    return np.require(array, np.float32 if narrow else np.float64, ["ALIGNED", "ENSUREARRAY"])


def factorised(values: Any) -> tuple[list[Any], NDArray[np.int64]]:
    """The distinct values as Python's own objects, and each row's position among them."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        # Finer units come back as bare integers.
        values = values.astype(f"{values.dtype.kind}8[us]")
    items = values.tolist() if isinstance(values, np.ndarray) else values.to_list()
    try:
        positions = {item: at for at, item in enumerate(dict.fromkeys(items))}
    except TypeError as error:
        raise TypeError(
            f"each cell of the argument must be a string, a date or a number: {error}"
        ) from None
    return list(positions), np.fromiter(map(positions.__getitem__, items), np.int64, len(items))


def spelling(value: Any) -> str:
    """A value as a CSV file would have it, which is empty if it is missing."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, datetime.timedelta):
        return repr(value.total_seconds())
    if isinstance(value, complex):
        raise DataError("Complex data not supported")
    return str(value)


def is_missing(value: Any) -> bool:
    # NaN and NaT differ from themselves, and pandas' NA will not say.
    return value is None or (same := value == value) is not True and same is not np.True_  # noqa: PLR0124


def as_bits(labels: Any) -> Any:
    """Booleans as 0 and 1, as an NPY file has them. A table's file has words. Others stay."""
    if isinstance(labels, bool | np.bool_):
        return int(labels)
    if isinstance(labels, list | tuple):
        return [as_bits(label) for label in labels]
    is_boolean = str(getattr(labels, "dtype", "")).lower().startswith("bool")
    return np.array(as_bits(list(labels)), object) if is_boolean else labels


def is_same(one: Block, other: Block) -> bool:
    if isinstance(one, Coded) and isinstance(other, Coded):
        return one.texts == other.texts and np.array_equal(one.codes, other.codes)
    if isinstance(one, Coded) or isinstance(other, Coded):
        return False
    return np.array_equal(one, other, equal_nan=True)


def _numbers(values: Any) -> NDArray[Any] | None:
    dtype = values.dtype
    if isinstance(dtype, np.dtype):
        is_number = dtype.kind in "iuf"
        array = np.asanyarray(values) if is_number else None
    elif hasattr(dtype, "is_numeric"):  # Polars
        array = values.to_numpy() if dtype.is_integer() or dtype.is_float() else None
    elif dtype.kind in "iuf":  # pandas' own types, which may hold NA
        narrow = dtype.kind == "f" and getattr(dtype, "itemsize", 8) <= 4
        array = values.to_numpy(np.float32 if narrow else np.float64, na_value=np.nan)
    else:
        array = None
    if array is None:
        return None
    is_integer = dtype.is_integer() if hasattr(dtype, "is_numeric") else dtype.kind in "iu"
    numbers = floats(array).astype(np.float64) if is_integer else floats(array)
    if np.ma.isMaskedArray(array):
        numbers = np.where(array.mask, np.nan, numbers)
    # Long serial numbers go as text, so that those of groups are not rounded into each other.
    if is_integer and np.any(np.abs(numbers) >= EXACT_INTEGERS):
        return None
    return numbers.reshape(-1, 1)
