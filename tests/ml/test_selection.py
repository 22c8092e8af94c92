from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

from ml.errors import InputError
from ml.selection import boruta, trial
from ml.selection.stage import FORCED, KEPT_ANYWAY, collinearity_of, select
from ml.settings import BUDGETS, Balancing, Recipe, Selection
from tests.support import planted, with_column, with_outcome, with_region


def selected(people, unavailable=None, effort="standard", **settings):
    recipe = Recipe(balancing=Balancing(), effort=effort, seed=1)
    rows = select(people, unavailable or {}, Selection(**settings), recipe)
    return {row["variable"]: row for row in rows.to_dicts()}


def kept(people, **settings):
    return {name for name, row in selected(people, **settings).items() if row["is_kept"]}


def with_noise(people, count, rng):
    for j in range(count):
        people = with_column(people, f"noise_{j}", rng.normal(size=len(people)))
    return people


def test_vif_matches_statsmodels_on_the_duplicated_rows():
    rng, people = np.random.default_rng(0), planted(200)
    people = replace(people, values=rng.normal(size=(200, 4)) @ rng.normal(size=(4, 4)))
    rows = sm.add_constant(np.repeat(people.values, people.copies, axis=0))
    expected = [variance_inflation_factor(rows, j) for j in range(1, 5)]
    assert collinearity_of(people).factors([0, 1, 2, 3]) == pytest.approx(expected, rel=1e-4)


def test_a_categorical_variables_vif_is_fox_and_monettes_whatever_its_codes():
    people = with_region(2000).only(["strong", "region"])
    people = people.take(~np.isnan(people.values[:, 1]))
    people.values[:, 0] += 3 * (people.values[:, 1] == 30)
    levels = 1.0 * (people.values[:, 1:] == [10, 20, 30, 40, 50])
    inflation = 1 / (1 - sm.WLS(people.values[:, 0], levels, people.weight).fit().rsquared)
    found = collinearity_of(people).factors([0, 1])
    assert found == pytest.approx([inflation, inflation ** (1 / 4)], rel=1e-4)


@pytest.mark.parametrize("order", [["strong", "proxy"], ["proxy", "strong"]])
def test_of_a_collinear_pair_the_useful_one_stays_unless_the_other_is_forced(order):
    people = planted(6000)
    proxy = people.column("strong") + 0.45 * np.random.default_rng(5).normal(size=6000)
    people = with_column(people, "proxy", proxy).only([*order, "flag", "noise"])
    assert kept(people) == {"strong", "flag"}
    assert kept(people, always=["proxy"]) == {"proxy", "flag"}
    assert kept(people, always=["proxy", "strong"]) == {"proxy", "strong", "flag"}


def test_a_useful_variable_is_not_lost_for_being_predictable_from_useless_ones():
    """As sex is from height, haemoglobin and smoking."""
    rng, people = np.random.default_rng(7), planted(6000).only(["flag", "strong"])
    for name in ("height", "haemoglobin"):
        people = with_column(people, name, people.column("flag") + 0.3 * rng.normal(size=6000))
    assert selected(people, vif_drops="largest")["flag"]["dropped_by"] == "vif"
    found = selected(people)
    assert found["flag"]["is_kept"]
    assert "collinear with flag" in {row["detail"] for row in found.values()}


def test_a_forced_variable_is_kept_and_says_why_and_an_absent_one_is_refused():
    found = selected(planted(), always=["noise"])["noise"]
    assert (found["is_kept"], found["dropped_by"], found["detail"]) == (True, None, FORCED)
    with pytest.raises(InputError, match="noise, which is absent in 2020"):
        selected(planted(), {"noise": "absent in 2020"}, always=["noise"])


def test_shadows_keep_a_variables_columns_together_and_follow_nothing():
    rng = np.random.default_rng(0)
    columns, belongs = np.tile(rng.normal(size=(3000, 1)), 3), np.eye(2, dtype=bool)[[0, 1, 0]]
    shadows = trial.shuffled(columns, belongs, rng)
    assert np.array_equal(np.sort(shadows, axis=0), np.sort(columns, axis=0))
    assert trial.grouping(belongs).argmax(axis=1).tolist() == [0, 0, 1]
    assert np.array_equal(shadows[:, 0], shadows[:, 1])
    assert np.corrcoef([columns[:, 0], *shadows.T[1:]]) == pytest.approx(np.eye(3), abs=0.06)


