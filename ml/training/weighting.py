"""How much of the survey weights the fits use.

Full weights cost information, and matter only where the sampling bends the relation between the
variables and the outcome. Calibration, thresholds and metrics always use them.
"""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from ml import logistic
from ml.estimators import fit_weighted
from ml.people import People
from ml.settings import Recipe
from ml.training.folds import Fold

SHARES = (0.0, 0.5, 1.0)


def losses(people: People, folds: dict[int, Fold], share: float, recipe: Recipe) -> np.ndarray:
    """Each person's weighted log loss under a quick logistic model, out of fold."""
    margin = np.empty(len(people))
    for number in people.folds:
        fold = folds[number].ready(share, replace(recipe, balancing=None))
        model = fit_weighted(LogisticRegression(C=0.1, max_iter=500), fold.rows)
        margin[people.fold == number] = model.decision_function(fold.held_out)
    margin += logistic.shift(margin, people.outcome, people.weight)
    return people.weight * (np.logaddexp(0, margin) - people.outcome * margin)


def share_of_weights(people: People, folds: dict[int, Fold], recipe: Recipe) -> float:
    """The least share whose loss is within one standard error of the best one's."""
    if recipe.fitting.survey_weights is not None:
        return recipe.fitting.survey_weights
    if np.ptp(people.copies) == 0:
        return 0.0
    found = {share: losses(people, folds, share, recipe) for share in SHARES}
    best = min(found.values(), key=np.sum)
    gaps = {share: np.bincount(people.psu, loss - best) for share, loss in found.items()}
    return next(share for share, gap in gaps.items() if gap.sum() <= np.linalg.norm(gap))
