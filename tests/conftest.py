import pytest

from flows.pipeline.workers import single_threaded
from flows.process import take_over
from flows.synthetic.files import write_years

take_over()
single_threaded()


@pytest.fixture(scope="session")
def small_years(tmp_path_factory):
    """Two years on either side of the 2013 change of skip logic. Do not change them in place."""
    folder = tmp_path_factory.mktemp("years")
    write_years(folder, [2012], 0.3, "sav")
    write_years(folder, [2013], 0.3, "sas")
    return folder
