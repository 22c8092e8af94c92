"""Finding a column that is the outcome over again."""

import polars as pl

from flows.prepared.kinds import MAX_CATEGORIES

NEARLY_PERFECT = 0.97  # no single risk factor has such an AUC
MIN_OF_EACH = 10


def separation(score: pl.Series, outcome: pl.Series) -> float:
    """The AUC or its complement, whichever is larger, among rows that have both."""
    rows = pl.DataFrame({"score": score, "outcome": outcome}).drop_nulls()
    is_case = rows["outcome"] == 1
    cases, others = int(is_case.sum()), int((~is_case).sum())
    if min(cases, others) < MIN_OF_EACH:
        return 0.5
    ranks = float(rows["score"].rank().filter(is_case).sum())
    auc = (ranks - cases * (cases + 1) / 2) / (cases * others)
    return max(auc, 1 - auc)


def giveaway(values: pl.Series, outcome: pl.Series) -> str | None:
    """How the column gives the outcome away, if it does."""
    score = values
    if (
        values.n_unique() <= MAX_CATEGORIES + 1
    ):  # in any coding, each value stands for its share of cases
        rows = pl.DataFrame({"value": values, "outcome": outcome})
        share = pl.when(pl.col("value").is_not_null()).then(pl.mean("outcome").over("value"))
        score = rows.select(share).to_series()
    for what, found in (("Its value", score), ("Whether it is blank", values.is_null().cast(int))):
        if (auc := separation(found, outcome)) >= NEARLY_PERFECT:
            return f"{what} alone tells cases from non-cases, with an AUC of {auc:.3f}."
    return None
