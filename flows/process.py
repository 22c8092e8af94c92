"""Settings for a process that is ours. A notebook's is left as it is."""

import atexit
import gc
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

PRIVACY = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PYTHON_DOTENV_DISABLED": "1",  # dbt would obey any .env in or above the working directory
}


@cache
def cache_folder() -> Path:
    """For compiled code and the like. With a read-only home, it lasts as long as the process."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "knhanes-cvd")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="knhanes-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        os.environ.setdefault("MPLCONFIGDIR", str(folder / "matplotlib"))
    return folder


def take_over() -> None:
    """The libraries read these when they are imported, so this comes first."""
    os.environ.update(PRIVACY)
    # Otherwise numba would write beside the installed sources.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "numba"))
    # Prefect and dbt make millions of lasting objects, which the collector would keep searching.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
