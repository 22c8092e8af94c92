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


def options(people: People, folds: dict[int, Fold], recipe: Recipe) -> dict[float, np.ndarray]:
    """The shares to choose from, each with everyone's loss."""
    if recipe.fitting.survey_weights is not None or np.ptp(people.copies) == 0:
        return {recipe.fitting.survey_weights or 0.0: np.zeros(len(people))}
    return {share: losses(people, folds, share, recipe) for share in SHARES}


def share_of_weights(options: dict[float, np.ndarray], people: People, rows: np.ndarray) -> float:
    """The least share whose loss in these rows is within one standard error of the best one's."""
    best = min((loss[rows] for loss in options.values()), key=np.sum)
    gaps = {s: np.bincount(people.psu[rows], loss[rows] - best) for s, loss in options.items()}
    return next(share for share, gap in gaps.items() if gap.sum() <= np.linalg.norm(gap))
