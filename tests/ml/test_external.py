"""External validation against planted truths."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from ml.evaluation import overlap
from ml.evaluation.external import validate
from ml.evaluation.shift import shift
from ml.logistic import logit
from ml.procedure import Procedure
from ml.replicates import Replicates
from ml.settings import Recipe
from tests.support import planted, with_outcome

TRAINING, KEY = planted(3000), ("logistic", "plain")


@pytest.fixture(scope="module")
def model():
    return Procedure(["logistic"], Recipe(effort="quick"), []).fit(TRAINING).models_["logistic"]


def replicates_of(people):
    return Replicates.draw(np.zeros(people.psu.max() + 1, int), people, 200, 0)


def test_a_planted_miscalibration_is_measured_and_undone(model):
    people = planted(12_000, seed=1)
    probability = model.probability(model.score(people.values))
    people = with_outcome(people, 0.5 + 0.6 * logit(probability))
    is_absent, groups = np.zeros(people.values.shape, bool), pl.DataFrame()
    found = validate({KEY: model}, people, is_absent, groups, replicates_of(people), False)
    metrics = {row["metric"]: row for row in found["metrics"].to_dicts()}
    assert len(metrics) == len(found["metrics"])
    auc = roc_auc_score(people.outcome, probability, sample_weight=people.weight)
    assert metrics["auc"]["estimate"] == pytest.approx(auc)
    assert metrics["calibration_slope"]["ci_low"] < 0.6 < metrics["calibration_slope"]["ci_high"]
    ratio = (people.weight @ people.outcome) / (people.weight @ probability)
    assert metrics["observed_to_expected"]["estimate"] == pytest.approx(ratio)
    none, intercept, line = found["recalibration"].filter(metric="brier").to_dicts()
    assert [line["intercept"], line["slope"]] == pytest.approx([0.5, 0.6], abs=0.1)
    assert line["estimate"] < intercept["estimate"] < none["estimate"]
    assert none["estimate"] == pytest.approx(metrics["brier"]["estimate"])


def test_a_planted_shift_is_found(model):
    people = planted(6000, seed=2)
    people = replace(people, values=people.values + np.array([0.5, 0, np.nan, 10]))
    strong, flag, noise, count = shift(model, TRAINING, people, replicates_of(people)).to_dicts()
    differences = [row["standardised_difference"] for row in (strong, flag)]
    assert differences == pytest.approx([0.5, 0], abs=0.07)
    assert strong["ci_low"] < 0.5 < strong["ci_high"]
    assert (noise["estimate"], noise["missing_share"]) == (None, 1)
    assert (count["outside_range_share"], flag["outside_range_share"]) == (1, 0)


@pytest.mark.parametrize("levels, columns", [(2, 3), (4, 6), (30, 3), (300, 4), (100, 12)])
def test_training_people_are_known_again_and_strangers_are_not(levels, columns):
    training, strangers = np.random.default_rng(0).integers(0, levels, (2, 2000, columns)) * 1.0
    assert not overlap.by_values(training, strangers).any()
    assert not overlap.by_ids(training, strangers)
    assert overlap.by_ids(training, training)
    if levels**columns > 10_000:
        assert overlap.by_values(training, np.r_[strangers[:500], training[:500]])[500:].all()
    if columns == 12:
        found = overlap.by_values(training, np.r_[strangers, training[:1]])
        assert np.flatnonzero(found).tolist() == [2000]


def test_rounding_does_not_hide_training_people():
    training, strangers = np.random.default_rng(0).normal(50, 10, (2, 2000, 5))
    assert overlap.by_values(training, training[:300].round()).all()
    assert not overlap.by_values(training, strangers.round()).any()
