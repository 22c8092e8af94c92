"""Side files, such as hn20_oe or BMX_J: more columns about a year's people, joined on ID."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from flows.ingest import yearly
from flows.ingest.cells import as_text
from flows.ingest.formats import read_table
from flows.ingest.table import Table
from flows.surveys import Survey
from ml.errors import InputError

FOLDER = "side"
STORED = "20[0-9][0-9]_" + "[0-9a-f]" * 24 + ".parquet"


@dataclass(frozen=True)
class SideFile:
    """One that cannot be joined is in nobody's way until a study needs it."""

    survey_year: int | None  # None if even that cannot be told
    file_name: str
    columns: list[str] | None  # those with values. None if the file cannot be read
    digest: str | None = None
    fault: str | None = None

    def path(self, parquet: Path) -> Path:
        return parquet / FOLDER / f"{self.survey_year}_{self.digest}.parquet"


def years_of(survey: Survey, table: Table, name: str, scratch: Path) -> Iterator[SideFile]:
    about = {"labels": json.dumps(yearly.labels_of(table)), "mark": table.mark, "name": name}
    for year, rows in yearly.by_year(survey, table):
        columns = [column.name for column in rows if column.count()]
        ids = as_text(rows[survey.id_column]) if survey.id_column in columns else None
        if ids is None or ids.has_nulls() or ids.is_duplicated().any():
            fault = f"{name} cannot be joined, as it does not have one row for each ID."
            yield SideFile(year, name, columns, fault=fault)
            continue
        rows = rows[ids.arg_sort()]
        side = SideFile(year, name, columns, yearly.digest_of(rows))
        side.path(scratch).parent.mkdir(exist_ok=True)
        rows.write_parquet(side.path(scratch), compression="snappy", metadata=about)
        yield side


def unreadable(survey: Survey, name: str, error: InputError) -> SideFile:
    return SideFile(survey.year_in_name(Path(name).name), name, None, fault=str(error))


def convert(survey: Survey, path: Path, name: str, scratch: Path) -> list[SideFile]:
    """Writes each year of a side file into `scratch`."""
    try:
        return list(years_of(survey, read_table(path, expected=[survey.id_column]), name, scratch))
    except InputError as error:
        return [unreadable(survey, name, error)]
