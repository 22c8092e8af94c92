"""How far the standard search falls short of one that adds the authors' whole grids.

python -m benchmarks.search [MODEL ...]

Every point is fitted once and judged on a second, independent survey. The best of those AUCs is
a bound that no search by cross-validation can beat.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.measure import machine, show
from benchmarks.surveys import survey
from flows.pipeline import workers
from flows.study.loading import load_study
from ml import roc
from ml.scorers.model import from_bytes
from ml.selection.stage import select
from ml.settings import BUDGETS
from ml.training.folds import ALL, make_fold
from ml.training.registry import FAMILIES
from ml.training.stage import train
from ml.training.tuning import grid_units, group_aucs

SEED = 9


def main(names: Sequence[str]) -> None:
    workers.single_threaded()
    study = load_study("cvd")
    people = survey(study, SEED)[0].training.only(study.candidates)
    other, _ = survey(study, SEED + 1, 0.5)
    selection = select(
        people, {}, study.selection, study.balancing, BUDGETS["standard"], study.seed
    )
    people = people.only(selection.filter("is_kept")["variable"].to_list())
    test = other.people(other.eligible_rows).only(people.variables)
    fold = make_fold(people, ALL, study.balancing, None, study.seed)
    shared = {ALL: replace(fold, held_out=fold.preparation.apply(test.values))}, {ALL: test}

    def rows(run: workers.Dispatcher) -> Iterator[list[str]]:
        for name in names or study.models:
            trained = train(people, [name], study.balancing, "standard", study.seed)
            ours = roc.auc(from_bytes(trained["models"]["arrays"][0]).score(test.values), test)
            units = grid_units([name], [ALL])
            aucs = np.concatenate(run(name, group_aucs, shared, units))
            grid = FAMILIES[name].authors_grid
            theirs = aucs[[point in grid for _, group, _ in units for point in group]]
            figures = ours, theirs.max(), np.median(theirs), aucs.max() - ours
            yield [name, str(len(theirs)), *(f"{figure:.4f}" for figure in figures)]

    print(machine(), f"Variables: {', '.join(people.variables)}.")
    header = ["Model", "Authors' points", "Our AUC", "Their best", "Their median", "Shortfall"]
    with workers.processes(workers.cores()) as pool:
        show(f"AUC in {len(test):,} other people", header, rows(workers.Dispatcher("search", pool)))


if __name__ == "__main__":
    main(sys.argv[1:])
