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
        ([], "Clearly ahead of every factor ranked lower: a, b, c, d and e."),
        (
            ["bc", "de", "df", "dg", "ef"],
            "Clearly ahead of every factor ranked lower: a and c. In importance, the data cannot "
            "tell b from c; d from e or 2 lower factors; e from 1 lower factor.",
        ),
        (
            [a + b for a in "abcdef" for b in "abcdef" if a < b],
            "The data cannot tell these factors apart in importance, nor the first from 1 other.",
        ),
    ],
)
def test_the_findings_say_which_factors_cannot_be_told_apart(pairs, words):
    names = list("abcdefg")
    tied = [[pair.replace(name, "") for pair in pairs if name in pair] for name in names]
    rows = {"variable": names, "label": names, "rank": range(1, 8), "tied_with": tied, "refits": 9}
    assert ties(SimpleNamespace(factors=pl.DataFrame(rows))) == words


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
