"""The real tables and the real Korean year, as the product's own cohorts and splits."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from flows.ingest.formats import read_table
from flows.pipeline.cohort import Cohort
from flows.pipeline.inputs import Inputs
from flows.prepared.source import TableSource
from flows.study.loading import load_study
from flows.synthetic.cohorts import cohort_of
from flows.workspace import Workspace
from ml.people import People

KOREAN_YEAR = "hn20_all.csv"


@dataclass(frozen=True)
class Task:
    name: str
    path: Path
    study: str | None = None  # for the yearly file

    def cohort(self, seed: int) -> Cohort:
        study = load_study(self.study or "cvd", {"seed": seed})
        if self.study:
            return cohort_of(study, {2020: read_table(self.path).rows})
        outcome = self.path.stem.split("_")[0]
        source = TableSource(self.path, outcome, weight="wt", stratum="strata", psu="cluster")
        with tempfile.TemporaryDirectory() as unused:
            inputs = Inputs.read(Workspace.at(unused), study, source)
        return Cohort.in_memory(inputs.study, inputs.contents)


def tasks_in(folder: Path) -> list[Task]:
    """The plasmode takes its people from the first, which is cvd.csv if there is one."""
    paths = [path for path in folder.glob("*.csv") if path.name != KOREAN_YEAR]
    paths.sort(key=lambda path: (path.stem != "cvd", path.name))
    found = [Task(f"US {path.stem.replace('_', ' ')}", path) for path in paths]
    if (year := folder / KOREAN_YEAR).exists():
        found += [Task(f"Korea 2020 `{study}`", year, study) for study in ("cvd", "extended")]
    return found


def with_predictors(cohort: Cohort, people: People) -> People:
    return people.only([v for v in cohort.study.candidates if v not in cohort.unavailable])
