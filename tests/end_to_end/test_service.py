"""`knhanes serve` from a built wheel, with a real server, outside the checkout."""

import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
from contextlib import closing

import httpx
import psutil
import pytest

from flows.synthetic.files import write_years
from tests.analyst import Analyst
from tests.support import BIN, ENVIRONMENT, FEW, ROOT, TINY, as_options, eventually, query


@pytest.fixture
def installed(tmp_path):
    """The wheel's files, which come before the checkout on the path."""
    uv = [BIN / "uv", "--quiet"]
    subprocess.run(
        [*uv, "build", "--wheel", "--python", BIN / "python", "-o", tmp_path, ROOT], check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run(
        [
            *uv,
            "pip",
            "install",
            "--python",
            BIN / "python",
            "--no-deps",
            "--target",
            tmp_path / "site",
            wheel,
        ],
        check=True,
    )
    return tmp_path / "site"


def test_deployment_run_schedule_and_shutdown(installed, small_years, tmp_path):
    data, workspace = shutil.copytree(small_years, tmp_path / "data"), tmp_path / "work #1 %20"
    (tmp_path / "flows").mkdir()
    (tmp_path / "flows/__init__.py").write_text("raise SystemExit('the wrong flows')")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        BIN / "knhanes",
        "serve",
        "--data",
        "data",
        "--workspace",
        workspace,
        "--port",
        str(port),
        "--cron",
        "* * * * *",
    ]
    environment = ENVIRONMENT | {
        "PYTHONPATH": str(installed),
        "PREFECT_HOME": str(tmp_path / "client"),
        "TZ": "KST-9",
    }
    shipped, log = set(installed.rglob("*")), tmp_path / "serve.log"
    with log.open("w") as output:
        serve = subprocess.Popen(
            [*command, *as_options([*TINY, FEW, "workers=1"])],
            cwd=tmp_path,
            env=environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )

    address, login = f"http://127.0.0.1:{port}/api", workspace / ".prefect/cvd/login"

    def api(path, **body):
        owner = tuple(login.read_text().split(":"))
        return httpx.post(f"{address}/{path}/filter", json=body, auth=owner, timeout=60).json()

    try:
        pasted = eventually(
            lambda: re.search(r".*deployment run study/run --watch", log.read_text())
        )[0]
        listening = [
            c.laddr.ip for c in psutil.Process(serve.pid).net_connections() if c.status == "LISTEN"
        ]
        assert set(listening) == {"127.0.0.1"}
        for stranger in (None, ("owner", "guess")):
            assert httpx.post(f"{address}/deployments/filter", auth=stranger).status_code == 401
        assert login.stat().st_mode & 0o077 == 0
        assert login.read_text() not in log.read_text()
        (schedule,) = (s["schedule"] for d in api("deployments") for s in d["schedules"])
        assert schedule["timezone"] == "Etc/GMT-9"  # which is nine hours ahead
        watched = subprocess.run(
            pasted, shell=True, env=environment, capture_output=True, text=True
        )
        assert watched.returncode == 0, watched.stdout + log.read_text()

        with Analyst(workspace / "cvd.duckdb") as analyst:
            analyst.ask(
                "create table mine as select 42; create index on_mine on report.table_2 (model)"
            )
            write_years(data, [2014], 0.2)
            eventually(
                lambda: (
                    query(workspace, "select max(years) from results.runs").item() == "2012-2014"
                )
            )
            assert analyst.ask("select max(survey_year) from cohort.years") == [[2013]]
            assert query(workspace, "from mine").item() == 42
        eventually(
            lambda: any("New since the last run: 2014" in str(a["data"]) for a in api("artifacts"))
        )
        assert {"cohort", "select", "score newcomers", "publish"} <= {
            task["name"] for task in api("task_runs")
        }
        assert any("cohort: done" in entry["message"] for entry in api("logs"))

        settings = json.dumps({"seed": 7})
        subprocess.run(
            pasted.replace("--watch", f"-p settings='{settings}'"),
            shell=True,
            env=environment,
            check=True,
            capture_output=True,
        )
        eventually(
            lambda: any(
                '"cohort"' in path.read_text()
                for path in (workspace / "attempts/cvd").glob("*.json")
            )
        )
        children = psutil.Process(serve.pid).children(recursive=True)
        serve.terminate()
        assert serve.wait(60) == 0
        assert children
        assert not any(child.is_running() for child in children)
        assert "Cancelled" in "".join(
            path.read_text() for path in (workspace / "attempts/cvd").glob("*.json")
        )
        with closing(sqlite3.connect(login.with_name("prefect.db"))) as history:
            states = {state for (state,) in history.execute("select state_type from flow_run")}
        assert "CANCELLED" in states
        assert "CRASHED" not in states
        assert {path for path in installed.rglob("*") if "__pycache__" not in path.parts} == shipped
    finally:
        if serve.poll() is None:
            os.killpg(serve.pid, signal.SIGKILL)
