"""One run from the command line, and everything that a user then does with it."""

import json
import os
import re
import shutil
import subprocess
import zipfile

import docx
import openpyxl
import polars as pl
import pytest
from playwright.sync_api import sync_playwright
from polars.testing import assert_frame_equal
from sklearn.metrics import recall_score, roc_auc_score

from flows.cli import main
from flows.ingest.formats import read_table
from flows.project import DBT_PROJECT, source_tables
from flows.synthetic.files import draw_year
from flows.warehouse.database import connect, private_copy
from flows.workspace import Workspace
from tests.support import BIN, ENVIRONMENT, QUICK, ROOT, as_options, knhanes, query, run

# Python reports every connection and name lookup to an audit hook.
WATCHER = """
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.bind"):
        print(arguments[1][0] if isinstance(arguments[1], tuple) else "local", file=LOG, flush=True)
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        print(arguments[0], file=LOG, flush=True)
LOG = open(__file__ + ".log", "a")
sys.addaudithook(watch)
"""


@pytest.fixture(scope="module")
def finished(small_years, tmp_path_factory):
    home = tmp_path_factory.mktemp("run")
    (home / "sitecustomize.py").write_text(WATCHER)
    workspace = home / "작업 공간 #1"
    options = ["--data", small_years, "--workspace", workspace, *as_options(QUICK)]
    others = {"DBT_TARGET": "prod", "DBT_EMPTY": "true", "PREFECT_SERVER_API_BASE_PATH": "/x"}
    (home / ".env").write_text("DBT_TARGET=prod\nDBT_EMPTY=true\n")  # of the user's own project
    result = knhanes("run", *options, cwd=home, PYTHONPATH=str(home), **others)
    assert result.returncode == 0, result.stderr
    return workspace, result


@pytest.fixture(scope="module")
def workspace(finished):
    return finished[0]


def score(workspace, rows, folder, *options):
    rows.write_csv(folder / "in.csv")
    arguments = ["score", folder / "in.csv", "--out", folder / "out.csv", "--workspace", workspace]
    status = main([str(part) for part in (*arguments, *options)])
    return pl.read_csv(folder / "out.csv", infer_schema_length=None) if status == 0 else None


def test_the_summary_goes_to_output_and_progress_to_errors(finished):
    _, result = finished
    assert result.stdout.startswith("SYNTHETIC DATA")
    assert "1. Age: more cases" in result.stdout
    assert "train selected_balanced: done" in result.stderr
    assert not re.search("Traceback|Warning|WARNING", result.stderr)


def test_no_connection_goes_beyond_loopback(workspace):
    hosts = set((workspace.parent / "sitecustomize.py.log").read_text().split())
    assert "127.0.0.1" in hosts
    assert hosts <= {"127.0.0.1", "::1", "local"}


def test_every_model_and_variant_is_measured_and_explained(workspace):
    assert len(query(workspace, "from report.table_2")) == (4 * 4 + 3) * 2
    assert query(workspace, "select min(auc) from report.table_2").item() > 0.7
    assert (
        query(
            workspace, "select count(this_run) from report.paper_comparison where paper_table = 2"
        ).item()
        == 40
    )
    gaps = query(
        workspace,
        """select model, variant, max(abs(total + base_value - score)) as gap
        from (select participant_id, model, variant, sum(shap_value) as total
            from results.shap_values group by all)
        join results.predictions using (participant_id, model, variant)
        join results.models using (model, variant) group by all""",
    )
    assert len(gaps) == 18
    assert gaps["gap"].max() < 1e-4
    assert query(
        workspace, "select distinct variable, by_variable from results.dependence"
    ).rows() == [("age", "drinking_frequency")]


