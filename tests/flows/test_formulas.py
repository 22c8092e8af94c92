"""What a formula gives, what it refuses, and what it can never reach."""

import itertools
import random
import re
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from flows.formulas.syntax import Formula
from flows.formulas.translation import Operand, Translator
from flows.ingest.table import Table
from flows.scoring.recode import recoded
from flows.scoring.stored import Stored
from flows.study.settings import Study
from flows.synthetic.cohorts import cohort_of
from flows.synthetic.files import draw_year
from flows.warehouse import tables
from flows.warehouse.database import connect
from ml.errors import InputError
from tests.support import study, study_from

FLAG = {"values": frozenset({0, 1}), "is_yes_no": True}
OPERANDS = {name: Operand(name) for name in "xy"} | {name: Operand(name, **FLAG) for name in "ab"}
ROWS = draw_year(2020, 0.1, 1)[1]


def evaluated(sql, rows):
    with connect() as connection:
        connection.register("people", rows.cast(pl.Float64).to_arrow())
        return tables.read(connection, f"select ({sql})::double from people").to_series().to_list()


def translated(text):
    return Translator(Formula("f", text), OPERANDS.get).sql()


@pytest.mark.parametrize(
    "text, given, expected",
    [
        ("case when x > 1 then 1 else 0 end", {}, None),
        ("case when x > 1 then 1 when y > 1 then 2 else 0 end", {"y": 5}, None),
        ("case when x > 1 then 1 when y > 1 then 1 else 0 end", {"y": 5}, 1),
        ("case when x is null then 7 when x > 1 then 1 else 0 end", {}, 7),
        ("if(a, x, y)", {"x": 3, "y": 3}, 3),
        ("if(a, x, y)", {"x": 3, "y": 4}, None),
        ("if(a, x, y)", {"a": 0, "y": 4}, 4),
        ("least(x, y)", {"x": 3}, None),
        ("greatest(x, y) >= 140", {"x": 150}, 1),
        ("greatest(x, y) >= 140", {"x": 130}, None),
        ("x > 1 or y > 1", {"x": 2}, 1),
        ("x > 1 or y > 1", {"x": 0}, None),
        ("x > 1 and not a", {"a": 1}, 0),
        ("a + b + (x > 1) >= 2", {"a": 1, "b": 1}, 1),
        ("a + b + (x > 1)::int >= 2", {"a": 0, "b": 0}, 0),
        ("a + b + (x > 1) >= 2", {"a": 1, "b": 0}, None),
        ("a * x", {"a": 0}, 0),
        ("coalesce(x, 0) + y", {"y": 2}, 2),
        ("(x > 1) is true", {}, 0),
        ("x not in (1, 2)", {}, None),
        ("nullif(x, 88)", {"x": 88}, None),
        ("x // 10", {"x": 67}, 6),
        ("coalesce(ln(x), -1)", {"x": 0}, -1),
        ("sqrt(x) > 1", {"x": -1}, None),
        ("y / x", {"x": 0, "y": 1}, None),
        ("x -- in years", {"x": 4}, 4),
    ],
)
def test_a_missing_input_gives_a_missing_result_unless_the_answer_holds(text, given, expected):
    rows = pl.DataFrame([dict.fromkeys(OPERANDS) | given])
    assert evaluated(translated(text), rows) == [expected]


def number(rng, depth):
    if not depth:
        return rng.choice(["x", "y", "a", "b", "2", "-1.5", "0"])
    p, q, c = number(rng, depth - 1), number(rng, depth - 1), condition(rng, depth - 1)
    choices = [f"({p} + {q})", f"({p} - {q})", f"({p} * {q})", f"least({p}, {q})", f"abs({p})"]
    choices += [f"greatest({p}, {q})", f"case when {c} then {p} else {q} end", f"({c})::int"]
    return rng.choice(choices)


def condition(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "(x > 0)", "(y in (1, 3))", "(x between 0 and y)"])
    c, d, sign = (
        condition(rng, depth - 1),
        condition(rng, depth - 1),
        rng.choice(["<", "<=", "=", "!=", ">"]),
    )
    compared = f"(0 + {number(rng, depth - 1)} {sign} 0 + {number(rng, depth - 1)})"
    return rng.choice([f"({c} and {d})", f"({c} or {d})", f"(not {c})", compared])


def test_a_result_is_duckdbs_own_whatever_the_missing_inputs_were():
    rng, measured = random.Random(0), [-2, 0, 1, 3, None]
    cells = list(itertools.product(measured, measured, [0, 1, None], [0, 1, None]))
    rows = pl.DataFrame(cells, list(OPERANDS), orient="row")
    decided = 0
    for text in (rng.choice([number, condition])(rng, 3) for _ in range(60)):
        ours, plain = (evaluated(sql, rows) for sql in (translated(text), text))
        whole = {c: value for c, value in zip(cells, plain, strict=True) if None not in c}
        for given, found in zip(cells, ours, strict=True):
            fills = (
                v
                for c, v in whole.items()
                if all(g in (None, k) for g, k in zip(given, c, strict=True))
            )
            if found is not None or None not in given:
                assert set(fills) == {found}, (text, given)
                decided += None in given
    assert decided > 1000


