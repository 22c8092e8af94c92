"""The library's definitions and the seeds, against values worked out from their sources."""

import re

import polars as pl
import pytest

from flows.project import model_files, seed
from flows.study.codebook import Codebook
from flows.study.definitions import parse_years
from flows.synthetic.cohorts import cohort_of
from flows.synthetic.files import draw_year
from tests.support import ROOT, study, study_from

NAMES = [row["variable"] for row in seed("library")]
ALL = study(f"predictors={','.join(NAMES)}")
HEALTHY = {"sex": 1, "age": 50, "HE_crea": 1, "HE_fst": 12, "HE_TG": 100, "HE_glu": 90, "HE_wc": 80}
HEALTHY |= {"HE_HDL_st2": 55, "HE_sbp": 120, "HE_dbp": 70, "HE_BMI": 22, "DI1_dg": 0, "DI1_2": 8}
HEALTHY |= {"DE1_dg": 0, "DE1_31": 8, "DE1_32": 8} | {f"BP_PHQ_{k}": 1 for k in range(1, 10)}
TWO_CRITERIA = {"HE_TG": 150, "HE_sbp": 130}
CASES = [
    # The CKD-EPI 2021 equation, worked out for each sex on either side of its knot.
    ({}, "egfr", 142 * (1 / 0.9) ** -1.2 * 0.9938**50),
    ({"HE_crea": 0.6}, "egfr", 142 * (0.6 / 0.9) ** -0.302 * 0.9938**50),
    ({"sex": 2, "HE_crea": 0.5}, "egfr", 143.704 * (0.5 / 0.7) ** -0.241 * 0.9938**50),
    ({"sex": 2, "age": 70}, "egfr", 143.704 * (1 / 0.7) ** -1.2 * 0.9938**70),
    ({"HE_crea": None}, "egfr", None),
    ({"HE_crea": 1.42}, "has_kidney_disease", 0),
    ({"HE_crea": 1.43}, "has_kidney_disease", 1),
    ({}, "tyg", 8.411833),
    ({"HE_fst": 7}, "tyg", None),
    (TWO_CRITERIA, "has_metabolic_syndrome", 0),
    (TWO_CRITERIA | {"HE_wc": 90}, "has_metabolic_syndrome", 1),
    (TWO_CRITERIA | {"HE_wc": 85}, "has_metabolic_syndrome", 0),
    (TWO_CRITERIA | {"HE_wc": 85, "sex": 2}, "has_metabolic_syndrome", 1),
    (TWO_CRITERIA | {"HE_HDL_st2": 49, "sex": 2}, "has_metabolic_syndrome", 1),
    (TWO_CRITERIA | {"HE_HDL_st2": 40}, "has_metabolic_syndrome", 0),
    (TWO_CRITERIA | {"DE1_dg": 1, "DE1_32": 1}, "has_metabolic_syndrome", 1),
    ({"HE_glu": 100, "HE_wc": 95, "DI1_dg": 1, "DI1_2": 1}, "has_metabolic_syndrome", 1),
    (TWO_CRITERIA | {"HE_wc": None}, "has_metabolic_syndrome", None),
    (TWO_CRITERIA | {"HE_wc": None, "HE_glu": 100}, "has_metabolic_syndrome", 1),
    ({"HE_wc": None}, "has_metabolic_syndrome", 0),
    (TWO_CRITERIA | {"HE_wc": 90, "HE_fst": 3}, "has_metabolic_syndrome", None),
    ({"HE_BMI": 25}, "has_obesity", 1),
    ({"HE_BMI": 24.9}, "bmi_class", 3),
    ({"HE_BMI": 35}, "bmi_class", 6),
    ({"HE_BMI": None}, "bmi_class", None),
    ({}, "has_depression", 0),
    ({"BP_PHQ_9": 2}, "has_depression", 1),
    ({"BP_PHQ_4": 9}, "phq9_score", None),
    ({"BS3_1": 3}, "smoking_status", 1),
    ({"BS3_1": 2}, "smoking_status", 2),
    ({"town_t": 2}, "is_rural", 1),
]


def test_definitions():
    given = pl.DataFrame([HEALTHY | changes for changes, _, _ in CASES], infer_schema_length=None)
    rows = draw_year(2020, 0.05, 1)[1].sort("ID").head(len(CASES)).with_columns(given.cast(float))
    values = cohort_of(ALL, {2020: rows}).values
    for i, (changes, name, expected) in enumerate(CASES):
        assert values[name][i] == pytest.approx(expected), (name, changes)


def test_a_region_is_the_same_place_before_and_after_sejong():
    years = {
        year: draw_year(year, 0.01, 1)[1].head(1).with_columns(region=8.0) for year in (2015, 2016)
    }
    cohort = cohort_of(study("predictors=region"), years)
    labels = dict(
        cohort.described["levels"].filter(variable="region")["value", "label"].iter_rows()
    )
    assert [labels[value] for value in cohort.values["region"]] == ["Gyeonggi", "Sejong"]


def test_the_stated_years_are_those_of_the_codebook_and_of_the_docs():
    lineage = (
        Codebook.of(ALL).models["int_lineage"].filter("is_required", pl.col("survey_year") <= 2024)
    )
    collected = lineage.group_by("variable", "survey_year").agg(
        pl.col("raw_column").is_not_null().all()
    )
    docs = (ROOT / "docs/library.md").read_text()
    for row in seed("library"):
        years = collected.filter("raw_column", variable=row["variable"])["survey_year"]
        assert sorted(years) == parse_years(row["years"]), row["variable"]
        assert row["citation"] in docs
        assert f"`{re.sub(r'_[2-8]$', '_1', row['variable'])}`" in docs


def test_the_listed_inputs_are_those_that_the_rules_name():
    rules = [path.read_text() for path in model_files().values() if path.parent.name == "rules"]
    code = re.sub(r"--.*", "", "\n".join(rules))
    named = {word.removesuffix("_reason") for word in re.findall(r"\w+", code)}
    listed = {row[key] for row in seed("derivations") for key in ("variable", "input_variable")}
    assert named & {row["variable"] for row in seed("variables")} == listed


@pytest.mark.parametrize("name", ["egfr", "eGFR"])
def test_a_study_may_define_a_name_of_the_library_itself(name):
    own = {name: {"formula": "2 * age", "kind": "continuous"}}
    settings = study_from({"variables": own, "predictors": [name, "has_kidney_disease"]})
    values = cohort_of(settings, {2020: draw_year(2020, 0.02, 1)[1]}).values
    assert values["has_kidney_disease"].to_list() == (values["age"] < 30).to_list()
