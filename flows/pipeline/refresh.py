"""Whether a scheduled refresh has anything to do."""

import time
from collections.abc import Iterable
from pathlib import Path

import psutil

from flows.ingest import discovery, store
from flows.ingest.formats import CutShortError
from flows.pipeline.attempts import attempting
from flows.report import output
from flows.study.settings import Study
from flows.warehouse.publish import published_state
from flows.workspace import Workspace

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
    before = {path: store.fingerprint(path) for path in paths}
    time.sleep(min(SETTLING_SECONDS, max(0, SETTLING_SECONDS - min(map(age, paths)))))
    growing = [
        path for path in paths if not path.exists() or store.fingerprint(path) != before[path]
    ]
    return growing or open_for_writing(paths)


def reason_to_skip(workspace: Workspace, study: Study, data: Path) -> str | None:
    """Why the study should not run now. With nothing new, this only reads."""
    known = {path: store.remembered(workspace, path) for path in discovery.find_files(data)}
    files = [file for years in known.values() for file in years or ()]
    if changed := [path for path, years in known.items() if years is None]:
        if arriving := still_arriving(changed):
            return f"{arriving[0].name} is still being copied. It is left for the next refresh."
        with workspace.locked(), attempting(workspace, study.name) as attempt:
            attempt.record("ingest")
            try:
                files = store.ingest(workspace, data, study.years)
            except CutShortError as error:
                if min(map(age, changed)) > STALLED_SECONDS:
                    raise
                return f"{error} It may still be arriving, so it is left for the next refresh."
    found = {
        (str(f.survey_year), f.digest)
        for f in files
        if not study.years or f.survey_year in study.years
    }
    state = published_state(workspace, study.name)
    is_same = found == set(state.get("digests", {}).items())
    if is_same and output.is_current(workspace, study.name, state.get("run_id", "")):
        return f"Nothing is new since run {state['run_id']}."
    return None
