"""The scheduled refresh: it runs the study if, and only if, the files hold other data."""

import logging
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import psutil

from flows.files import fingerprint
from flows.ingest import discovery, store
from flows.ingest.table import IncompleteError
from flows.pipeline import guards
from flows.report import folder
from flows.study.settings import Study
from flows.surveys import surveys
from flows.workspace import Workspace

log = logging.getLogger("knhanes")
NOTHING_NEW = "Nothing is new since run %s."
SETTLING_SECONDS = 5
STALLED_SECONDS = 3600  # a file that is still unreadable after this long is damaged, not slow


def open_for_writing(paths: Iterable[Path]) -> list[Path]:
    """As far as the system tells: other accounts' processes and other machines are not seen."""
    written = {
        file.path
        for process in psutil.process_iter(["open_files"])
        for file in process.info["open_files"] or ()
        if getattr(file, "mode", "r") != "r"
    }
    return [path for path in paths if str(path.resolve()) in written]


def age(path: Path) -> float:
    return time.time() - path.stat().st_ctime


def still_arriving(paths: list[Path]) -> list[Path]:
    before = {path: fingerprint(path) for path in paths}
    time.sleep(min(SETTLING_SECONDS, max(0, SETTLING_SECONDS - min(map(age, paths)))))
    growing = [path for path in paths if not path.exists() or fingerprint(path) != before[path]]
    return growing or open_for_writing(paths)


def is_known(state: dict[str, Any], study: Study, data: Path, found: dict[str, str]) -> bool:
    """Whether the study's years are as the last run saw them, or the last run on this folder.

    Settings play no part, so a run that its operator made with other settings stays.
    """

    def of_study(digests: dict[str, str]) -> dict[str, str]:
        return {
            y: digest for y, digest in digests.items() if not study.years or int(y) in study.years
        }

    if not state.get("key"):
        return False
    sources = state.get("sources", {})  # by folder, with the last run's at the end
    seen = [state["digests"], sources.get(str(data), {})]
    seen += [
        last for last in list(sources.values())[-1:] if state["digests"].items() <= last.items()
    ]
    return bool(of_study(found)) and of_study(found) in map(of_study, seen)


def refresh(
    workspace: Workspace, study: Study, data: Path, whole: Callable[[], Study] | None = None
) -> str | None:
    """Returns the run's summary, or logs why there was no run. With nothing new, it only reads.

    `whole` gives the study to run, where `study` is only enough of it to look for new files.
    """
    stored = store.Store.of(workspace, survey := surveys()[study.survey])
    known = {path: store.last_read(stored, path) for path in discovery.find_files(data, survey)}
    for note in discovery.notes_on_unknown_files(data, survey):
        log.info(note)
    changed = [path for path, years in known.items() if years is None]
    if changed and (arriving := still_arriving(changed)):
        log.info("%s is still being copied. It is left for the next refresh.", arriving[0].name)
        return None
    found = store.digests(
        store.with_sides(file for files in known.values() for file in files or ())
    )
    state = workspace.state(study.name)
    is_idle = not changed and is_known(state, study, data, found)
    if is_idle and folder.is_current(workspace.report(study.name), state["run_id"]):
        log.info(NOTHING_NEW, state["run_id"])
        return None

    from flows.pipeline import stages
    from flows.pipeline.run import started
    from flows.pipeline.study import complete, restore_report

    with started(workspace, whole() if whole else study) as run:
        try:
            inputs = stages.ingest(run, data)
        except IncompleteError as error:
            if min(map(age, known)) > STALLED_SECONDS:
                raise
            log.info("%s It may still be arriving, so it is left for the next refresh.", error)
            return None
        state = workspace.state(study.name)  # another run may have ended while this one waited
        if is_known(state, study, data, inputs.value.sources[str(data)] if changed else found):
            restore_report(run, state["run_id"])
            log.info(NOTHING_NEW, state["run_id"])
            return None
        guards.require_no_table(workspace.warehouse(study.name))
        return complete(run, inputs)
