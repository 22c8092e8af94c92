"""Publishing while analysts, each in a process of their own, use the warehouse."""

import json
import os
import shutil

import pytest

from flows.warehouse import tables
from flows.warehouse.database import connect
from flows.warehouse.publish import publishing
from flows.workspace import Workspace
from ml.errors import InputError
from tests.analyst import Analyst
from tests.support import eventually, query


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace.at(tmp_path / "it's my 작업")
    publish(workspace, 1)
    return workspace


def publish(workspace, number, meanwhile=lambda: None):
    cohort = workspace.root.with_name(f"cohort_{number}.duckdb")
    with connect(cohort) as connection:
        connection.execute(
            f"create schema cohort; create table cohort.years as select {number} as n"
        )
    with workspace.locked("cvd"), publishing(workspace, "cvd", cohort) as draft:
        meanwhile()
    return draft.notes


def value(workspace, sql):
    return query(workspace.root, sql).item()


def test_a_reader_neither_blocks_a_run_nor_sees_half_of_one(workspace):
    seen = []
    with Analyst(workspace.warehouse("cvd"), read_only=True) as analyst:
        publish(workspace, 2, lambda: seen.append(value(workspace, "from cohort.years")))
        assert seen == analyst.ask("from cohort.years")[0] == [1]
    assert value(workspace, "from cohort.years") == 2


def test_what_an_analyst_writes_before_during_and_after_a_run_survives(workspace):
    with Analyst(workspace.warehouse("cvd")) as analyst:
        analyst.ask(
            "create table cohort.mine (n int primary key); insert into cohort.mine values (1)"
        )
        analyst.ask("create macro twice(x) as 2 * x")
        assert value(workspace, "select twice(n) from cohort.mine") == 2  # despite their lock
        publish(workspace, 2, lambda: analyst.ask("insert into cohort.mine values (2)"))
        publish(workspace, 3)
        assert value(workspace, "select sum(n) from cohort.mine") == 3
        analyst.ask("insert into cohort.mine values (4); create view later as select 7")
        analyst.process.kill()  # so that these exist only in the write-ahead log
    assert "cohort.mine" in publish(workspace, 4)[0]
    assert value(workspace, "select twice(sum(n)) + (from later) from cohort.mine") == 21
    assert len(list(workspace.versions("cvd").iterdir())) == 2


def test_changes_that_conflict_are_kept_and_pointed_to(workspace):
    with Analyst(workspace.warehouse("cvd")) as early:
        publish(workspace, 2)
        early.ask("create table mine as select 1")
    with Analyst(workspace.warehouse("cvd")) as late:
        late.ask("create table mine as select 2")
    (note,) = publish(workspace, 3)
    assert value(workspace, "from mine") == 2
    assert "kept/cvd-1/cvd.duckdb" in note
    publish(workspace, 4)
    assert query(workspace.root / "kept/cvd-1", "from mine").item() == 1


def test_a_dropped_table_stays_dropped(workspace):
    for number, sql in ((2, "create table mine as select 1"), (3, "drop table mine")):
        with Analyst(workspace.warehouse("cvd")) as analyst:
            analyst.ask(sql)
        publish(workspace, number)
    assert value(workspace, "select count(*) from duckdb_tables() where table_name = 'mine'") == 0


def test_the_log_that_a_1x_client_leaves_beside_the_link_is_not_lost(workspace):
    link = workspace.warehouse("cvd")
    with Analyst(link) as analyst:
        analyst.ask("create table mine as select 5")
        link.resolve().with_name("cvd.duckdb.wal").rename(link.with_name("cvd.duckdb.wal"))
        publish(workspace, 2)
        analyst.process.kill()
    assert value(workspace, "from mine") == 5
    assert not link.with_name("cvd.duckdb.wal").exists()


def test_a_1x_log_stays_beside_the_link_until_that_moves_and_is_never_applied_twice(workspace):
    link, log = workspace.warehouse("cvd"), workspace.root / "cvd.duckdb.wal"
    with Analyst(link) as analyst:
        analyst.ask("create table mine as select 1; checkpoint; insert into mine values (2)")
        (moved := link.resolve().with_name(log.name)).rename(log)
        with pytest.raises(ZeroDivisionError):
            publish(workspace, 9, lambda: 1 / 0)
        assert log.is_file()
        publish(workspace, 2)
        assert value(workspace, "select count(*) from mine") == 2
        rows = moved.read_bytes()
    eventually(lambda: not os.path.lexists(log))
    moved.write_bytes(rows)  # a 1.x client cannot delete it as it closes
    moved.with_name("headers").write_bytes(b"as they were before its checkpoint")
    publish(workspace, 3)
    assert value(workspace, "select count(*) from mine") == 2


