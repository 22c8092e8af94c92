"""Every sentence that can vary, in the kinds of run where it is true and where it is not.

A run of several years with all four classifiers is in test_run.py.
"""

import html
import re
import shutil
from functools import cache

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from flows.cli import main
from flows.prepared.source import TableSource
from flows.synthetic.files import draw_year
from flows.warehouse.database import connect
from flows.workspace import Workspace
from ml.settings import BUDGETS
from tests.support import FEW, ONE_MODEL, TINY, query, run_study, study

pytestmark = pytest.mark.usefixtures("undrawn")

RUNS = ("year", "temporal", "paper", "design", "noise")
SURVEYS, TABLES = "year temporal paper", "design noise"
# Each pattern, and the runs whose page has it. The others' must not.
SENTENCES = {
    # Data
    r"We analysed synthetic data that imitate the Korea .* of 2018, with": "year",
    r"We pooled .* of 2012-2013|weights were multiplied by its share": "temporal paper",
    r"We analysed the table (design|noise).csv, which has 1,[24]00 rows": TABLES,
    r"The outcome was the table's column ill": TABLES,
    r"Cases had stroke, myocardial infarction or angina, diagnosed and current": SURVEYS,
    r"A study of people aged 65 or over in": "year",
    r"That gave [\d,]+ women aged 19 to 75": "temporal",
    r"they were female, were at least 19 years old, were at most 75 years old": "temporal",
    r"Ages over 80 are recorded as 80|80 stands for 80 or over": "year paper",
    r"People were eligible if they had a known outcome": "noise",
    r"the weights from wt_itvex, the \d+ strata from kstrata": SURVEYS,
    r"the weights from w, the 7 strata from area and the 14 primary": "design",
    r"No sampling design was used|robust standard error": "noise",
    r"PSU|Taylor|[Ww]eighted (estimate|mean|logistic|median|to the)": f"{SURVEYS} design",
    r"Each person was copied|Rows are copies": f"{SURVEYS} design",
    r"Whole PSUs went to the test set": "year design",
    r"People went to the test set|The training people were divided": "noise",
    r"The people of 2013 formed the test set|measured on the later years": "temporal",
    r"Rows went to the test set|Removed are the training rows": "paper",
    r"This is case finding": SURVEYS,
    r"These often follow from disease or its treatment: Employed": "year",
    r"which meets Riley's criteria": "year paper design",
    # Preparation and models
    r"Missing values, which occurred in": f"{SURVEYS} design",
    r"No predictor had missing values|Nobody lacked a value": "noise",
    r"Indicators of a missing value were added": "year temporal design",
    r"We winsorised": "year temporal design noise",
    r"or the commonest category|Unordered categories had an indicator": "design",
    r"Nyström": "year",
    r"hyperparameters were chosen|chose the models' shares and hyperparameters": "design",
    r"Hyperparameters were fixed in advance": f"{SURVEYS} noise",
    r"as cross-validation favoured": "year temporal design",
    r"probabilities were not recalibrated": "paper",
    r"specificity \(G-mean\) in the test set|inflates the G-mean": "paper temporal",
    r"follows the paper's protocol|Copies count as independent people": "paper",
    r"a person's duplicated rows": "paper",
    r"SMOTE": f"{SURVEYS} noise",
    r"moved to the nearest real one": "year temporal noise",
    r"The ensemble was their plain mean": "year",
    # Selection
    r"Boruta confirmed none|used because none was": "noise",
    r"a random forest to four fifths of the balanced": "paper",
    r"a ridge logistic regression to the training data": "year temporal design noise",
    r"Neither step could drop Body mass index": "temporal",
    r"It left out 1 as constant or absent from a year": "year temporal",
    r"least missed by Akaike's criterion, 1 in all|Left out: dropped by VIF": "design",
    # Performance and factors
    r"measured by nested cross-validation|Cross-validation tests on all": "year design noise",
    r"never seen, in the test set of 2013|cross-validation within the training years": "temporal",
    r"no nested cross-validation, as the split by rows|percentiles of 100 bootstrap": "paper",
    r"100 Rao–Wu bootstrap replicates of PSUs within strata": "year temporal design",
    r"100 bootstrap replicates of people\.": "noise",
    r"No intervals are given for the test set|too few PSUs or cases for intervals": "design",
    r"Framingham general": SURVEYS,
    r"a logistic regression on age and sex": "year paper",
    r"a logistic regression on age[;.]": "temporal design",
    r"refitted to \d+ random halves|the direction held in": "year design noise",
    r"no intervals, as refits were switched off": "temporal",
    r"no intervals, as the paper's protocol has no refits": "paper",
    r"did not clearly beat chance": "noise",
    r"This run had quick effort": f"{SURVEYS} noise",
    r"Left out, as their outcome is unknown": SURVEYS,
    r"Rank 1 clearly goes to dose": "design",
    # Odds ratios
    r"We made 20 imputations|Missing values were imputed 20 times": "year paper design",
    r"They were left out|people with gaps were left out": "temporal",
    r"entered as trends|Trend, per step": SURVEYS,
    r"Rao-Scott chi-square test": "year temporal design",
    r"robust t test": "noise",
    r"Mann-Whitney": "paper",
    r"also standardised directly": f"{SURVEYS} design",
    r"No test: .* \(crp\)|Left out: measured in only 1 of 14 PSUs": "design",
    r"No finite estimate: it separates": "design",
}


