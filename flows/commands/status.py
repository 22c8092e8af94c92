"""`knhanes status`: complete runs from the warehouse, and the others from their journal."""

from argparse import Namespace

from flows.commands.sql import warehouse_of
from flows.pipeline.attempts import KILLED, unfinished
from flows.warehouse.database import reading
from flows.workspace import Workspace

RECORDED = """
    select run_id, concat('complete: ', eligible, ' eligible, ', cases, ' cases',
        ', recommended ' || nullif(recommended_model, 'recommended'),
        if(is_synthetic, ' (synthetic data)', ''))
    from results.runs
    union all
    select run_id, concat('failed in ', stage, ': ', cause) from results.failures
"""


def history(workspace: Workspace, study: str) -> str:
    entries, lines = unfinished(workspace.attempts(study)), {}
    for entry in entries:
        is_running = entry is entries[-1] and entry["cause"] == KILLED and workspace.is_in_use()
        lines[entry["run_id"]] = (
            f"running: {entry['stage']}"
            if is_running
            else f"failed in {entry['stage']}: {entry['cause']}"
        )
    if workspace.warehouse(study).exists():
        with reading(workspace.warehouse(study)) as connection:
            lines |= dict(connection.execute(RECORDED).fetchall())
    listed = [f"{run_id}  {text.splitlines()[0]}" for run_id, text in sorted(lines.items())]
    kept = [
        f"Unmerged work of an analyst: {path}"
        for path in workspace.root.glob(f"kept/*/{study}.duckdb")
    ]
    return "\n".join(listed + kept) or f"The study {study} has not been run in {workspace.root}."


def status(arguments: Namespace) -> None:
    print(history(Workspace.at(arguments.workspace), warehouse_of(arguments).stem))
