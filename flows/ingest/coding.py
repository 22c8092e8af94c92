"""Numbers for a column's texts, because the dbt models read only numeric codes."""

import re
import unicodedata

import polars as pl

from flows.ingest.cells import as_text, numbers
from flows.study.definitions import Code
from flows.study.settings import Study
from ml.errors import InputError

FIRST_STAND_IN = -(2.0**52)  # far from any real value


def folded(text: str) -> str:
    """What the spellings of one category have in common."""
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    text = re.sub(r"^0+(?=\d+$)", "", text)
    return re.sub(r"^([<>≤≥=]+) ?(\d+)[.,]", r"\1\2.", text).removesuffix(".0").rstrip(".")


def stand_ins(study: Study, column: str) -> dict[str, float]:
    """For each text that the study gives a meaning in this column, such as <0.03, a code."""
    variables = [v for v in study.variables.values() if v.column.lower() == column.lower()]
    texts = {folded(c) for v in variables for c in (*v.codes, *v.missing) if isinstance(c, str)}
    return {text: FIRST_STAND_IN - i for i, text in enumerate(sorted(texts))}


def number_for(code: Code, study: Study, column: str) -> float:
    return stand_ins(study, column)[folded(code)] if isinstance(code, str) else float(code)


def replaced(texts: pl.Series, codes: dict[str, float]) -> pl.Series:
    """The code of each text, and null where it has none."""
    found = {text: codes.get(folded(text)) for text in texts.drop_nulls().unique()}
    return texts.replace_strict(found, default=None, return_dtype=pl.Float64)


def coded(column: pl.Series, study: Study, file_name: str, mark: str) -> pl.Series:
    """A category's position, a described text's stand-in, or else the number in the cell."""
    by_name = {name.lower(): levels for name, levels in study.categories.items()}
    if categories := by_name.get(column.name.lower()):
        texts = as_text(column)
        codes = replaced(texts, {folded(text): i for i, text in enumerate(categories)})
        if len(unknown := texts.filter(codes.is_null()).drop_nulls()):
            raise InputError(
                f"{file_name}, column {column.name}: {unknown[0]!r} is not one of the model's "
                f"categories ({', '.join(categories)})."
            )
        return codes
    if column.dtype != pl.String:
        return numbers(column, file_name)
    codes = replaced(column, stand_ins(study, column.name))
    return numbers(column.set(codes.is_not_null(), None), file_name, mark).fill_null(codes)
