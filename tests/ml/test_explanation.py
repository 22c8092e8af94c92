from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np
import pytest
import shap

from ml import leaves
from ml.estimators import score_of
from ml.explanation import paths, stage
from ml.explanation.paths import shap_values
from ml.explanation.reference import enough, references_for
from ml.explanation.summaries import directions
from ml.explanation.units import units_of
from ml.explanation.values import of_probability, of_scores, with_references
from ml.fitted import Reference
from ml.models import entries
from ml.procedure import Procedure
from ml.settings import BUDGETS, Recipe
from ml.training.folds import make_fold
from ml.trees import trees_of
from tests.support import with_region

PEOPLE = with_region(4000)
FOLD = make_fold(PEOPLE, 1, Recipe()).ready(0, Recipe())
PREPARE, OWNERS = FOLD.preparation.transform, FOLD.preparation.owners_
EXPLAINED = PEOPLE.values[np.argsort(-np.isnan(PEOPLE.values).sum(axis=1))[::150][:8]]
MODELS = {name: (name, e.candidates[-1]) for name, e in entries().items() if name != "age_sex"}
MODELS["deep_forest"] = "random_forest", {"n_estimators": 5, "max_depth": 40}
MODELS["dart"] = "lightgbm", {"boosting_type": "dart", "n_estimators": 20}
MODELS["no_splits"] = "lightgbm", {"min_child_samples": 5000}
MODELS["linear_trees"] = "lightgbm", {"linear_tree": True, "n_estimators": 10}


def fitted(key):
    name, parameters = MODELS[key]
    return entries()[name].fit(parameters, FOLD.rows, 0)


def by_shap(classifier, background):
    """Exact values over the people's own variables, through the whole preparation."""
    masker = shap.maskers.Independent(background, max_samples=len(background))
    explainer = shap.ExactExplainer(lambda values: score_of(classifier, PREPARE(values)), masker)
    return explainer(EXPLAINED, silent=True).values


@pytest.mark.parametrize("key", MODELS)
def test_with_every_order_the_values_are_those_of_shaps_exact_explainer(key):
    classifier, rows = fitted(key), PEOPLE.values[:6]
    orders = np.tile(list(permutations(range(5))), (6, 1))
    reference = Reference(PREPARE(rows).repeat(120, axis=0), np.full(720, 1 / 720), orders, 0, 0)
    found = shap_values(classifier, OWNERS, reference, PREPARE(EXPLAINED))
    assert found == pytest.approx(by_shap(classifier, rows), abs=2e-5)


@pytest.mark.parametrize(
    "key", ["random_forest", "deep_forest", "lightgbm", "dart", "svm", "mlp", "logistic"]
)
def test_a_quicker_walk_gives_what_predicting_each_step_does(key):
    classifier, rng = fitted(key), np.random.default_rng(0)
    turns = np.array([rng.permutation(5)[OWNERS] + 1 for _ in range(7)], np.int32)
    given = FOLD.held_out[:50], FOLD.held_out[50:57], turns
    expected = paths.by_predicting(partial(score_of, classifier), *given)
    assert trees_of(classifier) or units_of(classifier)
    assert paths.Paths(classifier, OWNERS).walker(given[0])(*given[1:]) == pytest.approx(
        expected, abs=1e-9
    )


@pytest.mark.parametrize("key", ["random_forest", "deep_forest", "lightgbm", "dart", "no_splits"])
def test_many_people_get_the_scores_that_the_library_gives(key):
    classifier, people = fitted(key), PREPARE(with_region(5000, seed=3).values)
    assert leaves.are_small(trees_of(classifier)) == (key != "deep_forest")
    expected = classifier.predict_proba(people)[:, 1]
    assert score_of(classifier, people) == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("key", ["mlp", "svm", "random_forest", "lightgbm", "logistic"])
def test_the_chosen_paths_add_up_and_stand_for_the_whole_population(key):
    classifier, people = fitted(key), PEOPLE.take(np.arange(2500))
    people = replace(people, copies=1 + 2 * (people.column("flag") == 1))
    population, rng = PREPARE(people.values), np.random.default_rng(0)
    reference = enough(
        references_for(classifier, OWNERS, population, people.copies, BUDGETS["standard"], rng),
        classifier,
    )
    found = shap_values(classifier, OWNERS, reference, PREPARE(EXPLAINED))
    assert reference.base_value == pytest.approx(
        np.average(score_of(classifier, population), weights=people.copies)
    )
    assert reference.base_value + found.sum(axis=1) == pytest.approx(
        score_of(classifier, PREPARE(EXPLAINED)), abs=5e-5
    )
    expected = by_shap(classifier, people.values.repeat(people.copies, axis=0))
    errors = np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)
    assert errors.max() < 0.1


def test_a_combination_needs_fewer_paths_of_each_member_and_is_as_accurate():
    people = PEOPLE.take(np.arange(1500))
    names = ["mlp", "svm", "lightgbm", "logistic"]
    models = Procedure(names, Recipe(effort="quick")).fit(people).models_
    models = with_references(models, replace(people, weight=np.ones(1500)), BUDGETS["standard"], 0)
    combined = models.pop("recommended")
    paths_of = [
        sum(len(r.rows) for r in model.references) for model in (combined, *models.values())
    ]
    assert paths_of[0] < sum(paths_of[1:]) / 2
    masker = shap.maskers.Independent(people.values, max_samples=1500)
    expected = shap.ExactExplainer(combined.score, masker)(EXPLAINED, silent=True).values
    found = of_scores({"": combined}, EXPLAINED)[""]
    assert (np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)).max() < 0.1


def test_importance_and_direction_follow_the_planted_effects():
    models = Procedure(["svm", "lightgbm"], Recipe(effort="quick")).fit(PEOPLE).models_
    models, test = with_references(models, PEOPLE, BUDGETS["quick"], 0), with_region(600, seed=2)
    tables = stage.explain(models, ["svm", "lightgbm"], test)
    for name in [*models, "average"]:
        rows = {r["variable"]: r for r in tables["importance"].filter(model=name).to_dicts()}
        assert rows["strong"]["rank"] == 1
        assert {rows["flag"]["rank"], rows["region"]["rank"]} == {2, 3}
        assert min(rows["strong"]["direction"], rows["flag"]["direction"]) > 0.8
        assert rows["region"]["direction"] is None
    regions = tables["factor_shapes"].filter(variable="region").sort("mean_shap")
    assert (regions["value"][-1], regions["people"].sum(), len(regions)) == (30, 600, 6)

    found = of_probability(models["recommended"], test.values)
    stored = tables["shap_values"].filter(model="recommended")["shap_value"].to_numpy()
    assert isinstance(found, shap.Explanation)
    assert (np.sign(found.values) == np.sign(stored.reshape(600, 5))).all()
    assert found[:, "region"].values[test.column("region") == 30].min() > 0


def test_a_variable_that_matters_by_being_missing_has_no_direction():
    people = PEOPLE.only(["strong"])
    is_blank = np.arange(len(people))[:, None] % 5 == 0
    gappy = replace(people, values=np.where(is_blank, np.nan, people.values))
    slight = 0.01 * np.nan_to_num(gappy.values)
    assert directions(slight, gappy).item() > 0.99
    assert abs(directions(slight + is_blank, gappy).item()) < 0.05