@pytest.mark.parametrize(
    "text",
    [
        "(select count(*) from read_csv('{secret}'))",
        "age + (select max(weight) from raw.people)",
        "age in (select 1)",
        "exists (from raw.people)",
        "age from '{secret}'",
        "age where true",
        "age union select 1",
        "read_text('{secret}')",
        "getenv('HOME')",
        "main.ln(age)",
        "age.ln()",
        "raw.people.weight",
        "current_setting('home_directory')",
        "query('select 1')",
        "age; copy (select 1) to '{made}'",
        "age; select 1",
        "age) as x from step_0; copy (select 1) to '{made}'; --",
        "age /* */ ; attach '{made}'",
        "age\0; attach '{made}'",
        "sum(age)",
        "avg(age) over ()",
        "random() + age",
        "columns('.*')",
        "*",
        "#1",
        "[age][1]",
        "list_transform([age], lambda x: x)",
        "age + $1",
        "age::varchar",
        "age as sex",
        "{{{{ run_query('select 1') }}}}",
        "age > '{{{{ 7 * 7 }}}}'",
        '"{{% set x = 1 %}}"',
        "age" + " + 1" * 990,
        "(" * 1500 + "age" + ")" * 1500,
        "ln(" * 30 + "age" + ")" * 30,
    ],
    ids=lambda text: text[:30].replace("\0", ""),
)
def test_a_formula_reads_no_file_or_table_and_runs_no_statement(text, tmp_path):
    (secret := tmp_path / "secret.csv").write_text("hidden\n12345\n")
    formula = text.format(secret=secret, made=tmp_path / "made")
    given = {"variables": {"f": {"formula": formula, "kind": "continuous"}}, "add_predictors": "f"}
    with pytest.raises(InputError, match="The formula of f") as caught:
        study_from(given)
    assert "12345" not in str(caught.value)
    assert list(tmp_path.iterdir()) == [secret]


def test_nothing_that_the_user_typed_is_in_the_sql():
    sql = translated("x /* {{ config() }} */ + 1.50 -- '; drop table raw.people")
    words = set(re.findall(r"[a-z_]+|[{};]", sql))
    assert words == {"case", "when", "isfinite", "try", "x", "double", "then", "end"}


@pytest.mark.parametrize(
    "text, place, message",
    [
        ("ln(triglycerides * glucos / 2)", "glucos", "Did you mean 'glucose'"),
        ("sqr(age)", "sqr", "Did you mean 'sqrt'"),
        ("1 + log(age)", "log", "Write ln or log10"),
        ("age + ln(age, 2)", "ln", "does not take these arguments"),
        ("age > 1 and bmi", "bmi", "bmi is not yes or no"),
        ("is_female = 2", "2", r"never has this value. Its values are 0 \('Male'\), 1"),
        ("region = 'Soul'", "'Soul'", r"1 \('Seoul'\)"),
        ("bmi = null", "null", "Write `is null`"),
        ("/* 나이 */ age + stroke_diagnosed", "stroke", "only feeds a derived variable"),
        ("/* 나이 */ age + then", "then", "syntax error"),
        ("age + g", "g", r"depends on itself \((f uses g uses f|g uses f uses g)\)"),
    ],
)
def test_an_error_names_the_variable_and_marks_the_place(text, place, message):
    variables = {n: {"formula": f, "kind": "continuous"} for n, f in (("f", text), ("g", "f + 1"))}
    with pytest.raises(InputError, match=message) as caught:
        study_from({"variables": variables, "add_predictors": "f"})
    first, _, shown, mark = str(caught.value).splitlines()
    assert first.startswith(f"The formula of f, at character {text.rindex(place) + 1}:")
    assert shown[mark.index("^") :].startswith(place)


def test_formulas_build_on_each_other_in_any_order_and_within_their_limits():
    variables = {
        "is_tall": {"formula": "Metres >= 1.7 and region != 'seoul'", "kind": "binary"},
        "metres": {"formula": "height / 100", "kind": "continuous", "maximum": 1.9},
    }
    given = {"variables": variables, "predictors": "is_tall"}
    rows = draw_year(2020, 0.02, 1)[1].sort("ID")  # so that one implausible value is under 1%
    rest = len(rows) - 4
    rows = rows.with_columns(
        HE_ht=pl.Series([175.0, 160, 195, 175, *[170] * rest]),
        region=pl.Series([2.0, 2, 2, 1, *[2] * rest]),
    )
    cohort = cohort_of(study_from(given), {2020: rows})
    assert cohort.values["metres", "is_tall"].head(4).rows() == [
        (1.75, 1),
        (1.6, 0),
        (None, None),
        (1.75, 0),
    ]
    assert (
        cohort.described["missingness"].filter(variable="metres")["reason"].item() == "implausible"
    )


