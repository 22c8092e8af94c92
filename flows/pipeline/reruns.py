"""Knowing a repeated command, without the seconds that Prefect and the models take to load."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from flows.files import fingerprint, read_json, write_json
from flows.project import versions
from flows.report import folder
from flows.workspace import Workspace


def with_paths(summary: str, workspace: Workspace, study: str) -> str:
    report = workspace.report(study) / folder.PAGE
    return f"{summary}\n\nWarehouse: {workspace.warehouse(study)}\nReport:    {report}"


@dataclass(frozen=True)
class Request:
    workspace: Workspace
    study: str
    digest: str

    @classmethod
    def of(cls, workspace: Workspace, study: str, settings: object, files: list[Path]) -> Request:
        """Make it before the run, so that a file which changes meanwhile is noticed."""
        given = settings, {str(path): fingerprint(path) for path in files}, versions()
        return cls(workspace, study, hashlib.sha256(repr(given).encode()).hexdigest())

    @property
    def path(self) -> Path:
        return self.workspace.cache(self.study) / "request.json"

    def remember(self, summary: str) -> None:
        """Unless another run has been published since the one that gave this summary."""
        state = self.workspace.state(self.study)
        if summary == with_paths(state["summary"], self.workspace, self.study):
            write_json(self.path, {"digest": self.digest, "run_id": state["run_id"]})

    def answered_by(self) -> dict[str, str] | None:
        """The state of the run that this request led to, if it is still the published one."""
        workspace, study = self.workspace, self.study
        state, copies = workspace.state(study), workspace.numbered(study)
        is_current = (
            copies
            and read_json(self.path) == {"digest": self.digest, "run_id": state.get("run_id")}
            and workspace.warehouse(study).resolve() == copies[-1] / f"{study}.duckdb"
            and workspace.warehouse(study).exists()
            and folder.is_current(workspace.report(study), state["run_id"])
            and not workspace.is_in_use()
        )
        return state if is_current else None
