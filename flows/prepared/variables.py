"""From the description of a column, guessed or given, to the variable that the cohort takes."""

from dataclasses import dataclass, field

import polars as pl

from flows.ingest import coding
from flows.ingest.cells import as_text
from flows.ingest.table import Table
from flows.prepared import missing_codes
from flows.prepared.kinds import MAX_CATEGORIES
from flows.prepared.questions import Question, as_yaml, line_for
from flows.prepared.words import NO_CASE, NOT_ASKED, TRUTH, bare, no_and_yes
from flows.study.definitions import Code, Variable
from flows.study.settings import Study
from ml.errors import InputError


@dataclass(frozen=True)
class Reading:
    """One column, ready for the cohort."""

    role: str
    shown: str  # as the summary names it
    name: str
    variable: Variable
    values: pl.Series  # as numbers, and null where missing
    categories: list[str] = field(default_factory=list)  # of a text column, in the order of codes
    is_yes_no: bool = False


def shown(code: Code) -> str:
    return code if isinstance(code, str) else repr(float(code)).removesuffix(".0")


def spelling(code: Code) -> str:
    return coding.folded(shown(code))


def by_frequency(column: pl.Series) -> list[Code]:
    """The values, most common first, and each text in its most common spelling."""
    counts = column.drop_nulls().alias("value").value_counts()
    counts = counts.sort("count", "value", descending=[True, False])
    counts = counts.with_columns(key=pl.Series(map(spelling, counts["value"]), dtype=pl.String))
    merged = counts.group_by("key").agg(pl.first("value"), pl.sum("count"))
    return merged.sort("count", "key", descending=[True, False])["value"].to_list()


def as_categories(name: str, variable: Variable, table: Table) -> Reading:
    """A categorical variable or, with two categories, a yes/no one that is 0 for the reference."""
    column, missing = table.rows[variable.column], set(map(spelling, variable.missing))
    found, given = by_frequency(column), {spelling(c): text for c, text in variable.levels.items()}
    labels = {c: given.get(spelling(c), shown(c)) for c in found if spelling(c) not in missing}
    where = f"{table.name}, column {column.name}"
    if len(labels) > MAX_CATEGORIES or not labels:
        raise InputError(
            f"{where} has {len(labels):,} categories, and may have 1 to {MAX_CATEGORIES}."
        )
    if len(set(labels.values())) < len(labels):
        labels = {code: f"{label} ({shown(code)})" for code, label in labels.items()}
    words = {bare(label): code for code, label in labels.items()}
    pair = no_and_yes(words, name) if len(labels) == 2 else None
    order = [words[word] for word in pair] if pair else list(labels)
    if is_flag := not pair and set(order) == {0, 1}:
        order.sort()
    if variable.reference is not None:
        names = {spelling(text): code for code in order for text in (labels[code], code)}
        if (reference := names.get(spelling(variable.reference))) is None:
            raise InputError(
                f"{where} has no category {shown(variable.reference)!r} for reference."
            )
        order.sort(key=lambda code: code != reference)
    absent = [code for code in found if code not in labels]
    categories: list[str] = []
    number: dict[Code, Code] = {code: code for code in (*order, *variable.missing)}
    if column.dtype == pl.String:
        categories = list(dict.fromkeys(map(shown, (*order, *absent, *variable.missing))))
        number = {text: float(i) for i, text in enumerate(categories)}
    values = coding.replaced(as_text(column), {spelling(code): i for i, code in enumerate(order)})
    common = {"column": column.name, "missing": [number[c] for c in number if c not in labels]}
    if len(order) > 2:
        levels = {number[code]: labels[code] for code in order}
        own: dict[str, object] = {
            "levels": levels,
            "reference": number[order[0]],
            "label": variable.label,
        }
    else:
        named = [] if categories else [code for code in order if spelling(code) in given]
        own = {
            "kind": "binary",
            "label": f"{variable.label}: {labels[order[-1]]}",
            "codes": {number[code]: code == order[-1] for code in order},
            "levels": {code: labels[code] for code in named},
        }
        # A reference tells formulas that its 0 and 1 are not the column's own no and yes.
        is_natural = (
            order == [words[word] for word in pair] if categories and pair else order == [0, 1]
        )
        own["reference"] = None if is_natural else number[order[0]]
    described = Variable.model_validate({"kind": "categorical"} | common | own)
    text = f"{column.name} (against {labels[order[0]]!r}{about_missing(variable, column)})"
    # 1 is a case, unless its label says the opposite and the other's does not.
    is_contrary = [bool(NO_CASE.search(bare(labels[code]))) for code in order] == [False, True]
    is_yes_no = bool(pair) or (is_flag and not is_contrary)
    return Reading("Categories", text, name, described, values, categories, is_yes_no)