def tables():
    rng = np.random.default_rng(3)
    dose, age, psu = rng.normal(size=1400), rng.integers(20, 71, 1400), np.arange(1400) % 14
    ill = rng.random(1400) < expit(1.5 * dose + 0.03 * age - 3)
    design = {
        "ill": ill,
        "w": rng.uniform(100, 300, 1400).round(),
        "area": psu // 2,
        "site": psu % 2,
        "age": age,
        "dose": np.where(rng.random(1400) < 0.1, np.nan, dose.round(3)),
        "height": (height := rng.normal(170, 9, 1400)).round(1),
        "span": (height + rng.normal(0, 1, 1400)).round(1),
        "job": rng.choice(["clerk", "farmer", "nurse"], 1400),
        "crp": np.where(psu == 3, rng.normal(size=1400).round(2), np.nan),
        "only_if_ill": ill & (rng.random(1400) < 0.03),
    }
    noise = {name: rng.normal(size=1200).round(3) for name in "abcd"}
    return pl.DataFrame(design).fill_nan(None), pl.DataFrame(
        noise | {"ill": rng.random(1200) < 0.3}
    )


@pytest.fixture(scope="module")
def home(small_years, tmp_path_factory):
    home = tmp_path_factory.mktemp("manuscripts")
    (home / "year").mkdir()
    rows = draw_year(2018, 2, 1)[1].filter(pl.col("age") >= 65).drop("HE_wc")
    rows.write_csv(home / "year/hn18_all.csv")
    for name, table in zip(TABLES.split(), tables(), strict=True):
        table.write_csv(home / f"{name}.csv")
    in_time = ["split.method=temporal", "population.sex=female", "population.max_age=75"]
    in_time += ["missing=complete_cases", "selection.always=bmi", "evaluation.refit=false"]
    in_time += ["evaluation.threshold_from=test", "outcome=cvd"]
    runs = {
        "year": (
            home / "year",
            [*ONE_MODEL, f"{FEW},waist,is_employed", "models=lightgbm,svm", "ensemble=true"],
        ),
        "temporal": (small_years, [*ONE_MODEL, FEW, *in_time]),
        "paper": (small_years, [*TINY, FEW]),
        "design": (
            TableSource(home / "design.csv", "ill", weight="w", stratum="area", psu="site"),
            [*ONE_MODEL, "effort=standard", "variants=plain"],
        ),
        "noise": (TableSource(home / "noise.csv", "ill"), [*ONE_MODEL, "split.folds=2"]),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(BUDGETS, "standard", BUDGETS["quick"])  # but it still tunes
        for name, (source, settings) in runs.items():
            chosen = study(*settings, name="paper" if name == "paper" else "cvd")
            summary = run_study(Workspace.at(home / f"{name}_run"), chosen, source)
            (home / f"{name}.txt").write_text(summary)
    return home


@cache
def page_of(home, name):
    (path,) = home.glob(f"{name}_run/reports/*/index.html")
    page = re.sub(r"<style>.*?</style>|<img [^>]*>", "", path.read_text(), flags=re.S)
    return html.unescape(page.partition('<h2 id="run">')[0]).replace("\n", " ")


def ask(home, name, sql):
    return query(home / f"{name}_run", sql, "paper" if name == "paper" else "cvd")


@pytest.mark.parametrize("patterns", SENTENCES)
def test_a_sentence_is_said_where_it_is_true_and_nowhere_else(patterns, home):
    for pattern in re.split(r"\|(?![^(]*\))", patterns):
        said = {name for name in RUNS if re.search(pattern, page_of(home, name))}
        assert said == set(SENTENCES[patterns].split()), pattern


@pytest.mark.parametrize("name", RUNS)
def test_every_exhibit_names_its_subject_and_spells_out_its_abbreviations(name, home):
    page = page_of(home, name)
    exhibits = re.findall(r'<div class="table".*?</div>|<figure.*?</figure>', page)
    subject = f"(ill; {name}.csv)" if name in TABLES else "disease; synthetic KNHANES 201"
    assert len(exhibits) > 20
    assert not re.search(r"\b(None|nan|inf|null)\b(?! (was|in))", re.sub("<[^>]*>", " ", page))
    for exhibit in exhibits:
        assert subject in exhibit
        for short in set(re.findall(r"AUC|SHAP|SVM|VIF|PSU|S\+B|G-mean|\bCI|\bSD", exhibit)):
            assert re.search(rf"{re.escape(short)}, [a-zA-Z]", exhibit.rpartition('"note"')[2])


def test_only_all_of_the_papers_settings_make_its_protocol(home):
    found = [ask(home, name, "select protocol from report.latest_run").item() for name in RUNS]
    assert found == ["default", "modified", "paper", "default", "default"]


def test_a_temporal_split_cross_validates_without_its_later_years(home):
    years = """select distinct survey_year
        from results.cross_validation_predictions join cohort.people using (participant_id)"""
    assert ask(home, "temporal", years).item() == 2012
    auc = "select estimate from results.metrics where model = 'recommended' and metric = 'auc'"
    assert f"(AUC) was {ask(home, 'temporal', auc).item():.3f}" in page_of(home, "temporal")


def test_fourteen_psus_give_a_headline_interval_and_none_for_the_test_set(home):
    counts = "select count(ci_low), count(*) from results.{} where metric = 'auc'"
    assert ask(home, "design", counts.format("metrics")).row(0)[0] == 0
    assert ask(home, "design", counts.format("cross_validation")).row(0) == (3, 3)


def test_the_papers_protocol_says_what_it_inflates(home):
    def one(sql):
        return ask(home, "paper", sql).item()

    assert "follows the paper's protocol" in (home / "paper.txt").read_text()
    assert one("select max(abs(score - probability)) from results.predictions") < 1e-5
    best = one(
        """with test as (
            select score, outcome from cohort.duplicated
            join results.predictions using (participant_id)
            where split = 'test' and model = 'lightgbm'
        )
        select max(g) from (
            select sqrt(avg((score >= cut)::int) filter (outcome = 1)
                * avg((score < cut)::int) filter (outcome = 0)) as g
            from test, (select distinct score as cut from test where outcome = 1) group by cut
        )"""
    )
    found = (
        "select g_mean from report.table_2 where model = 'lightgbm' and threshold_rule = 'g_mean'"
    )
    assert one(found) == pytest.approx(best)


def test_a_run_without_records_gets_a_report_that_claims_no_methods(home, tmp_path):
    """As 0.2.0 stored it. That could also recommend a baseline, which it did not explain."""
    shutil.copytree(home / "noise_run", tmp_path / "old_run", symlinks=True)
    with connect(tmp_path / "old_run/cvd.duckdb") as connection:
        for table in ("steps", "cross_validation", "sample_size", "factor_shapes", "coefficients"):
            connection.execute(f"drop table results.{table}")
        connection.execute("drop table report.factors; alter table results.importance drop refits")
    assert main(["report", "--workspace", str(tmp_path / "old_run")]) == 0
    page = page_of(tmp_path, "old")
    assert "kept no record of this run's steps" in page
    assert "never seen, in the test set" in page
    assert not re.search(r"Boruta trials|Rank \(95% CI\)", page)

    with connect(tmp_path / "old_run/cvd.duckdb") as connection:
        connection.execute("update results.runs set recommended_model = 'logistic'")
        connection.execute("delete from results.importance where model = 'logistic'")
        connection.execute("delete from results.shap_values where model = 'logistic'")
    assert main(["report", "--workspace", str(tmp_path / "old_run")]) == 0
    page_of.cache_clear()
    page = page_of(tmp_path, "old")
    assert "did not rank the recommended model's factors" in page
    assert "Direction of each association" in page
    assert "The recommended model, Spline logistic, was tested" in page
    assert not re.search(r">Spline logistic</th>\s*<th[^>]*>Spline logistic<", page)
