"""Each pair of features either works through every subcommand, or is refused with its reason."""

import ctypes
import itertools
import json
import math
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import certinet
import numpy as np
import pandas as pd
import pytest

from .combinations import FEATURES, MODEL, OLD, WINDOW, Case, Command, Refusal

pytestmark = pytest.mark.filterwarnings("ignore::certinet.CertinetWarning")

CUT_OFFS = ["max_miss", "max_false_alarm", "min_precision", "max_error"]

#: Two values of one flag, and two subcommands: nobody can ask for both.
ALTERNATIVES = [("integer", "int8"), ("import", "assess")]

#: The reason that the command and Python give.
REFUSED = {
    **dict.fromkeys(itertools.combinations([*CUT_OFFS, "coverage"], 2), "each set the model's cut"),
    **{(name, "per_class"): "sets one cut-off for all classes" for name in CUT_OFFS},
    **{(name, "regress"): "is for classes; regression takes" for name in CUT_OFFS},
    ("per_class", "regress"): "regression has no classes",
    ("integer", "regress"): "is for classes; for regression use int8",
    ("integer", "import"): "needs rows to set its ranges",
    ("prior", "assess"): "holds no network",
    **{("windows", name): "only `train` cuts windows" for name in ["import", "assess"]},
    **{(name, "assess"): "only `train` and `import` round" for name in ["integer", "int8"]},
}

#: Refused pairs for which Python has no keyword, and so raises its own `TypeError`.
NO_KEYWORD = {
    *[(name, "regress") for name in [*CUT_OFFS, "per_class"]],
    *[(name, "assess") for name in ["windows", "integer", "int8"]],
    ("windows", "import"),
}

WORKING = [it for it in itertools.combinations(FEATURES, 2) if it not in [*REFUSED, *ALTERNATIVES]]


@dataclass
class Made(Case):
    """A case whose model the command has made, with its answers for the rows of `fresh.csv`."""

    folder: Path
    certificate: Any
    fresh: pd.DataFrame
    answers: list[Any]

    @property
    def claims(self) -> list[Any]:
        whole = self.certificate
        parts = whole.get("per_subgroup") or whole.get("per_class") or [whole]
        return parts + ([whole["companion"]] if "companion" in whole else [])

    @property
    def prior(self) -> dict[str, str]:
        return {"prior": OLD} if "prior" in self else {}


@pytest.fixture(scope="module")
def run() -> Iterator[Command]:
    with Command() as command:
        yield command


@pytest.fixture(scope="module", params=WORKING, ids="+".join)
def made(request: Any, run: Command, tmp_path_factory: pytest.TempPathFactory) -> Made:
    case, folder = Case(request.param), tmp_path_factory.mktemp("pair")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        certificate, fresh = case.by_command(run), case.rows(1)
        fresh.to_csv("fresh.csv", index=False)
        answers = run("predict", MODEL, "fresh.csv")["predictions"]
    return Made(case.features, folder, certificate, fresh, answers)


@pytest.fixture
def pair(made: Made, monkeypatch: pytest.MonkeyPatch) -> Made:
    monkeypatch.chdir(made.folder)
    return made


@pytest.mark.parametrize("features", REFUSED, ids="+".join)
def test_a_refusal_gives_its_reason(features: tuple[str, str], run: Command) -> None:
    case, reason = Case(features), REFUSED[features]
    with pytest.raises(Refusal, match=reason):
        case.by_command(run)
    assert not Path(MODEL).exists()
    kind, reason = (TypeError, "keyword") if features in NO_KEYWORD else (certinet.Error, reason)
    with pytest.raises(kind, match=reason):
        case.by_python()


def assert_marks(case: Case, certificate: Any) -> None:
    """The certificate shows each of the case's features, and none of the others."""
    claims = {
        "max_miss": "miss",
        "max_false_alarm": "false-alarm",
        "min_precision": "precision",
        "max_error": "answered-error",
        "regress": "coverage",
        "coverage": "set-coverage",
    }
    claim = next((claim for name, claim in claims.items() if name in case), "error")
    assert certificate["claim"] == ("class-" + claim if "per_class" in case else claim)
    for name in {*CUT_OFFS, "coverage"}.intersection(case.features):
        level = FEATURES[name][name]
        assert certificate["required"] == level
        assert certificate["bound"] == pytest.approx(min(level, 1 - level))
    assert ("companion" in certificate) == any(name in case for name in CUT_OFFS)
    assert certificate.get("classes") == (2 if "per_class" in case else None)
    assert certificate.get("subgroups") == (2 if "subgroups" in case else None)
    assert certificate["grouped"] == ("groups" in case or "windows" in case)
    assert certificate.get("trained_elsewhere", False) == ("import" in case or "assess" in case)
    assert (certificate["predictor"] == "assessed") == ("assess" in case)


