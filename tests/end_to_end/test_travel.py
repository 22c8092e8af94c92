"""A model of synthetic NHANES meets a new cycle, another survey, a table and a colleague."""

import inspect
import io
import json
import re
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import knhanes
from flows.cli import main
from flows.pipeline import refresh
from flows.synthetic.files import write_years
from flows.workspace import Workspace
from tests.support import ENVIRONMENT, ROOT, TINY, in_flow, query, study
from tests.us_files import people, write_cycle

pytestmark = pytest.mark.usefixtures("undrawn")

PREDICTORS = "age,is_female,bmi,body_weight,height,has_diabetes_diagnosis,race,red_cell_width"
SETTINGS = [*TINY, f"predictors={PREDICTORS}", "variants=plain", "baselines=age_sex", "workers=1"]
UNCHANGED = """
import gc, logging, os, sys, warnings
def state():
    return dict(os.environ), gc.get_threshold(), list(warnings.filters), logging.root.handlers[:]
before = state()
import knhanes
assert state() == before and "numpy" not in sys.modules
import flows.scoring.command
assert gc.get_threshold() == before[1] and "DO_NOT_TRACK" not in os.environ
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """After a run from Python on one cycle, and a refresh on the next."""
    home = tmp_path_factory.mktemp("travel")
    write_cycle(home / "data", "I", 700)
    settings = dict(setting.split("=") for setting in SETTINGS)
    first = knhanes.run(home / "data", study="nhanes", workspace=home / "workspace", **settings)
    write_cycle(home / "data", "J", 700)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refresh, "SETTLING_SECONDS", 0)
        later = study(*SETTINGS, name="nhanes"), home / "data"
        (home / "data/BMX_J.xpt").rename(home / "BMX_J.xpt")
        assert refresh.refresh(Workspace.at(home / "workspace"), *later) is None
        (home / "BMX_J.xpt").rename(home / "data/BMX_J.xpt")
        assert in_flow(refresh.refresh, Workspace.at(home / "workspace"), *later)
    assert first["runs"]["years"].tolist() == ["2015-2016"]
    return home


def command(home, *arguments):
    return main([*map(str, arguments), "--workspace", str(home / "workspace"), "--study", "nhanes"])


def sql(home, text):
    return query(home / "workspace", text, "nhanes")


@pytest.fixture(scope="module")
def model_file(home):
    assert command(home, "export", "model", "--out", home / "model.zip") == 0
    return home / "model.zip"


def scores(model_file, path):
    out = path.with_name("scores.csv")
    status = main(["score", str(path), "--out", str(out), "--model-file", str(model_file)])
    return pl.read_csv(out, infer_schema=False) if status == 0 else None


def test_a_new_cycle_validates_the_frozen_model_and_retrains(home):
    first, second = sql(home, "from results.runs order by run_number").to_dicts()
    assert (second["years"], second["eligible"]) == ("2015-2018", 1380)
    (found,) = sql(home, "from results.external_validations where survey = 'nhanes'").to_dicts()
    assert (found["model_run_id"], found["people"]) == (first["run_id"], 690)
    page = (home / "workspace/reports/nhanes/index.html").read_text()
    assert "trained on synthetic NHANES 2015-2016, was applied unchanged to 690" in page
    assert "US 2000 standard" in page


def test_another_survey_validates_it_and_what_that_lacks_is_named(home, capsys):
    write_years(home / "korea", [2020], 0.2, "csv")
    assert command(home, "validate", "--data", home / "korea") == 0
    assert "lack race and red_cell_width" in " ".join(capsys.readouterr().out.split())
    korean = "from results.external_validations where survey = 'knhanes'"
    own = f"semi join ({korean}) using (validation_id)"
    rows = sql(home, f"from results.external_predictions {own}")
    auc = sql(home, f"from results.external_metrics {own}").filter(
        model="recommended", metric="auc"
    )
    expected = roc_auc_score(rows["outcome"], rows["score"], sample_weight=rows["weight"])
    assert auc["ci_low"].item() < auc["estimate"].item() == pytest.approx(expected)
    page = (home / "workspace/reports/nhanes/index.html").read_text()
    assert f"Its AUC was {expected:.3f}" in page
    assert "What recalibration would give" in page
    assert (
        refresh.refresh(Workspace.at(home / "workspace"), study(name="nhanes"), home / "data")
        is None
    )


def test_training_people_cannot_validate_it_but_a_table_of_others_can(home, tmp_path, capsys):
    assert command(home, "validate", "--data", home / "data") == 1
    assert "trained on" in capsys.readouterr().err
    own = sql(home, f"select outcome as y, {PREDICTORS} from cohort.participants order by bmi")
    own.write_csv(path := tmp_path / "clinic.csv")
    assert command(home, "validate", "--table", path, "--outcome", "y") == 1
    assert "going by their IDs or values" in capsys.readouterr().err
    others = people("F", 400).with_columns(y=2 - pl.col("MCQ160E"))
    others.write_csv(path)
    design = ["--weight", "WTMEC2YR", "--stratum", "SDMVSTRA", "--psu", "SDMVPSU"]
    assert command(home, "validate", "--table", path, "--outcome", "y", *design) == 0
    found = sql(
        home,
        "from results.external_metrics join results.external_validations using (validation_id) "
        "where source = 'clinic.csv' and metric = 'prevalence'",
    )
    assert found["estimate"][0] == pytest.approx(
        np.average(others["y"], weights=others["WTMEC2YR"])
    )


def test_the_file_holds_nobody_and_gives_the_warehouses_probabilities(home, model_file, tmp_path):
    rows = sql(
        home,
        "from cohort.participants join results.predictions using (participant_id) "
        "semi join report.latest_run using (run_id) where model = 'recommended'",
    )
    rows.write_parquet(tmp_path / "people.parquet")
    found = scores(model_file, tmp_path / "people.parquet")
    assert found["probability"].cast(float).to_list() == pytest.approx(
        rows["probability"], abs=1e-6
    )
    assert "input_probability" in found.columns
    with zipfile.ZipFile(model_file) as archive:
        card, text = (archive.read(name).decode() for name in ("model_card.txt", "model.json"))
    assert all(part in card for part in ("SYNTHETIC", "AUC: 0.", "2 = Other Hispanic"))
    stored = np.vstack([m["reference"]["rows"] for m in json.loads(text)["model"]["members"]])
    training = sql(home, f"select {PREDICTORS} from cohort.participants where split = 'train'")
    prepared = knhanes.load_model(model_file)._stored.model.preparation.transform(
        training.to_numpy()
    )
    assert np.abs(prepared[:, None] - stored).max(axis=2).min() > 1e-3
    assert not any(repr(bmi) in text for bmi in training["bmi"].sort().head(9))


def test_a_file_is_never_lost_or_taken_for_a_model(home, model_file, tmp_path, capsys):
    (mine := tmp_path / "mine.csv").write_text("age\n50\n")
    assert command(home, "export", "model", "--out", mine) == 1
    assert command(home, "score", "--template", "--out", mine) == 1
    (tmp_path / "cut.zip").write_bytes(model_file.read_bytes()[:-200])
    assert scores(tmp_path / "cut.zip", mine) is None
    assert "is damaged" in capsys.readouterr().err
    assert mine.read_text() == "age\n50\n"


def test_a_clinic_types_words_and_keeps_its_columns(model_file, tmp_path, capsys):
    (typed := tmp_path / "typed.csv").write_text(
        "Chart,Age (years),Sex,Height,Weight,Diagnosed diabetes,Race,Note,Room\n"
        "007,71,M,170 cm,86.7,Yes,non-hispanic black,=call,1.10\n"
        "008,45,여,160,,no,unknown,,2\n"
    )
    (plain := tmp_path / "plain.csv").write_text(
        "age,is_female,height,body_weight,bmi,has_diabetes_diagnosis,race\n"
        "71,0,170,86.7,30,1,4\n45,1,160,,,0,\n"
    )
    found = scores(model_file, typed)
    assert len(re.findall("has no column", capsys.readouterr().err)) == 1
    assert found["probability"].equals(scores(model_file, plain)["probability"])
    assert found["Chart", "Note", "Room"].row(0) == ("007", "'=call", "1.10")
    assert found["imputed"].to_list() == [
        "red_cell_width",
        "bmi; body_weight; race; red_cell_width",
    ]
    assert {found[f"factor_{k}"][1] for k in (1, 2, 3)}.isdisjoint(found["imputed"][1].split("; "))
    for text, right in (("sex\n0", "1 = male, 2 = female"), ("race\n9", "3 = Non-Hispanic White")):
        typed.write_text(text)
        assert scores(model_file, typed) is None
        assert right in capsys.readouterr().err


def test_a_filled_in_template_is_scored(home, model_file, tmp_path):
    path = tmp_path / "form.xlsx"
    assert command(home, "score", "--template", "--out", path) == 0
    book = openpyxl.load_workbook(path)
    book["People"].append(["A1", 60, "F", None, 70, 165, "no", 3, 13.1])
    book.save(path)
    assert scores(model_file, path)["id", "imputed"].row(0) == ("A1", None)


def test_the_notebook_example(home, monkeypatch):
    import matplotlib

    matplotlib.use("agg")
    result, names = knhanes.Result(home / "workspace/nhanes.duckdb"), {}
    monkeypatch.setattr(knhanes, "run", lambda *_, **__: result)  # the fixture has called it
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)[1]
    exec(code, names)
    explanation, probability = names["explanation"], names["probability"]
    assert explanation.base_values + explanation.values.sum(axis=1) == pytest.approx(probability)
    assert names["factors"]["variable"][0] == "age"
    frame = pl.read_csv(io.StringIO("age,sex\n70,F\n,\n30,F")).to_pandas()
    with pytest.warns(UserWarning, match="has no column for bmi"):
        old, blank, young = result.model().predict_proba(frame)[:, 1]
    assert old > young
    assert np.isnan(blank)


def test_a_notebook_can_ask_for_signatures():
    assert "table" in inspect.signature(knhanes.run).parameters
    assert "frame" in inspect.signature(knhanes.Model.explain).parameters


def test_importing_changes_nothing_and_errors_keep_their_words(tmp_path):
    environment = {key: value for key, value in ENVIRONMENT.items() if key != "DO_NOT_TRACK"}
    subprocess.run([sys.executable, "-c", UNCHANGED], env=environment, check=True)
    with pytest.raises(knhanes.InputError, match=r"^There is no folder"):
        knhanes.run(tmp_path / "nowhere", workspace=tmp_path)
