import io
import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC

from ml import balancing, boosters, roc
from ml.errors import InputError
from ml.preparation import Preparation
from ml.scorers.model import from_bytes, to_bytes
from ml.scorers.network import Network
from ml.settings import Balancing
from ml.training import forest, mlp, splines, svm, tree_export
from ml.training.folds import make_fold
from ml.training.registry import FAMILIES, Family
from ml.training.stage import train
from tests.support import planted

CLASSIFIERS = ["mlp", "svm", "random_forest", "lightgbm"]
PEOPLE, FRESH = planted(), planted(20_000, seed=1)
FOLD = make_fold(PEOPLE, 1, Balancing(), None, seed=0)
ROWS, HELD_OUT = FOLD.rows, FOLD.held_out


def trained(people, names, balance, effort="quick", **options):
    rows = train(people, names, balance, effort, 0, **options)["models"]
    return {
        name: (auc, from_bytes(data))
        for name, auc, data in rows["model", "cv_auc", "arrays"].iter_rows()
    }


@pytest.mark.parametrize("balance", [Balancing(), None], ids=["balanced", "plain"])
@pytest.mark.parametrize("name", [*CLASSIFIERS, "logistic"])
def test_every_model_learns_the_truth_and_is_calibrated(name, balance):
    strong, flag = FRESH.column("strong"), FRESH.column("flag")
    ideal = roc.auc(strong + 1.2 * flag + 0.4 * strong * flag, FRESH)
    _, model = trained(PEOPLE, [name], balance)[name]
    score = model.score(FRESH.values)
    assert roc.auc(score, FRESH) > ideal - 0.025
    assert model.probability(score).mean() == pytest.approx(FRESH.outcome.mean(), abs=0.02)


def test_shuffled_outcomes_give_chance():
    shuffled = replace(PEOPLE, outcome=np.random.default_rng(0).permutation(PEOPLE.outcome))
    for cv_auc, model in trained(shuffled, CLASSIFIERS, Balancing()).values():
        assert cv_auc == pytest.approx(0.5, abs=0.05)
        assert model.probability(model.score(FRESH.values)).std() < 0.02


def test_tuning_drops_weak_candidates_and_the_winner_has_the_best_mean():
    tuning = train(planted(15_000), ["svm"], Balancing(), "standard", 0)["tuning"]
    finalists = tuning.filter(folds=5)
    assert 1 < len(finalists) < len(tuning)
    assert finalists.filter("is_best")["cv_auc"].item() == finalists["cv_auc"].max()


def test_an_ensemble_is_the_mean_of_its_members():
    models = trained(PEOPLE, ["svm", "lightgbm"], None, ensemble=True)
    scores = {name: model.score(FRESH.values) for name, (_, model) in models.items()}
    assert scores["ensemble"] == pytest.approx((scores["svm"] + scores["lightgbm"]) / 2)


def test_a_fold_learns_nothing_from_the_people_it_holds_out():
    is_out = PEOPLE.fold == 1
    changed = replace(
        PEOPLE, values=PEOPLE.values + 50 * is_out[:, None], outcome=PEOPLE.outcome ^ is_out
    )
    assert np.array_equal(make_fold(changed, 1, Balancing(), None, seed=0).rows.values, ROWS.values)


def test_preparation_fills_with_the_weighted_median_and_leaves_flags_alone():
    values = np.array([[1, 0], [2, 1], [9, 1], [np.nan, np.nan]])
    preparation = Preparation.fit(values, np.array([1, 1, 5, 1]))
    assert preparation.fill.tolist() == [9, 1]
    assert preparation.apply(values)[:, 1].tolist() == [0, 1, 1, 1]
    assert np.average(preparation.apply(values)[:, 0], weights=[1, 1, 5, 1]) == pytest.approx(
        0, abs=1e-6
    )