def test_the_model_has_both_features(pair: Made, run: Command) -> None:
    assert_marks(pair, pair.certificate)
    assert ("end" in pair.answers[0]) == ("windows" in pair)
    contents = Path(MODEL).read_bytes()
    header = json.loads(contents[8 : 8 + int.from_bytes(contents[:8], "little")])
    has_bytes = any(tensor.get("dtype") == "I8" for tensor in header.values())
    assert has_bytes == ("int8" in pair or "integer" in pair)
    if "prior" in pair:
        trusted = run("verify", MODEL, "rows.csv", seed=1)["checks"]
        assert len(run("verify", MODEL, "rows.csv", seed=1, prior=OLD)["checks"]) > len(trusted)


def test_it_verifies_on_its_own_rows_alone(pair: Made, run: Command) -> None:
    found = run("verify", MODEL, "rows.csv", seed=1, retrain=True, **pair.prior)
    assert found["stands"] and found["certificate"] == pair.certificate
    changed = pair.rows(0)
    changed.iloc[5, 0] /= 2
    changed.to_csv("changed.csv", index=False)
    assert not run("verify", MODEL, "changed.csv", seed=1, status=1, **pair.prior)["stands"]


def losses(pair: Made, claim: Any) -> pd.Series:
    """The claim's loss on each fresh row that it counts, or the mean of those in each group."""
    rows = pair.fresh[WINDOW - 1 :: WINDOW] if "windows" in pair else pair.fresh
    answers = pd.DataFrame(pair.answers, index=rows.index)
    truth, said = rows.y, answers.prediction
    if "regress" not in pair and "1" in pair.answers[0]["probabilities"]:
        truth = truth.map({"fault": "1", "ok": "0"})
    counted, lost = pd.Series(True, rows.index), said != truth
    match claim["claim"]:
        case "miss":
            counted = rows.y == "fault"
        case "false-alarm":
            counted = rows.y == "ok"
        case "precision":
            counted = said == claim["positive_class"]
        case "answered-error":
            counted = said.notna()
        case "abstention":
            lost = said.isna()
        case "coverage":
            lost = ~truth.between(answers.lower, answers.upper)
        case "set-coverage" | "class-set-coverage":
            lost = truth.combine(answers.set, lambda label, labels: label not in labels)
    if "class" in claim:
        counted &= truth == claim["class"]
    if "subgroup" in claim:
        counted &= rows.site == claim["subgroup"]
    units = rows.get("machine", rows.get("run", rows.index.to_series()))
    return lost[counted].astype(float).groupby(units).mean()


def test_each_claim_holds_on_fresh_rows(pair: Made) -> None:
    for claim in pair.claims:
        lost, bound = losses(pair, claim), claim["bound"]
        chance = 3 * math.sqrt(bound * (1 - bound) / len(lost))
        assert lost.mean() <= bound + chance and bound < 0.5, claim


def test_monitor_is_quiet_until_the_labels_are_spoilt(pair: Made, run: Command) -> None:
    quiet = run("monitor", MODEL, "fresh.csv")
    assert quiet["contradicted"] is False and len(quiet["claims"]) == len(pair.claims)
    for watched, claim in zip(quiet["claims"], pair.claims):
        lost = losses(pair, claim)
        assert (watched["claim"], watched["bound"]) == (claim["claim"], claim["bound"])
        # The last group waits for another, and a Gibbs predictor has other noise here.
        slack = 0.02 if pair.certificate["method"] == "pac-bayes" else 1 / len(lost)
        assert watched["rows"] == pytest.approx(len(lost), abs=1)
        assert watched["empirical_error"] == pytest.approx(lost.mean(), abs=slack)

    y, half = pair.fresh.y, len(pair.fresh) // 2
    wrong = -y if "regress" in pair else y.map({"fault": "ok", "ok": "fault"})
    spoilt = pair.fresh.assign(y=y.where(y.index < half, wrong))
    spoilt.to_csv("spoilt.csv", index=False)
    alarm = run("monitor", MODEL, "spoilt.csv", status=1)["alarm"]
    assert len(pair.answers) / 2 < alarm["row"]
    assert certinet.load(MODEL).set_params(threads=1).monitor(spoilt).alarm["row"] == alarm["row"]


