"""Arrays and frames as the library's rows, read as their files would be."""

import copy
import io
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._columns import Block, block_of, floats, is_same
from ._errors import DataError, SettingsError
from ._settings import Settings

#: A NumPy array, a pandas or Polars frame or series, or nested lists.
Data: TypeAlias = Any
Purpose: TypeAlias = Literal["train", "predict", "report", "certify", "verify", "monitor"]

#: Each role's name in the library, and the argument that fills it.
ARGUMENTS = {"target": "y", "group": "groups", "subgroups": "subgroups"}


class Inputs:
    """`X`: a table in blocks of columns, or an array of images."""

    def __init__(self, X: Data) -> None:
        self.names: list[str] | None = None
        self.blocks: list[Block] = []
        self.array: NDArray[Any] | None = None
        #: Columns of numbers that the frame calls categories, by name or by position from 1.
        self.categories: list[str] = []
        if is_frame(X):
            self._take_frame(X)
        else:
            self._take_array(X)
        for count, what in zip(self.shape, ["sample", "feature"], strict=False):
            if count == 0:
                raise DataError(
                    f"X has 0 {what}(s) (shape={self.shape}) while a minimum of 1 is required."
                )

    @staticmethod
    def side_by_side(parts: dict[str, Data]) -> tuple["Inputs", dict[str, list[str]]]:
        """One table of several, and each one's columns by name or by position from 1."""
        tables = [Inputs(as_table(part)) for part in parts.values()]
        whole, columns, width = copy.copy(tables[0]), {}, 0
        for name, table in zip(parts, tables, strict=True):
            if len(table.shape) != 2 or table.shape[0] != whole.shape[0]:
                raise DataError(f"{name} has shape {table.shape}, and needs {whole.shape[0]} rows")
            columns[name] = [str(width + at + 1) for at in range(table.shape[1])]
            width += table.shape[1]
        whole.shape = (whole.shape[0], width)
        whole.blocks = [block for table in tables for block in table.blocks]
        names = [name for table in tables for name in table.names or []]
        whole.names = names if len(set(names)) == width else None
        if whole.names:
            columns = {name: [names[int(at) - 1] for at in own] for name, own in columns.items()}
        return whole, columns

    def _take_frame(self, frame: Any) -> None:
        self.shape: tuple[int, ...] = tuple(frame.shape)
        names = list(frame.columns)
        if any(isinstance(name, str) for name in names):
            self.names = [str(name) for name in names]
        is_pandas = hasattr(frame, "iloc")
        columns = [column for _, column in frame.items()] if is_pandas else frame.get_columns()
        self.blocks = [block_of(column) for column in columns]
        for position, column in enumerate(columns, 1):
            categories = getattr(column.dtype, "categories", None) if is_pandas else None
            if categories is not None and categories.dtype.kind in "iuf":
                self.categories.append(self.names[position - 1] if self.names else str(position))

    def _take_array(self, X: Data) -> None:
        if hasattr(X, "toarray"):
            raise TypeError("sparse data is not supported; pass X.toarray()")
        array = array_of(X)
        self.shape = array.shape
        if array.dtype.kind == "c":
            raise DataError("Complex data not supported")
        if array.ndim < 2:
            raise DataError(
                f"X needs a row for each example, but its shape is {array.shape}. Reshape your "
                "data with X.reshape(-1, 1) if it is one column, or X.reshape(1, -1) if one row"
            )
        is_numeric = array.dtype.kind in "biuf"
        if np.ma.isMaskedArray(array) and is_numeric:
            array = np.where(np.ma.getmaskarray(array), np.nan, floats(array))
        if array.ndim > 2:
            is_plain = is_numeric and array.itemsize <= 8
            self.array = np.ascontiguousarray(array, None if is_plain else np.float64)
        elif is_numeric:
            self.blocks = [floats(array)]
        else:
            self.blocks = [block_of(column) for column in array.T]

    def read(
        self,
        purpose: Purpose,
        settings: Settings,
        model: _native.Model | None = None,
        **roles: Data,
    ) -> _native.Rows:
        """Each of `target`, `group` and `subgroups` is values, a column's name or `None`."""
        names, blocks = self.names and list(self.names), list(self.blocks)
        settings, beside = dict(settings), {}
        for role, values in roles.items():
            if isinstance(values, str):
                if names is None:
                    raise SettingsError(f"X has no named columns, so {ARGUMENTS[role]} is no name")
                settings[role] = [values]
            elif values is not None:
                series = series_of(values, ARGUMENTS[role], self.shape[0])
                if names is None:
                    beside[role] = block_of(series)
                else:
                    settings[role] = [_join(names, blocks, series, role)]
        if names:
            settings["float32"] = [
                name for name, it in zip(names, blocks) if name and _is_float32(it)
            ]
        if self.array is not None:
            header = io.BytesIO()
            facts = np.lib.format.header_data_from_array_1_0(self.array)
            np.lib.format.write_array_header_1_0(header, facts)
            source: Any = (header.getvalue(), self.array.reshape(-1).view(np.uint8))
        else:
            source = (names, blocks, self.shape[0])
        return _native.read(source, beside, purpose, model, settings)


def is_frame(data: Data) -> bool:
    return hasattr(data, "columns") and (hasattr(data, "iloc") or hasattr(data, "get_columns"))


def as_table(data: Data) -> Data:
    """A series or a flat list as a table of one column, and anything else as it is."""
    if hasattr(data, "to_frame"):
        return data.to_frame() if data.name else data.to_numpy().reshape(-1, 1)
    return data if is_frame(data) or np.ndim(data) != 1 else array_of(data).reshape(-1, 1)


def array_of(data: Data) -> NDArray[Any]:
    array = np.asanyarray(data) if np.ma.isMaskedArray(data) else np.asarray(data)
    # NumPy makes text of the numbers in a list that has any text.
    is_mixed = isinstance(data, list | tuple) and array.dtype.kind in "US"
    return np.asarray(data, dtype=object) if is_mixed else array


def series_of(values: Data, name: str, rows: int | None = None) -> Any:
    """A pandas or Polars series as it is, and anything else as an array of one dimension."""
    if is_frame(values) and values.shape[1] == 1:
        values = values.iloc[:, 0] if hasattr(values, "iloc") else values.to_series()
    if not (hasattr(values, "to_list") and hasattr(values, "dtype")):
        values = array_of(values)
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
        if values.ndim != 1:
            raise DataError(f"{name} should be a 1d array, but its shape is {values.shape}")
    if rows is not None and len(values) != rows:
        raise DataError(
            f"inconsistent numbers of samples: X has {rows} rows, but {name} has {len(values)}"
        )
    return values


def _join(names: list[str], blocks: list[Block], series: Any, role: str) -> str:
    """Makes the series a column unless it is one, and returns the column's name.

    The model keeps the name, by which the command finds the column in the frame's file.
    """
    block, name = block_of(series), getattr(series, "name", None)
    name = name if isinstance(name, str) and name.strip() else role
    if name in names and is_same(blocks[names.index(name)], block):
        return name
    # Names that differ only in case or punctuation may be one to the reader.
    taken = {_letters(other) for other in names}
    while _letters(name) in taken:
        name = f"{name} ({role})"
    names.append(name)
    blocks.append(block)
    return name


def _is_float32(block: Block) -> bool:
    return isinstance(block, np.ndarray) and block.dtype == np.float32


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
