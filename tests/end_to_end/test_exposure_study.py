"""Studies of an exposure, from files to the manuscript and to R."""

import re
import shutil
import subprocess

import docx
import numpy as np
import polars as pl
import pyreadstat
import pytest
from scipy.special import expit

from flows.cli import main
from flows.export.script import in_r
from flows.prepared.source import TableSource
from flows.study.loading import parse_study
from flows.synthetic.files import draw_year
from flows.workspace import Workspace
from tests.support import ROOT, query, run, run_study, study

EXAMPLES = ROOT / "docs/examples"
needs_r = pytest.mark.skipif(
    not shutil.which("Rscript")
    or subprocess.run(
        ["Rscript", "-e", "library(survey); library(mitools); library(haven)"], capture_output=True
    ).returncode
    != 0,
    reason="R with survey, mitools and haven is not installed",
)
HOSTILE = "{{ 7*7 }} a\"b'c`; 키"


def export(workspace, name, out):
    return main(
        ["export", "cohort", "--workspace", str(workspace), "--study", name, "--out", str(out)]
    )


def in_r_too(folder):
    return subprocess.run(["Rscript", folder / "reproduce.R"], capture_output=True, text=True)


@pytest.fixture(scope="module")
def diet(tmp_path_factory):
    """The documented example, on two years whose nutrition survey is in a side file."""
    folder, rng = tmp_path_factory.mktemp("diet"), np.random.default_rng(0)
    for year in (2018, 2020):
        rows = draw_year(year, 0.25, 1)[1]
        rows.write_csv(folder / f"hn{year % 100}_all.csv")
        energy = rng.lognormal(7.5, 0.5, len(rows))
        carbohydrate = energy / 4 * rng.beta(12, 7, len(rows))
        side = rows.select("ID", N_EN=energy, N_CHO=carbohydrate, wt_tot=1.2 * pl.col("wt_itvex"))
        side.sample(fraction=0.85, seed=0).write_csv(folder / f"hn{year % 100}_ntr.csv")
    return folder / "workspace", run(folder / "workspace", folder, name=EXAMPLES / "diet.yml")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """An outcome by formula, an exposure of categories, and codes that are the table's own."""
    folder, rng, size = tmp_path_factory.mktemp("table"), np.random.default_rng(0), 3000
    city, sex = rng.choice(["서울", "부산", "=제주"], size), rng.integers(1, 3, size)
    height = np.where(rng.random(size) < 0.1, np.nan, rng.normal(165, 8, size).round(1))
    is_ill = rng.random(size) < expit(1.0 * (city == "부산") - 1.5)
    columns = {
        "city": city,
        "sex": 1.0 * sex,
        "h": height,
        "weight": rng.normal(65, 9, size).round(1),
    }
    columns |= {
        "score": 10 * is_ill + rng.uniform(0, 9.9, size).round(1),
        "smokes": rng.choice(["yes", "no"], size),
    }
    columns |= {
        "unused": rng.choice([0, 1, 999.0], size),
        "w": rng.uniform(1, 3, size),
        "p": rng.integers(0, 80, size),
    }
    labels = {"sex": {1: "Male", 2: "Female"}}
    pyreadstat.write_sav(
        pl.DataFrame(columns).to_pandas(), folder / "t.sav", variable_value_labels=labels
    )
    quoted = HOSTILE.replace('"', '""')
    given = {
        "variables": {
            HOSTILE: {"column": "h", "kind": "continuous"},
            "bmi": {
                "formula": f'weight / ("{quoted}" / 100) ^ 2 /* {{% raw %}} */',
                "kind": "continuous",
            },
            "man": {"formula": "sex = 1", "kind": "binary"},
            "urban_smoker": {"formula": "smokes and city in ('서울', '부산')", "kind": "binary"},
        },
        "outcome": {"name": "ill", "formula": "score >= 10"},
        "population": {"require": {HOSTILE: "weight > 50"}},
        "exposure": {
            "variable": "City",
            "reference": "서울",
            "adjust": ["bmi", HOSTILE, "man"],
            "subgroups": "man",
            "describe": "urban_smoker",
        },
        "weight": "w",
        "models": [],
    }
    source = TableSource(folder / "t.sav", psu="p")
    run_study(Workspace.at(folder), parse_study("cvd", given), source)
    return folder, pl.DataFrame(columns)


@pytest.mark.parametrize("name", ["kidney", "depression", "diet"])
def test_the_examples_are_short_and_sound(name):
    assert len((EXAMPLES / f"{name}.yml").read_text().splitlines()) <= 26
    assert study(name=EXAMPLES / f"{name}.yml").exposure.variable


def test_an_exposure_is_a_whole_study_and_its_weight_is_named_everywhere(diet):
    workspace, summary = diet
    report = workspace / "reports/diet"
    page = (report / "index.html").read_text()
    assert "Weight: wt_tot, because" in summary
    assert query(workspace, "select weight from results.runs", "diet").item() == "wt_tot"
    assert (
        page.count("The weight is wt_tot.") == page.count("<caption>") + page.count("<figure") + 1
    )
    assert not re.search(
        r"\bAUC\b|SHAP|[Tt]raining|test set|\bNone\b|\bnan\b",
        page.split('id="provenance"')[0] + summary,
    )
    assert "Ate 500 to 5,000 kcal" in next(report.rglob("*flow.svg")).read_text()
    assert sorted(path.name for path in (report / "manuscript").glob("*.docx")) == [
        "methods.docx",
        "strobe.docx",
        "tables.docx",
    ]
    places = [
        row.cells[1].text for row in docx.Document(report / "manuscript/strobe.docx").tables[0].rows
    ]
    assert "Not in this run" not in places
    last = query(
        workspace, "from results.associations where adjustment = 2 and level = 5", "diet"
    ).row(0, named=True)
    assert f"{last['odds_ratio']:.2f} ({last['ci_low']:.2f}–{last['ci_high']:.2f})" in " ".join(
        summary.split()
    )


