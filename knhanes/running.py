"""Running a study, and reading its tables."""

# Otherwise a notebook that asks for a signature would look for pandas among our names.
from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from knhanes.model import Model, load_model, plain_frame
from ml.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

SCHEMAS = ("report", "results", "cohort", "codebook")  # the order in which a bare name is sought


class Result:
    """The newest run in a warehouse, such as `Result("workspace/nhanes.duckdb")`."""

    def __init__(self, warehouse: str | Path) -> None:
        from flows.workspace import Workspace

        self.warehouse = Path(warehouse).expanduser().absolute()
        workspace, study = Workspace.at(self.warehouse.parent), self.warehouse.stem
        if "run_id" not in (state := workspace.state(study)):
            raise InputError(f"{self.warehouse} has no finished run.")
        self.run_id: str = state["run_id"]
        self.summary: str = state["summary"]
        self.report: Path = workspace.report(study) / "index.html"

    def __repr__(self) -> str:
        return self.summary

    def sql(self, query: str, *parameters: object) -> pd.DataFrame:
        """Any query, read-only. No connection stays open."""
        from flows.warehouse.database import DatabaseError, reading

        try:
            with reading(self.warehouse) as connection:
                return connection.execute(query, list(parameters)).df()
        except DatabaseError as error:
            raise InputError(str(error)) from error

    @property
    def tables(self) -> list[str]:
        query = "select table_schema, table_name from information_schema.tables order by all"
        return [".".join(parts) for parts in self.sql(query).itertuples(index=False)]

    def table(self, name: str) -> pd.DataFrame:
        """Such as "report.factors", or just "factors". Of `results`, only this run's rows."""
        from flows.text import suggestion
        from flows.warehouse.database import identifier

        tables = self.tables
        found = [n for n in (name, *(f"{schema}.{name}" for schema in SCHEMAS)) if n in tables]
        if not found:
            raise InputError(f"There is no table {name}.{suggestion(name, tables)}")
        query = f"from {identifier(*found[0].split('.', 1))}"
        if "run_id" not in self.sql(f"{query} limit 0") or found[0] == "results.failures":
            return self.sql(query)
        if self.run_id != Result(self.warehouse).run_id and not found[0].startswith("results."):
            raise InputError(f"{found[0]} now describes a newer run than {self.run_id}.")
        return self.sql(f"{query} where run_id = ?", self.run_id)

    __getitem__ = table

    def model(self, model: str | None = None, variant: str | None = None) -> Model:
        return load_model(self.warehouse, model=model, variant=variant, run=self.run_id)


def command(arguments: list[str]) -> str:
    """In a process of its own, whose threads, signals and environment a run sets as it needs."""
    line, pipe = [sys.executable, "-P", "-m", "flows", *arguments], subprocess.PIPE
    with subprocess.Popen(line, stdout=pipe, stderr=subprocess.STDOUT, text=True) as process:
        said: list[str] = []
        try:
            for text in process.stdout or ():
                print(text, end="", file=sys.stderr)
                said.append(text)
        except BaseException:
            process.terminate()
            raise
    output = "".join(said)
    if process.returncode:
        _, is_for_users, message = f"\n{output}".partition("\nerror: ")
        raise InputError(message.strip()) if is_for_users else RuntimeError(output[-2000:])
    return output


def run(
    data: str | Path | None = None,
    *,
    table: str | Path | pd.DataFrame | None = None,
    study: str | Path = "cvd",
    workspace: str | Path = "workspace",
    **settings: Any,
) -> Result:
    """As `knhanes run`, on a folder of survey files or on a prepared table.

    Any other keyword is a setting of the study, such as `effort="quick"`. With a table, `outcome`,
    `id`, `weight`, `stratum` and `psu` name its columns, and `sheet` its sheet.
    """
    from flows.prepared.source import OPTIONS

    if (data is None) == (table is None):
        raise InputError("Give either `data`, a folder of survey files, or `table`.")
    options = {"study": study, "workspace": workspace, "data": data}
    if table is not None:
        options |= {key: settings.pop(key) for key in OPTIONS if isinstance(settings.get(key), str)}
    with tempfile.TemporaryDirectory(prefix="knhanes-") as folder:
        if table is None or isinstance(table, str | Path):
            options["table"] = table
        else:
            options["table"] = path = Path(folder, "table.parquet")
            plain_frame(table).write_parquet(path)
        arguments = [f"--{key}={value}" for key, value in options.items() if value is not None]
        arguments += [
            f"--set={key}={json.dumps(value, ensure_ascii=False)}"
            for key, value in settings.items()
        ]
        output = command(["run", *arguments])
    return Result(output.rpartition("\nWarehouse: ")[2].splitlines()[0])
