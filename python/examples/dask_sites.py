"""Certified models on a Dask cluster: one model for a partitioned table, and one for each site.

Models pickle, so Dask carries them like any other value. Give a scheduler's address as the argument
to use your own cluster; its workers must then share the temporary folder.
"""

import sys
import tempfile
from pathlib import Path

import certinet
import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client

SITES = {"north": 0.0, "south": 0.8, "west": -0.6}
DELTA = 0.05


def readings(rows: int, seed: int) -> pd.DataFrame:
    """Pumps that fail when hot and shaking, at a limit that differs between sites."""
    random = np.random.default_rng(seed)
    site = random.choice(list(SITES), rows)
    heat, shake, luck = random.normal(size=(3, rows))
    fails = heat + shake + 0.3 * luck > pd.Series(site).map(SITES)
    outcome = np.where(fails, "fault", "ok")
    return pd.DataFrame({"site": site, "heat": heat, "shake": shake, "outcome": outcome})


def fit(table: pd.DataFrame, delta: float) -> certinet.Classifier:
    # Dask already gives each core a task.
    model = certinet.Classifier(delta=delta, method="holdout", layers=16, epochs=60, threads=1)
    return model.fit(table, "outcome")


def predict(part: pd.DataFrame, model: certinet.Classifier) -> pd.DataFrame:
    # A filter can leave a partition empty.
    return part.assign(prediction=model.predict(part) if len(part) else "")


def main(client: Client, folder: Path) -> None:
    dd.from_pandas(readings(6_000, seed=1), npartitions=3).to_parquet(folder / "past")
    dd.from_pandas(readings(30_000, seed=2), npartitions=6).to_parquet(folder / "new")
    past, new = dd.read_parquet(folder / "past"), dd.read_parquet(folder / "new")

    model = fit(past.compute(), DELTA)
    columns = new.head(0, compute=True).assign(prediction="")
    predicted = new.map_partitions(predict, model, meta=columns)
    error = (predicted.prediction != predicted.outcome).mean().compute()
    print(f"all sites: bound {model.certificate_.bound:.2%}, error on new rows {error:.2%}")
    assert error <= model.certificate_.bound

    # With δ divided among them, all the sites' certificates hold at once with probability 1 - δ.
    fitting = {
        site: client.submit(fit, client.compute(past[past.site == site]), DELTA / len(SITES))
        for site in SITES
    }
    for site, own in client.gather(fitting).items():
        own.save(folder / f"{site}.safetensors")
        error = 1 - own.score(new[new.site == site].compute(), "outcome")
        print(f"{site}: bound {own.certificate_.bound:.2%}, error on new rows {error:.2%}")
        assert error <= own.certificate_.bound


if __name__ == "__main__":
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    client = Client(sys.argv[1]) if sys.argv[1:] else Client(**local)
    with client, tempfile.TemporaryDirectory() as folder:
        main(client, Path(folder))
