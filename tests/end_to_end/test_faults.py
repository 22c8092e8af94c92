import errno
import json
import shutil
import threading

import pytest

from flows.warehouse import copies
from flows.workspace import Workspace
from tests.faults import Trial
from tests.support import BARE, FEW, query, run

pytestmark = pytest.mark.usefixtures("undrawn")


def test_kills_and_a_full_disk_lose_nothing(tmp_path, monkeypatch):
    trial = Trial(tmp_path, [*BARE, FEW, "workers=1"])
    run(trial.workspace, trial.data, *BARE, FEW, f"seed={trial.seed}")
    trial.start()
    for stage, delay in (("evaluate", 0.0), ("publish", 0.3)):
        assert stage in trial.kill(stage, delay)

    def full_disk(source, target):
        if "versions" not in target.parts:
            return copy(source, target)
        target.write_bytes(b"half a file")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        copy = shutil.copyfile
        patch.setattr(copies.shutil, "copyfile", full_disk)
        run(trial.workspace, trial.data, *BARE, FEW, f"seed={trial.seed}")
    trial.verify()

    run(trial.workspace, trial.data, *BARE, FEW, f"seed={trial.seed}")
    trial.verify()
    failures = query(trial.workspace, "select stage, cause from results.failures order by run_id")
    assert failures["stage"].to_list() == ["evaluate", "publish", "publish"]
    assert "killed" in failures["cause"][0]
    assert "No space" in failures["cause"][2]
    recomputed = query(
        trial.workspace, "select stage_seconds from results.runs where run_number = 2"
    ).item()
    assert list(json.loads(recomputed)) == ["ingest"]


def test_a_second_run_queues(tmp_path):
    workspace, order = Workspace.at(tmp_path), []

    def second():
        with workspace.locked():
            order.append("second")

    with workspace.locked():
        (waiting := threading.Thread(target=second)).start()
        waiting.join(0.5)
        order.append("first")
    waiting.join()
    assert order == ["first", "second"]
