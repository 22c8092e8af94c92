"""Loading a study and its rows into the `raw` schema, from which dbt starts."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field

import polars as pl

from flows.ingest import store, yearly
from flows.ingest.coding import coded, number_for
from flows.ingest.store import PREPARED, YearFile
from flows.study import codebook
from flows.study.settings import Correction, Study, Variable
from flows.warehouse import tables
from flows.warehouse.database import Connection, identifier
from flows.workspace import Workspace
from ml.errors import InputError


@dataclass(frozen=True)
class Batch:
    """The people of one survey year, or of a prepared table."""

    file: YearFile
    design: pl.DataFrame
    rows: pl.DataFrame
    mark: str = "unknown"  # the decimal mark of columns that are still text
    design_columns: dict[str, str] = field(default_factory=dict)  # as the file names them


def yearly_batches(workspace: Workspace, study: Study, files: list[YearFile]) -> Iterator[Batch]:
    wanted = codebook.raw_columns(codebook.needed_variables(study, is_table=False), study)
    wanted |= {"id", "kstrata", "psu", "wt_itvex", "wt_ex"}
    for file in files:
        rows = store.read_columns(workspace, file.survey_year, wanted)
        columns = yearly.design_columns(rows.columns, file.survey_year)
        mark = store.decimal_mark(workspace, file.survey_year)
        yield Batch(file, yearly.design_of(rows, columns, file.file_name), rows, mark, columns)


def load_people(
    connection: Connection, study: Study, batches: Iterable[Batch], columns: set[str]
) -> list[int]:
    for column in sorted(columns):
        connection.execute(
            f"alter table raw.answers add column {identifier(key_of(column))} double"
        )
    tables.describe(
        connection, "raw.answers", {key_of(c): "As coded in the files." for c in columns}
    )
    years, first = [], 0
    for batch in batches:
        year, name = batch.file.survey_year, batch.file.file_name
        ids = pl.int_range(first, first + batch.file.people, eager=True).alias("record_id")
        present = [
            coded(column, study, name, batch.mark).alias(key_of(column.name))
            for column in batch.rows
            if column.name.lower() in columns and column.count()
        ]
        found = [{"survey_year": year, "raw_column": column.name} for column in present]
        named = {f"{k}_column": batch.design_columns.get(k) for k in ("weight", "stratum", "psu")}
        tables.append(connection, "raw.files", pl.DataFrame([asdict(batch.file) | named]))
        tables.append(connection, "raw.columns", pl.DataFrame(found))
        tables.append(connection, "raw.people", batch.design.with_columns(ids, survey_year=year))
        tables.append(connection, "raw.answers", pl.DataFrame([ids, *present]))
        years.append(year)
        first += batch.file.people
    return years


def key_of(column: str) -> str:
    """A raw column's name in `raw.answers`, where `record_id` is taken."""
    return column.lower() + ("_" if column.lower() == "record_id" else "")


def own_codebook(
    study: Study, years: list[int], plain: set[str]
) -> dict[str, list[dict[str, object]]]:
    """The study's own variables and corrections, as rows for each year."""
    sources: dict[tuple[str, int], dict[str, object]] = {}
    codes: dict[tuple[str, int, float], dict[str, object]] = {}
    entries: list[tuple[str, Variable | Correction]] = list(study.variables.items())
    entries += [(fix.variable, fix) for fix in study.corrections]
    for name, entry in (pair for pair in entries if pair[0] not in plain):
        for year in (year for year in years if not entry.years or year in entry.years):
            if entry.column:
                key = key_of(entry.column)
                column = entry.column if key == entry.column.lower() else key
                sources[name, year] = {"raw_column": column, "is_plain": False}
            labels = entry.levels if isinstance(entry, Variable) else {}
            listed = entry.meanings if isinstance(entry, Variable) else entry.codes
            for code, value in (*listed.items(), *((code, None) for code in entry.missing)):
                codes[name, year, number_for(code, study, entry.column or "")] = (
                    {"missing_reason": "no_answer"}
                    if value is None
                    else {"value": value, "meaning": labels.get(code, f"{value:g}")}
                )
    for name in plain:
        sources |= {(name, year): {"raw_column": name, "is_plain": True} for year in years}

    def limits(variable: Variable) -> dict[str, float | None]:
        values = variable.meanings.values()
        if variable.kind == "continuous":
            return {"minimum": variable.minimum, "maximum": variable.maximum}
        return {"minimum": min(values), "maximum": max(values)}

    return {
        "own_variables": [
            {
                "variable": name,
                "label": v.label or name,
                "unit": v.unit,
                "kind": v.kind,
                **limits(v),
            }
            for name, v in study.variables.items()
        ],
        "own_sources": [
            {"variable": v, "survey_year": y, **row} for (v, y), row in sources.items()
        ],
        "own_codes": [
            {"variable": v, "survey_year": y, "code": c, **row} for (v, y, c), row in codes.items()
        ],
    }


def load(
    connection: Connection,
    study: Study,
    batches: Iterable[Batch],
    variables: list[str],
    plain: frozenset[str] = frozenset(),
) -> None:
    """Fills `raw`. The `plain` variables come already recoded, in columns of their own names."""
    tables.create_schema(connection, "raw")
    columns = codebook.raw_columns(set(variables) - plain, study) | {name.lower() for name in plain}
    years = load_people(connection, study, batches, columns)
    if study.split.method == "temporal" and years == [PREPARED]:
        raise InputError("A temporal split needs yearly files. A prepared table has no years.")
    components, candidates = codebook.outcome_of(study).any_of, study.candidates
    settings = {
        "seed": study.seed,
        "min_age": study.population.min_age,
        "max_age": study.population.max_age,
        "is_female": {"female": 1, "male": 0}.get(study.population.sex),
        "copies_per_row": study.copies_per_row,
        "split_method": study.split.method,
        **study.split.model_dump(exclude={"method"}),
    }
    contents = own_codebook(study, years, set(plain))
    contents["study"] = [settings]
    contents["study_variables"] = [
        {
            "variable": v,
            "is_predictor": v in candidates,
            "is_outcome": v in components,
            "sort_order": i,
        }
        for i, v in enumerate(variables)
    ]
    for table, rows in contents.items():
        tables.append(connection, f"raw.{table}", pl.DataFrame(rows, infer_schema_length=None))
