"""`knhanes export model`."""

import os
from dataclasses import replace
from pathlib import Path

from flows.export.card import card_of
from flows.export.rare import without_rare_names
from flows.pipeline import workers
from flows.pipeline.trained_on import training_people
from flows.report.content import Content
from flows.scoring.model_file import is_model_file, write_model
from flows.scoring.stored import Stored, load_model
from flows.warehouse import tables
from flows.warehouse.database import connect, private_copy
from ml.anonymity import FEWEST_PEOPLE
from ml.errors import InputError
from ml.people import People
from ml.settings import BUDGETS
from ml.sharing import audit
from ml.sharing.numbers import of_classifier
from ml.sharing.stand_ins import without_people


def obstacle(stored: Stored, content: Content, training: People) -> str | None:
    if "balanced" in stored.variant:
        return "balancing makes rows out of two people. Add --variant plain or selected."
    if stored.study.is_by_row:
        return "the split by rows counts one person several times. Run it with split.method=psu."
    if content.fact("inputs", "has_repeats"):
        return "its table has several rows for one person. Train it on one row for each."
    if reason := audit.obstacle(stored.model, training):
        return reason
    if opaque := [m.name for m in stored.model.members if not of_classifier(m.classifier)]:
        return f"its {opaque[0]} is of a kind that may hold people's rows. Choose another --model."
    return None


def export_model(warehouse: Path, out: Path, name: str | None, variant: str | None) -> str:
    if os.path.lexists(out) and not (out.is_file() and is_model_file(out)):
        raise InputError(
            f"{out} is not an exported model, and would be lost. Choose another --out."
        )
    stored = load_model(warehouse, None, name, variant, can_be_balanced=False)
    workers.single_threaded()
    with private_copy(warehouse) as copy, connect(copy) as connection:
        tables.create_schema(connection, "results")  # an earlier version may have stored it
        content, training = Content(connection), training_people(connection, stored.run_id)
        if content.run["run_id"] != stored.run_id:
            raise InputError("A newer run has just been published. Export again.")
        if reason := obstacle(stored, content, training):
            raise InputError(
                f"The model {stored.name} ({stored.variant}) cannot be passed on, as a part of it "
                f"would rest on under {FEWEST_PEOPLE} people: {reason}"
            )
        budget = BUDGETS["quick" if stored.study.effort == "quick" else "standard"]
        model = without_people(stored.model, training, budget, stored.study.seed)
        stored = replace(stored, model=model, study=without_rare_names(stored.study, training))
        card = card_of(stored, content)
    write_model(stored, card, out)
    return f"{card}\n{out} ({out.stat().st_size / 1000:,.0f} kB)"
