"""Bad input, Ctrl-C and bugs end in exceptions, and leave the interpreter as it was."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import certinet
import numpy as np
import pytest
from certinet import Classifier, DataError, ModelError, SettingsError, _native

ENDLESS: Any = {"method": "holdout", "layers": 64, "epochs": 100_000, "threads": 1}


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"delta": 2}, "delta"),
        ({"epochs": "many"}, "`epochs`"),
        ({"epochs": 2.5}, "`epochs`"),
        ({"lambda_": "x"}, "`lambda_`"),
        ({"seed": -1}, "`seed`"),
        ({"threads": 0}, "threads"),
        ({"activation": "soft"}, "relu"),
        ({"max_miss": 0.1}, "`positive`"),
        ({"layers": 4_000_000}, "limit|most"),
        ({"column": {"1": "colour"}}, "category"),
        ({"subgroups": "site"}, "no named columns"),
    ],
)
def test_a_bad_keyword_is_named(keywords: Any, words: str, points: Any) -> None:
    with pytest.raises(SettingsError, match=words):
        Classifier(**keywords).fit(*points())


def test_bad_rows_are_placed(fitted: Any, points: Any, pumps: Any, quick: Any) -> None:
    X, y = points()
    with pytest.raises(DataError, match="600 rows, but groups has 2"):
        Classifier().fit(X, y, groups=[1, 2])
    with pytest.raises(DataError, match="row 3"):
        Classifier().fit(X, [0, 1, None, *y[3:]])
    with pytest.raises(DataError, match="4 features"):
        fitted.predict(np.ones((2, 4)))
    with pytest.raises(DataError, match="heat"):
        Classifier(**quick).fit(pumps(), "outcome").predict(pumps().drop(columns="heat"))
    X[0, 1] = np.inf
    for rows in [X, X[:1]]:
        with pytest.raises(DataError, match="row 1, column 2"):
            fitted.predict(rows)


def test_bad_files(fitted: Any) -> None:
    for opening in [certinet.load, certinet.import_onnx]:
        with pytest.raises(FileNotFoundError):
            opening("absent")
    with pytest.raises(FileNotFoundError, match="absent"):
        fitted.save("absent/model.safetensors")
    fitted.save("model.safetensors")
    Path("cut.safetensors").write_bytes(Path("model.safetensors").read_bytes()[:-9])
    with pytest.raises(ModelError, match="cut.safetensors"):
        certinet.load("cut.safetensors")


def test_a_panic_is_an_exception() -> None:
    with pytest.raises(RuntimeError, match="a bug in certinet: on purpose"):
        _native.panic("on purpose")


def test_training_lets_threads_run_and_stops_on_ctrl_c(points: Any) -> None:
    started = threading.Event()

    def interrupt() -> None:
        started.wait()
        os.kill(os.getpid(), signal.SIGINT)

    # A shell's background job starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    model = Classifier(**ENDLESS)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*points(), progress=lambda _: started.set())
    assert not hasattr(model, "certificate_")

    def is_idle() -> bool:
        before = time.process_time()
        time.sleep(0.2)
        return time.process_time() - before < 0.005

    assert any(is_idle() for _ in range(50))


def test_progress_is_shown_and_can_stop_training(points: Any, quick: Any, capsys: Any) -> None:
    def enough(progress: certinet.Progress) -> None:
        if progress.loss is not None:
            assert 0 < progress.step < progress.steps
            raise TimeoutError

    with pytest.raises(TimeoutError):
        Classifier(**ENDLESS).fit(*points(), progress=enough)
    Classifier(**quick, verbose=True).fit(*points())
    assert "certifying 100 %" in capsys.readouterr().err


def test_nothing_but_numpy_is_imported() -> None:
    program = "import sys, certinet; print(*{'sklearn', 'pandas', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""
