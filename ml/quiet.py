"""The libraries' warnings that are expected here."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from statsmodels.tools.sm_exceptions import PerfectSeparationWarning, SingularMatrixWarning


def ignore_expected_warnings() -> None:
    """For the whole process, since fits run on threads."""
    # The MLP and the lasso are stopped early on purpose.
    warnings.filterwarnings("ignore", category=ConvergenceWarning, module=".*(neural_network|_sag)")
    # A small subgroup may be separated, and a model that learned nothing gives everyone one score.
    warnings.filterwarnings("ignore", category=PerfectSeparationWarning)
    warnings.filterwarnings("ignore", category=SingularMatrixWarning)
