"""Keywords as the text that their flags would have. The library parses and checks it."""

import secrets
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np

from ._columns import spelling

Seed: TypeAlias = int | Literal["random"]
Settings: TypeAlias = dict[str, list[str]]

LABELS = ("positive", "classes")


def settings_of(**keywords: Any) -> Settings:
    """Those that are not `None`."""
    return {
        name.rstrip("_"): _texts(name, value)
        for name, value in keywords.items()
        if value is not None
    }


def listed(value: Any) -> list[Any]:
    is_one = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


def seed_of(seed: Seed) -> int:
    # 53 bits survive being read from JSON as a float.
    return secrets.randbits(53) if seed == "random" else seed


def _texts(name: str, value: Any) -> list[str]:
    if name == "seed":
        return [str(seed_of(value))]
    if isinstance(value, bool | np.bool_) and name not in LABELS:
        return [str(value).lower()]
    texts = [spelling(item) for item in listed(value)]
    return texts or (["none"] if name == "layers" else [])
