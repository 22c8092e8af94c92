"""NHANES through the same models: its files, weights and rules. All files are synthetic."""

import polars as pl
import pytest

from flows.cli import main
from flows.commands.column import describe
from flows.commands.files import addresses
from flows.ingest.table import IncompleteError
from flows.pipeline.cohort import Cohort
from flows.pipeline.inputs import Inputs
from flows.study.catalogue import offered
from flows.study.loading import load_study
from flows.surveys import surveys
from flows.synthetic.files import write_years
from flows.workspace import Workspace
from ml.errors import InputError
from tests.support import ROOT, store_in, study
from tests.us_files import write_cycle, write_xpt

SMOKER, DRINKER = {"SMQ020": 1, "SMQ040": 2, "SMD650": 7}, {"ALQ110": None, "ALQ130": 5}
TOLD = {"BPQ020": 1, "BPQ040A": 1}
CASES = [
    ({}, "is_current_smoker", 0),
    ({}, "cigarettes_per_day", 0),
    (SMOKER, "cigarettes_per_day", 7),
    (SMOKER | {"SMD650": 999}, "cigarettes_per_day", None),
    (SMOKER | {"SMQ040": 3, "SMD650": None}, "smoking_status", 1),
    ({"SMQ020": 9}, "is_former_smoker", None),
    ({}, "drinks_per_occasion", 0),
    (DRINKER | {"ALQ120Q": 0}, "drinking_frequency", 1),
    (DRINKER | {"ALQ120Q": 11, "ALQ120U": 3}, "drinking_frequency", 2),
    (DRINKER | {"ALQ120Q": 1, "ALQ120U": 2}, "drinking_frequency", 3),
    (DRINKER | {"ALQ120Q": 1, "ALQ120U": 1}, "drinking_frequency", 4),
    (DRINKER | {"ALQ120Q": 3, "ALQ120U": 1}, "drinking_frequency", 5),
    (DRINKER | {"ALQ120Q": 4, "ALQ120U": 1}, "drinking_frequency", 6),
    (DRINKER | {"ALQ120Q": 4, "ALQ120U": 1}, "drinks_per_occasion", 3),
    (DRINKER | {"ALQ120Q": 999}, "drinking_frequency", None),
    ({"BPXSY1": 126, "BPXSY2": None, "BPXSY4": 123}, "systolic_pressure", 123),
    ({"BPXDI1": 0}, "diastolic_pressure", 70),
    ({}, "has_hypertension", 0),
    ({"BPXSY1": 180}, "has_hypertension", 1),
    (TOLD | {"BPQ050A": 1}, "has_hypertension", 1),
    (TOLD | {"BPQ050A": 9}, "is_on_pressure_medicine", None),
    (TOLD | {"BPQ040A": 2}, "is_on_pressure_medicine", 0),
    ({"BPQ060": 2, "BPQ080": None}, "is_on_lipid_medicine", 0),
    ({"BPQ090D": 1, "BPQ100D": 9}, "is_on_lipid_medicine", None),
    ({"BPQ090D": 1, "BPQ100D": 1}, "has_high_cholesterol", 1),
    ({"LBXGLU": 126}, "has_diabetes", 1),
    ({"LBXGLU": 126, "PHAFSTHR": 7}, "has_diabetes", None),
    ({"DIQ010": 3}, "has_diabetes_diagnosis", 0),
    ({"DIQ010": 1, "DIQ070": 1}, "is_on_diabetes_medicine", 1),
    ({"RIAGENDR": 2, "LBXHGB": 11.5}, "has_anemia", 1),
    ({"RIAGENDR": 2, "LBXHGB": 11.5, "RIDEXPRG": 1}, "has_anemia", 0),
    ({}, "has_hepatitis_b", 0),
    ({"LBXHBC": 1}, "has_hepatitis_b", None),
    ({"DMDMARTL": 6}, "is_ever_married", None),
    ({"BMXBMI": 86}, "bmi", 86),
]
RULED = ",".join(dict.fromkeys(name for _, name, _ in CASES))


def read(folder, *overrides):
    return Inputs.read(
        Workspace.at(folder / ".workspace"), study(*overrides, name="nhanes"), folder
    )


@pytest.fixture(scope="module")
def cycles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cycles")
    rows = write_cycle(folder, "E", changes=[changes for changes, _, _ in CASES])
    later = write_cycle(folder, "J", changes=[{}, {"ALQ110": 1, "ALQ121": 4}, {"MCQ160F": 9}])
    return folder, pl.concat([rows, later])


def test_the_rules_and_the_design(cycles):
    folder, rows = cycles
    inputs = read(folder, f"predictors={RULED}", "weight=WTMEC2YR")
    cohort = Cohort.in_memory(inputs.study, inputs.contents)
    for i, (changes, name, expected) in enumerate(CASES):
        assert cohort.values[name][i] == expected, (name, changes)
    assert cohort.values["drinking_frequency"][120:122].to_list() == [1, 5]
    design = cohort.design
    assert design["weight"].fill_null(0).to_list() == pytest.approx(rows["WTMEC2YR"] / 2)
    assert design["exclusion_reason"][[119, 122]].to_list() == ["no_weight", "unknown_outcome"]
    assert (len(cohort.strata), len(set(cohort.strata))) == (60, 30)
    assert set(cohort.domains["year"]) == {"2007-2008", "2017-2018"}
    assert "Non-Hispanic Black" in cohort.domains["ethnicity"]


