"""Replacing the warehouse in one step.

`STUDY.duckdb` is a relative link to `versions/STUDY/N/STUDY.duckdb`. A run fills the next N
while readers use the last, then moves the link. Killed at any moment, it leaves one or the other.
The report is made beside the new copy, and takes the old report's place as the link moves.
"""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flows.files import flush, read_json, write_json
from flows.project import own_relations
from flows.report import folder as reports
from flows.warehouse import analyst, copies, stray_logs, tables
from flows.warehouse.database import Connection, connect, identifier, literal, private_copy
from flows.workspace import Workspace
from ml.errors import InputError

log = logging.getLogger("knhanes")
IN_A_COPY = ("report", "state.json", "baseline.json", "headers", ".")


@dataclass
class Draft:
    """The next version of the warehouse, not yet visible to anyone."""

    path: Path
    state: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def report(self) -> Path:
        return self.path.with_name("report")


def adopt(link: Path, folder: Path) -> None:
    """Files a plain database that stands in the link's place as the oldest copy.

    It comes from copying the workspace, or from a client that found no file and made one. So it
    is merged like any old copy, and never taken for the newest.
    """
    target = folder / link.name
    if target.exists() and not target.samefile(link):
        raise InputError(f"{link} should be a link into {folder.parent}. Move it elsewhere.")
    write_json(folder / "state.json", {})
    if not target.exists():
        target.hardlink_to(link)
    for log in filter(Path.exists, copies.logs_of(link)):
        log.rename(folder / log.name)


def settle(workspace: Workspace, study: str) -> list[Path]:
    """Makes the last finished copy the published one, and returns all copies, oldest first.

    Drafts are removed. If it is interrupted, calling it again finishes the work.
    """
    link, finished = workspace.warehouse(study), []
    if link.exists() and not link.is_symlink():
        adopt(link, workspace.versions(study) / "0")
    for folder in workspace.numbered(study):
        is_whole = (folder / "state.json").exists() or link.resolve().parent == folder
        if is_whole and (folder / link.name).exists():
            finished.append(folder / link.name)
        elif all(path.name.startswith((link.name, *IN_A_COPY)) for path in folder.iterdir()):
            shutil.rmtree(folder)
    if finished:
        stray_logs.collect(link, finished[:-1])
        report, waiting = workspace.report(study), Draft(finished[-1]).report
        if link.resolve() != finished[-1]:
            reports.withdraw(report, waiting)
            with stray_logs.barred(link, finished[:-1]):
                point(link, finished[-1])
        reports.install(report, waiting)
    return finished


def point(link: Path, target: Path) -> None:
    scratch = link.with_name(f".{link.name}.link")
    scratch.unlink(missing_ok=True)
    scratch.symlink_to(target.relative_to(link.parent))
    scratch.replace(link)
    flush(link.parent)


def drop_own(connection: Connection, *schemas: str) -> None:
    """The product's tables and views in these schemas. An analyst's are left."""
    query = "select table_schema, table_name, table_type from information_schema.tables"
    for schema, table, kind in connection.execute(query).fetchall():
        if schema in schemas and (schema, table) in own_relations():
            connection.execute(f"drop {kind.split()[-1]} {identifier(schema, table)}")


def replace_cohort(connection: Connection, name: str, cohort: Path) -> None:
    drop_own(connection, "raw", "codebook", "staging", "intermediate", "cohort")
    connection.execute(f'attach {literal(cohort)} as "new cohort" (read_only)')
    connection.execute(f'copy from database "new cohort" to {identifier(name)}')
    connection.execute('detach "new cohort"')


def retire(workspace: Workspace, old: Path, merged: analyst.Merged, seen: list[list[int]]) -> None:
    """Removes an old copy once nobody has it open and all that it held is accounted for."""
    record = read_json(old.with_name("baseline.json"))
    baseline = record.get("objects", {})
    baseline |= {k: v for k, v in merged.inventory.items() if k not in merged.left_behind}
    write_json(old.with_name("baseline.json"), {"objects": baseline})
    if copies.is_open(old) or copies.state_of(old) != seen:
        return
    if merged.left_behind:
        kept_path(workspace, old).parent.parent.mkdir(exist_ok=True)
        old.parent.chmod(0o700)
        old.parent.rename(kept_path(workspace, old).parent)
    else:
        old.unlink()
        shutil.rmtree(old.parent)


def kept_path(workspace: Workspace, old: Path) -> Path:
    return workspace.root / "kept" / f"{old.stem}-{old.parent.name}" / old.name


def merge_old_copy(
    connection: Connection, workspace: Workspace, old: Path, draft: Draft
) -> analyst.Merged:
    record = read_json(old.with_name("baseline.json"))
    if record.get("state") == copies.state_of(old):
        return analyst.Merged({}, [], [])
    with private_copy(old, workspace.scratch) as copy:
        merged = analyst.merge(connection, old.stem, copy, record.get("objects", {}))
    if merged.carried:
        draft.notes.append(f"Carried over from an older copy: {', '.join(merged.carried)}.")
    if merged.left_behind:
        place = old if copies.is_open(old) else kept_path(workspace, old)
        draft.notes.append(
            f"Could not merge {', '.join(merged.left_behind)} from an older copy. "
            f"It is kept as {place.relative_to(workspace.root)}."
        )
    return merged


@contextmanager
def publishing(workspace: Workspace, study: str, cohort: Path | None) -> Iterator[Draft]:
    """Yields the last warehouse with any new cohort in it. Publishes it if all ends well."""
    link, versions = workspace.warehouse(study), settle(workspace, study)
    number = int(versions[-1].parent.name) + 1 if versions else 1
    draft = Draft(workspace.versions(study) / str(number) / link.name)
    seen = {version: copies.state_of(version) for version in versions}
    try:
        draft.path.parent.mkdir()
        if versions:
            copies.snapshot(link, draft.path.parent)
        elif cohort:
            shutil.copyfile(cohort, draft.path)
        with connect(draft.path) as connection:
            if versions:
                baseline = {
                    "objects": analyst.inventory(connection, study),
                    "state": seen[versions[-1]],
                }
                write_json(versions[-1].with_name("baseline.json"), baseline)
            if versions and cohort:
                replace_cohort(connection, study, cohort)
            tables.create_schema(connection, "results")
            merges = {
                old: merge_old_copy(connection, workspace, old, draft) for old in versions[:-1]
            }
        yield draft
        # Closing checkpoints too, but keeps quiet if the disk is full.
        with connect(draft.path) as connection:
            connection.execute("checkpoint")
        flush(draft.path)
        if versions:
            stray_logs.require_one_log(link, versions[-1])
        write_json(draft.path.with_name("state.json"), draft.state)
    except BaseException:
        shutil.rmtree(draft.path.parent, ignore_errors=True)
        raise
    try:
        settle(workspace, study)
    except BaseException:
        settle(workspace, study)  # too late to cancel: the report must follow the warehouse
        raise
    for old, merged in merges.items():
        retire(workspace, old, merged, seen[old])
    for last in versions[-1:]:
        if copies.is_open(last, for_writing=True) or copies.state_of(last) != seen[last]:
            log.info(
                "Someone has been writing to the previous copy, %s. The next run carries their "
                "changes over. Reconnect to see this run.",
                last,
            )
