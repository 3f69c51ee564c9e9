"""Requirements, fresh rows, monitoring, other tools' models, and the arithmetic."""

import copy
import math
from pathlib import Path
from typing import Any

import certinet
import numpy as np
import onnx
import pandas as pd
import pytest
from certinet import CertinetWarning, Classifier, bounds
from onnx import helper, numpy_helper
from scipy import optimize, special, stats


def test_a_miss_rate_is_met(points: Any, quick: Any) -> None:
    names = np.array(["ok", "fault"])
    (X, y), (new, truth) = points(3000), points(5000, seed=1)
    model = Classifier(**quick, max_miss=0.02, positive="fault").fit(X, names[y])
    claim, is_flagged = model.certificate_, model.predict(new) == "fault"
    assert claim.companion
    assert (claim.claim, claim.required, claim.companion.loss) == ("miss", 0.02, "false alarms")
    assert 0 < np.mean(~is_flagged[truth == 1]) <= claim.bound <= 0.02
    assert np.mean(is_flagged[truth == 0]) <= claim.companion.bound < 0.4
    scores = model.predict_details(new)["score"]
    assert scores[is_flagged].min() > scores[~is_flagged].max()


def test_an_abstention_is_none(points: Any, quick: Any) -> None:
    new, truth = points(3000, seed=1)
    answers = Classifier(**quick, max_error=0.02).fit(*points(3000)).predict(new)
    answered = pd.notna(answers)
    assert set(answers) == {0, 1, None}
    assert np.mean(answers[answered] != truth[answered]) <= 0.02


def test_sets_hold_the_true_label(points: Any, quick: Any, fitted: Any) -> None:
    (X, y), (new, truth) = points(3000), points(3000, seed=1)
    model = Classifier(**quick, coverage=0.98, classes=[1, 0]).fit(X, y)
    sets = model.predict_set(new)
    assert sets[np.arange(3000), truth].mean() >= 0.98 and sets.sum(1).mean() < 1.4
    with pytest.raises(certinet.ModelError, match="coverage"):
        fitted.predict_set(new)


def test_subgroups_are_a_column_or_values(pumps: Any, points: Any, quick: Any) -> None:
    named = Classifier(**quick, subgroups="site").fit(pumps(), "outcome")
    assert {part.scope for part in named.certificate_.parts} == {"site north", "site south"}
    assert named.certificate_.bound == max(part.bound for part in named.certificate_.parts)
    assert named.verify(pumps())

    (X, y), sites = points(), np.arange(600) % 3
    given = Classifier(**quick).fit(X, y, subgroups=sites)
    assert len(given.certificate_.parts) == 3 and given.verify(X, y, subgroups=sites)


def test_too_few_rows_prove_nothing(points: Any, quick: Any) -> None:
    model = Classifier(**quick, max_miss=0.001, positive=1)
    with pytest.raises(certinet.UnprovenError, match="rows"):
        model.fit(*points())
    assert not hasattr(model, "certificate_")


def test_fresh_rows_give_the_binomial_bound(fitted: Any, points: Any) -> None:
    model, (X, y) = copy.deepcopy(fitted), points(500, seed=1)
    claim = model.certify(X, y, predictor="mean-weights", delta=0.01).certificate_
    errors = np.sum(model.predict(X) != y)
    assert claim.bound == pytest.approx(stats.beta.ppf(0.99, errors + 1, 500 - errors))
    assert claim.from_new_rows and model.verify(X, y)
    with pytest.raises(certinet.DataError, match="train"):
        model.certify(*points())
    assert model.certificate_ is claim


def test_monitoring_notices_wrong_answers_and_drift(fitted: Any, points: Any) -> None:
    X, y = points(600, seed=1)
    assert fitted.monitor(X, y).contradicted is False
    found = fitted.monitor(X, np.concatenate([y[:300], 1 - y[300:]]))
    assert found.contradicted and 300 < found.alarm["row"] < 400
    unlabelled = fitted.monitor(X + [0, 0, 1.5])
    assert unlabelled.contradicted is None and len(unlabelled.drift) == 1


def test_a_report_measures_the_rows(fitted: Any, points: Any) -> None:
    X, y = points(seed=1)
    assert fitted.report("report.html", X, y).test_error == pytest.approx(1 - fitted.score(X, y))
    assert "<svg" in Path("report.html").read_text()


def test_a_notebook_shows_names_as_text(points: Any, quick: Any) -> None:
    X, y = points()
    model = Classifier(**quick, per_class=True).fit(X, np.array(["<script>", "a&b"])[y])
    page = model.certificate_._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page and page == model._repr_html_()
    assert f"{math.ceil(model.certificate_.bound * 1e4) / 100:.2f} %" in page
    assert Classifier()._repr_html_() is None


