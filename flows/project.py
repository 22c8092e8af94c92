"""Where the bundled dbt project is, and what it declares."""

import csv
import hashlib
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

PACKAGE = Path(__file__).parent
# A wheel carries the dbt project inside the package. A checkout has it alongside.
PROFILES = PACKAGE if (PACKAGE / "profiles.yml").exists() else PACKAGE.parent
DBT_PROJECT = PROFILES / "dbt_project"
SOURCES = {"raw": "models/staging/raw.yml", "results": "models/report/results.yml"}
LIBRARIES = (
    "knhanes-cvd",
    "dbt-core",
    "duckdb",
    "imbalanced-learn",
    "lightgbm",
    "numba",
    "numpy",
    "polars",
    "prefect",
    "scikit-learn",
    "scipy",
    "shap",
    "skops",
    "statsmodels",
    "svy",
)


@cache
def seed(name: str) -> list[dict[str, str]]:
    with (DBT_PROJECT / "seeds" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def declarations(relative_path: str) -> dict[str, Any]:
    return yaml.load((DBT_PROJECT / relative_path).read_bytes(), yaml.CSafeLoader)


def source_tables(schema: str) -> list[dict[str, Any]]:
    """The tables that Python writes. dbt's source files are their only definition."""
    return declarations(SOURCES[schema])["sources"][0]["tables"]


@cache
def model_files() -> dict[str, Path]:
    return {path.stem: path for path in (DBT_PROJECT / "models").rglob("*.sql")}


@cache
def own_relations() -> frozenset[tuple[str, str]]:
    """Schema and name of everything that the product creates. The rest is the analyst's."""
    return frozenset(
        {(path.relative_to(DBT_PROJECT).parts[1], name) for name, path in model_files().items()}
        | {("codebook", path.stem) for path in (DBT_PROJECT / "seeds").glob("*.csv")}
        | {(schema, table["name"]) for schema in SOURCES for table in source_tables(schema)}
    )


def dbt_files() -> list[Path]:
    folders = (DBT_PROJECT / name for name in ("macros", "models", "seeds", "tests"))
    paths = (path for folder in folders for path in folder.rglob("*"))
    return [DBT_PROJECT / "dbt_project.yml", *sorted(filter(Path.is_file, paths))]


@cache
def versions() -> dict[str, str]:
    """A hash of all our own code, and the versions of the libraries that shape results."""
    paths = sorted(
        path for folder in (PACKAGE, PACKAGE.parent / "ml") for path in folder.rglob("*")
    )
    digest = hashlib.sha256()
    for path in [*(p for p in paths if p.suffix in {".py", ".html", ".R"}), *dbt_files()]:
        digest.update(path.read_bytes())
    return {"code": digest.hexdigest()[:12]} | {name: metadata.version(name) for name in LIBRARIES}
