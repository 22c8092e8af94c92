"""What every reader returns."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace

import polars as pl

from flows.ingest import cells
from flows.text import suggestion
from ml.errors import InputError

INDEX_COLUMN = re.compile(r"Unnamed: \d+|__index_level_\d+__")


class IncompleteError(InputError):
    """Part of a year is not there, as when it is still being copied."""


class CutShortError(IncompleteError):
    """The file ends before its data does."""

    def __init__(self, name: str, reason: object) -> None:
        super().__init__(f"{name} is truncated or damaged ({reason}). Copy or download it again.")


def plain_name(name: str) -> str:
    """polars would read "*" and "^...$" as patterns, so they get a trailing _."""
    return re.sub(r"(?s)^(\*|\^.*\$)$", r"\1_", unicodedata.normalize("NFC", name).strip())


@dataclass(frozen=True)
class Table:
    name: str
    rows: pl.DataFrame  # once tidied, every column is Float64 or String
    labels: dict[str, str] = field(default_factory=dict)
    value_labels: dict[str, dict[float | str, str]] = field(default_factory=dict)
    measures: dict[str, str] = field(default_factory=dict)  # SPSS's nominal, ordinal or scale
    notes: list[str] = field(default_factory=list)  # what of the file is not in `rows`
    mark: str = ""  # a key of `cells.NUMBER`
    typed: dict[str, pl.Series] = field(default_factory=dict)  # the cells as the file has them

    def find(self, column: str) -> str | None:
        wanted = plain_name(column).lower()
        return next((c for c in self.rows.columns if c.lower() == wanted), None)

    def require(self, column: str) -> str:
        if (found := self.find(column)) is None:
            first = f" Its header starts {', '.join(map(repr, self.rows.columns[:5]))}."
            hint = suggestion(column, self.rows.columns) or first
            raise InputError(f"{self.name} has no column {column!r}.{hint}")
        return found

    def as_typed(self, column: str) -> pl.Series:
        texts = cells.unwrapped(cells.as_text(self.typed.get(column, self.rows[column])))
        return texts.replace("", None)

    def key(self, column: str) -> pl.Series:
        """As typed, so that 1.1 and 1.10 differ. Only a column of whole numbers loses its .0."""
        texts = self.as_typed(column).set(self.rows[column].is_null(), None)
        is_whole = texts.str.contains(r"^-?\d+([.,]0)?$").all()
        return texts.str.replace(r"[.,]0$", "") if is_whole else texts

    def tidied(self) -> Table:
        """With numbers parsed, blanks as null, and without empty rows."""
        given = [
            c.alias(plain_name(c.name)) for c in self.rows if not INDEX_COLUMN.fullmatch(c.name)
        ]
        require_distinct([column.name for column in given], self.name)
        texts = {c.name: cells.cleaned(c) for c in given if c.dtype == pl.String}
        mark = cells.decimal_mark(list(texts.values()), self.mark)
        texts |= {
            n: cells.parsed(c, mark) for n, c in texts.items() if cells.holds_numbers(c, mark)
        }
        rows = cells.without_artefacts(pl.DataFrame([texts.get(c.name, c) for c in given]))
        is_filled = rows.select(pl.any_horizontal(False, pl.all().is_not_null())).to_series()
        if not is_filled.any():
            raise InputError(f"{self.name} has no rows.")
        typed = pl.DataFrame(given).filter(is_filled).to_dict()
        labels = {plain_name(column): found for column, found in self.value_labels.items()}
        # Stata labels its .a too, and SPSS the "1" of a text column that is now numeric.
        for name in (c.name for c in rows if c.dtype == pl.Float64 and c.name in labels):
            codes = cells.parsed(pl.Series(map(str, labels[name]), dtype=pl.String), "")
            pairs = zip(codes, labels[name].values(), strict=True)
            labels[name] = {code: label for code, label in pairs if code is not None}
        return replace(
            self, rows=rows.filter(is_filled), value_labels=labels, mark=mark, typed=typed
        )


def require_distinct(names: list[str], file_name: str) -> None:
    counts = Counter(name.lower() for name in names)
    if repeated := [name for name in names if counts[name.lower()] > 1]:
        raise InputError(
            f"{file_name} has more than one column called {repeated[0]!r}. Rename one, or add a "
            "header row if there is none."
        )
