"""A network to compare, with rows to run it on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Gives = Literal["logits", "probabilities", "number"]
RANDOM = np.random.default_rng(0)


@dataclass
class Case:
    path: Path
    rows: Array
    gives: Gives = "logits"
    flags: tuple[str, ...] = ()
    # What certinet reads, if the flags make it differ from what the network takes.
    raw_rows: Array | None = None


def normal(*shape: int, scale: float = 1.0) -> Array:
    return (scale * RANDOM.normal(size=shape)).astype(np.float32)
