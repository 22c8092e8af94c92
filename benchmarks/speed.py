"""The product against the authors' recipe and the stock libraries, in one run on the same data.

python -m benchmarks.speed [SEED]
"""

import sys
import tempfile
import warnings
from pathlib import Path

from benchmarks import interfaces
from benchmarks.measure import Cost, machine, show

COSTS = ["CPU s", "Wall s", "Peak GB"]
MORE_SURVEYS = 5


def main(seed: int = 7) -> None:
    print(machine())
    with tempfile.TemporaryDirectory() as home:
        whole = dict(interfaces.costs(Path(home), seed))
    show("Whole commands", ["Command", *COSTS], ([k, *cost.cells()] for k, cost in whole.items()))

    # Imported late: a child process's peak memory starts from its parent's.
    from benchmarks import authors
    from benchmarks.stages import Stages
    from benchmarks.surveys import survey
    from flows.pipeline.workers import single_threaded
    from flows.study.loading import load_study

    single_threaded()
    warnings.simplefilter("ignore")
    stages = Stages(survey(load_study("cvd"), seed)[0])
    header = ["Stage", *COSTS, "Stock way", *COSTS, "Ratio", "Quality"]
    show("Against stock libraries", header, stages.rows())
    # Both ways stop when their verdicts are clear, so their times vary from survey to survey.
    others = (survey(load_study("cvd"), seed + 10 + n)[0] for n in range(MORE_SURVEYS))
    show("Boruta on other surveys", header, (Stages(cohort).boruta() for cohort in others))

    recipe, aucs = authors.recipe(survey(load_study("paper"), seed)[0], stages.passed_vif, seed)
    recipe["Files to results"] = sum(recipe.values(), Cost())
    ours = stages.ours | {"Files to results": whole[interfaces.ONE_VARIANT]}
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