def test_the_report_states_the_certificate(pair: Made, run: Command) -> None:
    found = run("report", MODEL, "fresh.csv", output="report.html")
    assert found["certificate"] == pair.certificate
    assert found["measured"]["rows"] == len(pair.answers)
    assert bool(found["measured"]["subgroups"]) == ("subgroups" in pair)
    if "groups" in pair:
        named = run("report", MODEL, "fresh.csv", output="named.html", group="machine")
        assert found["measured"]["error"] == named["measured"]["error"]
    page = Path("report.html").read_text()
    assert "class=alarm" not in page
    frame = page.split("<section class=guaranteed>")[1].split("</section>")[0]
    stated = [float(number) / 100 for number in re.findall(r"(\d+(?:\.\d+)?)\s%", frame)]
    for claim in pair.claims:
        bound = claim["bound"]
        assert any(min(abs(it - bound), abs(1 - it - bound)) < 1.01e-4 for it in stated), frame
        assert claim.get("subgroup", "") in frame
    assert ("group" in frame.replace("subgroup", "")) == pair.certificate["grouped"]


def test_the_export_predicts_as_the_model(pair: Made, run: Command) -> None:
    device = "device.safetensors"
    if "assess" in pair:
        with pytest.raises(Refusal, match="no network"):
            run("export", MODEL, output=device)
        return
    assert run("export", MODEL, output=device)["certificate"] == pair.certificate
    assert run("predict", device, "fresh.csv")["predictions"] == pair.answers
    assert run("verify", MODEL, "rows.csv", seed=1, export=device)["stands"]


PROGRAM = """
#include "device.h"
int self_test(void) { return device_self_test(); }
#if DEVICE_CLASSES
float predict(const float *row) { return device_predict(row); }
#else
float predict(const float *row) { device_estimate it; device_predict(row, &it); return it.mean; }
#endif
"""


def test_the_c_passes_its_self_test_and_predicts_as_the_model(pair: Made, run: Command) -> None:
    if "assess" in pair:
        with pytest.raises(Refusal, match="no network"):
            run("export", MODEL, output="device.h")
        return
    found = run("export", MODEL, output="device.h")
    assert ("readings" in found["function"]) == ("integer" in pair)
    Path("device.c").write_text(PROGRAM)
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "device.c", "-o", "device.so"], check=True)
    device = ctypes.CDLL(str(Path("device.so").resolve()))
    assert device.self_test() == 0

    device.predict.restype = ctypes.c_float
    table = pair.fresh[:400]
    rows = np.ascontiguousarray(table[["a", "b"]], np.float32).reshape(-1, found["inputs"])
    answers = [device.predict(row.ctypes) for row in rows]
    model = certinet.load(MODEL).set_params(threads=1)
    expected = model.predict(table, predictor="mean-weights")
    if "regress" not in pair:
        codes = {label: code for code, label in enumerate(model.classes_)} | {None: -3}
        expected = [codes[label] for label in expected]
    np.testing.assert_allclose(answers, expected, atol=1e-4)


def assert_answers(model: Any, pair: Made) -> None:
    details, printed = model.predict_details(pair.fresh), pd.DataFrame(pair.answers)
    if "regress" in pair:
        for name in ["prediction", "std", "lower", "upper"]:
            expected = [row[name] for row in pair.answers if row[name] is not None]
            assert list(details.get(name, [])) == expected
        return
    # The command calls the classes of `--positive` 0 and 1, where Python keeps the labels.
    is_binary = "1" in printed.probabilities[0]
    names = {it: str(int(it in ("fault", 1))) if is_binary else it for it in model.classes_}
    said = [names.get(label) for label in details["prediction"]]
    assert said == [row["prediction"] for row in pair.answers]
    expected = [[row[name] for name in names.values()] for row in printed.probabilities]
    np.testing.assert_allclose(details["probabilities"], expected, atol=1e-7)
    if "coverage" in pair:
        expected = [[name in row for name in names.values()] for row in printed.set]
        assert details["set"].tolist() == expected


def test_python_loads_the_commands_model(pair: Made) -> None:
    model = certinet.load(MODEL).set_params(threads=1)
    assert_answers(model, pair)
    assert model.verify(pair.rows(0), seed=1, **pair.prior)


def test_python_makes_the_commands_model(pair: Made, run: Command) -> None:
    model = pair.by_python()
    assert_answers(model, pair)
    model.save("python.safetensors")
    assert run("verify", "python.safetensors", "rows.csv", seed=1, **pair.prior)["stands"]
    assert model.result_.certificate == pair.certificate


def test_certifying_again_keeps_both_features(pair: Made, run: Command) -> None:
    again = "again.safetensors"
    assert_marks(pair, run("certify", MODEL, "fresh.csv", output=again)["certificate"])
    assert run("verify", again, "fresh.csv", seed=1)["stands"]
