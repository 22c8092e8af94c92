"""Every entry under one contract, and the procedure that tunes, combines and calibrates them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import clone, is_classifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from ml import roc
from ml.estimators import score_of
from ml.fitted import RECOMMENDED
from ml.models import CLASSIFIERS, Entry, entries
from ml.procedure import ENSEMBLE, Procedure
from ml.settings import Balancing, Fitting, Recipe
from ml.training import combining
from ml.training.folds import make_fold
from tests.support import planted, with_column, with_outcome, with_region

PEOPLE, FRESH = with_region(), with_region(20_000, seed=1)
QUICK = Recipe(effort="quick")
BALANCED = replace(QUICK, balancing=Balancing())
EVERY_MODEL = [*CLASSIFIERS, "logistic"]
FOLD = make_fold(PEOPLE, 1, QUICK).ready(1, QUICK)


@pytest.mark.parametrize("name", entries())
def test_every_entry_is_a_seeded_classifier_that_heeds_weights_and_takes_all_its_candidates(name):
    entry, rows = entries()[name], FOLD.rows
    assert is_classifier(entry.estimator)
    for point in entry.search("exhaustive")[::20]:
        clone(entry.estimator).set_params(**point)
    heavier = replace(rows, weight=rows.weight * (1 + 2 * rows.outcome))
    first, again, weighted = (
        score_of(entry.fit(entry.candidates[0], given, 1), FOLD.held_out)
        for given in (rows, rows, heavier)
    )
    assert np.array_equal(first, again)
    assert first.mean() == pytest.approx(PEOPLE.outcome.mean(), abs=0.03)
    assert weighted.mean() > 1.5 * first.mean()


@pytest.mark.parametrize("recipe", [BALANCED, QUICK], ids=["balanced", "plain"])
def test_every_model_learns_the_truth_and_is_calibrated(recipe):
    truth = (
        FRESH.column("strong") + 1.2 * FRESH.column("flag") + 1.5 * (FRESH.column("region") == 30)
    )
    for name, model in Procedure(EVERY_MODEL, recipe).fit(PEOPLE).models_.items():
        score = model.score(FRESH.values)
        assert roc.auc(score, FRESH) > roc.auc(truth, FRESH) - 0.03, name
        assert model.probability(score).mean() == pytest.approx(FRESH.outcome.mean(), rel=0.1), name


@pytest.mark.parametrize("balance", [Balancing(), None], ids=["balanced", "plain"])
def test_a_table_of_260_people_gives_calibrated_models_with_usable_thresholds(balance):
    few = with_outcome(people := planted(208, seed=3), people.column("strong") - 1.4)
    many = with_outcome(FRESH.only(few.variables), FRESH.column("strong") - 1.4)
    prevalence = np.average(few.outcome, weights=few.weight)
    for name, model in Procedure(EVERY_MODEL, Recipe(balancing=balance)).fit(few).models_.items():
        score = model.score(many.values)
        assert model.probability(score).mean() == pytest.approx(prevalence, rel=0.1), name
        rates = [np.mean((score >= model.threshold)[many.outcome == k] == k) for k in (0, 1)]
        assert min(rates) > 0.4, name


def test_shuffled_outcomes_give_chance():
    shuffled = replace(PEOPLE, outcome=np.random.default_rng(0).permutation(PEOPLE.outcome))
    procedure = Procedure(EVERY_MODEL, BALANCED).fit(shuffled)
    assert procedure.summary_["cv_auc"].to_list() == pytest.approx([0.5] * 6, abs=0.05)
    for model in procedure.models_.values():
        assert model.probability(model.score(FRESH.values)).std() < 0.02


def test_being_missing_can_be_the_signal():
    def people(seed):
        base = planted(3000, seed).only(["noise"])
        return with_outcome(base, 3 * np.isnan(base.values[:, 0]) - 2.5, seed)

    def auc(flag_missing):
        procedure = Procedure(
            ["logistic"], replace(QUICK, fitting=Fitting(flag_missing=flag_missing))
        )
        return roc.auc(procedure.fit(people(0)).predict_proba(people(1))[:, 1], people(1))

    assert auc(True) > 0.61 > auc(False)


@pytest.mark.parametrize("is_informative", [False, True])
def test_the_weights_are_used_when_the_sampling_would_mislead(is_informative):
    people = planted(8000)
    decoy = np.random.default_rng(1).random(8000) < 0.4
    ease = np.where(decoy & is_informative, 4, 1)
    people = with_outcome(people, people.column("strong") - 2.5 + np.log(ease))
    copies = np.random.default_rng(2).choice([4, 12], 8000) // np.where(people.outcome, ease, 1)
    people = with_column(replace(people, copies=copies, weight=copies * 1.0), "decoy", decoy)
    assert Procedure(["logistic"], QUICK).fit(people).share_of_weights_ == is_informative


def test_weak_candidates_are_dropped_after_the_first_folds():
    tuning = Procedure(["svm"], Recipe(), []).fit(planted(8000)).tuning_
    assert tuning.filter("is_best")["folds"].item() == 5
    assert set(tuning.filter(is_best=False)["folds"]) == {2}


def test_the_best_candidate_wins(monkeypatch):
    candidates = [{"n_neighbors": 1}, {"n_neighbors": 80}, {"n_neighbors": 3}]
    monkeypatch.setitem(CLASSIFIERS, "near", Entry("Near", KNeighborsClassifier(), candidates))
    tuning = Procedure(["near"], Recipe(balancing=Balancing()), []).fit(PEOPLE).tuning_
    assert tuning["is_best"].to_list() == [False, True, False]


def test_shares_follow_the_true_mixture_and_leave_out_noise():
    rng = np.random.default_rng(0)
    scores = expit(rng.normal(size=(60_000, 3)) - 1)
    outcome = rng.random(60_000) < scores @ [0.7, 0.3, 0]
    assert combining.shares(scores, outcome, np.ones(60_000)) == pytest.approx(
        [0.7, 0.3, 0], abs=0.03
    )


def test_combinations_are_means_of_the_procedures_own_models():
    names = ["svm", "lightgbm", "logistic"]
    procedure = Procedure(names, QUICK, [ENSEMBLE, RECOMMENDED]).fit(PEOPLE)
    scores = {name: model.score(FRESH.values) for name, model in procedure.models_.items()}
    assert scores[ENSEMBLE] == pytest.approx((scores["svm"] + scores["lightgbm"]) / 2)
    shares = {member.name: member.share for member in procedure.models_[RECOMMENDED].members}
    assert (len(shares), sum(shares.values())) == (3, pytest.approx(1))
    assert scores[RECOMMENDED] == pytest.approx(sum(s * scores[m] for m, s in shares.items()))


def test_exhaustive_effort_adds_the_authors_whole_grids():
    sizes = {n: len(e.search("exhaustive")) - len(e.candidates) for n, e in CLASSIFIERS.items()}
    assert sizes == {"mlp": 192, "svm": 200, "random_forest": 900, "lightgbm": 576}
    entry, rows = CLASSIFIERS["svm"], FOLD.rows
    exact = SVC(C=0.01, gamma="scale").fit(rows.values, rows.outcome, rows.weight)
    score = score_of(entry.fit(entry.authors_grid[0], rows, 0), FOLD.held_out)
    margin = exact.decision_function(FOLD.held_out)
    assert np.corrcoef(margin, np.log(score / (1 - score)))[0, 1] > 0.9999
