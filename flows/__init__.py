"""All I/O and ordering: the command line, Prefect flows, ingest, the warehouse and the report."""

import atexit
import gc
import os
import shutil
import tempfile
from pathlib import Path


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


USER_CACHE = cache_folder()
PRIVACY = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}

# These are read when the libraries are imported, so they are set before anything else runs.
os.environ.update(PRIVACY)
# Otherwise numba would write beside the installed sources.
os.environ.setdefault("NUMBA_CACHE_DIR", str(USER_CACHE / "numba"))
# Prefect and dbt make millions of lasting objects, which the collector would keep searching.
gc.set_threshold(20_000)
