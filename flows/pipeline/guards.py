"""What may take the place of the cohort that a warehouse already has."""

from pathlib import Path

from flows.ingest.store import PREPARED, YearFile
from flows.surveys import DEFAULT, surveys
from flows.warehouse import tables
from flows.warehouse.database import has_schema, reading
from ml.errors import InputError

OWN_WAREHOUSE = "another --workspace, or a warehouse of its own with --set name=NAME"


def real_data_in(warehouse: Path) -> str | None:
    """Its survey or "table", or None if the warehouse is synthetic or not there."""
    if not warehouse.exists():
        return None
    query = "select survey_year from cohort.years where not is_synthetic"
    with reading(warehouse) as connection:
        if not (found := has_schema(connection, "cohort") and connection.execute(query).fetchall()):
            return None
        # 0.2.0 knew one survey, and did not name it.
        study = tables.read(connection, "from raw.study").row(0, named=True)
    return study.get("survey", DEFAULT) if found[0][0] else "table"


def require_no_real_data(warehouse: Path) -> None:
    if real_data_in(warehouse):
        raise InputError(
            f"{warehouse} holds real data, which synthetic data would replace. Give the synthetic "
            "data another --workspace."
        )


def require_no_table(warehouse: Path) -> None:
    if real_data_in(warehouse) == "table":
        raise InputError(
            f"{warehouse} holds a prepared table, which a refresh would replace. Give the served "
            f"study {OWN_WAREHOUSE}."
        )


def require_replaceable(warehouse: Path, files: list[YearFile], survey: str) -> None:
    is_table = files[0].survey_year == PREPARED
    if any(file.is_synthetic for file in files):
        require_no_real_data(warehouse)
    elif (held := real_data_in(warehouse)) in surveys() and (is_table or held != survey):
        new = "table" if is_table else "other survey"
        raise InputError(
            f"{warehouse} holds a cohort of survey years, which this {new} would replace. Give the "
            f"{new} {OWN_WAREHOUSE}."
        )


def require_same_cohort(warehouse: Path, built: Path, run_id: str) -> None:
    """Results join the cohort by ID, so other people under those IDs would pass for theirs."""

    def content(database: Path) -> object:
        query = "select sum(md5_number_lower(person::varchar)) from cohort.participants as person"
        with reading(database) as connection:
            return connection.execute(query).fetchone()

    if content(warehouse) != content(built):
        raise InputError(
            f"{warehouse} holds run {run_id}, whose results and report are about another cohort. "
            f"Use `knhanes run`, which replaces them together, or give this build {OWN_WAREHOUSE}."
        )
