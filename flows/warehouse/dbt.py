"""The one module that calls dbt."""

import os
from pathlib import Path

from flows.project import DBT_PROJECT, PROFILES
from ml.errors import InputError

COHORT = ("--exclude", "path:models/report", "int_run_figures")
REPORT = ("--select", "path:models/report", "int_run_figures")


class BuildError(InputError):
    """A dbt model or data test failed."""


class Dbt:
    """Runs the bundled project against one database, with its own files kept in `scratch`."""

    def __init__(self, database: Path, scratch: Path) -> None:
        self.database, self.target, self.manifest = database, scratch / "dbt", None

    def invoke(self, *arguments: str) -> object:
        from dbt.cli.main import dbtRunner

        os.environ["KNHANES_WAREHOUSE"] = str(self.database)
        folders = {"project-dir": DBT_PROJECT, "profiles-dir": PROFILES, "target-path": self.target}
        options = [f"--{name}={path}" for name, path in folders.items()]
        options += [f"--log-path={self.target}", "--log-level=none", "--log-level-file=none"]
        outcome = dbtRunner(manifest=self.manifest).invoke([*arguments, *options])
        if outcome.exception:
            raise BuildError(f"dbt could not run: {outcome.exception}") from outcome.exception
        if not outcome.success:
            results = getattr(outcome.result, "results", [])
            failed = [f"{r.node.name}: {r.message}" for r in results if r.status in ("error", "fail")]
            raise BuildError("dbt stopped at " + "; ".join(failed))
        return outcome.result

    def build(self, selection: tuple[str, ...]) -> None:
        # Unit tests check the code, not the data, so they belong to `make test`.
        self.invoke("build", *selection, "--exclude-resource-type=unit_test", "--no-write-json")

    def lineage_page(self) -> Path:
        self.invoke("docs", "generate", "--static", "--no-compile")
        return self.target / "static_index.html"
