"""Turning cells into numbers or clean text, the same way for every format."""

import re

import polars as pl
from polars import selectors

from ml.errors import InputError

BLANKS = ["", ".", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "#NULL!", "<NA>"]
INDEX_COLUMN = re.compile(r"Unnamed: \d+|__index_level_\d+__")
DECIMAL_COMMA = r"^[-+]?(\d+|\d{1,3}(\.\d{3})+)(,\d+)?([eE][-+]?\d+)?$"
DECIMAL_POINT = r"^[-+]?(\d+|\d{1,3}(,\d{3})+)?(\.\d+)?([eE][-+]?\d+)?$"
SPACED_DIGITS = r"^[-+]?\d{1,3}( \d{3})+([.,]\d+)?$"
EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
# Digits that a number would not preserve: 007, or more than a float holds.
IDENTIFIER = r"^(0\d+|\d{16,})$"


def as_text(column: pl.Series) -> pl.Series:
    """A key as text, alike whether the file held it as a number or not."""
    if column.dtype == pl.String:
        return column
    return column.cast(pl.String).str.strip_suffix(".0")


def clean_text(name: str) -> pl.Expr:
    # Python's bytes, as pandas writes SAS text to CSV: b'A801218701'.
    # NFKC joins Hangul that macOS has split, and narrows full-width digits.
    text = pl.nth(int(name)).str.replace(r"^b'(.*)'$", "$1").str.normalize("NFKC")
    text = text.str.strip_chars(" \t\r\n\0")
    text = (
        pl.when(text.str.contains(SPACED_DIGITS))
        .then(text.str.replace_all(" ", ""))
        .otherwise(text)
    )
    return pl.when(~text.is_in(BLANKS)).then(text).alias(name)


def looks_numeric(texts: pl.Series) -> pl.Series:
    return texts.str.contains(DECIMAL_POINT) | texts.str.contains(DECIMAL_COMMA)


def decimal_mark(values: pl.Series) -> str | None:
    """The mark that these values prove: 1,5 does and 1,500 does not."""
    telling = values.filter(~values.str.contains(EITHER_WAY))
    fits = {",": telling.str.contains(DECIMAL_COMMA), ".": telling.str.contains(DECIMAL_POINT)}
    possible = [mark for mark, fit in fits.items() if fit.all()]
    return possible[0] if len(possible) == 1 else None


def parse_numbers(texts: list[pl.Series]) -> list[pl.Series]:
    """Columns of numbers become Float64. Others, ambiguous ones among them, stay text."""
    distinct = {column.name: column.drop_nulls().unique() for column in texts}
    numeric = {
        name: values
        for name, values in distinct.items()
        if looks_numeric(values).all()
        and values.str.contains(r"\d").all()
        and not values.str.contains(IDENTIFIER).any()
    }
    own = {name: decimal_mark(values) for name, values in numeric.items()}
    proven = [mark for mark in own.values() if mark]
    of_file = max(".,", key=proven.count) if proven else None

    def parse(column: pl.Series) -> pl.Series:
        if column.name not in numeric:
            return column
        mark = own[column.name] or of_file
        if mark is None and numeric[column.name].str.contains(",").any():
            return column
        if (
            not numeric[column.name]
            .str.contains(DECIMAL_COMMA if mark == "," else DECIMAL_POINT)
            .all()
        ):
            return column
        plain = column.str.replace_all("." if mark == "," else ",", "", literal=True)
        return plain.str.replace(",", ".", literal=True).cast(pl.Float64)

    return [parse(column) for column in texts]


def tidy(rows: pl.DataFrame) -> pl.DataFrame:
    """Every column as Float64 or String, with blanks as null and without empty rows."""
    kept = [column for column in rows if column.name and not INDEX_COLUMN.fullmatch(column.name)]
    names = [column.name.strip() for column in kept]
    # By position, because polars reads a name such as "*" or "^a$" as a pattern.
    frame = pl.DataFrame([column.alias(str(i)) for i, column in enumerate(kept)])
    is_number = selectors.numeric() | selectors.boolean()
    frame = frame.with_columns(
        is_number.cast(pl.Float64).fill_nan(None), (~is_number).cast(pl.String)
    )
    texts = frame.select(clean_text(c.name) for c in frame if c.dtype == pl.String)
    frame = frame.with_columns(parse_numbers(texts.get_columns()))
    if frame.width:
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    frame.columns = names
    return frame


def numbers(column: pl.Series, file_name: str, shown_as: str | None = None) -> pl.Series:
    """A column that has to be numeric, or an error that says why it is not."""
    parsed = column.cast(pl.Float64, strict=False)
    bad = column.filter(column.is_not_null() & ~parsed.is_finite().fill_null(False))
    if bad.is_empty():
        return parsed
    texts = bad.cast(pl.String)
    words = texts.filter(~looks_numeric(texts))
    if words.is_empty():
        words, cause = texts, "Its commas could mark decimals or thousands. Save it without them."
    elif len(words) > column.count() / 2:
        cause = "If these are value labels, export the file again with codes in their place."
    else:
        cause = "Correct or blank such cells."
    raise InputError(
        f"{file_name}, column {shown_as or column.name}: {len(words):,} cells are not numbers, "
        f"such as {words[0]!r}. {cause}"
    )
