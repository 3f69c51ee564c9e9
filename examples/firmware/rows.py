"""Writes the rows.bin that stands in for the firmware's sensors.

    python3 rows.py new.csv --columns 1,2,4 --header > rows.bin
    python3 rows.py t10k-images-idx3-ubyte.gz --rows 1000 > rows.bin

The file has 32 bytes of seed, a byte that asks for the mean network, and then the rows. A row is
`B` for bytes or `F` for fields, a 16-bit length, and its contents. A field is `N` for an f64, `T`
for text or `M` for a missing value, an 8-bit length, and its contents. All is little-endian.
"""

import argparse
import csv
import gzip
import itertools
import os
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

IDX_IMAGES = b"\0\0\x08\x03"


def row(kind: bytes, contents: bytes) -> bytes:
    return kind + struct.pack("<H", len(contents)) + contents


def field(cell: str) -> bytes:
    """The model itself knows which texts, such as `?` and `NA`, mean that a value is missing."""
    try:
        kind, contents = b"N", struct.pack("<d", float(cell))
    except ValueError:
        kind, contents = b"T" if cell else b"M", cell.encode()
    return kind + bytes([len(contents)]) + contents


def images(data: bytes) -> Iterator[bytes]:
    height, width = struct.unpack_from(">II", data, 8)
    for start in range(16, len(data), height * width):
        yield row(b"B", data[start : start + height * width])


def records(data: bytes, columns: str | None, has_header: bool) -> Iterator[bytes]:
    lines = csv.reader(data.decode("utf-8-sig").splitlines(), skipinitialspace=True)
    for cells in itertools.islice(filter(None, lines), int(has_header), None):
        chosen = [cells[int(at) - 1] for at in columns.split(",")] if columns else cells
        yield row(b"F", b"".join(map(field, chosen)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes rows.bin to standard output.")
    parser.add_argument("data", type=Path, help="a CSV file or IDX images, perhaps gzipped")
    parser.add_argument("--columns", help="the model's inputs, by position from 1 (default: all)")
    parser.add_argument("--header", action="store_true", help="skip the CSV file's first line")
    parser.add_argument("--rows", type=int, help="stop after so many rows")
    parser.add_argument("--seed", type=int, help="as `certinet predict --seed` (default: random)")
    parser.add_argument("--mean-weights", action="store_true", help="not the certified predictor")
    flags = parser.parse_args()

    data = flags.data.read_bytes()
    data = gzip.decompress(data) if flags.data.suffix == ".gz" else data
    is_idx = data.startswith(IDX_IMAGES)
    rows = images(data) if is_idx else records(data, flags.columns, flags.header)
    seed = os.urandom(32) if flags.seed is None else flags.seed.to_bytes(32, "little")
    sys.stdout.buffer.write(seed + bytes([flags.mean_weights]))
    sys.stdout.buffer.writelines(itertools.islice(rows, flags.rows))


if __name__ == "__main__":
    main()
