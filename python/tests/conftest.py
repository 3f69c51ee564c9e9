"""Small tasks, and the command that the wheel installed."""

import json
import subprocess
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

import certinet
import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def command(tmp_path: Path) -> Callable[..., Any]:
    """Runs the command in the test's folder, and returns its JSON."""

    def run(*arguments: object, status: int = 0) -> Any:
        line = [f"{sysconfig.get_path('scripts')}/certinet", *map(str, arguments), "--json"]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout or "null")

    return run


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def quick() -> dict[str, Any]:
    """Settings that learn the tasks below in a moment."""
    return {"method": "holdout", "layers": 16, "epochs": 15, "learning_rate": 0.02, "threads": 1}


@pytest.fixture(scope="session")
def points() -> Callable[..., tuple[Any, Any]]:
    """Rows of three numbers, whose class is 1 on one side of a blurred plane."""

    def draw(rows: int = 600, seed: int = 0) -> tuple[Any, Any]:
        random = np.random.default_rng(seed)
        X = random.normal(size=(rows, 3))
        return X, (X[:, 0] + X[:, 1] + 0.2 * random.normal(size=rows) > 0).astype(int)

    return draw


@pytest.fixture(scope="session")
def pumps() -> Callable[..., pd.DataFrame]:
    """A table with a column of each kind. The outcome depends on the heat and the maker."""

    def draw(rows: int = 900, seed: int = 0) -> pd.DataFrame:
        random = np.random.default_rng(seed)
        heat, maker = random.normal(size=rows), random.choice(["Ätna", 'B, "Ltd"', "c"], rows)

        def gaps(values: Any) -> Any:
            return values.mask(random.random(rows) < 0.1)

        days = pd.to_timedelta(random.integers(0, 700, rows), "D")
        seconds = pd.to_timedelta(random.integers(0, 10**7, rows), "s")
        return pd.DataFrame(
            {
                "heat": heat,
                "outcome": np.where(heat + 2 * (maker == "c") > 1, "fault", "ok"),
                "maker": pd.Categorical(maker),
                "load": gaps(pd.Series(random.normal(size=rows), dtype="float32")),
                "stops": gaps(pd.Series(random.integers(0, 9, rows), dtype="Int64")),
                "site": random.choice(["north", "south"], rows),
                "note": gaps(pd.Series(random.choice(["loud", "quiet"], rows))),
                "is_new": random.random(rows) < 0.5,
                "built": gaps(pd.Series(pd.Timestamp("2022-01-01") + days)),
                "read": pd.Timestamp("2024-01-01") + seconds,
            }
        )

    return draw


@pytest.fixture(scope="session")
def fitted(points: Any, quick: dict[str, Any]) -> certinet.Classifier:
    """Shared, so a test that would change it takes a copy."""
    return certinet.Classifier(**quick).fit(*points())
