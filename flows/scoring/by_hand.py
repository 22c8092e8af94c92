"""Reading a file as a clinic types it, with headings such as "Sex" and cells such as "yes"."""

import difflib
import logging
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import chain

import polars as pl

from flows.ingest import cells
from flows.ingest.coding import folded
from flows.ingest.table import Table
from flows.prepared.variables import shown
from flows.prepared.words import NO_ANSWER, SEXES, TRUTH, bare
from flows.scoring.guide import Field, field_of
from flows.scoring.stored import BMI_PARTS, Stored
from flows.text import first_few
from ml.errors import InputError

log = logging.getLogger("knhanes")
IN_BRACKETS = re.compile(r"\s*[(\[][^()]*[)\]]$")
OTHER_UNITS = {"years": ("y", "yr", "yrs", "year", "세")}
USUAL_HEADINGS = {
    "age": ("나이", "연령"),
    "is_female": ("sex", "gender", "성별"),
    "height": ("키", "신장"),
    "body_weight": ("weight", "체중", "몸무게"),
    "waist": ("허리둘레",),
    "systolic_pressure": ("sbp", "systolic"),
    "diastolic_pressure": ("dbp", "diastolic"),
    "hdl_cholesterol": ("hdl",),
    "is_current_smoker": ("smoker",),
}


def spelling(heading: str) -> str:
    return re.sub(r"[\W_]+", "", folded(heading))


def headings_of(field: Field) -> set[str]:
    """Its name, its label and its usual headings, each with or without its unit."""
    short = re.sub(r"^(is|has)_", "", field.variable)
    names = [field.variable, short, field.label, *USUAL_HEADINGS.get(field.variable, ())]
    units = ["", field.unit or "", *OTHER_UNITS.get(field.unit or "", ())]
    return {spelling(name + unit) for name in names for unit in units}


def is_heading_of(field: Field, heading: str, file_name: str) -> bool:
    """Brackets may list the answers, as in "Sex (M/F)". "Diabetes (family)" is something else."""
    if spelling(heading) in (known := headings_of(field)):
        return True
    is_named = spelling(IN_BRACKETS.sub("", heading)) in known
    if is_named and field.kind == "continuous" and field.unit:
        raise InputError(
            f"{file_name}, column {heading}: the model takes {field.variable} in {field.unit}, and "
            f"converts no units. Give it so, under the heading {field.variable}."
        )
    return is_named and any(sign in heading for sign in "/=")


def unusable(
    table: Table, heading: str, is_bad: pl.Series, fault: str, accepted: str
) -> InputError:
    texts = table.as_typed(heading).filter(is_bad).unique(maintain_order=True)
    rows = is_bad.arg_true() + 1
    return InputError(
        f"{table.name}, column {heading}: {fault} {first_few(texts)} in "
        f"{'row' if len(rows) == 1 else 'rows'} {first_few(rows)}. Use {accepted}."
    )


def headings(stored: Stored) -> set[str]:
    """By which a workbook's sheet of people is known, beside the variables' own names."""
    labels = (row["label"] for row in stored.codebook.variables.values())
    return {*labels, *chain(*USUAL_HEADINGS.values())}


def words_for(field: Field, heading: str) -> dict[str, float]:
    words = {folded(label): value for value, label in field.levels.items()}
    if field.variable == "is_female" and "female" not in heading.lower():
        return SEXES | {"1": 0, "2": 1}  # as both surveys code it
    if field.kind == "binary":
        words |= TRUTH | (SEXES if field.variable == "is_female" else {})
    return words | {shown(value): value for value in field.levels}


