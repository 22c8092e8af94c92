"""Reading SAS, SPSS and Stata files."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import polars as pl
import pyreadstat

from flows import limits
from flows.ingest.table import CutShortError, Table
from flows.text import encoding_of
from ml.errors import InputError

READERS: dict[str, Callable[..., Any]] = {
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
    ".dta": pyreadstat.read_dta,
}
# Hangul in CP949 or UTF-8, as it comes out of a file that declares a Western encoding.
GARBLED = re.compile(r"[°-È][¡-þ]|[ê-í][^\x00-\x7f]{2}")


def texts_of(rows: pl.DataFrame, about: Any) -> set[str]:
    texts = {*rows.columns, *filter(None, about.column_labels)}
    texts.update(*(labels.values() for labels in about.variable_value_labels.values()))
    # Stata's long strings have no width, and the library never converts them.
    short = [c for c in rows if c.dtype == pl.String and about.variable_storage_width[c.name]]
    return {
        text
        for text in texts.union(*(c.drop_nulls().unique() for c in short))
        if not text.isascii()
    }


def read_with_text(read: Callable[..., Any]) -> tuple[pl.DataFrame, Any, dict[str, str]]:
    """The rows, the metadata, and the right spelling of any text that is wrong in them.

    Korean files often declare an encoding that is not theirs. Their text is then fetched as
    bytes, by way of Latin-1, and decoded like a text file's.
    """
    with suppress(pyreadstat.ReadstatError, UnicodeDecodeError):  # any other fault comes again
        rows, about = read()
        text = " ".join(texts_of(rows, about))
        if 2 * len("".join(GARBLED.findall(text))) <= sum(not c.isascii() for c in text):
            return rows, about, {}
    rows, about = read(encoding="latin1")
    raw = {text: text.encode("latin1") for text in sorted(texts_of(rows, about))}
    encoding = encoding_of(b"\n".join(raw.values()))
    return rows, about, {text: data.decode(encoding, "replace") for text, data in raw.items()}


def require_whole_transport(data: bytes, rows: int, about: Any, name: str) -> None:
    """A transport file gives no count. Its rows must fill it, up to a padding of blanks."""
    if data.count(b"HEADER RECORD*******MEMB") > 1:
        raise InputError(f"{name} holds several data sets. Save the one you want on its own.")
    start = data.index(b"HEADER RECORD*******OBS") + 80
    if len(data) % 80 or data[start + rows * sum(about.variable_storage_width.values()) :].strip():
        raise CutShortError(name, f"it ends within row {rows + 1:,}")


def read_statistical(data: bytes, name: str, suffix: str, keep_missing_codes: bool) -> Table:
    def read(**options: object) -> Any:
        # Asked for a polars frame, the library is slower, and panics at a date out of range.
        rows, about = READERS[suffix](io.BytesIO(data), **options)
        single = {
            c: pl.Float32 for c, kind in about.readstat_variable_types.items() if kind == "float"
        }
        return pl.from_pandas(rows, schema_overrides=single), about

    _, declared = read(metadataonly=True, encoding="latin1")
    limits.require_shape(declared.number_rows or 0, declared.number_columns, name)
    keeps = keep_missing_codes and suffix.endswith("sav")
    rows, about, mended = read_with_text(partial(read, user_missing=True) if keeps else read)
    if suffix == ".xpt":
        require_whole_transport(data, rows.height, about, name)
    elif declared.number_rows not in (None, rows.height):
        raise CutShortError(name, f"{rows.height:,} of {declared.number_rows:,} rows")

    def right(text: str) -> str:
        return mended.get(text, text)

    return Table(
        name,
        pl.DataFrame(
            [(c.replace(mended) if c.dtype == pl.String else c).alias(right(c.name)) for c in rows]
        ),
        {right(c): right(label) for c, label in about.column_names_to_labels.items() if label},
        {
            right(column): {code: right(label) for code, label in labels.items()}
            for column, labels in about.variable_value_labels.items()
        },
        {right(column): measure for column, measure in about.variable_measure.items()},
    )
