"""One Boruta trial: do the variables matter more than shuffled copies of themselves?"""

from dataclasses import dataclass

import numpy as np
from lightgbm import LGBMClassifier
from scipy.linalg import block_diag
from sklearn.ensemble import RandomForestClassifier

from ml import thinning
from ml.balancing import Rows
from ml.parallel import library_seed, random_stream
from ml.selection.shapes import with_shapes
from ml.selection.terms import Terms
from ml.settings import Budget

# A noise variable beats all of k shadows about once in k tries, so a few are too few.
FEWEST_SHADOWS = 30
FITTED_SHARE = 0.8


def shuffled(columns: np.ndarray, belongs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The columns of each variable in `belongs`, side by side, and shuffled together.

    There is one shuffle of the rows, which each variable enters at a different place.
    """
    mixed = np.ascontiguousarray(columns[rng.permutation(len(columns))].T)
    blocks = [np.roll(mixed[own], rng.integers(len(columns)), axis=1) for own in belongs.T]
    return np.vstack(blocks).T


def grouping(belongs: np.ndarray) -> np.ndarray:
    """`belongs`, for the columns that `shuffled` gives."""
    return np.eye(belongs.shape[1], dtype=bool)[np.nonzero(belongs.T)[0]]


@dataclass(frozen=True)
class LogisticTrials:
    terms: Terms
    chance: np.ndarray  # that each person takes part in a trial

    @classmethod
    def of(cls, terms: Terms, budget: Budget) -> LogisticTrials:
        """Non-cases at low risk hold little information, so each trial samples them."""
        terms = with_shapes(terms)
        return cls(terms, thinning.chances(terms.risk(), terms.outcome, budget.controls_per_case))

    def importance(self, rng: np.random.Generator) -> np.ndarray:
        """Of the variables, then of the shadows."""
        terms, rows = self.terms, rng.random(len(self.chance)) < self.chance
        values, width = terms.values[rows], terms.belongs.shape[1]
        copied = terms.belongs[:, np.arange(max(width, FEWEST_SHADOWS)) % width]
        copied = copied & terms.is_line[:, None]
        return Terms(
            np.hstack([values, shuffled(values, copied, rng)]),
            block_diag(terms.belongs, grouping(copied)),
            np.pad(terms.is_line, (0, copied.sum()), constant_values=True),
            terms.outcome[rows],
            terms.weight[rows] / self.chance[rows],
        ).importance()


@dataclass(frozen=True)
class TreeTrials:
    """The paper's: trees on 80% of the rows, and mean |SHAP| on the rest."""

    rows: Rows
    belongs: np.ndarray
    learner: str
    budget: Budget

    def importance(self, rng: np.random.Generator) -> np.ndarray:
        import shap

        rows, budget = self.rows, self.budget
        both = np.hstack([rows.values, shuffled(rows.values, self.belongs, rng)])
        order = rng.permutation(len(both))
        fitted, unseen = np.split(order, [int(FITTED_SHARE * len(both))])
        unseen = unseen[: budget.boruta_explained]
        learners = {
            "forest": RandomForestClassifier(max_depth=budget.boruta_depth),
            "boosted": LGBMClassifier(num_leaves=4, n_jobs=1, verbosity=-1),
        }
        model = learners[self.learner].set_params(
            n_estimators=budget.boruta_trees, random_state=library_seed(rng)
        )
        model.fit(both[fitted], rows.outcome[fitted], rows.weight[fitted])
        found = shap.TreeExplainer(model)(both[unseen], check_additivity=False).values
        of_cases = found.reshape(*both[unseen].shape, -1)[:, :, -1]
        by_variable = of_cases @ block_diag(self.belongs, grouping(self.belongs))
        return rows.weight[unseen] @ np.abs(by_variable)


Trials = LogisticTrials | TreeTrials


def hits(shared: tuple[Trials, int, int], number: int) -> np.ndarray:
    """Whether each variable's importance beats that of every shadow."""
    trials, width, seed = shared
    importance = trials.importance(random_stream(seed, "boruta", number))
    return importance[:width] > importance[width:].max() + 1e-12