@pytest.mark.parametrize(
    "predictors, weight",
    [("age,is_current_smoker", "wtint2yr"), ("bmi", "wtmec2yr"), ("bmi,has_diabetes", "wtsaf2yr")],
)
def test_the_weight_is_that_of_the_smallest_sample(predictors, weight, cycles):
    (batch,) = read(cycles[0], f"predictors={predictors}", "years=2018").batches
    expected = cycles[1].tail(120)[weight.upper()]
    assert batch.design["weight"].fill_null(0).to_list() == pytest.approx(expected)


def test_a_cycle_that_lacks_one_input_lacks_the_variable(tmp_path):
    write_cycle(tmp_path, "I", changes=[{"BPQ100D": 1}])
    write_cycle(tmp_path, "J", changes=[{"LBXTC": 300}])
    (tmp_path / "BPQ_J.xpt").unlink()
    settings = study("predictors=age,has_high_cholesterol", name="nhanes")
    inputs = Inputs.of_years(store_in(tmp_path, "nhanes"), settings, tmp_path, must_be_whole=False)
    cohort = Cohort.in_memory(settings, inputs.contents)
    assert cohort.values["has_high_cholesterol"][120] == 1
    assert cohort.is_absent["age", "has_high_cholesterol"][119:121].rows() == [(0, 0), (0, 1)]


def test_a_column_of_ones_own_takes_the_weight_of_its_file(tmp_path):
    rows = write_cycle(tmp_path, "J")
    write_xpt(rows.select("SEQN", "WTSAF2YR", LBXAPB=90.0), tmp_path / "APOB_J.xpt")
    write_xpt(rows.select("SEQN", WTSB2YR=9.0, LBXNFOA=2.0), tmp_path / "PFAS_J.XPT")

    def weight_for(column):
        own = f"variables.v={{column: {column}, kind: continuous, minimum: 0, maximum: 500}}"
        return read(tmp_path, own, "predictors=v").weight.column

    assert (weight_for("LBXRDW"), weight_for("LBXAPB")) == ("wtmec2yr", "wtsaf2yr")
    with pytest.raises(InputError, match=r"goes with lbxnfoa.* `weight: wtsb2yr`"):
        weight_for("LBXNFOA")
    assert "File: APOB_J.xpt" in describe(store_in(tmp_path, "nhanes"), "lbxapb")


def test_a_forgotten_or_damaged_component_is_named_and_an_unknown_cycle_is_left_out(tmp_path):
    write_cycle(tmp_path, "J")
    (tmp_path / "DEMO_L.xpt").write_bytes((tmp_path / "DEMO_J.xpt").read_bytes())
    (tmp_path / "BMX_J.xpt").unlink()
    (tmp_path / "CBC_J.xpt").write_text("<html>Page not found</html>")
    assert any("DEMO_L.xpt" in note for note in read(tmp_path, "predictors=age").notes)
    with pytest.raises(IncompleteError, match=r"Public/2017/DataFiles/BMX_J\.xpt$"):
        read(tmp_path, "predictors=bmi")
    with pytest.raises(IncompleteError, match=r"CBC_J\.xpt"):
        read(tmp_path, "predictors=hemoglobin")
    (tmp_path / "DEMO_J.xpt").rename(tmp_path / "DEMO_I.xpt")
    with pytest.raises(InputError, match="named for 2015"):
        read(tmp_path, "predictors=age")


def test_two_surveys_share_a_folder_and_a_workspace(tmp_path):
    write_cycle(tmp_path, "H")
    workspace = Workspace.at(tmp_path / ".workspace")
    with pytest.raises(InputError, match=r"no KNHANES files\. It has NHANES files"):
        Inputs.read(workspace, study(), tmp_path)
    write_years(tmp_path, [2013], 0.02, "csv")
    korean, american = Inputs.read(workspace, study(), tmp_path), read(tmp_path, "predictors=age")
    assert [len(inputs.batches[0].design) for inputs in (korean, american)] == [160, 120]


def test_the_listed_files_are_those_that_a_study_reads(capsys):
    listed = addresses(study("predictors=bmi", "years=2007-2008", "baselines=[]", name="nhanes"))
    assert listed == [
        f"https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2007/DataFiles/{name}_E.xpt"
        for name in ("BMX", "DEMO", "MCQ")
    ]
    assert main(["files"]) == 1
    assert "no public address" in capsys.readouterr().err


@pytest.mark.parametrize(
    "override, message",
    [
        ("outcome=cvd", "has_stroke' has no counterpart in NHANES.*cvd_ever"),
        ("add_predictors=monthly_income", "no counterpart"),
        ("outcome=has_obesity", "cut-offs are Korea's"),
        ("add_predictors=has_metabolic_syndrome", "cut-offs are Korea's"),
        ("add_predictors=failure", "failure cannot predict cvd_ever"),
    ],
)
def test_what_means_something_else_there_is_refused(override, message):
    own = "variables.failure={column: MCQ160B, kind: binary, codes: {1: 1, 2: 0}}"
    with pytest.raises(InputError, match=message):
        study(own, override, name="nhanes")


def test_one_surveys_names_stay_free_in_the_other():
    own = "variables.uric_acid={column: HE_Uacid, kind: continuous, minimum: 0, maximum: 20}"
    assert "uric_acid" in study(own, "add_predictors=uric_acid").candidates


def test_the_bundled_studies_load_and_every_variable_is_documented():
    for name in ("nhanes_extended", "nhanes_shared", str(ROOT / "docs/examples/obesity.yml")):
        assert load_study(name).survey == "nhanes"
    docs, survey = (ROOT / "docs/nhanes.md").read_text(), surveys()["nhanes"]
    inputs = {row["input_variable"] for row in survey.seed("derivations")} - {"glucose"}
    names = {name for name in offered(survey) - inputs if not name[-1].isdigit()}
    assert {name for name in names if f"`{name}`" not in docs} == set()
