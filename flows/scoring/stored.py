"""Finding a model in the warehouse."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from flows.study.codebook import Codebook
from flows.study.settings import Study
from flows.warehouse import tables
from flows.warehouse.database import reading
from ml.errors import InputError
from ml.fitted import Model
from ml.storage.archive import from_bytes

BMI_PARTS = ["body_weight", "height"]
MODEL = """
    select model, variant, arrays from results.models
    where run_id = ? and model = coalesce(?, model) and variant = coalesce(?, variant)
    order by is_recommended desc,
        variant like '%balanced' and not ?, cv_auc desc, sort_order limit 1
"""


@dataclass(frozen=True)
class Stored:
    run_id: str
    study: Study
    is_synthetic: bool
    caveat: str | None
    is_table: bool
    name: str
    variant: str
    model: Model
    weight: str | None
    card: str | None = None  # an exported model's

    @property
    def variables(self) -> list[str]:
        """The model's own, then the other predictors, whose ranges are checked too."""
        return list(dict.fromkeys([*self.model.variables, *self.model.training_range]))

    @property
    def has_bmi(self) -> bool:
        """The bundled one, whose units are known."""
        return not self.is_table and "bmi" in self.model.variables

    @cached_property
    def codebook(self) -> Codebook:
        parts = BMI_PARTS if self.has_bmi else []
        wanted = list(dict.fromkeys(self.variables + self.study.candidates + parts))
        return Codebook.of(self.study, self.is_table, wanted)

    @cached_property
    def inputs(self) -> set[str]:
        """The names, in lower case, under which the model's variables may come."""
        return self.codebook.columns() | {name.lower() for name in self.codebook.variables}


def load_model(
    warehouse: Path,
    run_id: str | None,
    name: str | None,
    variant: str | None,
    can_be_balanced: bool = True,
) -> Stored:
    with reading(warehouse) as connection:
        if (runs := tables.read(connection, tables.RUN, run_id)).is_empty():
            hint = "`knhanes status` lists them." if run_id else "Start with `knhanes run`."
            raise InputError(f"{warehouse} has no run {run_id or 'yet'}. {hint}")
        run = runs.row(0, named=True)
        wanted = [run["run_id"], name, variant, can_be_balanced]
        if not (found := connection.execute(MODEL, wanted).fetchone()):
            query = "select model || ' ' || variant from results.models where run_id = ?"
            known = ", ".join(
                row[0] for row in connection.execute(query, [run["run_id"]]).fetchall()
            )
            if not known:
                raise InputError(
                    f"Run {run['run_id']} has no model to score with, as it had `models: []`."
                )
            raise InputError(f"Run {run['run_id']} has no such model and variant. It has: {known}.")
    settings = json.loads(run["settings"])
    del settings["models"]  # the run may have had a classifier that is no longer listed
    study = Study.model_validate(settings)
    about = run["is_synthetic"], run["caveat"], run["years"] is None
    return Stored(
        run["run_id"], study, *about, found[0], found[1], from_bytes(found[2]), run.get("weight")
    )
