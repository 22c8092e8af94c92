"""What the summary and the report say of a figure."""

from types import SimpleNamespace

import polars as pl
import pytest

from flows.report.changes import differences
from flows.report.factor_tables import step
from flows.report.findings import ties


@pytest.mark.parametrize(
    "pairs, words",
    [
        (
            ["bc", "ef", "eg"],
            "Rank 1 clearly goes to a. These cannot all be told apart in importance: b (rank 2–3) "
            "and c (rank 2–3). Rank 4 clearly goes to d. These cannot all be told apart in "
            "importance: e (rank 5–7) and 2 factors ranked lower.",
        ),
        (
            ["ac", "cd", "de"],  # b is behind a and ahead of c, but those two overlap
            "These cannot all be told apart in importance: a (rank 1–2), b (rank 2–2), c (rank "
            "2–4), d (rank 3–5) and e (rank 4–5).",
        ),
    ],
)
def test_the_findings_say_which_factors_cannot_be_told_apart(pairs, words):
    rows = []
    for rank, name in enumerate("abcdefg", start=1):
        tied = [pair.replace(name, "") for pair in pairs if name in pair]
        above = sum(other < name for other in tied)
        limits = {"rank_low": rank - above, "rank_high": rank + len(tied) - above}
        rows.append({"variable": name, "label": name, "rank": rank, "tied_with": tied} | limits)
    assert ties(SimpleNamespace(factors=pl.DataFrame(rows).with_columns(refits=9))) == words


@pytest.mark.parametrize(
    "per_units, unit, words",
    [
        (100, "10,000 KRW", "per 1,000,000 KRW"),
        (1, "years", "per year"),
        (0.5, "%", "per 0.5 percentage points"),
        (5, "per day", "for 5 more per day"),
        (1, None, "per 1 unit"),
    ],
)
def test_an_odds_ratio_is_per_a_natural_amount(per_units, unit, words):
    assert step(per_units, unit) == words


def test_changed_settings_are_named_by_their_keys():
    before = {"seed": 1, "split": {"folds": 5, "method": "psu"}, "variables": {}, "gone": 1}
    after = {"seed": 2, "split": {"folds": 3, "method": "psu"}, "variables": {"x": "y" * 99}}
    assert differences(before, after) == ["seed 1 -> 2", "split.folds 5 -> 3", "variables"]
