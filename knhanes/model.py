"""A fitted model that takes pandas frames."""

# Otherwise a notebook that asks for a signature would look for pandas among our names.
from __future__ import annotations

import warnings
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

from ml.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import polars as pl
    import shap

    from flows.scoring.recode import Recoded
    from flows.scoring.stored import Stored

PLACE = "knhanes_place"  # keeps a blank row from being dropped


def plain_frame(frame: pd.DataFrame) -> pl.DataFrame:
    """A column of mixed objects becomes text, as it would in a file."""
    import pandas as pd
    import polars as pl
    from pyarrow import ArrowException

    from flows.ingest.table import require_distinct

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Give a pandas frame with named columns, and not {type(frame).__name__}.")
    frame = frame.rename(columns=str)
    require_distinct(list(frame.columns), "The frame")
    mixed = [name for name, kind in frame.dtypes.items() if kind.kind == "O"]
    try:
        return pl.from_pandas(frame.astype(dict.fromkeys(mixed, "string")))
    except (ArrowException, TypeError) as error:
        raise InputError(f"The frame has a column that is not numbers or text: {error}") from error


class Model:
    """Its columns and codes are those that `knhanes score` takes."""

    def __init__(self, stored: Stored) -> None:
        self._stored = stored
        self.variables: list[str] = stored.model.variables
        self.threshold = float(stored.model.probability(stored.model.threshold))
        self.is_synthetic = stored.is_synthetic
        self.card = stored.card

    def __repr__(self) -> str:
        stored = self._stored
        warning = ", trained on SYNTHETIC DATA" if stored.is_synthetic else ""
        return f"<{stored.name} ({stored.variant}) of run {stored.run_id}{warning}>"

    def _read(self, frame: pd.DataFrame, year: int | None) -> Recoded:
        import numpy as np

        from flows.ingest.formats import with_plain_types
        from flows.ingest.table import Table
        from flows.scoring.by_hand import about_unread
        from flows.scoring.command import about_lacking, unseen
        from flows.scoring.recode import recoded

        table = with_plain_types(Table("The frame", plain_frame(frame).with_row_index(PLACE)))
        people = recoded(table.tidied(), self._stored, year)
        if lacking := about_lacking(people, self._stored.model, table.name):
            absent = people.absent(self._stored.model)
            unread = about_unread(table, self._stored, [*people.columns, PLACE], absent)
            warnings.warn(" ".join([lacking, *unread]), stacklevel=3)
        doubts = {
            "Implausible values count as blank": people.is_implausible,
            "Values are outside the training range": unseen(people, self._stored.model),
        }
        for doubt, is_marked in doubts.items():
            if names := list(compress(people.variables, map(np.any, is_marked.T))):
                warnings.warn(f"{doubt}: {', '.join(names)}.", stacklevel=3)
        return people

    def predict_proba(self, frame: pd.DataFrame, year: int | None = None) -> np.ndarray:
        """As in scikit-learn, a case's is the second column. NaN for a person with no values."""
        import numpy as np

        people, model = self._read(frame, year), self._stored.model
        probability = model.probability(model.score(people.for_model(model)))
        probability[np.isnan(people.values[:, : len(self.variables)]).all(axis=1)] = np.nan
        return np.c_[1 - probability, probability]

    def explain(self, frame: pd.DataFrame, year: int | None = None) -> shap.Explanation:
        """SHAP values that add up, from the base value, to each person's probability."""
        import numpy as np

        from ml.explanation.values import of_probability

        people, model = self._read(frame, year), self._stored.model
        found = of_probability(model, people.for_model(model))
        found.data = people.values[:, : len(self.variables)]  # blank where it was filled in
        found.values[np.isnan(found.data).all(axis=1)] = np.nan
        return found


def load_model(
    path: str | Path = "workspace",
    *,
    study: str | None = None,
    model: str | None = None,
    variant: str | None = None,
    run: str | None = None,
) -> Model:
    """From a file of `knhanes export model`, from a warehouse, or from a workspace's `study`."""
    from flows.scoring import stored
    from flows.scoring.model_file import read_model
    from flows.workspace import Workspace

    path = Path(path).expanduser()
    if path.is_dir():
        held = sorted(warehouse.stem for warehouse in path.glob("*.duckdb"))
        study = study or (held[0] if len(held) == 1 else "cvd")
        if held and study not in held:
            raise InputError(
                f"{path} has no study {study}. Choose `study` from: {', '.join(held)}."
            )
        path = Workspace.at(path).warehouse(study)
    if path.suffix == ".duckdb":
        return Model(stored.load_model(path, run, model, variant))
    if model or variant or run:
        raise InputError(
            "A model file holds one model, so `model`, `variant` and `run` do not apply."
        )
    return Model(read_model(path))
