from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit
from statsmodels.stats.outliers_influence import variance_inflation_factor

from ml.selection import boruta, stumps, trial, vif
from ml.selection.stage import KEPT_ANYWAY, select, trials_for
from ml.settings import BUDGETS, Balancing, Selection
from tests.support import planted


def selected(people, unavailable=None, **settings):
    rows = select(
        people, unavailable or {}, Selection(**settings), Balancing(), BUDGETS["standard"], 1
    )
    return {row["variable"]: row for row in rows.to_dicts()}


def with_column(people, name, column):
    return replace(people, variables=(*people.variables, name), values=np.c_[people.values, column])


def test_vif_matches_statsmodels_on_the_duplicated_rows():
    rng = np.random.default_rng(0)
    values, copies = rng.normal(size=(200, 5)) @ rng.normal(size=(5, 5)), rng.integers(1, 5, 200)
    rows = sm.add_constant(np.repeat(values, copies, axis=0))
    expected = [variance_inflation_factor(rows, j) for j in range(1, 6)]
    assert vif.inflation(vif.correlation(values, copies)) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("count", "rarity"), [(1003, 1), (2_000_003, 1), (2_000_003, 1e-3)])
@pytest.mark.parametrize(("add_up", "bins"), [(stumps.flag_sums, 2), (stumps.bin_sums, 32)])
def test_a_split_from_integer_sums_is_the_one_from_exact_sums(count, rarity, add_up, bins):
    rng = np.random.default_rng(0)
    column, weight = rng.integers(bins, size=count, dtype=np.uint8), rng.uniform(0.5, 3, count)
    is_left, fitted = column < bins // 2, rarity * rng.uniform(0.2, 0.4, count)
    outcome = rng.random(count) < rarity * np.where(is_left, 0.02, 0.9)
    g, h = (
        np.bincount(~is_left, weight * slope) for slope in (outcome - fitted, fitted * (1 - fitted))
    )
    slopes, unit = stumps.packed_slopes(*np.float32([1 / fitted - 1, outcome, weight]))
    _, cut, *steps = stumps.best_split(add_up(column, slopes), unit)
    assert cut == bins // 2 - 1
    assert steps == pytest.approx(g / (h + 1), rel=1e-4)


def test_shadows_hold_the_same_values_but_follow_neither_their_variable_nor_each_other():
    rng = np.random.default_rng(0)
    columns, rows = np.tile(rng.normal(size=5000), (3, 1)), rng.permutation(5000)[:3000]
    both = trial.with_shadows(columns, rows, rng)
    assert np.array_equal(both[:3], columns[:, rows])
    assert np.array_equal(np.sort(both[3:]), np.sort(both[:3]))
    assert np.corrcoef(both[2:]) == pytest.approx(np.eye(4), abs=0.06)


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


def test_a_rare_condition_is_found_among_many_noisy_measurements():
    rng, people = np.random.default_rng(3), planted(12_000)
    rare = rng.random(12_000) < 0.015
    outcome = rng.random(12_000) < expit(-2.5 + people.column("strong") + 1.5 * rare)
    people = with_column(
        replace(people.only(["strong"]), outcome=outcome.astype(np.int8)), "rare", rare
    )
    for j in range(12):
        people = with_column(people, f"noise_{j}", rng.normal(size=12_000))
    assert [name for name, row in selected(people).items() if row["is_kept"]] == ["strong", "rare"]


def test_when_boruta_keeps_nothing_all_are_kept_and_say_so():
    found = selected(planted(signal=0))
    assert all(row["is_kept"] and row["detail"] == KEPT_ANYWAY for row in found.values())


@pytest.mark.parametrize("seed", range(5))
def test_stopping_early_changes_only_marked_verdicts(seed):
    rng = np.random.default_rng(seed)
    rates = np.r_[0, 1, 0.02, 0.97, rng.random(26) if seed else np.full(26, 0.1)]
    outcomes = rng.random((1000, 30)) < rates
    people = planted(100)
    people = replace(people, variables=tuple(map(str, range(30))), values=np.zeros((100, 30)))

    def verdicts(effort):
        trials = trials_for(people, Selection(), Balancing(), BUDGETS[effort], 0)
        return boruta.boruta(trials, lambda label, work, shared, numbers: outcomes[list(numbers)])

    early, full = verdicts("standard"), verdicts("exhaustive")
    assert full["trials"][0] == 1000
    assert early["trials"][0] <= (160 if seed else 48)
    assert (early["is_kept"] == full["is_kept"])[~early["is_borderline"]].all()
    assert (np.abs(rates[early["is_borderline"]] - 0.55) < 0.25).all()
