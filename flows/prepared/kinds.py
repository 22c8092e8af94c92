"""What a column is, judged by its values and by the file's own labels."""

import polars as pl

from flows.ingest import cells
from flows.ingest.table import Table
from flows.prepared.questions import Question, line_for
from flows.prepared.words import unanswered
from flows.study.definitions import Code, Variable

MAX_CATEGORIES = 20  # with more values, a column is a measurement, an ID or free text
MAX_DESCRIBED_TEXTS = 12
DATE = r"^(\d{1,4}[-./] ?(\d\d?|[A-Za-z]{3})[-./] ?\d|\d+년|\d\d?:\d\d|\d\d[A-Za-z]{3}\d\d)"
WITH_UNIT = r"^([$€£₩]?) ?[-+]?\d[\d.,]* ?([^\d\s.,][^\d]*)?$"


def is_mostly_numeric(texts: pl.Series) -> bool:
    shares = (cells.looks_numeric(t).mean() for t in (texts, texts.drop_nulls().unique()))
    return any(share > 0.5 for share in shares)  # type: ignore[operator]


def holds_dates(texts: pl.Series) -> bool:
    return texts.str.contains(DATE).sum() > texts.count() / 2


def question_on_strays(column: pl.Series, strays: list[str], mark: str) -> Question:
    """Proposes half the limit for <0.03, the limit for >90 or 80+, and missing for a word."""
    count = column.is_in(strays).sum()
    doubt = f"{count:,} cells are not numbers, such as {strays[0]!r}."
    if len(strays) > MAX_DESCRIBED_TEXTS:
        return Question(column.name, f"{doubt} Correct them in the file.", can_drop=True)
    limits = cells.parsed(
        pl.Series(strays).str.extract(r"^(?:[<>≤≥]=? ?)?([-\d.,]+)(?:\+| ?이상)?$"), mark
    )
    codes = {
        text: limit / 2 if text[0] in "<≤" else limit
        for text, limit in zip(strays, limits, strict=True)
        if limit is not None
    }
    given = {"codes": codes, "missing": [text for text in strays if text not in codes]}
    line = line_for(
        column.name,
        Variable(column=column.name, kind="continuous"),
        "or kind: categorical" if column.n_unique() <= MAX_CATEGORIES else "",
        **{key: value for key, value in given.items() if value},
    )
    return Question(column.name, f"{doubt} Say what they stand for.", line)


def of_text(table: Table, column: pl.Series) -> Variable | Question | None:
    distinct = column.drop_nulls().unique().sort()
    is_numeric, is_few = cells.looks_numeric(distinct), len(distinct) <= MAX_CATEGORIES
    numeric, strays = distinct.filter(is_numeric), distinct.filter(~is_numeric)
    # 1, 2 and 3+ are categories, and so are 01 and 02.
    is_graded = (
        is_few and strays.str.contains(r"\d").all() and not numeric.str.contains("[.,]").any()
    )
    if is_mostly_numeric(column) and not is_graded and not cells.lists_codes(numeric):
        if len(strays):
            return question_on_strays(column, strays.to_list(), table.mark)
        return Variable(column=column.name, kind="continuous")
    if is_few:
        labels = table.value_labels.get(column.name, {})
        return Variable(
            column=column.name, kind="categorical", levels=labels, missing=unanswered(labels)
        )
    units = distinct.str.replace(WITH_UNIT, "$1$2")
    if (
        distinct.str.contains(WITH_UNIT).all()
        and units.n_unique() <= 2
        and len(strays)
        and not holds_dates(distinct)
    ):
        doubt = f"Its numbers have a unit, as in {strays[0]!r}. Remove that in the file."
        return Question(column.name, doubt, can_drop=True)
    return None


def of_numbers(table: Table, column: pl.Series) -> Variable | None:
    name, labels = column.name, table.value_labels.get(column.name, {})
    present = set(column.drop_nulls().unique())
    missing = unanswered(labels)
    values = sorted(present - set(missing))
    levels: dict[Code, str] = {code: labels[code] for code in values if code in labels}
    measure, is_few = table.measures.get(name), len(values) <= MAX_CATEGORIES
    is_labelled = len(levels) > len(values) / 2
    if set(values) <= {0, 1} and not is_labelled:
        return Variable(column=name, kind="binary", missing=[c for c in missing if c not in (0, 1)])
    if measure == "ordinal" and is_few and len(values) > 2:
        codes: dict[Code, float] = {code: code for code in values}
        return Variable(column=name, kind="ordinal", codes=codes, levels=levels, missing=missing)
    if is_labelled or (measure == "nominal" and is_few):
        found = Variable(column=name, kind="categorical", levels=levels, missing=missing)
        return found if is_few else None
    return Variable(column=name, kind="continuous", missing=missing)


def guess(table: Table, column: pl.Series) -> Variable | Question | None:
    """The column as a study file would describe it. None if it has too many categories to use."""
    return (of_text if column.dtype == pl.String else of_numbers)(table, column)