@pytest.mark.parametrize("target", ["two_to_one", "midpoint"])
def test_balancing_reaches_one_to_one_and_keeps_flags_whole(target):
    preparation = Preparation.fit(PEOPLE.values, PEOPLE.copies)
    rows = balancing.balanced(
        PEOPLE, preparation, Balancing(target=target), np.random.default_rng(0)
    )
    each = (
        2 * (PEOPLE.copies @ PEOPLE.outcome) if target == "two_to_one" else PEOPLE.copies.sum() // 2
    )
    assert np.bincount(rows.outcome, rows.weight).tolist() == [each, each]
    flags, cases = rows.values[rows.outcome == 1, 1], PEOPLE.take(PEOPLE.outcome == 1)
    assert set(flags) == {0, 1}
    assert flags.mean() == pytest.approx(cases.column("flag").mean(), abs=0.05)
    # Neighbours are other people, so no new row is a mere copy.
    assert len(np.unique(rows.values[:, 0])) == len(rows.values)


def test_thinning_controls_keeps_the_prevalence():
    preparation = Preparation.fit(PEOPLE.values, PEOPLE.copies)
    rows = balancing.unbalanced(PEOPLE, preparation, 2, np.random.default_rng(0))
    assert len(rows.outcome) < len(PEOPLE) / 2
    assert np.average(rows.outcome, weights=rows.weight) == pytest.approx(
        np.average(PEOPLE.outcome, weights=PEOPLE.copies)
    )


@pytest.mark.parametrize("boosting", ["gbdt", "dart", "rf"])
def test_plain_trees_predict_as_lightgbm_does(boosting):
    objective = "regression" if boosting == "rf" else "binary"
    settings = {
        "boosting": boosting,
        "objective": objective,
        "bagging_fraction": 0.5,
        "max_depth": 6,
    }
    model = boosters.grow(settings, ROWS, 0)
    found = tree_export.from_lightgbm(model, is_boosted=boosting != "rf").score(HELD_OUT)
    assert found == pytest.approx(model.predict(HELD_OUT), abs=1e-12)


def test_the_authors_models_predict_as_scikit_learn_does():
    point = forest.AUTHORS_GRID[-5]
    expected = RandomForestClassifier(**point, random_state=0).fit(
        ROWS.values, ROWS.outcome, ROWS.weight
    )
    assert forest.fit(point, ROWS, 0).score(HELD_OUT) == pytest.approx(
        expected.predict_proba(HELD_OUT)[:, 1]
    )
    point = mlp.AUTHORS_GRID[0] | {"max_iter": 5}
    expected = MLPClassifier(**point, random_state=0).fit(
        ROWS.values, ROWS.outcome, ROWS.weight / ROWS.weight.mean()
    )
    assert mlp.fit(point, ROWS, 0).score(HELD_OUT) == pytest.approx(
        expected.predict_proba(HELD_OUT)[:, 1], abs=1e-4
    )
    for kernel in ("rbf", "sigmoid"):
        point = {"C": 0.1, "kernel": kernel, "gamma": "scale"}
        margin = (
            SVC(**point).fit(ROWS.values, ROWS.outcome, ROWS.weight).decision_function(HELD_OUT)
        )
        score = svm.fit(point, ROWS, 0).score(HELD_OUT)
        assert np.corrcoef(margin, np.log(score / (1 - score)))[0, 1] > 0.999999


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_the_networks_gradients_match_finite_differences(activation):
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=shape) for shape in [(4, 3), 3, (3, 2), 2, (2, 1), 1]]
    values, outcome, weight = rng.normal(size=(30, 4)), rng.integers(2, size=30), rng.random(30)

    def loss():
        score = Network(layers[0::2], layers[1::2], activation).score(values)
        return -weight @ np.log(np.where(outcome, score, 1 - score))

    for layer, gradient in zip(
        layers, mlp.gradients(layers, activation, values.T, outcome, weight), strict=True
    ):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[place], abs=1e-3)


