from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as reference
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from ml import logistic, roc, weighted
from ml.evaluation import sample_size
from ml.evaluation.curves import FALSE_POSITIVE_RATES, curves
from ml.evaluation.framingham import framingham
from ml.evaluation.metrics import calibration, metrics
from ml.evaluation.predictions import Cut, Predictions
from ml.replicates import Replicates
from ml.settings import FRAMINGHAM_VARIABLES
from tests.support import planted

PEOPLE = planted(2000)
SCORE = expit(PEOPLE.column("strong").round(1) - 2)  # rounded, for many ties
REPLICATES = Replicates.draw(np.arange(200) // 10, PEOPLE, 50, seed=0)
PREDICTIONS = Predictions(SCORE, SCORE, {"g_mean": Cut(SCORE >= 0.15, 0.15, 0.15)})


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


@pytest.mark.parametrize("as_percentiles", [False, True])
def test_estimates_and_intervals_match_scikit_learn_on_the_same_replicates(as_percentiles):
    rows = metrics(PREDICTIONS, PEOPLE, replace(REPLICATES, as_percentiles=as_percentiles))
    found = {row["metric"]: row for row in rows.to_dicts()}
    each = [expected_metrics(weights(replicate)) for replicate in range(51)]
    degrees = 13 * 9 + 4  # 134 PSUs: thirteen whole strata of ten, and four of another
    for name, estimate in each[0].items():
        others = [values[name] for values in each[1:]]
        margins = np.array(stats.t.interval(0.95, degrees, scale=np.std(others)))
        if as_percentiles:
            limits = np.quantile(others, [0.025, 0.975])
        elif name == "net_benefit":
            limits = estimate + margins
        else:
            limits = expit(logit(estimate) + margins / (estimate * (1 - estimate)))
        got = [found[name][key] for key in ("estimate", "ci_low", "ci_high")]
        assert got == pytest.approx([estimate, *limits], abs=1e-12), name


@pytest.mark.parametrize(
    "psus, strata, degrees",
    [
        (range(30), np.arange(30) // 2, 15),
        (range(0, 16, 2), np.arange(30) // 2, 7),  # a test set with one PSU from each of 8 strata
        (range(3), np.zeros(14, int), 2),
    ],
)
def test_few_psus_give_few_degrees_of_freedom_and_too_few_no_interval(psus, strata, degrees):
    people = replace(PEOPLE, psu=np.resize(psus, 2000))
    replicates = Replicates.draw(strata, people, 50, seed=0)
    rows = metrics(PREDICTIONS, people, replicates)
    assert replicates.degrees(people) == degrees
    assert rows["estimate"].null_count() == 0
    assert rows["ci_low"].null_count() == (len(rows) if degrees < 5 else 0)


def test_a_model_that_says_the_same_of_everyone_has_no_calibration_slope():
    assert np.isnan(calibration(0.1 + 1e-7 * SCORE, PEOPLE, REPLICATES)["calibration_slope"]).all()


def test_sample_sizes_are_those_that_riley_and_others_publish():
    # BMJ 2020;368:m441 gives the first, and Stat Med 2019;38:1276 the prevalence's 385.
    assert sample_size.needed(30, 0.05, 0.05)["shrinkage"] == 5249
    assert sample_size.needed(1, 0.1, 0.5)["prevalence"] == 385
    assert sample_size.assess(PEOPLE, 0.48)["needed"].null_count() == 2


def test_r_squared_from_an_auc_is_that_of_a_fitted_model():
    rng = np.random.default_rng(0)
    outcome = rng.random(200_000) < 0.1
    score = rng.normal(size=200_000) + 1.2 * outcome
    fit = sm.Logit(outcome, sm.add_constant(score)).fit(disp=False)
    found = sample_size.cox_snell(reference.roc_auc_score(outcome, score), outcome.mean())
    assert found == pytest.approx(1 - np.exp(-fit.llr / 200_000), rel=0.01)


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
    reachable = np.interp(FALSE_POSITIVE_RATES + 1e-12, fpr, tpr)
    assert found.filter(curve="roc")["estimate"].to_list() == pytest.approx(reachable)
    for cut, benefit in found.filter(curve="net_benefit")["x", "estimate"].iter_rows():
        gains = np.where(PEOPLE.outcome == 1, 1, -cut / (1 - cut)) * (cut <= SCORE)
        assert benefit == pytest.approx(np.average(gains, weights=PEOPLE.weight), abs=1e-12)


def test_the_shift_is_the_intercept_of_a_regression_with_an_offset():
    margin, ones = 3 * logistic.logit(SCORE) + 4, np.ones((len(SCORE), 1))
    fit = GLM(PEOPLE.outcome, ones, Binomial(), margin, var_weights=PEOPLE.weight).fit()
    assert logistic.shift(margin, PEOPLE.outcome, PEOPLE.weight) == pytest.approx(fit.params[0])
    assert -30 < logistic.shift(margin, 0 * PEOPLE.outcome, PEOPLE.weight) < -13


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
