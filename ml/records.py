"""A stage's tables, and what it did in the form from which the methods are written."""

import json
from collections.abc import Sequence

import polars as pl

type Row = dict[str, object]
Tables = dict[str, pl.DataFrame]


def record(stage: str, **facts: object) -> pl.DataFrame:
    values = [json.dumps(value, ensure_ascii=False) for value in facts.values()]
    return pl.DataFrame({"stage": stage, "fact": list(facts), "value": values})


def stack(parts: Sequence[Tables]) -> Tables:
    names = dict.fromkeys(name for part in parts for name in part)
    return {
        name: pl.concat([part[name] for part in parts if name in part], how="diagonal_relaxed")
        for name in names
    }