def test_everyone_is_tested_once_and_the_headline_is_their_auc(workspace):
    rows = query(
        workspace,
        """select score, found.fold, is_flagged, outcome, pooled_weight, psu, split
        from results.cross_validation_predictions as found
        join cohort.people using (participant_id) where model = 'recommended'""",
    )
    headline = query(workspace, "from results.cross_validation where model = 'recommended'")
    found, weight = dict(headline["metric", "estimate"].rows()), rows["pooled_weight"]
    assert len(rows) == query(workspace, "select eligible from results.runs").item()
    assert len(rows.unique("psu")) == len(rows.unique(["psu", "fold"]))
    assert rows.filter(split="test")["fold"].unique().item() == 4
    assert len(found) == len(headline)
    assert found["auc"] == pytest.approx(
        roc_auc_score(rows["outcome"], rows["score"], sample_weight=weight)
    )
    assert found["sensitivity"] == pytest.approx(
        recall_score(rows["outcome"], rows["is_flagged"], sample_weight=weight)
    )


def test_the_factors_are_those_of_the_recommended_model_and_only_it_has_intervals(workspace):
    rows = query(
        workspace,
        """select variable, weighted_avg(abs(shap_value), pooled_weight) as size
        from results.shap_values join cohort.people using (participant_id)
        where model = 'recommended' group by all order by size desc""",
    )
    factors = query(workspace, "from report.factors order by rank")
    assert factors["variable"].to_list() == rows["variable"].to_list()
    assert factors["share"].to_list() == pytest.approx(
        (rows["size"] / rows["size"].sum()).to_list()
    )
    assert factors.select(pl.col("rank").is_between("rank_low", "rank_high").all()).item()
    assert (factors["rank_high"] - factors["rank_low"] == factors["tied_with"].list.len()).all()
    with_intervals = "select distinct model from results.importance where ci_low + rank_low >= 0"
    assert query(workspace, with_intervals).item() == "recommended"


def test_every_table_and_column_is_described_and_documented(workspace):
    columns = query(
        workspace,
        "select schema_name, table_name, comment from duckdb_columns() where database_name = 'cvd'",
    )
    assert columns["comment"].null_count() == 0
    assert query(workspace, "from duckdb_tables() where comment is null").is_empty()
    manual = (ROOT / "docs/tables.md").read_text()
    public = {f"{s}.{t}" for s, t, _ in columns.iter_rows() if s in ("cohort", "results", "report")}
    assert [name for name in public if f"`{name}`" not in manual] == []


def test_the_documented_queries_all_give_rows(workspace):
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/queries.md").read_text(), re.S)
    assert len(queries) == 10
    assert all(len(query(workspace, sql)) for sql in queries)


def test_sql_formats_and_errors(workspace, capsys):
    def sql(text, *options):
        status = main(["sql", text, "--workspace", str(workspace), *options])
        return status, *capsys.readouterr()

    assert sql("select '=1+1' as a, -1 as b", "--format", "csv")[1] == "a,b\n'=1+1,-1\n"
    assert json.loads(sql("select 1.5 as a, 'nan'::double as b", "--format", "json")[1]) == [
        {"a": 1.5, "b": None}
    ]
    assert "eligible" in sql("from cohort.flow")[1]
    assert sql("drop table cohort.flow")[0] == sql("selec 1")[0] == 1
    assert "Choose --study from: cvd" in sql("select 1", "--study", "paper")[2]


def test_sql_and_score_start_neither_prefect_nor_dbt(workspace, small_years, tmp_path):
    for command in (
        ["sql", "select 1"],
        ["score", small_years / "HN12_ALL.sav", "--out", tmp_path / "a.xlsx"],
    ):
        result = knhanes(*command, "--workspace", workspace, PYTHONPROFILEIMPORTTIME="1")
        assert result.returncode == 0
        assert {"duckdb", "prefect", "dbt"} & set(
            re.findall(r"\| +(\w+)$", result.stderr, re.M)
        ) == {"duckdb"}


def test_column_shows_label_years_and_values(workspace, capsys):
    assert main(["column", "DI3_lt", "--workspace", str(workspace)]) == 0
    assert main(["column", "성별", "--workspace", str(workspace)]) == 0
    shown = capsys.readouterr().out
    assert re.search(r"in 2012; not in 2013\n  2012: 0 \([\d,]+\), 1 .* 8 .* 9 .*blank", shown)
    assert "sex  성별" in shown