def test_the_chance_of_another_verdict_matches_a_simulation():
    rng, hits = np.random.default_rng(0), np.array([40, 30, 36, 30, 64])
    rates = rng.beta(hits + 0.5, 64 - hits + 0.5, (200_000, 5))
    is_kept = stats.binom.sf(hits + rng.binomial(936, rates) - 1, 1000, 0.5) < 0.002
    expected = (is_kept != (hits == 64)).mean(axis=0)  # only the last is kept so far
    assert boruta.chance_of_change(hits, 64, 0.002) == pytest.approx(expected, abs=0.004)


def test_each_variable_gets_the_verdict_that_was_planted():
    people = planted()
    people = with_column(people, "twin", 2 * people.column("strong"))
    people = with_column(people, "flat", np.ones(len(people)))
    found = selected(people, {"noisy_count": "absent in 2020"})
    assert {name: row["dropped_by"] for name, row in found.items()} == {
        "strong": None,
        "flag": None,
        "noise": "boruta",
        "noisy_count": "availability",
        "twin": "vif",
        "flat": "availability",
    }
    assert found["strong"]["p_value"] == pytest.approx(
        stats.binomtest(
            found["strong"]["hits"], found["strong"]["trials"], alternative="greater"
        ).pvalue
    )


def test_effects_of_every_shape_are_found_among_noise():
    rng, count = np.random.default_rng(3), 12_000
    people = with_region(count).only(["region"])
    x = {name: rng.normal(size=count) for name in ("line", "step", "u", "left", "right", "gappy")}
    x["rare"], x["gappy"][:600] = rng.random(count) < 0.015, np.nan
    margin = 0.2 * x["line"] + 0.6 * (x["step"] > 1.3) + 0.13 * x["u"] ** 2 + 1.1 * x["rare"]
    margin += 0.18 * x["left"] * x["right"] + 0.7 * np.isnan(x["gappy"])
    margin += 0.45 * (people.column("region") == 30) - 2.5
    for name, column in x.items():
        people = with_column(people, name, column)
    found = kept(with_noise(with_outcome(people, margin), 20, rng))
    assert found >= {"region", *x}
    assert len(found) <= len(x) + 2


def test_noise_is_rarely_kept_however_few_the_variables_or_many_the_categories():
    verdicts = []
    for seed in range(25):
        rng, people = np.random.default_rng(seed + 50), planted(1000, seed)
        people = with_column(people, "region", rng.integers(15, size=1000))
        found = selected(replace(people, categorical=("region",)), effort="quick")
        verdicts += [found[name]["is_kept"] for name in ("noise", "noisy_count", "region")]
    assert np.mean(verdicts) <= 0.05


def test_an_association_that_only_the_sampling_made_is_not_kept():
    people = planted(10_000)
    decoy = np.random.default_rng(1).random(10_000) < 0.4
    ease = np.where(decoy, 2.5, 1)
    people = with_outcome(people, people.column("strong") - 2.8 + np.log(ease))
    people = with_column(people, "decoy", decoy)
    assert "decoy" in kept(people)
    assert kept(replace(people, weight=people.weight / np.where(people.outcome, ease, 1))) == {
        "strong"
    }


@pytest.mark.parametrize("learner", ["forest", "boosted"])
def test_tree_learners_find_strong_effects(learner):
    assert kept(with_region(), effort="quick", learner=learner) == {"strong", "flag", "region"}


def test_when_boruta_keeps_nothing_all_are_kept_and_say_so():
    found = selected(planted(signal=0))
    assert all(row["is_kept"] and row["detail"] == KEPT_ANYWAY for row in found.values())


@pytest.mark.parametrize("seed", range(5))
def test_stopping_early_changes_only_marked_verdicts(seed):
    rng = np.random.default_rng(seed)
    rates = np.r_[0, 1, 0.02, 0.97, rng.random(26) if seed else np.full(26, 0.1)]
    outcomes = rng.random((1000, 30)) < rates

    def verdicts(effort):
        def run(label, work, shared, numbers):
            return outcomes[list(numbers)]

        found = boruta.boruta(None, 30, 0.05, BUDGETS[effort].boruta_trials, 0, run)
        return {column.name: column.to_numpy() for column in found}

    early, full = verdicts("standard"), verdicts("exhaustive")
    assert full["trials"][0] == 1000
    assert early["trials"][0] <= (96 if seed else 48)
    assert (early["is_kept"] == full["is_kept"])[~early["is_borderline"]].all()
    assert (np.abs(rates[early["is_borderline"]] - 0.55) < 0.25).all()
