"""A new classifier is one entry. The run also has categories, gaps and a forced variable."""

import docx
import numpy as np
import openpyxl
import polars as pl
import pytest
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

from flows.cli import main
from flows.prepared.source import TableSource
from flows.project import source_tables
from flows.workspace import Workspace
from ml.models import CLASSIFIERS, Entry
from tests.support import NO_REPEATS, QUICK, query, run_study, study

LABEL = "Naive Bayes"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home, rng, count = tmp_path_factory.mktemp("fifth"), np.random.default_rng(0), 2500
    job = rng.choice(["clerk", "cook", "miner", "nurse"], count, p=[0.4, 0.2, 0.2, 0.2])
    age, is_untested = rng.integers(65, 90, count), rng.random(count) < 0.2
    margin = 0.08 * (age - 77) + 1.6 * (job == "miner") + 1.5 * is_untested - 2
    rows = {
        "id": np.arange(count),
        "age": age,
        "is_female": rng.integers(2, size=count),
        "job": job,
        "crp": np.where(is_untested, np.nan, rng.lognormal(size=count).round(2)),
        "weight": rng.normal(70, 10, count).round(1),
        "ill": rng.random(count) < expit(margin),
    }
    pl.DataFrame(rows).fill_nan(None).write_csv(home / "people.csv")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(CLASSIFIERS, "bayes", Entry(LABEL, GaussianNB(), [{"var_smoothing": 0.1}]))
        settings = study(*QUICK, *NO_REPEATS, "variants=selected_balanced,plain")
        settings.selection.always = ["Weight"]
        run_study(Workspace.at(home), settings, TableSource(home / "people.csv", "ill"))
        yield home


def scored(home, rows, *options):
    rows.write_csv(home / "new.csv")
    arguments = [home / "new.csv", "--out", home / "out.csv", "--workspace", home, *options]
    assert main(["score", *map(str, arguments)]) == 0
    return pl.read_csv(home / "out.csv")


def test_it_is_in_every_table_that_has_models(home):
    names = [
        t["name"] for t in source_tables("results") if "model" in {c["name"] for c in t["columns"]}
    ]
    tables = {name: query(home, f"from results.{name}") for name in names}
    with_classifiers = {name for name, rows in tables.items() if "lightgbm" in rows["model"]}
    assert len(with_classifiers) == 10
    assert with_classifiers == {name for name, rows in tables.items() if "bayes" in rows["model"]}
    assert "bayes" in query(home, "from report.table_2")["model"]
    for name in ("table_3", "table_4"):
        assert query(home, f"select bayes from report.{name} where variable = 'age'").item() > 0
    average, mean = query(
        home,
        "select average_selected_balanced, (mlp + svm + random_forest + lightgbm + bayes) / 5 "
        "from report.table_3",
    ).row(0)
    assert average == pytest.approx(mean)


def test_it_is_wherever_the_report_shows_lightgbm(home):
    pack = home / "reports/cvd/manuscript"
    texts = {
        path.stem: path.read_text()
        for path in pack.glob("figures/*.svg")
        if "beeswarm" not in path.stem
    }
    texts |= {s.title: str(list(s.values)) for s in openpyxl.load_workbook(pack / "tables.xlsx")}
    texts["methods"] = " ".join(p.text for p in docx.Document(pack / "methods.docx").paragraphs)
    showing = {name for name, text in texts.items() if "LightGBM" in text}
    assert len(showing) >= 7
    assert showing == {name for name, text in texts.items() if LABEL in text}


@pytest.mark.parametrize("model", ["bayes", "recommended"])
def test_scoring_gives_the_warehouses_probabilities(home, model):
    options = ["--model", model, "--variant", "plain"] * (model == "bayes")
    found = scored(home, pl.read_csv(home / "people.csv"), *options)
    stored = query(
        home,
        "select source_id::bigint as id, probability from results.predictions join cohort.people "
        f"using (participant_id) where model = '{model}' and variant = 'plain'",
    ).join(found, "id")
    assert len(stored) > 400
    assert stored["probability"].to_list() == pytest.approx(stored["probability_right"], abs=1e-6)
    assert "job" in found["factor_1"]


def test_categories_are_one_variable_from_selection_to_the_report(home):
    kept = query(home, "select variable from results.selection where is_kept")["variable"]
    assert set(kept) == {"age", "job", "crp", "weight_"}
    levels = query(home, "select level_label, p_value from report.table_1 where variable = 'job'")
    assert set(levels["level_label"]) == {"clerk", "cook", "miner", "nurse"}
    assert levels["p_value"].unique().item() < 1e-6
    table = openpyxl.load_workbook(home / "reports/cvd/manuscript/tables.xlsx")["Table 4"]
    ratios = {row[0].strip(): row[1] for row in table.values if row[0]}
    assert ratios["clerk"] == "1 (reference)"
    assert 3 < float(ratios["miner"].split()[0]) < 7


def test_a_blank_is_information_and_an_absent_column_is_not(home):
    person = pl.DataFrame({"age": [77], "job": "clerk", "is_female": 1, "weight_": 70})
    absent = scored(home, person)
    blank, usual = scored(
        home, person.join(pl.DataFrame({"crp": [None, 1.0]}), how="cross")
    ).to_dicts()
    assert absent["imputed"].item() == blank["imputed"] == "crp"
    assert absent["probability"].item() == pytest.approx(usual["probability"], abs=0.01)
    assert blank["probability"] > 2 * usual["probability"]
    assert scored(home, person.with_columns(age=25))["outside_training_range"].item() == "age"