def test_a_rerun_recomputes_nothing(workspace, small_years, caplog):
    before = (workspace / "cvd.duckdb").resolve()
    with caplog.at_level("INFO", "knhanes"):
        run(workspace, small_years, *QUICK, "workers=1")
    assert "Nothing has changed" in caplog.text
    assert (workspace / "cvd.duckdb").resolve() == before


def test_other_formats_and_orders_give_the_same_tables(workspace, tmp_path, undrawn):
    for name, year in (("a/hn13_all.csv", 2013), ("b/HN12_ALL.CSV", 2012)):
        (path := tmp_path / "data" / name).parent.mkdir(parents=True)
        draw_year(year, 0.3, 1)[1].reverse().write_csv(path)
    (tmp_path / "other").mkdir()
    Workspace.at(tmp_path / "other").prepare("cvd")
    shutil.copytree(workspace / ".cache", tmp_path / "other/.cache", dirs_exist_ok=True)
    run(tmp_path / "other", tmp_path / "data", *QUICK)
    # The learned stages are cached by their arguments, so those were the same too.
    recomputed = query(tmp_path / "other", "select stage_seconds from results.runs").item()
    assert list(json.loads(recomputed)) == ["ingest", "cohort"]
    names = [
        f"results.{t['name']}"
        for t in source_tables("results")
        if t["name"] not in ("runs", "years")
    ]
    for name in [*names, "cohort.participants", "cohort.duplicated"]:
        first, second = (
            query(w, f"from {name}").drop("run_id", "arrays", strict=False)
            for w in (workspace, tmp_path / "other")
        )
        assert_frame_equal(first, second, check_exact=True)


@pytest.mark.parametrize(
    "model", ["mlp", "svm", "random_forest", "lightgbm", "logistic", "recommended"]
)
def test_scoring_raw_files_reproduces_the_predictions(model, workspace, small_years, tmp_path):
    rows = pl.concat(
        [read_table(path).rows for path in sorted(small_years.iterdir())], how="diagonal"
    )
    stored = query(
        workspace, f"from results.predictions where model = '{model}' and variant = 'plain'"
    )
    keys = rows["year"].cast(int).cast(str) + "-" + rows["ID"]
    rows = rows.filter(keys.is_in(stored["participant_id"].implode()))
    found = score(workspace, rows, tmp_path, "--model", model, "--variant", "plain")
    found = found.with_columns(participant_id=rows["year"].cast(int).cast(str) + "-" + pl.col("id"))
    both = stored.join(found, "participant_id")
    assert len(both) == len(stored) > 500
    assert (both["probability"] - both["probability_right"]).abs().max() < 1e-6
    total = found.select(
        pl.sum_horizontal("baseline", r"^contribution_\d$", "other_factors")
    ).to_series()
    assert (total - found["probability"]).abs().max() < 1e-9
    assert found["other_factors"].abs().mean() < found["contribution_1"].abs().mean()


def test_scoring_under_plain_names_says_what_it_imputed_and_who_is_unusual(
    workspace, tmp_path, capsys
):
    people = query(workspace, "from cohort.participants where split = 'test' limit 50").drop(
        "weight"
    )
    stored = query(
        workspace,
        "select participant_id, probability from results.predictions where model = 'logistic'",
    )
    found = score(workspace, people, tmp_path, "--model", "logistic").join(
        stored, left_on="id", right_on="participant_id"
    )
    assert found["probability"].to_list() == pytest.approx(
        found["probability_right"].to_list(), abs=1e-9
    )

    odd = pl.DataFrame(
        {"ID": ["=1+1", "b"], "age": [7, 60], "height": [120.0, 1.7], "is_female": [1, 0]}
    )
    child, adult = score(workspace, odd, tmp_path, "--model", "logistic").to_dicts()
    assert child["id"] == "'=1+1"
    assert "age" in child["outside_training_range"].split("; ")
    assert (adult["implausible"], adult["outside_training_range"]) == ("height", None)
    assert "height" in adult["imputed"].split("; ")

    for rows, message in (
        (odd.with_columns(is_female=2), "unknown code 2"),
        (odd.with_columns(HE_HP=3), "--year"),
    ):
        assert score(workspace, rows, tmp_path, "--model", "logistic") is None
        assert message in capsys.readouterr().err


