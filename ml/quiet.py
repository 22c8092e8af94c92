"""The libraries' warnings that are expected here."""

import warnings


def ignore_expected_warnings() -> None:
    """For the whole process. They go by their words, so that no library has to be loaded."""
    # The MLP and the lasso are stopped early on purpose.
    warnings.filterwarnings("ignore", "(?s).*converge", module=".*(neural_network|_sag)")
    # A small subgroup may be separated, and a model that learned nothing gives everyone one score.
    warnings.filterwarnings(
        "ignore", "Perfect separation|The design matrix is rank-deficient|Matrix is sing"
    )
