"""A workspace replaces nothing of the user's, and never mixes up whom it describes."""

import json
import os
import shutil
import signal

import polars as pl
import pytest

from flows.cli import main
from flows.pipeline import refresh
from flows.pipeline.attempts import unfinished
from flows.pipeline.reruns import Request, with_paths
from flows.prepared.source import TableSource
from flows.report import folder, output
from flows.synthetic.files import draw_year
from flows.warehouse import dbt, publish
from flows.workspace import Workspace
from ml.errors import InputError
from tests.support import BARE, as_options, query, run, run_study, study

pytestmark = pytest.mark.usefixtures("undrawn")

MINE = ["parquet/2015.parquet", "reports/notes.txt", ".cache/pip/a", "versions/v1.docx", "a.duckdb"]


def command(capsys, *arguments):
    status = main(list(map(str, arguments)))
    return status, "".join(capsys.readouterr())


def year_taken_for_real(folder, year):
    folder.mkdir(exist_ok=True)
    rows = draw_year(year, 0.3, 1)[1].drop("knhanes_synthetic")
    rows.write_csv(folder / f"hn{year % 100}_all.csv")
    return folder


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and "attempts" not in path.parts)
    return {path: path.read_bytes() for path in files if ".cache" not in path.parts}


def open_to_others(root):
    """The files that another account could read, if it can enter the root."""
    return {
        str(path.relative_to(root))
        for path in root.rglob("*")
        if path.is_file()
        and not path.is_symlink()
        and all(
            (root / part).stat().st_mode & 0o077
            for part in (path.relative_to(root), *path.relative_to(root).parents)
        )
    }


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """On data without the synthetic mark, in a folder that has the user's own files."""
    home = tmp_path_factory.mktemp("own")
    for name in MINE:
        (path := home / "workspace" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    pl.DataFrame({"mine": [1]}).write_parquet(home / "workspace" / MINE[0])
    (home / "workspace").chmod(0o755)
    run(home / "workspace", year_taken_for_real(home / "data", 2013), *BARE)
    return home


@pytest.fixture
def home(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "home", symlinks=True)


def test_the_users_files_stay_and_ours_are_private(first_run):
    root = first_run / "workspace"
    assert pl.read_parquet(root / MINE[0]).columns == ["mine"]
    assert {(root / name).read_text() for name in MINE[1:]} == {"mine"}
    assert root.stat().st_mode & 0o777 == 0o755
    assert open_to_others(root) - {".lock"} <= {*MINE, "workspace.json", "parquet/sources.json"}


def test_a_workspace_of_0_2_opens_whole_and_is_closed_to_others(home, capsys):
    root = home / "workspace"
    (root / "workspace.json").write_text('{"format": 1}')
    state = (root / "cvd.duckdb").resolve().with_name("state.json")
    state.write_text(
        json.dumps({k: v for k, v in json.loads(state.read_text()).items() if k != "sources"})
    )
    for path in root.rglob("*"):
        path.chmod(0o755)
    before = query(root, "from results.metrics")
    assert refresh.refresh(Workspace.at(root), study(), home / "data") is None
    assert query(root, "from results.metrics").equals(before)
    assert open_to_others(root) <= {*MINE, ".lock", "workspace.json", "parquet/sources.json"}

    state.write_text(
        json.dumps(json.loads(state.read_text()) | {"key": None})
    )  # as `build` left it
    assert "may hold other people" in command(capsys, "sql", "select 1", "--workspace", root)[1]


@pytest.mark.parametrize(
    "name",
    [
        "parquet/2013.parquet",
        "parquet/sources.json",
        "cvd.duckdb",
        "workspace.json",
        ".scratch/a",
        "versions/cvd/1/a",
        "reports/cvd/index.html",
        "attempts/cvd/a.json",
    ],
)
def test_a_name_that_the_user_has_taken_is_refused(name, first_run, tmp_path, capsys):
    (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    status, said = command(capsys, "build", "--data", first_run / "data", "--workspace", tmp_path)
    assert (status, path.read_text()) == (1, "mine")
    assert "is in the way" in said


def test_build_puts_no_other_people_beside_a_run(home, capsys):
    root, options = home / "workspace", ["--workspace", home / "workspace", *as_options(BARE)]
    before = (root / "cvd.duckdb").resolve()
    assert command(capsys, "build", "--data", home / "data", *options)[0] == 0
    status, said = command(capsys, "build", "--data", home / "data", *options, "--set", "seed=1")
    assert (status, (root / "cvd.duckdb").resolve()) == (1, before)
    assert "about another cohort" in said


def test_neither_a_table_nor_synthetic_data_replaces_a_real_cohort(
    first_run, small_years, tmp_path, capsys
):
    root, table = tmp_path / "workspace", tmp_path / "table.csv"
    data = year_taken_for_real(shutil.copytree(first_run / "data", tmp_path / "data"), 2014)
    assert command(capsys, "build", "--data", data, "--workspace", root)[0] == 0
    before = contents(root)
    pl.DataFrame({"x": [0.5, 1.5, 2.0], "y": [0, 1, 1]}).write_csv(table)
    with pytest.raises(InputError, match="which this table would replace"):
        run_study(Workspace.at(root), study(), TableSource(table, "y"))
    for arguments in (
        ["demo"],
        ["build", "--data", small_years],
        ["column", "age", "--data", small_years],
    ):
        status, said = command(capsys, *arguments, "--workspace", root)
        assert (status, "synthetic data would replace" in said) == (1, True)
    mixed = year_taken_for_real(shutil.copytree(small_years, tmp_path / "mixed"), 2014)
    assert "Move the synthetic" in command(capsys, "build", "--data", mixed, "--workspace", root)[1]
    assert contents(root) == before


def test_neither_the_demo_nor_a_refresh_replaces_a_tables_run(
    first_run, tmp_path, capsys, monkeypatch
):
    people = query(first_run / "workspace", "select age, bmi, outcome from cohort.participants")
    people.write_csv(table := tmp_path / "table.csv")
    run_study(
        workspace := Workspace.at(tmp_path / "w"),
        study(*BARE, "split.folds=2"),
        TableSource(table, "outcome"),
    )
    status, said = command(capsys, "demo", "--workspace", workspace.root, *as_options(BARE))
    assert (status, "holds real data" in said) == (1, True)
    monkeypatch.setattr(refresh, "SETTLING_SECONDS", 0)
    with pytest.raises(InputError, match="holds a prepared table"):
        refresh.refresh(workspace, study(), first_run / "data")


def test_an_edited_file_of_the_report_is_kept(home, capsys):
    (pack := home / "workspace/reports/cvd/manuscript").joinpath("methods.docx").write_text("mine")
    assert command(capsys, "report", "--workspace", home / "workspace")[0] == 0
    assert [path.read_text() for path in pack.glob("*_edited_*")] == ["mine"]
    assert (pack / "methods.docx").read_bytes().startswith(b"PK")


def test_a_report_of_0_2_is_moved_aside_whole(home, capsys):
    report = home / "workspace/reports/cvd"
    record = json.loads((report / folder.RECORD).read_text())
    del record["digests"]
    (report / folder.RECORD).write_text(json.dumps(record))
    before = {name: (report / name).read_bytes() for name in record["files"]}
    assert command(capsys, "report", "--workspace", home / "workspace")[0] == 0
    aside = report / f"earlier_{record['run_id']}"
    assert {name: (aside / name).read_bytes() for name in before} == before
    assert folder.is_current(report, record["run_id"])


def cancelling(function):
    """As a library does that reports the signal's exception as a fault of its own."""

    def cancelled(*arguments):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            if function is dbt.build:
                raise dbt.BuildError("dbt could not run: ") from None
        return function(*arguments)

    return cancelled


@pytest.mark.parametrize("module, name", [(dbt, "build"), (output, "render")])
def test_a_cancelled_run_says_so_and_publishes_nothing(module, name, home, monkeypatch):
    root = home / "workspace"
    before = contents(root / "reports")
    monkeypatch.setattr(module, name, cancelling(getattr(module, name)))
    with pytest.raises(KeyboardInterrupt):
        run(root, home / "data", *BARE, "evaluation.replicates=120")
    assert [entry["cause"] for entry in unfinished(root / "attempts/cvd")] == ["Cancelled."]
    assert query(root, "select count(*) from results.runs").item() == 1
    assert contents(root / "reports") == before


def test_a_run_that_is_stopped_as_the_link_moves_is_published_with_its_report(home, monkeypatch):
    root, point = home / "workspace", publish.point

    def then_stop(link, target):
        assert not (root / "reports/cvd/index.html").exists()
        point(link, target)
        os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(publish, "point", then_stop)
    with pytest.raises(KeyboardInterrupt):
        run(root, home / "data", *BARE, "evaluation.replicates=120")
    run_id = query(root, "select run_id from results.runs where run_number = 2").item()
    assert folder.is_current(root / "reports/cvd", run_id)
    assert run_id in (root / "reports/cvd/index.html").read_text()


def test_a_repeated_command_is_known_until_anything_changes(home):
    workspace, (path,) = Workspace.at(home / "workspace"), (home / "data").iterdir()
    request = Request.of(workspace, "cvd", {"seed": 1}, [path])
    request.remember("another run's summary")
    assert request.answered_by() is None
    request.remember(with_paths(workspace.state("cvd")["summary"], workspace, "cvd"))
    assert request.answered_by() == workspace.state("cvd")
    assert Request.of(workspace, "cvd", {"seed": 2}, [path]).answered_by() is None
    with workspace.locked():
        assert request.answered_by() is None
    path.touch()
    assert Request.of(workspace, "cvd", {"seed": 1}, [path]).answered_by() is None
    (workspace.report("cvd") / "index.html").unlink()
    assert request.answered_by() is None