def test_each_requirement_is_a_counted_step_and_its_people_stay_in_the_design():
    require = {"Fasted": "fasting_hours >= 8", "Not obese": "not has_obesity"}
    cohort = cohort_of(study_from({"population": {"require": require}}), {2020: ROWS})
    adults = ROWS.drop_nulls("wt_itvex").filter(pl.col("age") >= 19)
    fasted = adults.filter(pl.col("HE_fst") >= 8)
    flow = cohort.described["flow"]["step_number", "step", "people", "left_out_as_unknown"]
    assert flow[3:6].rows() == [
        (4, "in_scope", len(adults), None),
        (5, "Fasted", len(fasted), adults["HE_fst"].null_count()),
        (6, "Not obese", (fasted["HE_BMI"] < 25).sum(), fasted["HE_BMI"].null_count()),
    ]
    unrestricted = cohort_of(study(), {2020: ROWS})
    assert cohort.design["psu", "weight", "copies"].equals(
        unrestricted.design["psu", "weight", "copies"]
    )
    assert {"not met: Fasted", "unknown: Fasted"} < set(cohort.design["exclusion_reason"])


def test_a_requirement_that_nobody_can_meet_names_what_the_files_lack():
    energy = {"column": "N_EN", "kind": "continuous", "minimum": 0, "maximum": 9000}
    given = {"variables": {"energy": energy}, "population": {"require": {"Ate": "energy > 0"}}}
    with pytest.raises(InputError, match=r"after the step 'Ate'.* no column for .*energy"):
        cohort_of(study_from(given), {2020: ROWS}).require_enough_cases()


PHQ = {"column": "mh_PHQ_S", "kind": "continuous", "minimum": 0, "maximum": 27}


@pytest.mark.parametrize(
    "outcome, predictors, refused",
    [
        ({"name": "ckd", "formula": "egfr < 60"}, "bmi, creatinine, age", "creatinine, age"),
        ("has_metabolic_syndrome", "egfr, tyg, has_hypertension, bmi", "tyg, has_hypertension"),
        ("has_depression", "total, phq9_3, stress", "total, phq9_3"),
        ({"name": "low", "formula": "total >= 10"}, "phq9_3, stress", "phq9_3"),
        ({"name": "old", "formula": "age >= 65"}, "egfr, bmi", "egfr"),
    ],
)
def test_whatever_feeds_the_outcome_is_refused_as_a_predictor(outcome, predictors, refused):
    given = {"outcome": outcome, "predictors": predictors, "variables": {"total": PHQ}}
    with pytest.raises(InputError, match=rf"drop_predictors: \[{refused}\]$"):
        study_from(given)
    assert study_from(given | {"allow_overlap": refused}).candidates == predictors.split(", ")


def test_a_regression_may_adjust_for_age_and_sex_but_not_for_other_ingredients():
    given = {"outcome": "has_kidney_disease", "models": []}
    study_from(given | {"exposure": {"variable": "tyg", "adjust": ["age", "is_female"]}})
    with pytest.raises(InputError, match=r"allow_overlap: \[creatinine\]"):
        study_from(given | {"exposure": {"variable": "tyg", "adjust": ["age", "creatinine"]}})


def test_scoring_takes_a_formula_by_raw_columns_by_its_inputs_or_as_it_is():
    model = SimpleNamespace(variables=["has_kidney_disease"], training_range={})
    stored = Stored(
        "", study("predictors=has_kidney_disease"), False, None, False, "", "", model, None
    )
    raw = {"HE_crea": [2, 0.7, None], "sex": [1, 2, 2], "age": [60, 60, 60], "year": [2020] * 3}
    plain = {"creatinine": [2, 0.7, None], "is_female": [0, 1, 1], "age": [60, 60, 60]}
    for given in (raw, plain, {"egfr": [35, 95, None]}, {"has_kidney_disease": [1, 0, None]}):
        rows = pl.DataFrame(given, dict.fromkeys(given, pl.Float64))
        found = recoded(Table("people", rows), stored, None)
        assert np.array_equal(found.values[:, 0], [1, 0, np.nan], equal_nan=True), given
        assert not found.is_absent.any()


def test_a_tables_model_takes_a_formulas_value_where_it_is_given():
    own = {name: {"column": name, "kind": "continuous"} for name in ("w", "h")}
    own["ratio"] = {"formula": "w / h", "kind": "continuous"}
    settings = Study(name="t", variables=own, predictors=["ratio"])
    model = SimpleNamespace(variables=["ratio"], training_range={})
    stored = Stored("", settings, False, None, True, "", "", model, None)
    for given, expected in (({"w": [1.0], "h": [2.0]}, 0.5), ({"w": [1.0], "Ratio": [0.9]}, 0.9)):
        assert recoded(Table("people", pl.DataFrame(given)), stored, None).values.item() == expected
