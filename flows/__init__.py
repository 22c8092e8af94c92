"""All I/O and ordering: the command line, Prefect flows, ingest, the warehouse and the report."""

import gc
import os
from pathlib import Path

USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "knhanes-cvd"

# These are read when the libraries are imported, so they are set before anything else runs.
os.environ.update(
    DO_NOT_TRACK="1",
    DBT_SEND_ANONYMOUS_USAGE_STATS="false",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT="false",
)
# Otherwise numba would write beside the installed sources.
os.environ.setdefault("NUMBA_CACHE_DIR", str(USER_CACHE / "numba"))
# Prefect and dbt make millions of lasting objects, which the collector would keep searching.
gc.set_threshold(20_000)