def test_a_person_is_traced_from_the_files_to_the_outcome(diet):
    workspace, _ = diet
    people = query(workspace, "from cohort.people where exclusion_reason is null", "diet")
    case = people.filter(outcome=1)["participant_id"].min()
    trace = query(workspace, f"from cohort.trace where participant_id = '{case}'", "diet")
    steps = {row["variable"]: row for row in trace.to_dicts()}
    own = draw_year(2018, 0.25, 1)[1].row(by_predicate=pl.col("ID") == case[5:], named=True)
    for row in trace.filter(file_name="hn18_all.csv").to_dicts():
        assert row["code"] == own[row["raw_column"]]
    assert steps["energy"]["file_name"] == "hn18_ntr.csv"
    assert (steps["has_metabolic_syndrome"]["value"], steps["require:2"]["value"]) == (1, 1)
    assert (
        steps["is_on_pressure_medicine"]["made_from"]
        == "hypertension_diagnosed, hypertension_medicine"
    )
    assert steps["hypertension_medicine"]["feeds_outcome"] > steps["energy"]["feeds_outcome"]


def test_formulas_see_a_tables_own_codes_and_jinja_sees_none_of_its_text(table):
    folder, rows = table
    people = query(folder, "from cohort.participants order by source_id::integer")
    assert people["man"].to_list() == (rows["sex"] == 1).to_list()
    assert (
        people["urban_smoker"].to_list()
        == ((rows["smokes"] == "yes") & (rows["city"] != "=제주")).to_list()
    )
    assert people["bmi"].to_numpy() == pytest.approx(
        (rows["weight"] / rows["h"] ** 2 * 1e4).to_numpy(), nan_ok=True
    )
    assert HOSTILE in people.columns
    assert HOSTILE in query(folder, "from results.flow")["step"]
    sql = """from results.associations join results.exposure_groups using (level)
        where adjustment = 1 and subgroup is null"""
    found = {row["label"]: row for row in query(folder, sql).to_dicts()}
    assert found["부산"]["ci_low"] < np.e < found["부산"]["ci_high"]
    assert found["서울"]["odds_ratio"] == 1


@pytest.mark.parametrize("suffix", [".sav", ".dta", ".csv", ".parquet"])
def test_an_export_has_everyone_with_their_labels(suffix, diet, tmp_path):
    out = tmp_path / f"cohort{suffix}"
    assert export(diet[0], "diet", out) == 0
    if suffix in (".sav", ".dta"):
        rows, about = (pyreadstat.read_sav if suffix == ".sav" else pyreadstat.read_dta)(out)
        rows, label = pl.from_pandas(rows), about.column_names_to_labels["weight"]
        assert about.variable_value_labels["education"][3] == "High school"
    else:
        rows, labels = (
            (pl.read_csv if suffix == ".csv" else pl.read_parquet)(out),
            pl.read_csv(tmp_path / "cohort_labels.csv"),
        )
        label = labels.filter(variable="weight")["label"].item()
        assert labels.filter(variable="education", value=3)["value_label"].item() == "High school"
    people = query(diet[0], "from cohort.participants order by participant_id", "diet")
    for name in ("participant_id", "psu", "pooled_weight", "outcome", "carbohydrate_share"):
        assert rows[name].to_list() == people[name].to_list()
    assert (
        rows["exposure_group"].value_counts().drop_nulls().sort("exposure_group")["count"].to_list()
        == query(diet[0], "from results.exposure_groups", "diet")["people"].to_list()
    )
    assert "wt_tot" in label
    assert rows["knhanes_synthetic"].min() == 1
    assert out.stat().st_mode & 0o077 == 0


def test_an_export_replaces_only_an_earlier_export(diet, tmp_path, capsys):
    (mine := tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    assert export(diet[0], "diet", mine) == 1
    assert mine.read_text() == "a,b\n1,2\n"
    assert export(diet[0], "diet", tmp_path / "cohort.csv") == 0
    edited = (script := tmp_path / "reproduce.R").read_text() + "plot(1)\n"
    script.write_text(edited)
    for _ in range(2):
        assert export(diet[0], "diet", tmp_path / "cohort.csv") == 0
    assert [path.read_text() for path in tmp_path.glob("reproduce_edited_*.R")] == [edited]
    assert (
        main(
            [
                "score",
                str(mine),
                "--workspace",
                str(diet[0]),
                "--study",
                "diet",
                "--out",
                str(tmp_path / "s.csv"),
            ]
        )
        == 1
    )
    assert "no model to score with" in capsys.readouterr().err


def test_text_stays_text_in_r():
    assert (
        in_r(['"); system("x', "키\n\\"]) == r'c("\U{22}); system(\U{22}x", "\U{d0a4}\U{a}\U{5c}")'
    )


@needs_r
def test_r_gives_the_same_figures_and_notices_when_it_does_not(diet, table, tmp_path):
    export(table[0], "cvd", tmp_path / "table/t.dta")
    result = in_r_too(tmp_path / "table")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "on the same imputations" in result.stdout

    rows = pyreadstat.read_dta(tmp_path / "table/t.dta")[0]
    rows.loc[rows["is_eligible"].idxmax(), "pooled_weight"] *= 1.01
    pyreadstat.write_dta(rows, tmp_path / "table/t.dta")
    assert "more than the tolerance" in in_r_too(tmp_path / "table").stderr

    export(diet[0], "diet", tmp_path / "diet/d.csv")
    result = in_r_too(tmp_path / "diet")
    assert result.returncode == 0, result.stdout + result.stderr
