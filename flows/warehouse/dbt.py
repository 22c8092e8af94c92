"""The one module that calls dbt."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from flows.files import flush
from flows.process import PRIVACY, cache_folder
from flows.project import DBT_PROJECT, PROFILES, dbt_files
from flows.warehouse.database import connect
from ml.errors import InputError

# These check the seeds and the SQL, which no data can change, so they belong to `make test`.
STRUCTURE = ("test_name:has_key", "test_name:relationships", "test_name:accepted_values")
COHORT = ("--exclude", "path:models/report", *STRUCTURE)
REPORT = ("--select", "path:models/report")
PARSED: dict[str, Any] = {}  # a run calls dbt three times


class BuildError(InputError):
    """A dbt model or data test failed."""


@contextmanager
def environment(database: Path) -> Iterator[None]:
    """Points dbt at the database, and hides the settings of the user's own dbt projects."""
    names = [name for name in os.environ if name.startswith("DBT_")]
    hidden = {name: os.environ.pop(name) for name in names if name not in PRIVACY}
    os.environ.update(PRIVACY)
    try:
        # dbt-duckdb reads the path as a URL, which a # or a ? would cut. So it is given a link.
        with tempfile.TemporaryDirectory(prefix="knhanes-") as folder:
            (link := Path(folder, "warehouse")).symlink_to(database.parent.resolve())
            os.environ["KNHANES_WAREHOUSE"] = str(link / database.name)
            yield
    finally:
        os.environ.update(hidden)


def parsed(name: str, parse: Callable[[], Any]) -> Any:
    """The project, which depends only on its files and the database's name, and holds no data.

    dbt's own partial parsing starts again whenever the database's path changes, as ours does.
    """
    from dbt.contracts.graph.manifest import Manifest

    if name in PARSED:
        return PARSED[name]
    place = hashlib.sha256(f"{DBT_PROJECT} {name}".encode()).hexdigest()[:12]
    content = hashlib.sha256(repr([*map(metadata.version, ("dbt-core", "dbt-duckdb"))]).encode())
    for path in dbt_files():
        content.update(path.name.encode() + path.read_bytes())
    kept = cache_folder() / "dbt" / place / content.hexdigest()[:12]
    if kept.exists():
        PARSED[name] = Manifest.from_msgpack(kept.read_bytes())
        PARSED[name].build_flat_graph()
        return PARSED[name]
    PARSED[name] = parse()
    with suppress(OSError):  # it only saves time
        shutil.rmtree(kept.parent, ignore_errors=True)
        kept.parent.mkdir(parents=True, exist_ok=True)
        scratch = kept.with_suffix(f".{os.getpid()}")  # another run may be writing the same
        scratch.write_bytes(PARSED[name].to_msgpack())
        flush(scratch)
        scratch.replace(kept)
    return PARSED[name]


def invoke(database: Path, scratch: Path, *arguments: str) -> Path:
    """Runs the bundled project against a database. Returns the folder of dbt's own files."""
    target = scratch / "dbt"
    folders = {"project-dir": DBT_PROJECT, "profiles-dir": PROFILES, "target-path": target}
    options = [f"--{name}={path}" for name, path in (folders | {"log-path": target}).items()]
    options += ["--log-level=none", "--log-level-file=none", "--no-partial-parse"]

    def run(*command: str, manifest: Any = None) -> Any:
        from dbt.cli.main import dbtRunner

        outcome = dbtRunner(manifest=manifest).invoke([*command, *options])
        if outcome.exception:
            raise BuildError(f"dbt could not run: {outcome.exception}") from outcome.exception
        if not outcome.success:
            results = getattr(outcome.result, "results", [])
            failed = [
                f"{r.node.name}: {r.message}" for r in results if r.status in ("error", "fail")
            ]
            raise BuildError("dbt stopped at " + "; ".join(failed))
        return outcome.result

    with environment(database):
        manifest = parsed(database.stem, lambda: run("parse", "--no-write-json"))
        if arguments[0] == "docs":
            manifest.write(str(target / "manifest.json"))
        # dbt lets go of the database after each model. Held open, it is not reloaded every time.
        with connect(database):
            run(*arguments, manifest=manifest)
    return target


def build(database: Path, scratch: Path, selection: tuple[str, ...]) -> None:
    # Unit tests check the code, not the data, so they belong to `make test`.
    invoke(
        database,
        scratch,
        "build",
        *selection,
        "--exclude-resource-type=unit_test",
        "--no-write-json",
    )


def lineage_page(database: Path, scratch: Path) -> str:
    """As dbt's --static makes it, which would paste users' column names into a script unescaped."""
    target = invoke(database, scratch, "docs", "generate", "--no-compile")

    def inline(match: re.Match[str]) -> str:
        return (target / match[1].lower()).read_text(encoding="utf-8").replace("<", "\\u003c")

    page = (target / "index.html").read_text(encoding="utf-8")
    return re.sub(r'"((?:MANIFEST|CATALOG)\.JSON) INLINE DATA"', inline, page)
