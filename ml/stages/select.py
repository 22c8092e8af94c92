"""VIF and Boruta."""

from ml.parallel import Runner
from ml.people import People
from ml.records import Tables, record
from ml.selection import stage
from ml.settings import Recipe, Selection


def select(
    people: People, unavailable: dict[str, str], settings: Selection, recipe: Recipe, run: Runner
) -> Tables:
    rows = stage.select(people, unavailable, settings, recipe, run)
    return {"selection": rows, "steps": record("select", **stage.facts(rows, settings))}
