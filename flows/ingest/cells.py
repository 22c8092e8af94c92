"""Turning cells into numbers or clean text, the same way for every format."""

import polars as pl

from ml.errors import InputError

# Also SAS's and Stata's .a to .z, Excel's errors, and the lowest double, as some exports write it.
BLANK = (
    r"^(|\.[A-Za-z_]?|NA|N/A|n/a|NaN|nan|NaT|NULL|null|<NA>|#N/A|#NAME\?"
    r"|#(NULL|DIV/0|VALUE|REF|NUM)!|-1[.,][78]\d*[eE]\+?308)$"
)
# What a number looks like, by the file's decimal mark. "" is a point that nothing has proved.
NUMBER = {
    ".": r"^[-+]?(([0-9]+|[1-9]\d{0,2}(,\d{3})+)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?$",
    ",": r"^[-+]?(([0-9]+|[1-9]\d{0,2}(\.\d{3})+)(,[0-9]+)?|,[0-9]+)([eE][-+]?[0-9]+)?$",
    "": r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$",
    "unknown": r"^[-+]?[0-9]+$",
}
SPACED_DIGITS = r"^[-+]?\d{1,3}([ '’]\d{3})+([.,]\d+)?$"  # noqa: RUF001
IDENTIFIER = r"^(0\d+|\d{16,})$"  # digits that a number would not preserve


def as_text(column: pl.Series) -> pl.Series:
    """A key as text, alike whether the file held it as a number or not."""
    if column.dtype == pl.String:
        return column
    return column.cast(pl.String).str.strip_suffix(".0")


def unwrapped(texts: pl.Series) -> pl.Series:
    """Without padding, or the b'...' in which pandas writes SAS text to CSV."""
    return texts.str.replace(r"^b'(.*)'$", "$1").str.strip_chars(" \t\r\n\0\xa0")


def cleaned(texts: pl.Series) -> pl.Series:
    distinct = texts.unique()
    # NFKC joins Hangul that macOS has split and narrows full-width digits. 10² must not become 102.
    text = unwrapped(distinct).str.replace(r"(\d)([¹²³⁰-⁹])", "$1^$2").str.normalize("NFKC")
    text = text.str.strip_chars().str.replace(r"^−", "-")
    text = text.str.replace_all("[ '’]", "").zip_with(text.str.contains(SPACED_DIGITS), text)  # noqa: RUF001
    return texts.replace(distinct, text.set(text.str.contains(BLANK), None))


def looks_numeric(texts: pl.Series) -> pl.Series:
    return texts.str.contains(f"{NUMBER['.']}|{NUMBER[',']}")


def lists_codes(distinct: pl.Series, surely: bool = False) -> bool:
    """Whether these could be several answers in one cell, as 1,3 is beside 1 and 3."""
    if not (pairs := distinct.filter(distinct.str.contains(",")).str.split(",").to_list()):
        return False
    codes = set(distinct.str.replace(",.*", "")) - {"0"}
    if surely and {pair[1] for pair in pairs} == {"5"}:
        return False
    return all(
        a != b and (b in codes or (not surely and len(a + b) == 2 and "0" < a < b))
        for a, b, *_ in pairs
    )


def decimal_mark(texts: list[pl.Series], unproved: str) -> str:
    """A file has one: that which most columns prove. 25,3 proves it, and 1,500 and 1,3 do not."""
    proofs, has_semicolons = [], unproved == "unknown"  # which make a decimal comma likely
    for distinct in (column.drop_nulls().unique() for column in texts):
        values = distinct.filter(looks_numeric(distinct))
        if len(values) > len(distinct) / 2 and not lists_codes(values, surely=has_semicolons):
            fitting = [mark for mark in ".," if values.str.contains(NUMBER[mark]).all()]
            proofs += fitting if len(fitting) == 1 else []
    mark = max(",." if has_semicolons else ".,", key=proofs.count) if proofs else unproved
    return "" if mark == "." and has_semicolons else mark  # 6,548 is then still in doubt


def parsed(column: pl.Series, mark: str) -> pl.Series:
    """The cells as numbers, with null for those that are none."""
    if column.dtype != pl.String:
        return column.cast(pl.Float64)
    distinct = column.unique()
    plain = distinct.str.replace_all("." if mark == "," else ",", "", literal=True)
    values = plain.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return column.replace_strict(distinct, values.set(~distinct.str.contains(NUMBER[mark]), None))


def holds_numbers(texts: pl.Series, mark: str) -> bool:
    distinct = texts.drop_nulls().unique()
    is_number = distinct.str.contains(NUMBER[mark]) & ~distinct.str.contains(IDENTIFIER)
    return is_number.all() and not (mark == "," and lists_codes(distinct, surely=True))


def without_artefacts(rows: pl.DataFrame) -> pl.DataFrame:
    """The lowest double is missing, and 5.4e-79 is how pandas reads a SAS transport file's zero."""
    value = pl.col(pl.Float64)
    is_missing = value.is_nan() | (value.is_finite() & (value < -1e308))
    mended = pl.when(value.is_between(5e-79, 6e-79)).then(0.0).when(~is_missing).then(value)
    return rows.with_columns(mended.name.keep())


def numbers(column: pl.Series, file_name: str, mark: str = "unknown") -> pl.Series:
    """A column that has to be numeric, or an error that says why it is not."""
    values = parsed(column, mark)
    bad = column.filter(column.is_not_null() & ~values.is_finite().fill_null(False))
    if bad.is_empty():
        return values
    texts = bad.cast(pl.String)
    words = texts.filter(~looks_numeric(texts))
    if words.is_empty():
        words, cause = (
            texts,
            "Its marks could mark decimals or thousands. Save it with decimal points.",
        )
    elif len(words) > column.count() / 2:
        cause = "If these are value labels, export the file again with codes in their place."
    else:
        cause = "Correct such cells, or give them a meaning in a study file."
    raise InputError(
        f"{file_name}, column {column.name}: {len(words):,} cells are not numbers, "
        f"such as {words[0]!r}. {cause}"
    )