def about_missing(variable: Variable, column: pl.Series) -> str:
    present = set(map(spelling, column.drop_nulls().unique())) if variable.missing else set()
    codes = [shown(code) for code in variable.missing if spelling(code) in present]
    return f"; missing: {', '.join(codes)}" if codes else ""


def as_numbers(name: str, variable: Variable, table: Table) -> Reading:
    column, codes = table.rows[variable.column], variable.codes
    if column.dtype == pl.String and variable.kind == "binary":
        # What is said of 0 and 1, or of no and yes, holds for every other such pair of words.
        by_truth = {TRUTH.get(spelling(code), code): value for code, value in codes.items()}
        words = set(map(spelling, column.drop_nulls().unique())) & set(TRUTH)
        words -= set(map(spelling, [*codes, *variable.missing]))
        codes = codes | {w: by_truth[TRUTH[w]] for w in sorted(words) if TRUTH[w] in by_truth}
    variable = variable.model_copy(update={"codes": codes, "years": [], "reference": None})
    alone = Study(name="table", variables={name: variable})
    given = coding.coded(column, alone, table.name, table.mark)
    meanings = {**codes, **dict.fromkeys(variable.missing)}
    meant = {coding.number_for(code, alone, column.name): value for code, value in meanings.items()}
    unknown = given.filter(~given.is_in(list(meant))).drop_nulls()
    if variable.kind != "continuous" and len(unknown):
        raise InputError(
            f"{table.name}, column {column.name}: {shown(unknown[0])} is under neither `codes` nor "
            f"`missing` of the variable {name}."
        )
    values = given.replace(meant)
    if variable.kind == "continuous" and set(values.drop_nulls().unique().head(3)) == {0, 1}:
        return as_numbers(
            name,
            variable.model_copy(update={"kind": "binary", "codes": {0.0: 0.0, 1.0: 1.0} | codes}),
            table,
        )
    role = {"binary": "Yes/no", "ordinal": "Ordered codes"}.get(variable.kind, "Measurements")
    about = about_missing(variable, column)
    text = f"{column.name} ({about[2:]})" if about else column.name
    if not values.count():
        role = "Empty"
    return Reading(role, text, name, variable, values, [], variable.kind == "binary")


def read(name: str, variable: Variable, table: Table) -> Reading:
    label = variable.label or table.labels.get(variable.column, name)
    variable = variable.model_copy(update={"label": label})
    reading = (as_categories if variable.kind == "categorical" else as_numbers)(
        name, variable, table
    )
    damaged = table.rows[variable.column].cast(pl.String).str.contains("\ufffd")
    if "\ufffd" in name or damaged.sum() > damaged.count() / 10:
        raise InputError(
            f"{table.name}, column {variable.column}: the text is damaged, or is not in UTF-8, "
            "UTF-16 or CP949. Save the file again as UTF-8."
        )
    return reading


def question_on_codes(
    name: str, variable: Variable, table: Table, reading: Reading, is_given: bool
) -> Question | None:
    """About values that look like missing codes, unless a study or a label explains them."""
    column, labels = table.rows[variable.column], table.value_labels.get(variable.column, {})
    if reading.categories or (is_given and variable.kind != "continuous"):
        return None
    values = reading.values
    if variable.kind == "categorical":
        values = column.set(values.is_null(), None)
    found = {code for code in missing_codes.suspects(values) if code not in variable.levels}
    if variable.kind != "categorical":
        skipped = [c for c, label in labels.items() if NOT_ASKED.search(bare(label))]
        found |= {code for code in skipped if isinstance(code, float) and code in values}
    if is_given:
        found -= {*variable.codes, *variable.codes.values()}
        found -= {c for c in found if (variable.maximum if c > 0 else variable.minimum) is not None}
    if not (codes := sorted(found)):
        return None
    rest = values.filter(~values.is_in(codes)).drop_nulls().sort()
    span = f", which run from {rest[0]:g} to {rest[-1]:g}," if len(rest) else ""
    changes: dict[str, object] = {"missing": variable.missing + codes}
    if variable.kind == "ordinal":
        changes["codes"] = [code for code in variable.codes if code not in codes]
    real = f"codes: {as_yaml(variable.codes | {code: code for code in codes})}"
    listed = ", ".join(f"{shown(code)} ({(values == code).sum():,} rows)" for code in codes)
    return Question(
        column.name,
        f"{listed} stands out from the other values{span} as a code for no answer would.",
        line_for(name, variable, f"or, if real, in place of missing: {real}", **changes),
    )
