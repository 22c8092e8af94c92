"""The service on machines that are set up in other ways."""

import asyncio
import subprocess
import sys
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from flows.service import retries
from flows.service.clock import local_zone
from tests.support import ENVIRONMENT, ROOT

TEMPORARY_SERVER = """
import httpx
from flows.service.server import prefect_api
with prefect_api() as api:
    print(httpx.post(f"{api}/flow_runs/filter").status_code)
"""
COMPILED = """
from flows.process import cache_folder, take_over
take_over()
import numba, ml.leaves, tempfile
tempfile.TemporaryFile(dir=cache_folder())
print(numba.config.CACHE_DIR.startswith(str(cache_folder())))
"""


def printed(code, **environment):
    given = {k: v for k, v in ENVIRONMENT.items() if k != "NUMBA_CACHE_DIR"} | environment
    return subprocess.check_output([sys.executable, "-c", code], env=given, cwd=ROOT, text=True)


def test_the_temporary_server_lets_in_no_stranger():
    assert printed(TEMPORARY_SERVER).split() == ["401"]


def test_a_cache_folder_that_cannot_be_written_is_replaced(tmp_path):
    (tmp_path / "file").touch()  # which stops root too
    assert printed(COMPILED, XDG_CACHE_HOME=str(tmp_path / "file")).split() == ["True"]


@pytest.mark.parametrize(
    "rule, winter, summer",
    [
        ("KST-9", 9, 9),
        ("Asia/Seoul", 9, 9),
        ("IST-5:30", 5.5, 5.5),
        ("CET-1CEST,M3.5.0,M10.5.0/3", 1, 2),
    ],
)
def test_the_schedules_zone_keeps_the_machines_time(rule, winter, summer, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", rule)
        time.tzset()
        zone = ZoneInfo(local_zone())
    time.tzset()
    year = datetime.now().year
    for month, hours in ((1, winter), (7, summer)):
        assert zone.utcoffset(datetime(year, month, 15)) == timedelta(hours=hours)


@pytest.mark.parametrize("failures, status", [(2, 201), (3, 503)])
def test_a_request_that_meets_a_busy_database_is_tried_again(failures, status, monkeypatch):
    monkeypatch.setattr(retries, "TRIES", 3)
    bodies = []

    async def create(request):
        bodies.append(await request.body())
        if len(bodies) <= failures:
            raise TimeoutError
        return Response(status_code=201)

    handlers = {Exception: lambda request, error: Response(status_code=503)}  # as Prefect's
    app = Starlette(routes=[Route("/", create, methods=["POST"])], exception_handlers=handlers)
    transport = httpx.ASGITransport(retries.retrying(app), raise_app_exceptions=False)
    request = httpx.AsyncClient(transport=transport).post("http://127.0.0.1/", content=b"run")
    assert asyncio.run(request).status_code == status
    assert bodies == [b"run"] * 3
