"""From variables to the rows that a model is fitted on."""

from dataclasses import replace

import numpy as np
import pytest
from patsy import dmatrix
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ml import balancing, thinning
from ml.balancing import Rows
from ml.prepare import Preparation, Splines, best_power
from ml.settings import Balancing, Recipe
from ml.training.folds import make_fold
from tests.support import planted, with_region

PEOPLE = with_region()
FOLD = make_fold(PEOPLE, 1, Recipe())


def test_gaps_get_the_weighted_median_or_mode_and_yes_no_stays_as_it_is():
    values = np.array([[1, 0, 3], [2, 1, 3], [9, 1, 1], [3, 1, 2], [np.nan] * 3])
    weight = np.array([2, 2, 3, 0.5, 1])
    preparation = Preparation(categorical=[2]).fit(values, sample_weight=weight)
    assert preparation.fill_.tolist() == [2, 1, 3]
    prepared = preparation.transform(values)
    assert prepared[:, 1].tolist() == [0, 1, 1, 1, 1]
    assert np.average(prepared[:, 0], weights=weight) == pytest.approx(0, abs=1e-6)
    assert prepared[:, 2:].argmax(axis=1).tolist() == [2, 2, 0, 1, 2]
    assert preparation.transform(np.array([[1, 0, 7.0]]))[0, 2:].tolist() == [0, 0, 0]


def test_a_skewed_laboratory_value_becomes_tame_and_keeps_its_order():
    values = np.sort(np.random.default_rng(0).lognormal(2, 1.5, (5000, 1)), axis=0)
    prepared = Preparation().fit_transform(values)[:, 0]
    assert stats.skew(values[:, 0]) > 5 > 0.6 > abs(stats.skew(prepared))
    assert np.abs(prepared).max() < 3
    assert (np.diff(prepared) >= 0).all()
    assert len(np.unique(prepared)) > 4900
    as_paper = Preparation(reduce_skew=False).fit_transform(values)
    assert as_paper == pytest.approx(stats.zscore(values), abs=1e-5)


@pytest.mark.parametrize("gaps, flags", [(9, 0), (10, 1)])
def test_missingness_gets_a_column_once_enough_people_show_it(gaps, flags):
    values = np.arange(100.0)[:, None]
    values[:gaps] = np.nan
    assert Preparation().fit_transform(values)[:, 1:].sum(axis=0).tolist() == [gaps] * flags
    assert Preparation(flag_missing=False).fit_transform(values).shape == (100, 1)


def test_the_splines_span_patsys_natural_cubic_spline():
    rng = np.random.default_rng(0)
    columns = np.c_[rng.normal(size=500), rng.integers(3, size=500), rng.integers(2, size=500)]
    splines = Splines().fit(columns)
    terms = splines.transform(columns)
    line, knots = columns[:, 0], np.quantile(columns[:, 0], [0.05, 0.35, 0.65, 0.95])
    data = {"x": line, "k": knots}
    theirs = np.asarray(
        dmatrix("0 + cr(x, knots=k[1:3], lower_bound=k[0], upper_bound=k[3])", data)
    )
    ours = np.c_[np.ones(500), terms[:, [0, 3, 5]]]
    assert ours @ np.linalg.lstsq(ours, theirs)[0] == pytest.approx(theirs, abs=1e-4)
    assert terms[:, 3:].std(axis=0) == pytest.approx([0.25, 0.25, 0.25, 0], abs=1e-4)


def test_a_fold_learns_nothing_from_the_people_it_holds_out():
    is_out, recipe = PEOPLE.fold == 1, Recipe(balancing=Balancing())
    changed = replace(
        PEOPLE, values=PEOPLE.values + 50 * is_out[:, None], outcome=PEOPLE.outcome ^ is_out
    )
    rows = (make_fold(people, 1, recipe).ready(1, recipe).rows for people in (PEOPLE, changed))
    assert np.array_equal(next(rows).values, next(rows).values)