def test_assessing_scores_labels_probabilities_and_numbers(points: Any) -> None:
    X, y = points(2000)
    p = special.expit(4 * (X[:, 0] + X[:, 1]))
    errors = np.sum((p >= 0.5) != y)
    exact = pytest.approx(stats.beta.ppf(0.95, errors + 1, 2000 - errors))
    names = np.array(["ok", "fault"])
    table = pd.DataFrame({"truth": names[y], "fault": p, "ok": 1 - p})
    for rule in [
        certinet.assess(y, score=p),
        certinet.assess(names[y], score=np.c_[p, 1 - p]),
        certinet.assess(names[y], prediction=names[(p >= 0.5) * 1]),
        certinet.assess("truth", score=["ok", "fault"], data=table),
    ]:
        assert rule.certificate_.bound == exact

    rule = certinet.assess(table.truth, score=table.fault, positive="fault", max_miss=0.02)
    assert np.mean(rule.predict(p)[y == 1] == "ok") < rule.certificate_.bound <= 0.02
    assert rule.predict([0.0, 1.0]).tolist() == ["ok", "fault"] and rule.verify(table)

    noise = X[:, 2]
    rule = certinet.assess(p + noise, prediction=p, regress=True, coverage=0.9)
    assert isinstance(rule, certinet.Regressor)
    assert np.abs(rule.predict_interval([0.0]) - [-1.7, 1.7]).max() < 0.1


def test_an_onnx_network_is_imported_adapted_and_certified(points: Any) -> None:
    weights = np.array([[-2, 2], [-2, 2], [0.1, 0]], np.float32)
    graph = helper.make_graph(
        [
            helper.make_node("MatMul", ["x", "w"], ["s"]),
            helper.make_node("Softmax", ["s"], ["p"]),
        ],
        "plane",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["n", 3])],
        [helper.make_tensor_value_info("p", onnx.TensorProto.FLOAT, ["n", 2])],
        [numpy_helper.from_array(weights, "w")],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), "plane.onnx")

    X, y = points()
    model = certinet.import_onnx("plane.onnx", std=2.0)
    assert isinstance(model, Classifier) and not hasattr(model, "certificate_")
    with pytest.warns(CertinetWarning, match="no certificate"):
        found = model.predict_proba(X)
    np.testing.assert_allclose(found, special.softmax(X / 2 @ weights, axis=1), atol=1e-5)
    adapted = Classifier(prior=model, epochs=2, draws=20).fit(X, y)
    assert adapted.certificate_.bound < 0.3 and adapted.verify(X, y, prior=model, draws=20)
    assert model.certify(X, y).certificate_.bound < 0.1


def test_the_bounds_agree_with_scipy() -> None:
    def kl(q: float, p: float) -> float:
        return special.rel_entr([q, 1 - q], [p, 1 - p]).sum()

    def inverse(q: float, budget: float, end: float = 1 - 1e-12) -> Any:
        return pytest.approx(optimize.brentq(lambda p: kl(q, p) - budget, q, end))

    assert bounds.binomial_upper(3, 100) == pytest.approx(stats.beta.ppf(0.95, 4, 97))
    assert bounds.binomial_lower(3, 100, 0.01) == pytest.approx(stats.beta.ppf(0.01, 3, 98))
    assert bounds.rows_for_coverage(0.95) == 59
    assert bounds.kl(0.1, 0.3) == pytest.approx(kl(0.1, 0.3))
    assert bounds.kl_inverse(0.1, 0.02) == inverse(0.1, 0.02)
    assert bounds.kl_inverse_lower(0.1, 0.02) == inverse(0.1, 0.02, 1e-12)
    assert bounds.mean_upper(0.1, 500) == inverse(0.1, math.log(20) / 500)
    assert bounds.mean_lower(0.1, 500) == inverse(0.1, math.log(20) / 500, 1e-12)
    assert bounds.maurer(0.1, 5, 900) == inverse(0.1, (5 + math.log(60 / 0.05)) / 900)
    assert 0.1 < bounds.catoni(0.1, 5, 900) < bounds.catoni(0.1, 5, 900, lambda_=30)
    fixed = bounds.catoni_fixed(0.1, 0, 900, lambda_=bounds.catoni_fixed_lambda(0.1, 900))
    assert fixed == pytest.approx(bounds.mean_upper(0.1, 900))
    assert 0.1 < bounds.betting_upper(np.full(500, 0.1)) < bounds.mean_upper(0.1, 500)
    for errors, delta in [(-1, 0.05), (101, 0.05), (3, math.nan)]:
        with pytest.raises(certinet.SettingsError):
            bounds.binomial_upper(errors, 100, delta)
