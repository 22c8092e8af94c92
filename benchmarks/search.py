"""How far the standard search falls short of a broad one that draws on the authors' grid.

python -m benchmarks.search [CPU_SECONDS_PER_MODEL] [SEED]

Every point is fitted once and judged on a second, independent survey. Taking the best of those
AUCs is a bound that no search by cross-validation can beat. Given about three hours per model,
it covers the whole grid.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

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


def main(seconds: int = 150, seed: int = 9) -> None:
    workers.single_threaded()
    study = load_study("cvd")
    people, other = (
        survey(study, seed)[0].training.only(study.candidates),
        survey(study, seed + 1, 0.5)[0],
    )
    selection = select(
        people, {}, study.selection, study.balancing, BUDGETS["standard"], study.seed
    )
    people = people.only(selection.filter("is_kept")["variable"].to_list())
    test = other.people(other.eligible_rows).only(people.variables)
    fold = make_fold(people, ALL, study.balancing, None, study.seed)
    values = fold.preparation.apply(test.values)

    def row(name: str) -> list[str]:
        family, trained = (
            FAMILIES[name],
            train(people, [name], study.balancing, "standard", study.seed),
        )
        ours = roc.auc(from_bytes(trained["models"]["arrays"][0]).score(test.values), test)
        order = np.random.default_rng(seed).permutation(len(family.authors_grid))
        aucs, deadline, own = [], time.thread_time() + seconds, len(family.candidates)
        for point in [*family.candidates, *(family.authors_grid[i] for i in order)]:
            aucs.append(roc.auc(family.fit(point, fold.rows, fold.seed).score(values), test))
            if time.thread_time() > deadline and len(aucs) > own:
                break
        figures = ours, max(aucs[own:]), max(aucs) - ours
        return [
            name,
            f"{len(aucs) - own} of {len(order)}",
            *(f"{figure:.4f}" for figure in figures),
        ]

    print(machine())
    header = ["Model", "Authors' points tried", "Our AUC", "Their best", "Short of the best of all"]
    with ThreadPoolExecutor(workers.cores()) as pool:
        show(f"AUC in {len(test):,} other people", header, pool.map(row, study.models))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
