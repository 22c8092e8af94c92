import shutil

import pytest

from flows.ingest.table import CutShortError
from flows.pipeline import refresh
from flows.synthetic.files import write_years
from flows.workspace import Workspace
from tests.support import BARE, FEW, in_flow, query, run, study

pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.fixture(scope="module")
def first_run(small_years, tmp_path_factory):
    home = tmp_path_factory.mktemp("refresh")
    run(home / "workspace", shutil.copytree(small_years, home / "data"), *BARE)
    return home


@pytest.fixture
def home(first_run, tmp_path, monkeypatch):
    monkeypatch.setattr(refresh, "SETTLING_SECONDS", 0)
    return shutil.copytree(first_run, tmp_path / "moved", symlinks=True)


@pytest.fixture
def reason(caplog, monkeypatch):
    """Why a refresh on the default settings does not retrain, or None if it does."""
    monkeypatch.setattr("flows.pipeline.study.complete", lambda run, inputs: "retrained")
    caplog.set_level("INFO", "knhanes")

    def refreshed(home):
        summary = in_flow(refresh.refresh, Workspace.at(home / "workspace"), study(), home / "data")
        return None if summary else caplog.messages[-1]

    return refreshed


def test_changes_are_noticed_by_content_and_nothing_new_writes_nothing(home, reason):
    assert "Nothing is new" in reason(home)  # the files have new paths and times
    before = {path: path.lstat().st_mtime_ns for path in home.rglob("*")}
    assert "Nothing is new" in reason(home)
    assert {path: path.lstat().st_mtime_ns for path in home.rglob("*")} == before
    write_years(home / "data", [2013], 0.3, "sas", seed=2)
    assert reason(home) is None
    write_years(home / "data", [2013], 0.3, "sas")
    assert "Nothing is new" in reason(home)
    (home / "data/hn13_all.sas7bdat").unlink()
    assert reason(home) is None


def test_what_is_safe_to_delete_comes_back_without_retraining(home, reason):
    published = (home / "workspace/cvd.duckdb").resolve()
    page = (home / "workspace/reports/cvd/index.html").read_text()
    for name in ("reports", "parquet", ".cache"):
        shutil.rmtree(home / "workspace" / name)
    assert "Nothing is new" in reason(home)
    assert (home / "workspace/cvd.duckdb").resolve() == published
    assert (home / "workspace/reports/cvd/index.html").read_text() == page


def test_an_operators_run_on_some_years_of_another_folder_stays(home, request):
    run(home / "workspace", home / "data", *BARE, FEW, "models=[]", "years=2013")
    write_years(home / "other", [2014], 0.3)
    run(home / "workspace", home / "other", *BARE, FEW, "models=[]")
    reason = request.getfixturevalue("reason")
    assert "Nothing is new" in reason(home)
    write_years(home / "data", [2014], 0.3)
    assert reason(home) is None


def test_a_file_that_is_still_arriving_is_left_for_next_time(home, reason, monkeypatch):
    (path,) = write_years(home / "data", [2014], 0.1)
    with path.open("ab"):
        assert "still being copied" in reason(home)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "left for the next refresh" in reason(home)
    monkeypatch.setattr(refresh, "STALLED_SECONDS", 0)
    with pytest.raises(CutShortError):
        reason(home)


def test_a_new_year_is_validated_with_the_frozen_model_and_compared(home):
    workspace = home / "workspace"
    write_years(home / "data", [2020], 0.3)
    (home / "data/HN12_ALL.sav").unlink()
    summary = run(workspace, home / "data", *BARE)
    for phrase in (
        "New since the last run: 2020",
        "Removed since the last run: 2012",
        "AUC of the previous model on 2020",
        "hbsag (absent in 2020)",
        "Settings changed: none",
    ):
        assert phrase in summary
    first, second = query(workspace, "select run_id from results.runs order by run_number")[
        "run_id"
    ]
    assert query(
        workspace, "select distinct run_id, model_run_id from results.newcomers"
    ).rows() == [(second, first)]
    changes = query(workspace, "from report.year_on_year")
    assert set(changes["topic"]) == {
        "cohort",
        "year",
        "prevalence",
        "variable",
        "performance",
        "shap_rank",
        "drift",
        "temporal_validation",
    }
    assert changes.filter(item="hbsag", measure="is_available")["change"].item() == -1
    assert changes.filter(topic="temporal_validation", measure="auc")["latest"].item() > 0.75
    tested = (
        "select participant_id from results.predictions where participant_id like '2013%' and "
        "run_id = '{}'"
    )
    assert set(query(workspace, tested.format(first)).to_series()) == set(
        query(workspace, tested.format(second)).to_series()
    )


def test_years_without_the_outcome_are_scored_and_retrain_nothing(home):
    workspace = home / "workspace"
    write_years(home / "data", [2022, 2024, 2025], 0.1, "csv")
    summary = run(workspace, home / "data", *BARE)
    assert "2022, 2024-2025 lack the questions that define cvd" in summary
    assert query(workspace, "select count(distinct survey_year) from results.newcomers").item() == 3
    assert (
        query(
            workspace,
            "select change from report.year_on_year where topic = 'cohort' and measure = "
            "'eligible'",
        ).item()
        == 0
    )
    assert (
        query(workspace, "select count(standardised_change) from report.year_on_year").item() > 90
    )
    assert (
        "train"
        not in query(
            workspace, "select stage_seconds from results.runs where run_number = 2"
        ).item()
    )
