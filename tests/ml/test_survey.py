"""Design-based estimates against R's survey package. See reference/make_survey_reference.R."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from ml.domains import domains
from ml.people import People
from ml.replicates import Replicates
from ml.survey.characteristics import characteristics
from ml.survey.odds import odds_ratios
from ml.survey.prevalence import prevalence
from tests.support import ROOT

FOLDER = ROOT / "tests" / "reference"
R = dict(pl.read_csv(FOLDER / "survey_values.csv").iter_rows())
KINDS = {"age": "continuous", "is_female": "binary", "stress": "ordinal", "bmi": "continuous"}
EVERYONE = pl.read_csv(FOLDER / "survey.csv")
STRATA = EVERYONE.unique("psu").sort("psu")["stratum"].to_numpy()
ROWS = EVERYONE.filter(is_eligible=1).with_columns(
    participant_id=pl.int_range(pl.len()), copies=1, fold=0
)
PEOPLE = People.from_frames(ROWS, ROWS[list(KINDS)], [])


def as_in_r(name):
    return pytest.approx(R[name], rel=1e-6)


def test_prevalence_crude_and_standardised():
    groups = domains(
        ROWS[list(KINDS)].cast(pl.Float64), pl.Series([None] * len(ROWS)), PEOPLE.weight
    )
    found = {row["level"]: row for row in prevalence(PEOPLE, STRATA, groups).to_dicts()}
    assert found["all"]["estimate"] == as_in_r("prevalence")
    assert found["all"]["std_error"] == as_in_r("prevalence_se")
    assert found["all"]["ci_low"] == as_in_r("prevalence_low")
    assert found["all"]["ci_high"] == as_in_r("prevalence_high")
    assert found["female"]["estimate"] == as_in_r("female")
    assert found["female"]["std_error"] == as_in_r("female_se")
    assert found["female"]["standardised"] == as_in_r("female_standardised")
    assert found["female"]["standardised_std_error"] == as_in_r("female_standardised_se")
    assert found["female"]["people"] == ROWS["is_female"].sum()


@pytest.mark.parametrize("variable", KINDS)
def test_table_1_tests(variable):
    rows = characteristics(PEOPLE, STRATA, KINDS, is_by_row=False).filter(variable=variable)
    assert rows["p_value"][0] == as_in_r(f"{variable}_p")


def test_table_1_weights_its_means_and_counts_real_heads():
    row = characteristics(PEOPLE, STRATA, KINDS, False).filter(variable="bmi").row(0, named=True)
    assert row["case_estimate"] == as_in_r("case_bmi")
    assert row["case_people"] == ROWS.filter(outcome=1)["bmi"].count()


def test_the_papers_tests_ignore_the_design():
    found = characteristics(PEOPLE, STRATA, KINDS, is_by_row=True).filter(variable="age")
    expected = stats.ttest_ind(ROWS.filter(outcome=0)["age"], ROWS.filter(outcome=1)["age"])
    assert found["p_value"][0] == pytest.approx(expected.pvalue)


def test_odds_ratios():
    kinds = {name: kind for name, kind in KINDS.items() if name != "bmi"}
    rows = odds_ratios(PEOPLE, STRATA, kinds, {}).to_dicts()
    assert [row["variable"] for row in rows] == list(kinds)
    for row in rows:
        name, step = f"{row['variable']}_log_odds", row["per_units"]
        assert np.log(row["odds_ratio"]) / step == as_in_r(name)
        assert row["std_error"] / step == as_in_r(f"{name}_se")
        assert np.log(row["ci_low"]) / step == as_in_r(f"{name}_low")
        assert row["p_value"] == as_in_r(f"{name}_p")


def test_a_categorical_variable_has_one_test_and_an_odds_ratio_for_each_level():
    kinds, stress = {"stress": "categorical"}, PEOPLE.column("stress")
    table = characteristics(PEOPLE, STRATA, kinds, is_by_row=False)
    assert table["p_value"].unique().item() == as_in_r("stress_as_categories_p")
    assert table["standardised_difference"][0] > 0
    odds = table["case_estimate"] / table["non_case_estimate"]
    levels = np.unique(stress).tolist()
    found = odds_ratios(PEOPLE, STRATA, kinds, {"stress": levels[1]})
    assert found["level"].to_list() == [levels[0], *levels[2:]]
    assert found["odds_ratio"].to_list() == pytest.approx(np.delete(odds / odds[1], 1))


def test_rao_wu_replicates_give_the_design_based_error():
    replicates = Replicates.draw(STRATA, PEOPLE, 20_000, seed=1)
    cases, everyone = replicates.sums(PEOPLE, np.c_[PEOPLE.outcome, np.ones(len(PEOPLE))])
    assert cases[0] / everyone[0] == as_in_r("prevalence")
    assert np.std(cases[1:] / everyone[1:]) == pytest.approx(R["prevalence_se"], rel=0.03)
    assert replicates.multipliers[-1].std() == pytest.approx(1, abs=0.01)  # the lone PSU varies too
