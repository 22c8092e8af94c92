"""`knhanes column`: what a raw column holds, to help write a study file."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path

import polars as pl

from flows.ingest import store
from flows.ingest.store import Store
from flows.text import suggestion
from ml.errors import InputError

LISTED_VALUES = 15
LISTED_MATCHES = 40


def catalogue(stored: Store) -> dict[int, dict[str, tuple[str, Path]]]:
    """Each year's columns, with their labels and the stored files that have them."""
    found: dict[int, dict[str, tuple[str, Path]]] = defaultdict(dict)
    main = [stored.path(year) for year in store.stored(stored)]
    if not main:
        raise InputError(f"No {stored.survey.acronym} files have been read yet. Add --data DIR.")
    for path in main + store.stored_sides(stored):
        for column, label in store.column_labels(path).items():
            found[int(path.name[:4])].setdefault(column, (label, path))
    return found


def values_of(column: pl.Series) -> str:
    counts = column.drop_nulls().alias("value").value_counts().sort("value")
    blank = f"blank ({column.null_count():,})"
    if column.dtype == pl.String and len(counts) > LISTED_VALUES:
        return f"text, {len(counts):,} different values, {blank}"
    listed = [
        f"{v:g} ({n:,})" if isinstance(v, float) else f"{v!r} ({n:,})"
        for v, n in counts.iter_rows()
    ]
    if len(listed) > LISTED_VALUES:
        # Missing codes hide at the top of a measurement's range.
        listed = [*listed[:2], f"... median {column.median():g} ...", *listed[-4:]]  # type: ignore[str-bytes-safe]
    return ", ".join([*listed, blank])


def describe(stored: Store, name: str) -> str:
    years, wanted, span = catalogue(stored), name.lower(), stored.survey.span
    labels = {column: label for columns in years.values() for column, (label, _) in columns.items()}
    if wanted not in labels:
        matches = [
            f"{c}  {label}".rstrip()
            for c, label in labels.items()
            if wanted in f"{c} {label}".lower()
        ]
        if not matches:
            raise InputError(
                f"No column's name or label contains {name!r}."
                + (
                    ""
                    if any(labels.values())
                    else " These files have no labels, so only names are searched."
                )
                + suggestion(name, labels)
            )
        unlisted = len(matches) - LISTED_MATCHES
        more = [f"... and {unlisted} more"] if unlisted > 0 else []
        return "\n".join(matches[:LISTED_MATCHES] + more)
    present = [year for year, columns in years.items() if wanted in columns]
    lines = [f"{name}: in {span(present)}"]
    if absent := set(years) - set(present):
        lines[0] += f"; not in {span(absent)}"
    if (last := years[present[-1]][wanted][1]) != stored.path(present[-1]):
        lines.append(f"File: {store.about(last, 'name')}")
    for label, same in groupby(present, key=lambda year: years[year][wanted][0]):
        lines += [f"Label: {label}"] if label else []
        lines += [
            f"  {span([y])}: "
            f"{values_of(store.read_columns(years[y][wanted][1], {wanted}).to_series())}"
            for y in same
        ]
    return "\n".join(lines)
