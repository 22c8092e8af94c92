"""The product against its last release, the authors' recipe and stock libraries, in one run.

python -m benchmarks.speed RELEASED_KNHANES [SEED]
"""

import sys
import warnings
from pathlib import Path

from benchmarks import interfaces
from benchmarks.measure import COSTS, Cost, machine, show

TOTAL = "All, against our whole study"


def main(released: str, seed: str = "7") -> None:
    print("Synthetic data.", machine())
    against_others(interfaces.report(Path(released), int(seed))[interfaces.WHOLE_STUDY], int(seed))


def against_others(whole_study: Cost, seed: int) -> None:
    # Imported late: a child process's peak memory starts from its parent's.
    from benchmarks import authors
    from benchmarks.stages import Stages
    from flows.pipeline.workers import single_threaded
    from flows.study.loading import load_study
    from flows.synthetic.cohorts import survey

    single_threaded()
    warnings.simplefilter("ignore")
    stages = Stages(survey(load_study("cvd"), seed)[0])
    stages.report("Against stock libraries", with_intervals=True)

    recipe, aucs = authors.recipe(survey(load_study("paper"), seed)[0], stages.passed_vif, seed)
    recipe[TOTAL], ours = sum(recipe.values(), Cost()), stages.ours | {TOTAL: whole_study}
    rows = [
        [
            stage,
            *cost.cells(),
            *(
                [f"{ours[stage].cpu:,.2f}", f"{cost.cpu / ours[stage].cpu:,.0f}"]
                if stage in ours
                else ["", ""]
            ),
        ]
        for stage, cost in recipe.items()
    ]
    show("The authors' recipe, extrapolated", ["Stage", *COSTS, "Our CPU s", "Ratio"], rows)
    print(
        "\nTest AUC of its best sampled points: "
        + ", ".join(f"{name} {auc:.4f}" for name, auc in aucs.items())
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
