"""Matching a file's columns and value labels to those of a prepared table's model."""

import logging
from collections.abc import Collection, Iterable

import polars as pl

from flows.ingest import cells
from flows.ingest.coding import folded
from flows.ingest.table import Table
from flows.prepared.variables import shown
from flows.prepared.words import NO_ANSWER, SEXES, TRUTH, bare, no_and_yes, unanswered
from flows.scoring.by_hand import spelling, unusable
from flows.scoring.guide import WITHHELD
from flows.study.definitions import Variable
from flows.study.settings import Study
from flows.text import first_few
from ml.errors import InputError

log = logging.getLogger("knhanes")


def synonyms(labels: Iterable[str]) -> dict[str, str]:
    """For labels that are a no and a yes, or the two sexes, every other word for each."""
    for words in (TRUTH, SEXES):
        known = {words[bare(label)]: label for label in labels if bare(label) in words}
        if len(known) == 2:
            return {word: known[value] for word, value in words.items()}
    return {}


def codes_by_label(variable: Variable) -> dict[str, str]:
    """The training file's code for each label, also without a leading number if that is clear."""
    codes = {folded(label): shown(code) for code, label in variable.levels.items()}
    if len(short := {bare(label): code for label, code in codes.items()}) == len(codes):
        codes = short | codes
    if not codes and variable.kind == "binary" and variable.codes == {0: 0, 1: 1}:
        is_female = variable.column.lower() in ("female", "is_female")
        return {
            word: shown(value) for word, value in (TRUTH | (SEXES if is_female else {})).items()
        }
    return {word: codes[label] for word, label in synonyms(codes).items()} | codes


def as_categories(table: Table, found: str, categories: list[str]) -> pl.Series:
    # A category such as 1,3 is text, even in a file where all of them look like numbers.
    texts, known = cells.cleaned(table.as_typed(found)), set(map(folded, categories))
    labels = table.value_labels.get(found, {})
    meant: dict[str, str | None] = {**synonyms(categories)}
    if table.find("participant_id") and table.rows[found].dtype == pl.Float64:
        meant |= {str(code): text for code, text in enumerate(categories)}  # cohort.participants
    if no_and_yes([folded(category) for category in categories[:2]], found):
        meant |= {
            word: categories[int(value)] for word, value in (TRUTH | {"0": 0, "1": 1}).items()
        }
    meant |= {folded(shown(code)): label for code, label in labels.items()}
    meant |= {
        folded(shown(code)): None
        for code in unanswered(labels)
        if folded(labels[code]) not in known
    }
    strange = [text for text in texts.drop_nulls().unique() if folded(text) not in known]
    meant |= {folded(text): None for text in strange if NO_ANSWER.fullmatch(folded(text))}
    if (unknown := [text for text in strange if folded(text) not in meant]) and WITHHELD in known:
        log.info("%s: read as a rare category: %s.", found, first_few(sorted(unknown)))
        meant |= dict.fromkeys(map(folded, unknown), WITHHELD)
    elif unknown:
        raise unusable(
            table, found, texts.is_in(unknown), "unknown category", ", ".join(categories)
        )
    return texts.replace({text: meant[folded(text)] for text in strange})


def as_codes(table: Table, found: str, variable: Variable) -> pl.Series:
    """Where both files have labels, those count and the codes do not."""
    column, labels = table.rows[found], table.value_labels.get(found, {})
    codes = codes_by_label(variable)

    def code_of(label: str) -> str | None:
        return codes.get(folded(label)) or codes.get(bare(label))

    if column.dtype == pl.String:
        own = {
            folded(code) for code in (*variable.codes, *variable.missing) if isinstance(code, str)
        }
        texts = [text for text in column.drop_nulls().unique() if folded(text) not in own]
        blanks = dict.fromkeys(text for text in texts if NO_ANSWER.fullmatch(folded(text)))
        column = column.replace({text: code_of(text) or blanks.get(text, text) for text in texts})
        is_word = column.is_in(texts) & ~cells.looks_numeric(column)
        if is_word.any():
            listed = ", ".join(variable.levels.get(code, shown(code)) for code in variable.meanings)
            accepted = "a number" if variable.kind == "continuous" else listed
            raise unusable(table, found, is_word, "cannot read", accepted)
        return column
    column, moved = column.replace(dict.fromkeys(unanswered(labels))), {}
    for code, label in ((code, label) for code, label in labels.items() if code in column):
        if known := code_of(label):
            moved[code] = float(known)
        elif variable.levels.get(code, shown(code)) != shown(code):
            raise InputError(
                f"{table.name}, column {found}: {shown(code)} is labelled {label!r}, and the model "
                f"learned it as {variable.levels[code]!r}. Use the model's labels, or remove them."
            )
    return column.replace(moved)


def headings_for(table: Table, study: Study, wanted: Collection[str]) -> dict[str, str]:
    """The file's column for each of the model's variables: by column, name or else label."""
    own = {name: v for name, v in study.variables.items() if v.column and name in wanted}
    found = {name: table.find(v.column) or table.find(name) for name, v in own.items()}
    labels = {name: spelling(v.label or name) for name, v in own.items()}
    free = {spelling(h): h for h in table.rows.columns if h not in found.values()}
    for name, label in labels.items():
        if list(labels.values()).count(label) == 1:
            found[name] = found[name] or free.get(label)
    return {name: heading for name, heading in found.items() if heading}


def columns_for(table: Table, study: Study, wanted: Collection[str]) -> pl.DataFrame:
    """Those of the model's columns that the file has, under the model's names and codes."""
    columns = {}
    for name, found in headings_for(table, study, wanted).items():
        variable = study.variables[name]
        categories = study.categories.get(variable.column)
        columns[variable.column] = (
            as_categories(table, found, categories)
            if categories
            else as_codes(table, found, variable)
        )
    return pl.DataFrame(columns)
