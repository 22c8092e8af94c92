import os
from contextlib import ExitStack

import pytest

from flows.pipeline.workers import single_threaded
from flows.process import take_over
from flows.service.server import prefect_api
from flows.synthetic.files import write_years

take_over()
single_threaded()
SERVER = ExitStack()


def pytest_sessionstart(session):
    """One Prefect server for the studies that run in this process, before Prefect is imported."""
    if not session.config.getoption("numprocesses", None):  # which only hands out the tests
        os.environ.pop("PREFECT_API_URL", None)
        os.environ.update(PREFECT_LOGGING_LEVEL="CRITICAL", PREFECT_SERVER_LOGGING_LEVEL="CRITICAL")
        SERVER.enter_context(prefect_api())


def pytest_sessionfinish():
    SERVER.close()


@pytest.fixture(scope="session")
def small_years(tmp_path_factory):
    """Two years on either side of the 2013 change of skip logic. Do not change them in place."""
    folder = tmp_path_factory.mktemp("years")
    write_years(folder, [2012], 0.3, "sav")
    write_years(folder, [2013], 0.3, "sas")
    return folder


@pytest.fixture(scope="module")
def undrawn():
    """For tests that are not about the figures and the lineage page, which are slow to make."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("flows.report.exhibits.render", lambda *_: (b"<svg/>", b""))
        patch.setattr("flows.warehouse.dbt.lineage_page", lambda *_: "")
        yield
