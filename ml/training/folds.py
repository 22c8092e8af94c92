"""Cross-validation folds, each prepared and balanced once, from its own training rows only."""

from dataclasses import dataclass, replace

import numpy as np

from ml import balancing
from ml.anonymity import group_size
from ml.balancing import Rows
from ml.parallel import library_seed, random_stream
from ml.people import People, fitting_weight
from ml.prepare import Preparation, preparation_for
from ml.settings import BUDGETS, Recipe

ALL = 0  # the "fold" that holds nobody out, for the final fit
ANCHORS = 2000


@dataclass(frozen=True)
class Fold:
    preparation: Preparation
    rows: Rows
    held_out: np.ndarray  # prepared values
    anchors: np.ndarray  # the same people in every fold, on whom the fits' levels are compared
    seed: int

    def ready(self, share_of_weights: float, recipe: Recipe) -> "Fold":
        """From everyone with their copies to the weighted, sampled rows that a model is given."""
        weight = fitting_weight(self.rows.weight, share_of_weights)
        rows = replace(self.rows, weight=weight).take(weight > 0)
        if recipe.balancing:
            rows = balancing.balanced(rows, self.preparation, recipe.balancing, self.seed)
        else:
            rows = balancing.thinned(rows, BUDGETS[recipe.effort].controls_per_case, self.seed)
        return replace(self, rows=rows)


def make_fold(people: People, number: int, recipe: Recipe) -> Fold:
    is_held_out = people.fold == number
    training = people.take(~is_held_out)
    fewest = group_size(len(training)) if recipe.fitting.reduce_skew else 1
    preparation = preparation_for(training, recipe.fitting, fewest)
    prepared = preparation.transform(people.values)
    anchors = random_stream(recipe.seed, "anchors").permutation(len(people))[:ANCHORS]
    return Fold(
        preparation,
        Rows(prepared, people.outcome, people.copies).take(~is_held_out),
        prepared[is_held_out],
        prepared[anchors],
        library_seed(random_stream(recipe.seed, "fold", number)),
    )
