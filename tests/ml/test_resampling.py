from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from ml import roc
from ml.evaluation.predictions import widening
from ml.explanation import summaries
from ml.explanation.additive import coefficients
from ml.explanation.values import of_scores, with_references
from ml.fitted import RECOMMENDED
from ml.models import Entry
from ml.procedure import Procedure
from ml.replicates import Replicates
from ml.resampling import halves, outer_folds, ranks
from ml.resampling.refits import refits as refitted
from ml.settings import BUDGETS, Fitting, Recipe, Selection
from ml.training.twins import SHELF
from tests.support import planted, with_column, with_outcome, with_region

QUICK = Recipe(effort="quick")


def cross_validated(people, names=("lightgbm", "logistic"), recipe=QUICK):
    procedure = Procedure(names, recipe)
    rows = pl.concat(outer_folds.without(n, procedure, people, [RECOMMENDED]) for n in people.folds)
    return outer_folds.out_of_sample(rows, people)


def test_a_folds_outcomes_change_nothing_that_is_said_of_it():
    people = replace(planted(900), fold=np.arange(900) // 15 % 3 + 1)
    own = people.fold == 2
    flipped = replace(people, outcome=np.where(own, 1 - people.outcome, people.outcome))
    before, after = cross_validated(people), cross_validated(flipped)
    assert (before.score[own] == after.score[own]).all()
    assert (before.probability[own] == after.probability[own]).all()
    assert (before.cuts["g_mean"].is_flagged[own] == after.cuts["g_mean"].is_flagged[own]).all()
    assert (before.probability[~own] != after.probability[~own]).all()
    assert roc.auc(before.score, people) > 0.75


def test_folds_that_differ_in_prevalence_do_not_push_chance_below_one_half():
    people = planted(3000)
    people = with_outcome(people, -3 + 0.5 * people.fold)
    found = cross_validated(people, ["logistic"], replace(QUICK, fitting=Fitting(survey_weights=0)))
    assert roc.auc(found.probability, people) < 0.4
    assert roc.auc(found.score, people) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("noise, factor", [(0, 1), (0.2, 1.09), (5, 2**0.5)])
def test_the_error_is_widened_by_how_far_the_folds_disagree(noise, factor):
    rng = np.random.default_rng(0)
    by_fold = rng.normal(size=20_000) + rng.normal(0, noise, (6, 20_000))
    assert widening(by_fold) == pytest.approx(factor, abs=0.005)


def test_halves_are_whole_psus_and_too_few_give_none():
    people = planted(600)
    found = halves.halves(people, 5, seed=0)
    assert len({half.tobytes() for half in found}) == 5
    for half in found:
        assert len(set(people.psu[half])) == 20
        assert not set(people.psu[half]) & set(people.psu[~half])
    assert halves.halves(replace(people, psu=people.psu % 5), 5, seed=0) == []


def test_refits_tell_a_strong_factor_from_twins_and_not_the_twins_from_each_other():
    people, rng = planted(4000), np.random.default_rng(1)
    twins = rng.normal(size=(2, 4000))
    people = with_column(with_column(people, "a", twins[0]), "b", twins[1])
    people = with_outcome(people, 1.5 * people.column("strong") + 0.6 * twins.sum(axis=0) - 2.5)
    training, test = people.take(people.fold > 1), people.take(people.fold == 1)
    procedure = Procedure(["lightgbm", "logistic"], QUICK).fit(training)
    models = with_references({"": procedure.models_[RECOMMENDED]}, training, BUDGETS["quick"], 0)
    shap = of_scores(models, test.values)[""]
    sizes, signs = summaries.mean_absolute(shap, test), summaries.directions(shap, test)
    importance = summaries.importance(test.variables, sizes, signs)

    chosen = halves.choices(procedure, training, 12)
    refits = refitted(models[""], training, chosen, QUICK, Selection(), QUICK)
    replicated = ranks.among_explained(
        shap, test, Replicates.draw(np.zeros(267, int), test, 100, 0)
    )
    found = importance.join(ranks.uncertainty(importance, replicated, refits, 213), "variable")
    rows = {row["variable"]: row for row in found.to_dicts()}

    assert chosen.filter(model="logistic")["share"].n_unique() > 1
    assert (rows["strong"]["rank_low"], rows["strong"]["rank_high"]) == (1, 1)
    for twin, other in ("ab", "ba"):
        assert (rows[twin]["rank_low"], rows[twin]["rank_high"]) == (2, 3)
        assert rows[twin]["tied_with"] == [other]
        assert rows[twin]["share_low"] < rows[other]["share"] < rows[twin]["share_high"]
        assert (rows[twin]["kept_share"], rows[twin]["direction_share"]) == (1, 1)
    assert (rows["noise"]["rank_low"], rows["noise"]["rank_high"]) == (4, 6)
    assert rows["noise"]["kept_share"] < 0.3


def test_the_written_out_logistic_model_gives_its_probabilities():
    people = with_region(1500)
    model = Procedure(["logistic"], QUICK, []).fit(people).models_["logistic"]
    rows = coefficients(model, people)
    for seed in range(5):
        picked = pl.concat([own.sample(seed=seed) for own in rows.partition_by("variable")])
        expected = model.probability(model.score(picked["value"].to_numpy()[None, 1:]))
        assert expit(picked["log_odds"].sum()) == pytest.approx(expected.item(), rel=1e-4)


def test_twin_fits_are_made_once_and_change_nothing(tmp_path, monkeypatch):
    people, fits, fit = replace(planted(900), fold=np.arange(900) // 15 % 4 + 1), [], Entry.fit
    monkeypatch.setattr(Entry, "fit", lambda *given: fits.append(1) or fit(*given))
    recipe, found = replace(QUICK, fitting=Fitting(survey_weights=0)), {}
    for folder in (None, tmp_path / "removed", tmp_path):
        monkeypatch.setattr(SHELF, "folder", folder)
        fits.clear()
        found[folder] = cross_validated(people, ["lightgbm"], recipe).probability, len(fits)
    # Four final fits, and three inner folds for each: six pairs of folds.
    assert [count for _, count in found.values()] == [4 + 12, 4 + 12, 4 + 6]
    assert all((one == found[None][0]).all() for one, _ in found.values())
    assert not any(tmp_path.iterdir())
