"""A model that is passed on scores as before, and holds nobody."""

import json
from dataclasses import replace

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.metrics import pairwise_distances
from sklearn.svm import SVC

from ml.anonymity import GroupNystroem, pruned
from ml.estimators import PlattScaled
from ml.explanation.values import of_probability, with_references
from ml.fitted import RECOMMENDED, Member
from ml.models import CLASSIFIERS
from ml.procedure import Procedure
from ml.settings import BUDGETS, Recipe
from ml.sharing import audit
from ml.sharing.numbers import from_numbers, of_classifier, to_numbers
from ml.sharing.stand_ins import unlike_anyone, without_people
from ml.storage.archive import UNREADABLE
from ml.trees import trees_of
from tests.support import with_column, with_region

RNG = np.random.default_rng(0)
PEOPLE = with_column(with_region(1200), "laboratory", RNG.lognormal(0, 1, 1200))
PEOPLE = with_column(PEOPLE, "rare", np.arange(1200) < 4)
PEOPLE.values[:3, PEOPLE.variables.index("region")] = 60
BUDGET = replace(BUDGETS["quick"], background=512, paths=(40,))


def as_json(numbers):
    return json.loads(json.dumps(numbers, default=lambda array: np.asarray(array).tolist()))


def vectors_in(content, width):
    if isinstance(content, dict):
        content = list(content.values())
    if isinstance(content, list):
        if len(content) == width and all(isinstance(item, float) for item in content):
            yield content
        for item in content:
            yield from vectors_in(item, width)


def people_found(numbers, model):
    """Those who are in it, as they came or as prepared, on their measurements alone."""
    found = set()
    for rows in (
        model.preparation.filled(PEOPLE.values),
        model.preparation.transform(PEOPLE.values),
    ):
        measured = [j for j, column in enumerate(rows.T) if len(set(column)) > 100]
        stored = np.array(list(vectors_in(numbers, rows.shape[1]))).reshape(-1, rows.shape[1])
        gaps = np.abs(rows[:, None, measured] - stored[:, measured]).max(axis=2)
        found |= set(np.nonzero(gaps < 1e-5)[0])
    return found


@pytest.fixture(scope="module")
def model():
    """Of every kind, each with a share."""
    procedure = Procedure([*CLASSIFIERS, "logistic"], Recipe(effort="quick")).fit(PEOPLE)
    members = [Member(name, tuned.classifier, 0.2) for name, tuned in procedure.tuned_.items()]
    blend = replace(procedure.models_[RECOMMENDED], members=members)
    return with_references({"": blend}, PEOPLE, BUDGET, 0)[""]


@pytest.fixture(scope="module")
def numbers(model):
    return as_json(to_numbers(without_people(model, PEOPLE, BUDGET, 0)))


def test_no_training_person_is_in_it_though_the_search_finds_them_in_the_stored_one(model, numbers):
    assert len(people_found(as_json(to_numbers(model)), model)) > 50
    assert people_found(numbers, model) == set()
    text = json.dumps(numbers)
    for name in ("strong", "laboratory"):
        ordered = np.sort(PEOPLE.column(name)).tolist()
        assert repr(ordered[9]) in text
        assert not any(repr(value) in text for value in ordered[:9] + ordered[-9:])


def test_it_scores_as_before_and_explains_alike(model, numbers):
    values, loaded = with_region(300, seed=5).values, from_numbers(numbers)
    values = np.c_[values, RNG.lognormal(0, 2, 300), np.arange(300) % 2]
    before, after = (of_probability(one, values) for one in (model, loaded))
    probability = model.probability(model.score(values))
    assert loaded.probability(loaded.score(values)) == pytest.approx(probability, abs=1e-6)
    assert after.base_values + after.values.sum(axis=1) == pytest.approx(probability, abs=1e-5)
    assert np.corrcoef(before.values.ravel(), after.values.ravel())[0, 1] > 0.98


def test_nothing_is_learned_from_a_value_that_few_people_have(model):
    person = PEOPLE.values[[10, 10, 10, 10]]
    person[1, -1], person[2:, PEOPLE.variables.index("region")] = 1, [60, 70]
    usual, rare, in_rare_region, in_unknown_region = model.score(person)
    assert [rare, in_rare_region] == pytest.approx([usual, in_unknown_region], abs=1e-6)


def test_each_kernel_centre_is_the_mean_of_ten_people_of_its_own():
    shares = GroupNystroem(128).fit(np.eye(300)).map_.components_
    assert np.isin(shares, [0, 0.1]).all()
    assert (shares > 0).sum(axis=1).tolist() == [10] * 30
    assert (shares > 0).sum(axis=0).max() == 1
    assert pairwise_distances(shares, np.eye(300)).min() > 0.9


def test_small_leaves_are_pruned_and_an_audit_notices_them(model):
    prepared = model.preparation.transform(PEOPLE.values)
    boosted = LGBMClassifier(n_estimators=30, min_child_samples=4, n_jobs=1, verbosity=-1)
    alone = replace(model, members=[Member("lightgbm", boosted.fit(prepared, PEOPLE.outcome))])
    before, leaves = (
        boosted.predict_proba(prepared)[:, 1],
        boosted.predict(prepared, pred_leaf=True),
    )
    assert "a leaf of its lightgbm holds" in audit.obstacle(alone, PEOPLE)
    after = pruned(boosted).predict_proba(prepared)[:, 1]
    assert audit.obstacle(alone, PEOPLE) is audit.obstacle(model, PEOPLE) is None
    is_untouched = np.all([np.bincount(own)[own] >= 10 for own in leaves.T], axis=0)
    assert is_untouched.sum() > 100
    assert after[is_untouched] == pytest.approx(before[is_untouched])
    assert len(trees_of(boosted).trees) == 30


def test_what_cannot_be_made_safe_is_refused(model):
    assert "100 training people" in audit.obstacle(model, PEOPLE.take(np.arange(99)))
    exact = PlattScaled(SVC()).fit(PEOPLE.values[:200, :1], PEOPLE.outcome[:200])
    assert of_classifier(exact) is None
    coarse = np.repeat([[0.0], [1.0]], [10, 9], axis=0)
    assert unlike_anyone(np.array([[0.0], [1.0], [2.0]]), coarse).ravel().tolist() == [0, 2]


@pytest.mark.parametrize("place, value", [(0, 999), (0, -1), (2, 0), (2, 5000), (3, -5000)])
def test_a_tree_that_leads_out_of_bounds_or_in_a_circle_is_not_loaded(place, value, numbers):
    damaged = json.loads(json.dumps(numbers))
    damaged["members"][2]["classifier"]["trees"][0][0][0][place] = value
    with pytest.raises(UNREADABLE, match="malformed"):
        from_numbers(damaged)


@pytest.mark.parametrize(
    "edit",
    [{"calibration": [np.nan, 1]}, {"threshold": 7}, {"members": []}, {"training_range": {}}],
)
def test_numbers_that_cannot_be_right_are_not_loaded(edit, numbers):
    with pytest.raises(UNREADABLE, match="cannot be right"):
        from_numbers(numbers | edit)
