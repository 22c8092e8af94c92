"""The dbt models' SQL, on synthetic years whose true values are known."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from flows.study.codebook import Codebook
from flows.synthetic.cohorts import cohort_of, contents_of, survey
from flows.synthetic.files import draw_year
from flows.warehouse import inline, problems, raw
from flows.warehouse.database import connect
from ml.errors import InputError
from tests.support import FEW, NO_REPEATS, QUICK, learned, study

ROWS = draw_year(2018, 0.1, 1)[1]
FIRST_YEARS = dict.fromkeys(["is_on_lipid_medicine", "has_limited_activity", "is_employed"], 2016)


def refusal(rows, settings=None, year=2018):
    with connect() as connection:
        raw.load(connection, contents_of(settings or study(), {year: rows}))
        inline.build(connection, "int_problems")
        try:
            problems.require_none(connection, "int_problems")
        except InputError as error:
            return str(error)
    return None


def with_cells(column, value, count):
    is_changed = (pl.col("age") >= 19).cum_sum().le(count) & (pl.col("age") >= 19)
    return ROWS.with_columns(pl.when(is_changed).then(value).otherwise(column).alias(column))


def test_every_year_is_recoded_to_the_truth():
    settings = study("years=2007-2025", "drop_predictors=[]", name="extended")
    cohort, truth = survey(settings, 5, 0.06, range(2007, 2026))
    adults = cohort.rows(pl.col("is_in_scope"))
    # Someone whose treatment keeps glucose down is found only if they answer the interview.
    is_hidden = pl.col("is_treated_for_diabetes") & (pl.col("glucose") < 126)
    truth = truth.with_columns(
        has_diabetes=pl.when(~is_hidden).then("has_diabetes"),
        has_high_triglycerides=pl.col("triglycerides") >= 200,
        is_current_smoker=pl.col("smoking") == 1,
        is_former_smoker=pl.col("smoking") == 2,
    )
    files = [draw_year(year, 0.06, 5)[1] for year in range(2007, 2026)]
    files = [rows.sort(pl.col("^(ID|id)$")) for rows in files]

    codebook = Codebook.of(settings)

    def has_answers(name):
        """Whether the variable's columns are in the person's file, and hold real answers."""
        wanted, found, first = codebook.columns([name]), [], FIRST_YEARS.get(name, 2007)
        for year, rows in enumerate(files, start=2007):
            own = [column for column in rows.columns if column.lower() in wanted]
            is_given = [pl.col(c).is_not_null() & ~pl.col(c).is_in([9.0, 99.0, 999.0]) for c in own]
            is_given += [pl.col("HE_fst") >= 8] * (name == "has_diabetes")
            is_given = pl.all_horizontal(
                pl.repeat(bool(own) and year >= first, pl.len()), *is_given
            )
            found.append(rows.select(is_given).to_series())
        assert pl.concat(found).mean() > 0.3, name
        return pl.concat(found)

    compared = set(cohort.values.columns) & set(truth.columns)
    assert len(compared) == 49
    for name in compared:
        found, true = cohort.values[name][adults], truth[name][adults].cast(pl.Float64)
        assert found.count() > 0.3 * len(found), name
        assert not (found.is_null() & has_answers(name)[adults]).any(), name
        assert (found == true).all(), name
    eligible = cohort.eligible_rows
    assert cohort.design["outcome"][eligible].to_list() == truth["is_case"][eligible].to_list()
    years = cohort.described["years"]
    assert years.filter(~pl.col("has_outcome"))["survey_year"].to_list() == [2022, 2023, 2024, 2025]
    assert (
        years.filter("has_outcome")["eligible"] > 0.9 * years.filter("has_outcome")["in_scope"]
    ).all()
    assert cohort.unavailable["hbsag"] == "absent in 2020-2021"


def test_twelve_full_years_match_the_papers_totals():
    cohort, _ = survey(study(), seed=1)
    assert len(cohort.design) == 97_622
    assert cohort.design["copies"].sum() == 292_866
    assert cohort.described["years"]["pooling_factor"].to_list() == pytest.approx(
        [0.5 / 11.5] + [1 / 11.5] * 11
    )
    quota = cohort.design["weight"] * 292_866 / cohort.design["weight"].sum()
    assert (cohort.design["copies"] - quota).abs().max() < 1
    people = cohort.people(cohort.eligible_rows)
    assert np.average(people.outcome, weights=people.weight) == pytest.approx(0.031, abs=0.003)
    assert len(cohort.test) / len(people) == pytest.approx(0.2, abs=0.02)
    assert not set(cohort.test.psu) & set(cohort.training.psu)


def test_cvd_ever_reaches_2024_and_the_bundled_outcomes_nest():
    def cases(outcome):
        cohort, _ = survey(study(f"outcome={outcome}"), 1, 0.3, [2012, 2024])
        return cohort.described["years"]["cases"].to_list()

    cvd, ever, stroke, coronary = map(cases, ("cvd", "cvd_ever", "stroke", "coronary"))
    assert cvd[1] == 0 < ever[1]
    assert max(stroke[0], coronary[0]) < cvd[0] < ever[0]
    assert cvd[0] <= stroke[0] + coronary[0]


def test_a_new_year_moves_nobody():
    before, after = (
        survey(study(), 1, 0.1, years)[0].design["participant_id", "split", "fold"]
        for years in ([2017], [2016, 2017, 2018])
    )
    assert after.join(before, "participant_id", "semi").equals(before)


def test_a_temporal_split_tests_on_later_years():
    cohort, _ = survey(
        study("split.method=temporal", "split.test_from=2017"), 1, 0.05, range(2014, 2019)
    )
    sides = cohort.design.drop_nulls("split").unique(["survey_year", "split"]).sort("survey_year")
    assert sides["split"].to_list() == ["train"] * 3 + ["test"] * 2


def test_the_papers_split_is_by_row_and_removes_the_overlap():
    cohort, _ = survey(study(name="paper"), 1, 0.3, [2018])
    rows = dict(cohort.described["flow"]["step", "rows"].iter_rows())
    assert rows["test"] / rows["eligible"] == pytest.approx(0.2, abs=0.02)
    assert rows["train"] + rows["test"] + rows["removed"] == rows["eligible"]
    assert not set(cohort.test.ids) & set(cohort.training.ids)
    assert len(set(zip(cohort.training.ids, cohort.training.fold, strict=True))) > len(
        set(cohort.training.ids)
    )


def test_a_population_can_be_restricted():
    settings = study("population={min_age: 40, max_age: 64, sex: female}")
    cohort = cohort_of(settings, {2018: ROWS})
    values = cohort.values[cohort.eligible_rows]
    assert (values["age"].min(), values["age"].max(), values["is_female"].min()) == (40, 64, 1)


def test_an_unknown_code_is_named_and_the_suggested_lines_mend_it(tmp_path):
    message = refusal(rows := with_cells("BP1", 7, 3))
    assert "hn18_all, column BP1: unknown code 7 in 3 rows" in message
    (tmp_path / "mended.yml").write_text(message[message.index("extends:") :])
    assert refusal(rows, study(name=tmp_path / "mended.yml")) is None


def test_a_few_implausible_values_are_counted_and_many_stop_the_build():
    few = with_cells("HE_ht", 1.7, 7)
    assert refusal(few) is None
    counted = cohort_of(study(), {2018: few}).described["missingness"].filter(reason="implausible")
    assert counted["variable", "people"].rows() == [("height", 7)]
    assert "HE_ht: 8 of 799 values are outside 60 to 220 cm" in refusal(with_cells("HE_ht", 1.7, 8))


def test_a_missing_outcome_column_is_named():
    assert "column DI5_pr: the outcome needs this column" in refusal(ROWS.drop("DI5_pr"))


def test_no_answer_about_diabetes_is_not_read_as_no():
    rows = draw_year(2020, 0.1, 1)[1].with_columns(HE_fst=12.0, HE_glu=90.0, age=50.0)
    answers = [(0, 8, 8), (1, 9, 9), (9, 9, 9), (0, 9, 9), (9, 1, 9)]
    given = pl.DataFrame(answers, ["DE1_dg", "DE1_31", "DE1_32"], orient="row").cast(pl.Float64)
    cohort = cohort_of(study(), {2020: rows.sort(pl.col("^(ID|id)$")).head(5).with_columns(given)})
    assert cohort.values["has_diabetes"].to_list() == [0, 1, None, None, 1]


def test_a_yearly_column_can_be_categorical():
    job = "{column: occp, kind: categorical, levels: {1: Clerk, 2: Cook, 7: None}, missing: 9}"
    settings = study(f"variables={{job: {job}}}", "add_predictors=job")
    codes = pl.Series([1.0, 2.0, 7.0, 9.0]).gather(np.arange(len(ROWS)) % 4)
    cohort = cohort_of(settings, {2018: ROWS.with_columns(occp=codes)})
    assert set(cohort.values["job"]) == {1, 2, 7, None}
    assert cohort.training.categorical == ("job",)
    levels = cohort.described["levels"].filter(variable="job")
    assert levels["value", "label"].rows() == [(1, "Clerk"), (2, "Cook"), (7, "None")]
    assert "add them to job under `variables`" in refusal(ROWS.with_columns(occp=3.0), settings)
    merged = study(f"variables={{job: {job.replace('Cook', 'Clerk')}}}", "add_predictors=job")
    assert set(cohort_of(merged, {2018: ROWS.with_columns(occp=codes)}).values["job"]) == {
        1,
        7,
        None,
    }


def test_own_variables_outcomes_and_corrections():
    settings = study(
        "variables={tired: {column: q1, kind: binary, codes: {1: 1, 2: 0}, missing: 9}, "
        "sleep: {column: Q2, kind: continuous, minimum: 1, maximum: 20, missing: [88]}}",
        "outcome={name: tiredness, any_of: tired}",
        "predictors=[sleep, stress]",
        "corrections=[{variable: stress, years: 2018, column: Q3, codes: {5: 3}}]",
    )
    cycle = pl.int_range(pl.len()) % 3
    rows = ROWS.with_columns(
        Q1=cycle.replace_strict([0, 1, 2], [1.0, 2.0, 9.0]),
        Q2=cycle.replace_strict([0, 1, 2], [8.0, 88.0, 6.5]),
        Q3=cycle.replace_strict([0, 1, 2], [4.0, 5.0, 9.0]),
    )
    cohort = cohort_of(settings, {2018: rows})
    assert cohort.design["outcome"][:3].to_list() == [1, 0, None]
    assert cohort.values[:3]["sleep", "stress"].rows() == [(8, 0), (None, 3), (6.5, None)]


@pytest.mark.parametrize(
    "year, message", [(2018, "Too few cases to cross-validate"), (2022, "No year in the files")]
)
def test_a_cohort_that_cannot_be_studied_says_why(year, message):
    with pytest.raises(InputError, match=message):
        survey(study(), 1, 0.02, [year])[0].require_enough_cases()


def test_the_test_sets_outcomes_shape_nothing_that_is_learned(tmp_path):
    cohort, _ = survey(
        study(*QUICK, *NO_REPEATS, FEW, "variants=selected_balanced", "workers=1"), 1, 0.7, [2018]
    )
    flipped = (
        pl.when(split="test").then(pl.col("outcome").shuffle(0).over("split")).otherwise("outcome")
    )
    other = replace(cohort, design=cohort.design.with_columns(outcome=flipped))
    first, second = learned(cohort, tmp_path / "first"), learned(other, tmp_path / "second")
    for table in ("selection", "tuning", "models", "predictions"):
        assert first[table].equals(second[table]), table
    assert not first["metrics"].equals(second["metrics"])