@pytest.mark.parametrize("target", ["two_to_one", "midpoint"])
def test_balancing_reaches_one_to_one_with_cases_that_could_be_people(target):
    real, preparation = FOLD.rows, FOLD.preparation
    rows = balancing.balanced(real, preparation, Balancing(target=target), 0)
    each = 2 * real.outcome.sum() if target == "two_to_one" else len(real.outcome) // 2
    assert np.bincount(rows.outcome).tolist() == [each, each]
    assert np.bincount(rows.outcome, rows.weight) == pytest.approx([each, each])
    made, cases = rows.values[each + real.outcome.sum() :], real.values[real.outcome == 1]
    assert all(np.isin(made[:, k], real.values[:, k]).all() for k in range(made.shape[1]))
    assert made.mean(axis=0) == pytest.approx(cases.mean(axis=0), abs=0.12)
    assert (made[:, (preparation.owners_ == 4) & ~preparation.is_flag].sum(axis=1) == 1).all()
    lacks_noise = made[:, preparation.is_flag][:, 0] == 1
    assert lacks_noise.any()
    assert set(made[lacks_noise, 2]) == set(real.values[real.values[:, -2] == 1, 2])


def test_the_papers_smote_gives_fractions():
    rows = balancing.balanced(FOLD.rows, FOLD.preparation, Balancing(keep_codes=False), 0)
    assert not np.isin(rows.values[:, 1], [0, 1]).all()


def test_a_made_case_weighs_what_its_parents_do():
    weight = np.where(FOLD.rows.values[:, 1] == 1, 5.0, 1.0)
    rows = balancing.balanced(replace(FOLD.rows, weight=weight), FOLD.preparation, Balancing(), 0)
    made = rows.take(np.arange(3 * FOLD.rows.outcome.sum(), len(rows.outcome)))
    light, heavy = (np.median(made.weight[made.values[:, 1] == flag]) for flag in (0, 1))
    assert heavy / light == pytest.approx(5)


def test_thinning_keeps_the_prevalence_and_spares_a_small_cohort():
    people = planted(60_000)
    rows = Rows(np.nan_to_num(people.values), people.outcome, people.copies * 1.0)
    thinned = thinning.thinned(rows, thinning.stands_for(rows, 3, 0))
    controls, cases = np.bincount(thinned.outcome)
    assert cases == rows.outcome.sum()
    assert controls < min(3 * cases, 30_000)
    assert np.average(thinned.outcome, weights=thinned.weight) == pytest.approx(
        np.average(rows.outcome, weights=rows.weight)
    )
    assert (thinning.stands_for(rows.take(np.arange(5000)), 3, 0) == 1).all()


def test_sampling_by_risk_comes_closer_to_the_whole_fit_than_sampling_at_random():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60_000, 8))
    outcome = rng.binomial(1, expit(-5 + 2 * values[:, 0] + 0.5 * values[:, 1]))
    rows = Rows(values, outcome, np.ones(len(outcome)))

    def fit(some):
        return LogisticRegression(C=1e6).fit(some.values, some.outcome, some.weight).coef_

    gaps, whole = [], fit(rows)
    for seed in range(5):
        by_risk = thinning.thinned(rows, thinning.stands_for(rows, 4, seed))
        at_random = rows.undersampled(0, np.sum(by_risk.outcome == 0), seed)
        at_random = at_random.with_totals(np.bincount(outcome))
        gaps.append([np.sum((fit(some) - whole) ** 2) for some in (by_risk, at_random)])
    by_risk, at_random = np.mean(gaps, axis=0)
    assert by_risk < at_random / 4


@pytest.mark.parametrize("spread", [0.1, 0.5, 1])
def test_the_power_is_scipys(spread):
    values = np.random.default_rng(0).lognormal(0, spread, 500) - 1
    assert best_power(values) == pytest.approx(stats.yeojohnson_normmax(values), abs=0.01)
