"""Running the dbt models' own SQL without dbt, where its start-up would be most of the wait."""

from functools import cache

import jinja2

from flows.project import DBT_PROJECT, declarations, model_files
from flows.warehouse.database import Connection, identifier, literal


@cache
def compiled(model: str) -> tuple[str, list[str], bool]:
    """A model's SQL, what it refers to, and whether it is a view."""
    macros = (DBT_PROJECT / "macros").glob("*.sql")
    text = "".join(path.read_text(encoding="utf-8") for path in [*macros, model_files()[model]])
    parents: list[str] = []
    settings = {"materialized": "view" if model.startswith("stg_") else "table"}

    def ref(name: str) -> str:
        parents.append(name)
        return identifier(name)

    def config(**given: str) -> str:
        settings.update(given)
        return ""

    sql = jinja2.Template(text).render(ref=ref, source=identifier, config=config)
    return sql, parents, settings["materialized"] == "view"


def build(connection: Connection, name: str) -> None:
    """Creates a model or seed and all it depends on, under their bare names. Runs no tests."""
    if connection.execute(
        "from information_schema.tables where table_schema = 'main' and table_name = ?", [name]
    ).fetchone():
        return
    if name in model_files():
        sql, parents, is_view = compiled(name)
        for parent in parents:
            build(connection, parent)
    else:
        (entry,) = (
            seed for seed in declarations("seeds/seeds.yml")["seeds"] if seed["name"] == name
        )
        path, is_view = DBT_PROJECT / "seeds" / f"{name}.csv", False
        sql = (
            f"from read_csv({literal(path)}, header = true, columns = "
            f"{entry['config']['column_types']})"
        )
    connection.execute(f"create {'view' if is_view else 'table'} {identifier(name)} as {sql}")
