from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import metrics as reference

from ml import logistic, roc, weighted
from ml.evaluation.curves import FALSE_POSITIVE_RATES, curves
from ml.evaluation.framingham import framingham
from ml.evaluation.metrics import Predictions, calibration, metrics
from ml.replicates import Replicates
from ml.settings import FRAMINGHAM_VARIABLES
from tests.support import planted

PEOPLE = planted(2000)
SCORE = expit(PEOPLE.column("strong").round(1) - 2)  # rounded, for many ties
REPLICATES = Replicates.draw(np.arange(200) // 10, PEOPLE, 50, seed=0)
PREDICTIONS = Predictions(SCORE, SCORE, 0.15, {"g_mean": 0.15, "half": 0.5})


def weights(replicate):
    return PEOPLE.weight * REPLICATES.multipliers[PEOPLE.psu, replicate]


def expected_metrics(weight):
    y, flagged, options = PEOPLE.outcome, SCORE >= 0.15, {"sample_weight": weight}
    (tn, fp), (fn, tp) = reference.confusion_matrix(y, flagged, **options)
    return {
        "auc": reference.roc_auc_score(y, SCORE, **options),
        "pr_auc": reference.average_precision_score(y, SCORE, **options),
        "brier": reference.brier_score_loss(y, SCORE, **options),
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "g_mean": np.sqrt(tp / (tp + fn) * tn / (tn + fp)),
        "ppv": tp / (tp + fp),
        "npv": tn / (tn + fn),
        "net_benefit": (tp - fp * 0.15 / 0.85) / weight.sum(),
    }


def test_estimates_and_intervals_match_scikit_learn_on_the_same_replicates():
    rows = metrics(PREDICTIONS, PEOPLE, REPLICATES).to_dicts()
    found = {row["metric"]: row for row in rows if row["threshold_rule"] != "half"}
    each = [expected_metrics(weights(replicate)) for replicate in range(51)]
    for name in each[0]:
        low, high = np.quantile([values[name] for values in each[1:]], [0.025, 0.975])
        got = [found[name][key] for key in ("estimate", "ci_low", "ci_high")]
        assert got == pytest.approx([each[0][name], low, high], abs=1e-12), name


@pytest.mark.parametrize("replicate, tolerance", [(0, 1e-6), (1, 0.02), (2, 0.02)])
def test_calibration_matches_statsmodels(replicate, tolerance):
    found = calibration(SCORE, PEOPLE, REPLICATES)
    options = {"family": sm.families.Binomial(), "freq_weights": weights(replicate)}
    slope = sm.GLM(PEOPLE.outcome, sm.add_constant(logit(SCORE)), **options).fit().params[1]
    shift = sm.GLM(PEOPLE.outcome, np.ones(2000), offset=logit(SCORE), **options).fit().params[0]
    assert found["calibration_slope"][replicate] == pytest.approx(slope, abs=tolerance)
    assert found["calibration_intercept"][replicate] == pytest.approx(shift, abs=tolerance)


def test_the_threshold_has_the_highest_g_mean():
    fpr, tpr, cuts = reference.roc_curve(
        PEOPLE.outcome, SCORE, sample_weight=PEOPLE.weight, drop_intermediate=False
    )
    assert roc.Roc.of(SCORE, PEOPLE).best_threshold() == cuts[np.argmax(tpr * (1 - fpr))]


def test_curves():
    found = curves(PREDICTIONS, PEOPLE, REPLICATES, roc.Roc.of(SCORE, PEOPLE, REPLICATES))
    fpr, tpr, _ = reference.roc_curve(
        PEOPLE.outcome, SCORE, sample_weight=PEOPLE.weight, drop_intermediate=False
    )
    reachable = [tpr[fpr <= rate + 1e-12].max() for rate in FALSE_POSITIVE_RATES]
    assert found.filter(curve="roc")["estimate"].to_list() == pytest.approx(reachable)
    for cut, benefit in found.filter(curve="net_benefit")["x", "estimate"].iter_rows():
        gains = np.where(PEOPLE.outcome == 1, 1, -cut / (1 - cut)) * (cut <= SCORE)
        assert benefit == pytest.approx(np.average(gains, weights=PEOPLE.weight), abs=1e-12)


def test_logistic_regression_survives_separation():
    x = np.arange(20.0)
    assert np.isfinite(logistic.line(x, (x > 9) * 1, np.ones(20))).all()


@pytest.mark.parametrize("seed", range(10))
def test_weighted_quantiles_are_those_of_the_repeated_values(seed):
    rng = np.random.default_rng(seed)
    values, copies, levels = (
        rng.integers(0, 9, 30),
        rng.integers(0, 4, 30),
        np.array([0.25, 0.5, 0.75]),
    )
    expected = np.quantile(np.repeat(values, copies), levels, method="inverted_cdf")
    assert weighted.quantiles(values, copies, levels).tolist() == expected.tolist()


def test_framingham_gives_the_published_examples_and_keeps_to_its_ages():
    values = [
        [55, 0, 213, 50, 140, 0, 0, 0],
        [61, 1, 180, 47, 124, 0, 1, 0],
        [75, 1, 180, 47, 124, 0, 1, 0],
    ]
    risk = framingham(
        replace(planted(3), variables=FRAMINGHAM_VARIABLES, values=np.array(values, float))
    )
    assert risk[:2] == pytest.approx([0.1353, 0.1048], abs=5e-5)
    assert np.isnan(risk[2])
