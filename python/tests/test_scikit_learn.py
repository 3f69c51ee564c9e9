"""The estimators among scikit-learn's tools."""

import warnings
from typing import Any

import certinet
import numpy as np
import pytest
import sklearn
from certinet import CertinetWarning, Classifier, Regressor
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

SMALL: Any = {"layers": 8, "epochs": 20, "learning_rate": 0.05, "batch": 16, "threads": 1}
REGRESSION: Any = SMALL | {"draws": 5, "drop_rate": 0.01, "tau": 10}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        Classifier(**SMALL, method="holdout"),
        Classifier(**SMALL, method="pac-bayes", draws=5),
        Regressor(**REGRESSION, coverage=0.3),
    ],
    ids=["holdout", "pac-bayes", "regression"],
)
def test_check_estimator(estimator: Any) -> None:
    reason = "a Gibbs prediction is drawn, and is not always the likeliest class"
    exceptions = {"check_classifiers_train": reason} if estimator.method == "pac-bayes" else {}
    check_estimator(estimator, expected_failed_checks=exceptions)


@pytest.mark.filterwarnings("ignore")
def test_the_usual_coverage_fails_checks_only_for_want_of_rows() -> None:
    results = check_estimator(Regressor(**REGRESSION), on_fail=None)
    causes = [str(it["exception"]) for it in results if it["status"] == "failed"]
    assert causes and all("need at least 59 held-out rows" in cause for cause in causes)


def test_cross_validation(points: Any, quick: Any) -> None:
    X, y = points()
    assert cross_val_score(Classifier(**quick), X, y, cv=2, scoring="roc_auc").min() > 0.9
    with sklearn.config_context(enable_metadata_routing=True):
        folds = {"cv": GroupKFold(2), "params": {"groups": np.arange(600) // 2}}
        found = cross_validate(Classifier(**quick), X, y, return_estimator=True, **folds)
    assert all(model.certificate_.grouped for model in found["estimator"])


def test_a_clone_is_unfitted_but_its_prior_is_not(fitted: Any) -> None:
    assert clone(fitted).get_params() == fitted.get_params()
    assert not hasattr(clone(fitted), "classes_")
    assert clone(Classifier(prior=fitted)).prior.certificate_ == fitted.certificate_


def test_a_pipeline_voids_the_certificate_until_fresh_rows_come(points: Any, quick: Any) -> None:
    with pytest.warns(CertinetWarning, match="StandardScaler"):
        pipeline = make_pipeline(StandardScaler(), Classifier(**quick)).fit(*points())
    pipeline[-1].save("model.safetensors")
    assert "StandardScaler" in repr(certinet.load("model.safetensors").certificate_)

    X, y = points(seed=1)
    assert pipeline[-1].certify(pipeline[:-1].transform(X), y).certificate_.warnings == ()
    assert pipeline.score(X, y) > 1 - pipeline[-1].certificate_.bound


def test_a_step_that_learns_nothing_voids_nothing(points: Any, quick: Any) -> None:
    with warnings.catch_warnings(action="error"):
        make_pipeline(FunctionTransformer(np.tanh), Classifier(**quick)).fit(*points())


def test_a_search_voids_the_certificate(points: Any, quick: Any) -> None:
    search = GridSearchCV(Classifier(**quick), {"layers": [4, (4, 4)]}, cv=2)
    with pytest.warns(CertinetWarning, match="GridSearchCV") as caught:
        search.fit(*points())
    assert [warning.message.kind for warning in caught].count("reused-rows") == 1
    assert search.best_estimator_.certificate_.warnings