def test_scoring_checks_unused_variables_and_leaves_a_blank_person_unscored(workspace, tmp_path):
    dropped = query(workspace, "from results.selection where not is_kept")["variable"]
    name = next(name for name in ("height", "waist", "body_weight", "alt") if name in dropped)
    lowest = query(workspace, f"select min({name}) from cohort.participants where split = 'train'")
    people = pl.DataFrame(
        {"id": ["a", "b", "Source: KDCA"], "age": [60, 60, None], name: [None, None, None]}
    ).with_columns(pl.Series(name, [lowest.item() + 1, lowest.item() - 0.5, None]))
    usual, unusual, blank = score(workspace, people, tmp_path, "--variant", "selected").to_dicts()
    assert usual["probability"] == unusual["probability"]
    assert (usual["outside_training_range"], unusual["outside_training_range"]) == (None, name)
    assert {blank[key] for key in ("probability", "is_flagged", "factor_1")} == {None}


@pytest.mark.parametrize(
    "ids",
    [["1.1", "1.10", "1.0"], ["12E3", "007", "NA"], [20240101123456789, 20240101123456790, 1]],
)
def test_scoring_gives_ids_back_as_they_came(ids, workspace, tmp_path):
    people = pl.DataFrame({"MRN": ids, "age": [50, 60, 70]})
    people.write_csv(tmp_path / "in.csv")
    people.write_parquet(tmp_path / "in.parquet")
    for name in ("in.csv", "in.parquet"):
        arguments = [tmp_path / name, "--out", tmp_path / "out.parquet", "--workspace", workspace]
        assert main(["score", *map(str, arguments)]) == 0
        assert pl.read_parquet(tmp_path / "out.parquet")["id"].to_list() == list(map(str, ids))


def test_more_people_than_a_sheet_holds_are_refused(workspace, tmp_path, capsys):
    pl.DataFrame({"age": [50] * 2**20}).write_parquet(path := tmp_path / "in.parquet")
    arguments = [path, "--out", tmp_path / "out.xlsx", "--workspace", workspace]
    assert main(["score", *map(str, arguments)]) == 1
    assert "holds 1,048,575 people" in capsys.readouterr().err


def test_the_report_opens_offline_and_its_numbers_are_the_tables(workspace):
    browser_path = shutil.which("chromium")
    if not browser_path and not os.environ.get("CI"):
        pytest.skip("needs chromium")
    errors, requests, url = [], [], (workspace / "reports/cvd/index.html").as_uri()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser_path or "chromium").new_page()
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        widths = page.eval_on_selector_all("img", "images => images.map(i => i.naturalWidth)")
        links = page.eval_on_selector_all("a", "links => links.map(a => a.getAttribute('href'))")
        page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
        cells = {
            name: page.eval_on_selector_all(
                f"#{name} tbody tr", "rows => rows.map(r => [...r.cells].map(c => c.innerText))"
            )
            for name in ("table_1", "performance", "top_factors", "odds_ratios", "table_2")
        }
        text = page.inner_text("body")
        ids = page.eval_on_selector_all("[id]", "all => all.map(one => '#' + one.id)")
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert errors == []
    assert [request for request in requests if not request.startswith("data:")] == [url]
    assert len(widths) == 12
    assert len(ids) == len(set(ids))
    assert {link for link in links if link[0] == "#"} <= set(ids)
    assert all(widths)
    assert all((workspace / "reports/cvd" / link).exists() for link in links if link[0] != "#")
    assert text.startswith("SYNTHETIC DATA")

    eligible, cases = query(
        workspace, "select count(*), sum(outcome)::int from cohort.people where split is not null"
    ).row(0)
    assert f"Of {eligible:,} eligible people aged 19 or over, {cases:,} were cases" in text
    age = query(
        workspace,
        "select weighted_avg(age, pooled_weight) from cohort.participants where outcome = 1 and "
        "split is not null",
    )
    assert cells["table_1"][0][2].startswith(f"{age.item():.1f} (")
    with_limits = "{:.3f} ({:.3f}–{:.3f})".format
    aucs = "select auc, auc_low, auc_high from report.table_2 where threshold_rule = 'g_mean'"
    assert [row[2] for row in cells["table_2"]] == [
        with_limits(*r) for r in query(workspace, aucs).rows()
    ]
    headline = query(workspace, "from results.cross_validation where metric = 'auc'")
    auc = with_limits(*headline.filter(model="recommended")["estimate", "ci_low", "ci_high"].row(0))
    assert cells["performance"][2][:2] == ["AUC", auc]
    assert f"(AUC) was {auc}" in text
    first = query(workspace, "from report.factors where rank = 1").row(0, named=True)
    assert cells["top_factors"][0][3].startswith(f"{100 * first['share']:.1f} (")
    assert cells["odds_ratios"][0][0] == "Age, per 10 years"
    assert cells["odds_ratios"][0][1].startswith(f"{first['odds_ratio']:.2f} (")


