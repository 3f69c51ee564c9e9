"""The training set that the peers share."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def read(folder: Path, name: str) -> bytes:
    return gzip.decompress((folder / f"train-{name}-ubyte.gz").read_bytes())


def binary(folder: Path) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The images scaled to [0, 1], and labels -1 for digits 0-4, +1 for 5-9."""
    images = np.frombuffer(read(folder, "images-idx3"), "u1", offset=16).reshape(-1, 784)
    labels = np.frombuffer(read(folder, "labels-idx1"), "u1", offset=8)
    return (images / 255).astype(np.float32), np.where(labels < 5, -1, 1).astype(np.float32)