def test_the_hinge_solver_matches_liblinear():
    expected = LinearSVC(C=0.1, intercept_scaling=100, tol=1e-8)
    expected.fit(ROWS.values, ROWS.outcome, ROWS.weight / ROWS.weight.mean())
    assert svm.squared_hinge(ROWS.values, ROWS, 0.1) == pytest.approx(
        [*expected.coef_[0], *expected.intercept_], abs=1e-3
    )


def test_exhaustive_effort_holds_the_authors_whole_grids():
    sizes = {
        name: len(FAMILIES[name].search("exhaustive")) - len(FAMILIES[name].candidates)
        for name in CLASSIFIERS
    }
    assert sizes == {"mlp": 192, "svm": 200, "random_forest": 900, "lightgbm": 576}
    for family in map(FAMILIES.get, CLASSIFIERS):
        grouped = [point for group in family.groups() for point in group]
        assert sorted(map(repr, grouped)) == sorted(map(repr, family.search("exhaustive")))


@pytest.mark.parametrize(
    ("name", "point"),
    [
        ("random_forest", {"max_depth": 12, "min_samples_split": 5, "min_samples_leaf": 5}),
        ("random_forest", {"max_depth": 6, "min_samples_split": 50, "min_samples_leaf": 30}),
        ("lightgbm", {"boosting": "gbdt", "max_depth": 9, "min_data_in_leaf": 10}),
        ("lightgbm", {"boosting": "dart", "max_depth": 8, "min_data_in_leaf": 40}),
    ],
)
def test_short_cuts_through_the_grids_give_the_aucs_of_separate_fits(name, point):
    family, people = FAMILIES[name], PEOPLE.take(PEOPLE.fold == 1)
    group = next(g for g in family.groups() if any(point.items() <= p.items() for p in g))
    # Fewer trees, and limits on the leaves that bind in rows as few as these.
    shrink = {"n_estimators": 50, "num_iterations": 10, "num_leaves": 5}
    group = [{k: v // shrink[k] if k in shrink else v for k, v in p.items()} for p in group]
    expected = [roc.auc(family.fit(p, ROWS, 3).score(HELD_OUT), people) for p in group]
    found = [roc.auc(score, people) for score in family.rankings(group, ROWS, 3, HELD_OUT)]
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kernel", ["rbf", "sigmoid"])
def test_the_svms_grid_ranks_people_by_scikit_learns_margin(kernel):
    point = {"C": 8.0, "kernel": kernel, "gamma": 1}
    expected = SVC(**point).fit(ROWS.values, ROWS.outcome, ROWS.weight).decision_function(HELD_OUT)
    (found,) = FAMILIES["svm"].rankings([point], ROWS, 0, HELD_OUT)
    assert found == pytest.approx(expected, abs=1e-4 * np.abs(expected).max())


def test_the_grids_winner_stands_though_its_last_scoring_differs(monkeypatch):
    """As when a twin is ahead by a rounding, or Platt's sigmoid reverses a weak machine."""

    def sweep(points, rows, seed, values):
        return [values[:, 0] if point["ridge"] == 1e9 else values[:, 2] for point in points]

    def fit(point, rows, seed):
        flipped = replace(rows, outcome=1 - rows.outcome) if point["ridge"] == 1e9 else rows
        return splines.fit(point, flipped, seed)

    grid = [{"ridge": 1.0}, {"ridge": 1e9}]
    monkeypatch.setitem(FAMILIES, "svm", Family(fit, [], grid, sweep, lambda point: 0))
    tuning = train(PEOPLE, ["svm"], None, "exhaustive", 0)["tuning"]
    assert tuning["is_best"].to_list() == [False, True]
    assert tuning["cv_auc"][1] < tuning["cv_auc"][0]


def test_a_stored_model_is_never_unpickled():
    buffer = io.BytesIO()
    np.savez(buffer, outline=np.array([{"format": 1}], object))
    for data in (pickle.dumps({}), buffer.getvalue(), to_bytes(FOLD.preparation)[:-40]):
        with pytest.raises(InputError, match="train it again"):
            from_bytes(data)