def as_values(table: Table, heading: str, field: Field) -> pl.Series:
    """Where the file has value labels, those count and its codes do not."""
    column, labels = table.rows[heading], table.value_labels.get(heading, {})
    words, texts = words_for(field, heading), cells.as_text(column)
    said = {text: folded(text) for text in texts.drop_nulls().unique().sort()}
    for code, label in ((shown(code), bare(label)) for code, label in labels.items()):
        if code in said and (label in words or NO_ANSWER.fullmatch(label)):
            said[code] = label
    unanswered = [text for text, word in said.items() if NO_ANSWER.fullmatch(word)]
    if field.kind == "continuous":
        if column.dtype == pl.String and field.unit:
            column = column.str.replace(rf"(?i)\s*{pl.escape_regex(field.unit)}$", "")
        column = column.set(texts.is_in(unanswered), None)
        if (is_word := ~cells.looks_numeric(cells.as_text(column))).any():
            raise unusable(table, heading, is_word, "cannot read", field.accepted)
        return cells.numbers(column, table.name, table.mark)
    if strange := [t for t, word in said.items() if word not in words and t not in unanswered]:
        accepted = (
            "M or F, or 1 = male, 2 = female. If 1 is female, call the column is_female"
            if "0" not in words and field.variable == "is_female"
            else field.accepted
        )
        raise unusable(table, heading, texts.is_in(strange), "unknown code", accepted)
    values = {text: float(words[word]) for text, word in said.items() if word in words}
    return texts.replace_strict(values, default=None, return_dtype=pl.Float64)


def could_be(field: Field, column: pl.Series) -> bool:
    """A column called `weight` may be a survey's."""
    if field.variable != "body_weight" or column.dtype == pl.String or not column.count():
        return True
    return bool(column.is_between(20, 300).sum() > column.count() / 2)


def matched(table: Table, stored: Stored) -> dict[str, Field]:
    """The variable of each column that is not in the survey's own coding."""
    codebook, found = stored.codebook, {}
    taken = {name.lower() for name in codebook.variables} | codebook.columns() - {"sex"}
    needed = {*stored.model.variables, *(BMI_PARTS if stored.has_bmi else [])}
    for name in (n for n, row in codebook.variables.items() if row["kind"] != "input"):
        field, raw = field_of(name, stored), codebook.own_columns([name])
        is_corrected = any(fix.variable == name for fix in stored.study.corrections)
        raw -= set() if is_corrected else {"sex"}
        if name.lower() not in raw and (heading := table.find(name)):
            found[heading] = field
        elif not any(map(table.find, raw)):
            alike = [
                column.name
                for column in table.rows
                if column.name.lower() not in taken
                and spelling(column.name) in headings_of(field)
                and could_be(field, column)
            ] or [
                heading
                for heading in table.rows.columns
                if name in needed
                and IN_BRACKETS.search(heading)
                and is_heading_of(field, heading, table.name)
            ]
            if len(alike) > 1:
                raise InputError(
                    f"{table.name} has {' and '.join(alike)}. Call the right one {name}."
                )
            found |= dict.fromkeys(alike, field)
    return found


def under_plain_names(table: Table, stored: Stored) -> tuple[Table, list[str]]:
    """The table with the variables' own names and values, and the headings that were read so."""
    found = matched(table, stored)
    if renamed := [
        f"{h} as {f.variable}" for h, f in found.items() if h.lower() != f.variable.lower()
    ]:
        log.info("Read %s.", ", ".join(renamed))
    plain = [as_values(table, heading, f).alias(f.variable) for heading, f in found.items()]
    return replace(table, rows=table.rows.drop(found).with_columns(plain)), list(found)


def as_trained(field: Field, stored: Stored) -> str:
    """A heading that is not quite the model's may well have another unit."""
    if field.kind != "continuous":
        return f"with the values {field.accepted}"
    if field.unit:
        return f"and give it in {field.unit}"
    low, high = stored.model.training_range[field.variable]
    return f"and give it in the unit of the training table, which has {low:g} to {high:g}"


def about_unread(
    table: Table, stored: Stored, read: Collection[str], absent: list[str]
) -> list[str]:
    """The columns that were passed over, where one of them may have been meant for the model."""
    unread = [name for name in table.rows.columns if name not in read]
    if not (unread and absent):
        return []
    meant = {h: f for f in (field_of(name, stored) for name in absent) for h in headings_of(f)}
    hints = []
    for name in unread:
        word = spelling(IN_BRACKETS.sub("", name))
        close = difflib.get_close_matches(word, sorted(meant), 1, 0.75)
        if close := close or [h for h in sorted(meant) if len(word) > 4 and h.startswith(word)]:
            field = meant[close[0]]
            hints.append(f"If {name} is {field.column}, call it that, {as_trained(field, stored)}.")
    return [f"Columns that the model did not read: {first_few(unread, 20)}.", *hints]
