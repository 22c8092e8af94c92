"""Cross-validation folds, each prepared and balanced once, from its own training rows only."""

from dataclasses import dataclass, replace

import numpy as np

from ml import balancing, thinning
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
    stands_for: np.ndarray  # of each row, when non-cases are sampled
    held_out: np.ndarray  # prepared values
    anchors: np.ndarray  # the same people in every fold, on whom the fits' levels are compared
    seed: int
    may_have_twin: bool  # in another outer fold

    def ready(self, share_of_weights: float, recipe: Recipe) -> Fold:
        """From everyone with their copies to the weighted, sampled rows that a model is given."""
        rows = replace(self.rows, weight=fitting_weight(self.rows.weight, share_of_weights))
        if recipe.balancing:
            rows = rows.take(rows.weight > 0)
            rows = balancing.balanced(rows, self.preparation, recipe.balancing, self.seed)
        else:
            rows = thinning.thinned(rows, self.stands_for)
        return replace(self, rows=rows)


def make_fold(people: People, number: int, recipe: Recipe) -> Fold:
    is_held_out = people.fold == number
    training = people.take(~is_held_out)
    fewest = group_size(len(training)) if recipe.fitting.reduce_skew else 1
    preparation = preparation_for(training, recipe.fitting, fewest)
    prepared = preparation.transform(people.values)
    anchors = random_stream(recipe.seed, "anchors").permutation(len(people))[:ANCHORS]
    rows = Rows(prepared, people.outcome, people.copies).take(~is_held_out)
    # From the folds that are fitted, so that the same people give the same fit in any outer fold.
    seed = library_seed(random_stream(recipe.seed, "folds", *training.folds))
    stands_for = thinning.stands_for(rows, BUDGETS[recipe.effort].controls_per_case, seed)
    # The authors' grids would fill a disk with their forests.
    may_have_twin = number != ALL and not recipe.balancing and recipe.effort != "exhaustive"
    held_out = prepared[is_held_out]
    return Fold(preparation, rows, stands_for, held_out, prepared[anchors], seed, may_have_twin)
