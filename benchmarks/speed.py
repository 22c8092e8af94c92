"""The product against the authors' recipe and the stock libraries, in one run on the same data.

python -m benchmarks.speed [SEED]
"""

import sys
import tempfile
import warnings
from pathlib import Path

from benchmarks import interfaces
from benchmarks.measure import COSTS, Cost, machine, show


def main(seed: int = 7) -> None:
    print("Synthetic data.", machine())
    with tempfile.TemporaryDirectory() as home:
        whole = dict(interfaces.costs(Path(home), seed))
    show("Whole commands", ["Command", *COSTS], ([k, *cost.cells()] for k, cost in whole.items()))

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
    totals = {"All, against one of our variants": interfaces.ONE_VARIANT}
    totals["All, against our whole study"] = interfaces.WHOLE_STUDY
    recipe |= dict.fromkeys(totals, sum(recipe.values(), Cost()))
    ours = stages.ours | {label: whole[command] for label, command in totals.items()}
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
    main(*map(int, sys.argv[1:]))
