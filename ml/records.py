"""What a stage did, in the form from which the methods are written."""

import json

import polars as pl


def record(stage: str, **facts: object) -> pl.DataFrame:
    values = [json.dumps(value, ensure_ascii=False) for value in facts.values()]
    return pl.DataFrame({"stage": stage, "fact": list(facts), "value": values})
