from itertools import combinations, permutations
from math import comb

import numpy as np
import pytest

from ml.balancing import Rows
from ml.explanation import stage
from ml.explanation.paths import shap_values
from ml.explanation.reference import reference_for
from ml.replicates import Replicates
from ml.scorers.model import Reference, from_bytes
from ml.settings import BUDGETS, Balancing
from ml.training.folds import make_fold
from ml.training.registry import FAMILIES
from ml.training.stage import train
from tests.support import planted

PEOPLE = planted(4000)
FOLD = make_fold(PEOPLE, 1, Balancing(), None, seed=0)
POPULATION, EXPLAINED = FOLD.preparation.apply(PEOPLE.values), FOLD.held_out[:12]
MODELS = {
    name: (name, family.candidates[0]) for name, family in FAMILIES.items() if name != "age_sex"
}
MODELS["sigmoid_svm"] = "svm", {"C": 0.1, "kernel": "sigmoid", "gamma": 0.1}
MODELS["deep_forest"] = "random_forest", {"n_estimators": 10, "max_depth": 12}


@pytest.fixture(scope="module", params=MODELS)
def scorer(request):
    name, parameters = MODELS[request.param]
    step = 12 if "kernel" in parameters else 1  # few support vectors, to keep it quick
    return FAMILIES[name].fit(
        parameters, Rows(*(a[::step].copy() for a in vars(FOLD.rows).values())), 0
    )


def brute_force(scorer, person, background, weight):
    """Shapley's formula over every coalition."""
    width = len(person)
    coalitions = [c for size in range(width + 1) for c in combinations(range(width), size)]
    worth = {
        frozenset(c): np.average(
            scorer.score(np.where(np.isin(range(width), c), person, background)), weights=weight
        )
        for c in coalitions
    }
    return [
        sum(
            (worth[c | {j}] - worth[c]) / (width * comb(width - 1, len(c)))
            for c in worth
            if j not in c
        )
        for j in range(width)
    ]


def test_with_every_order_the_values_are_exactly_shapleys(scorer):
    orders = np.array(list(permutations(range(4))))
    rows, weight = POPULATION[:5], np.array([0.1, 0.3, 0.2, 0.25, 0.15])
    reference = Reference(
        rows.repeat(24, axis=0), weight.repeat(24) / 24, np.tile(orders, (5, 1)), 0, 0
    )
    expected = [brute_force(scorer, person, rows, weight) for person in EXPLAINED]
    assert shap_values(scorer, reference, EXPLAINED) == pytest.approx(np.array(expected), abs=2e-5)


def test_the_chosen_paths_add_up_and_stand_for_the_whole_population(scorer):
    reference = reference_for(
        scorer, POPULATION, PEOPLE.weight, BUDGETS["standard"], np.random.default_rng(0)
    )
    found = shap_values(scorer, reference, EXPLAINED)
    assert reference.base_value == pytest.approx(
        np.average(scorer.score(POPULATION), weights=PEOPLE.weight)
    )
    assert reference.base_value + found.sum(axis=1) == pytest.approx(
        scorer.score(EXPLAINED), abs=5e-5
    )
    expected = np.array(
        [brute_force(scorer, person, POPULATION, PEOPLE.weight) for person in EXPLAINED[:6]]
    )
    errors = np.linalg.norm(found[:6] - expected, axis=1) / np.linalg.norm(expected, axis=1)
    assert errors.max() < 0.1


def test_importance_and_direction_follow_the_planted_effects():
    rows = train(PEOPLE, ["svm", "random_forest"], Balancing(), "quick", 0, ensemble=True)["models"]
    models = {name: from_bytes(data) for name, data in rows["model", "arrays"].iter_rows()}
    models, test = stage.with_references(models, PEOPLE, BUDGETS["quick"], 0), planted(600, seed=2)
    tables = stage.explain(models, test, Replicates.draw(np.zeros(40, int), test, 100, 0))
    for name in [*models, "average"]:
        strong, flag = tables["importance"].filter(model=name).sort("rank").to_dicts()[:2]
        assert (strong["variable"], flag["variable"]) == ("strong", "flag")
        assert min(strong["direction"], flag["direction"]) > 0.85
        assert strong["ci_low"] < strong["mean_abs_shap"] < strong["ci_high"]
        assert (flag["rank_low"], flag["rank_high"]) == (2, 2)
    stored = tables["shap_values"].filter(model="ensemble")["shap_value"].to_numpy().reshape(600, 4)
    assert stored == pytest.approx(stage.contributions(models["ensemble"], test.values))
