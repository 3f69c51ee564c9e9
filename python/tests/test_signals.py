"""Tables of samples, and arrays of windows."""

from typing import Any

import certinet
import numpy as np
import pandas as pd
import pytest
from certinet import Classifier


def motors(seed: int) -> tuple[Any, Any]:
    """80 recordings of 64 samples of two channels. A worn motor shakes faster."""
    random = np.random.default_rng(seed)
    worn = np.arange(80) % 2
    phase = np.arange(64) * np.where(worn, 1.7, 0.5)[:, None] + random.uniform(0, 6, (80, 1))
    waves = np.stack([np.sin(phase), np.full(phase.shape, 9.8)], axis=2)
    return waves + random.normal(0, 0.1, waves.shape), worn


def frame(seed: int) -> Any:
    waves, worn = motors(seed)
    table = pd.DataFrame(waves.reshape(-1, 2), columns=["x", "z"])
    return table.assign(run=np.arange(80).repeat(64) + 100 * seed, worn=worn.repeat(64))


def test_a_frame_of_samples_gives_an_answer_for_each_window() -> None:
    model = Classifier(window=32, hop=16, recording="run", features="spectral", threads=1)
    with pytest.warns(certinet.CertinetWarning, match="windows are not independent"):
        model.fit(frame(0), "worn").save("motor.safetensors")
    for each in [model, certinet.load("motor.safetensors")]:
        assert each.verify(frame(0), "worn").stands
        answers = each.predict(frame(1)[["z", "run", "x"]])
        assert np.mean(answers == motors(1)[1].repeat(3)) > 0.95


def test_an_array_of_samples_takes_its_recordings_as_groups() -> None:
    waves, worn = motors(0)
    model = Classifier(window=32, features="spectral", threads=1)
    with pytest.raises(certinet.SettingsError, match="not independent"):
        model.fit(waves.reshape(-1, 2), worn.repeat(64))
    model.fit(waves.reshape(-1, 2), worn.repeat(64), groups=np.arange(80).repeat(64))
    assert model.certificate_.rows < 80
    assert list(model.predict(motors(1)[0][1])) == [1, 1, 1]


def test_an_array_of_windows_is_a_signal() -> None:
    model = Classifier(features="signal", threads=1).fit(*motors(0), groups=np.arange(80))
    waves, worn = motors(1)
    assert np.mean(model.predict(waves) == worn) > 0.95
