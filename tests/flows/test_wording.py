"""What the summary and the report say of a figure."""

import pytest

from flows.report.content import direction_in_words


@pytest.mark.parametrize(
    ("mlp", "lightgbm", "words"),
    [
        (0.9, 0.4, "more cases"),
        (-0.9, -0.4, "fewer cases"),
        (None, -0.8, "fewer cases"),  # the MLP ignores it
        (-1.0, 0.1, "no clear direction"),  # the MLP missed an interaction
        (None, None, "no clear direction"),
    ],
)
def test_a_direction_is_named_only_if_the_classifiers_agree(mlp, lightgbm, words):
    row = {"kind": "continuous", "mlp": mlp, "lightgbm": lightgbm}
    assert direction_in_words(row, ["mlp", "lightgbm"]) == words