def test_no_1x_log_can_be_written_beside_the_link_while_an_old_copy_has_a_writer(workspace):
    log = workspace.root / "cvd.duckdb.wal"
    with Analyst(workspace.warehouse("cvd")):
        publish(workspace, 2)
        with pytest.raises(FileNotFoundError):
            log.open("ab")  # as a 1.x client does on its first write
        log.unlink()  # and as it does at a checkpoint
        eventually(log.is_symlink)
        publish(workspace, 3)
        assert log.is_symlink()
    eventually(lambda: not os.path.lexists(log))


def test_an_old_copy_with_a_log_that_does_not_fit_is_kept_and_stops_no_run(workspace):
    old = workspace.warehouse("cvd").resolve()
    publish(workspace, 2)
    with Analyst(old) as analyst:
        analyst.ask("create table mine as select 1")
        stale = old.with_name("cvd.duckdb.wal").read_bytes()
    old.with_name("cvd.duckdb.wal").write_bytes(stale)
    (note,) = publish(workspace, 3)
    assert "does not fit its file" in note
    assert (workspace.root / "kept/cvd-1/cvd.duckdb.wal").read_bytes() == stale


def test_a_failure_leaves_the_last_warehouse(workspace):
    with pytest.raises(ZeroDivisionError):
        publish(workspace, 2, lambda: 1 / 0)
    assert value(workspace, "from cohort.years") == 1
    assert len(list(workspace.versions("cvd").iterdir())) == 1


@pytest.mark.parametrize("keeps_links", [True, False])
def test_a_moved_or_copied_workspace_still_works(keeps_links, workspace, tmp_path):
    with Analyst(workspace.warehouse("cvd")) as analyst:
        analyst.ask("create table mine as select 1")
    moved = Workspace.at(shutil.copytree(workspace.root, tmp_path / "moved", symlinks=keeps_links))
    shutil.rmtree(workspace.root)
    publish(moved, 2)
    publish(moved, 3)
    assert value(moved, "select n + (from mine) from cohort.years") == 4
    assert not (moved.root / "kept").exists()


def test_an_empty_file_in_the_links_place_does_not_replace_the_runs(workspace):
    with Analyst(workspace.warehouse("cvd")) as analyst:
        analyst.ask("insert into results.failures (run_id) values ('earlier')")
    workspace.warehouse("cvd").unlink()
    with Analyst(workspace.warehouse("cvd")) as analyst:
        analyst.ask("create table mine as select 1")
    publish(workspace, 2)
    publish(workspace, 3)
    assert query(workspace.root, "select run_id, (from mine) from results.failures").rows() == [
        ("earlier", 1)
    ]


def test_the_file_is_in_the_format_of_duckdb_1(workspace):
    header = workspace.warehouse("cvd").read_bytes()[:20]
    assert (header[8:12], int.from_bytes(header[12:], "little")) == (b"DUCK", 64)


def test_a_newer_workspace_is_refused(workspace):
    workspace.marker.write_text(json.dumps({"format": 3}))
    with pytest.raises(InputError, match="Upgrade knhanes-cvd"):
        Workspace.at(workspace.root)


def test_a_warehouse_of_format_1_gains_its_columns_and_keeps_its_rows_and_indexes():
    with connect() as connection:
        connection.execute(
            """create schema results;
            create table results.odds_ratios (run_id varchar, variable varchar, per_units double,
                odds_ratio double, ci_low double, ci_high double, std_error double, p_value double);
            insert into results.odds_ratios (variable, odds_ratio) values ('age', 2);
            create index mine on results.odds_ratios (variable)"""
        )
        tables.create_schema(connection, "results")
        connection.execute("insert into results.odds_ratios (variable, level) values ('job', 3)")
        found = connection.execute("select variable, odds_ratio, level from results.odds_ratios")
        assert found.fetchall() == [("age", 2, None), ("job", None, 3)]
        assert connection.execute("select index_name from duckdb_indexes()").fetchall() == [
            ("mine",)
        ]