def test_the_manuscript_pack_is_marked_and_holds_no_individual(workspace):
    pack = workspace / "reports/cvd/manuscript"
    drawings = [path.read_text() for path in pack.glob("figures/*.svg")]
    assert len(drawings) == len(list(pack.glob("figures/*.png"))) == 12
    assert all("SYNTHETIC" in drawing for drawing in drawings)
    assert "SYNTHETIC" in openpyxl.load_workbook(pack / "tables.xlsx")["Table 2"]["A1"].value
    methods = docx.Document(pack / "methods.docx")
    assert "SYNTHETIC" in methods.sections[0].header.paragraphs[0].text
    assert "100 Rao–Wu" in " ".join(paragraph.text for paragraph in methods.paragraphs)
    for path in pack.glob("*x"):
        with zipfile.ZipFile(path) as archive:
            assert not any(
                re.search(rb"S\d{10}", archive.read(name)) for name in archive.namelist()
            )


def test_plain_dbt_builds_tests_and_documents_the_project(workspace, tmp_path):
    with private_copy(workspace / "cvd.duckdb", tmp_path) as copy:
        settings = {
            "KNHANES_WAREHOUSE": str(copy),
            "DBT_TARGET_PATH": str(tmp_path),
            "DBT_LOG_PATH": str(tmp_path),
        }
        for command in (["build"], ["docs", "generate", "--no-compile"]):
            arguments = [BIN / "dbt", *command, "--project-dir", "dbt_project"]
            result = subprocess.run(
                arguments, cwd=ROOT, env=ENVIRONMENT | settings, capture_output=True, text=True
            )
            assert result.returncode == 0, result.stdout[-3000:]
            assert re.search(r"PASS int_diseases::|Catalog written", result.stdout)

        # Each data test must be able to fail.
        damage = {
            "weights_add_up": "update cohort.people set pooled_weight = weight",
            "copies_add_up": "update cohort.people set copies = copies + 1 where record_id = 1",
            "nobody_is_on_both_sides": (
                "update cohort.duplicated set split = 'test' where copy_number = 2"
            ),
            "files_have_no_problems": (
                "insert into intermediate.int_problems (problem) values ('x')"
            ),
        }
        assert set(damage) == {path.stem for path in (DBT_PROJECT / "tests").glob("*.sql")}
        with connect(copy) as connection:
            for name, statement in damage.items():
                connection.execute(statement)
                assert connection.execute(
                    (tmp_path / f"compiled/knhanes/tests/{name}.sql").read_text()
                ).fetchall(), name


def test_bad_input_gets_one_message_and_loses_nothing(workspace, small_years, tmp_path):
    before = (workspace / "cvd.duckdb").resolve()
    draw_year(2014, 0.05, 1)[1].with_columns(BP1=7).write_csv(tmp_path / "hn14_all.csv")
    result = knhanes("run", "--data", tmp_path, "--workspace", workspace, "--set", "workers=1")
    assert (result.returncode, result.stdout) == (1, "")
    assert "error: hn14_all.csv, column BP1: unknown code 7 in 378 rows" in result.stderr
    assert "Traceback" not in result.stderr
    assert (workspace / "cvd.duckdb").resolve() == before
    assert "failed in cohort: hn14_all.csv" in knhanes("status", "--workspace", workspace).stdout
