"""`knhanes serve`: the deployments, until the process is told to stop."""

import asyncio
import os
import shlex
import signal
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

import psutil
from filelock import FileLock, Timeout

from flows.files import private
from flows.service.clock import local_zone
from flows.service.server import LOGIN, prefect_api
from flows.workspace import Workspace
from ml.errors import InputError


def instructions(api: str, login: Path | None, schedule: str) -> str:
    """The password is named by its file, so that it reaches no log and no shell history."""
    program = shlex.quote(str(Path(sys.executable).with_name("prefect")))
    settings = f"DO_NOT_TRACK=1 PREFECT_API_URL={shlex.quote(api)}"
    lines = [f"Prefect UI: {api.rstrip('/').removesuffix('/api')}"]
    if login:
        settings += f' PREFECT_API_AUTH_STRING="$(cat {shlex.quote(str(login))})"'
        lines.append(f"Its password is the whole line in {login}")
    lines += [
        f"Refresh: {schedule}",
        "To run the study, paste this into another shell:\n",
        f"  {settings} {program} deployment run study/run --watch\n",
        "Press Ctrl-C to stop.",
    ]
    return "\n".join(lines)


def is_tracker(child: psutil.Process) -> bool:
    """Python's helper for worker processes, which ignores SIGTERM."""
    with suppress(psutil.Error):
        return "resource_tracker" in " ".join(child.cmdline())
    return False


def end_children() -> None:
    """Runs in progress. Each records that it was cancelled, and the next resumes from it."""
    children = psutil.Process().children(recursive=True)
    # Ctrl-C reaches them too, and a second signal at once would break into their clean-up.
    _, working = psutil.wait_procs([c for c in children if not is_tracker(c)], timeout=1)
    for ending, patience, group in ((signal.SIGTERM, 30, working), (signal.SIGKILL, 5, children)):
        for child in group:
            with suppress(psutil.NoSuchProcess):
                child.send_signal(ending)
        psutil.wait_procs(group, timeout=patience)


async def mark_cancelled(deployments: list[UUID], since: datetime) -> None:
    """Prefect calls a run crashed if it did not cancel it itself."""
    from prefect import get_client
    from prefect.client.schemas.filters import FlowRunFilter
    from prefect.states import Cancelled

    ours = {
        "deployment_id": {"any_": deployments},
        "state": {"type": {"any_": ["CRASHED", "RUNNING"]}},
    }
    async with get_client() as client:
        for run in await client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(ours)):
            if run.end_time is None or run.end_time >= since:
                state: Any = Cancelled(message="`knhanes serve` was stopped.")
                await client.set_flow_run_state(run.id, state, force=True)


async def serve_deployments(
    api: str, login: Path | None, parameters: dict[str, Any], cron: str
) -> None:
    from prefect.runner import Runner
    from prefect.schedules import Cron
    from prefect.types.entrypoint import EntrypointType

    from flows.service.prefect_flows import refresh_flow, study_flow

    zone = local_zone()
    try:
        schedule = Cron(cron, timezone=zone)
    except ValueError as error:
        raise InputError(
            f"--cron {cron!r} is not a cron expression, such as '0 3 * * *'."
        ) from error
    # Two at once, so that a refresh is not late behind a run. The workspace's lock orders them.
    runner = Runner("knhanes", query_seconds=1, prefetch_seconds=1, limit=2)
    common: dict[str, Any] = {
        "parameters": parameters,
        "entrypoint_type": EntrypointType.MODULE_PATH,
    }
    deployments = [
        await runner.aadd_flow(study_flow, "run", **common),
        await runner.aadd_flow(refresh_flow, "scheduled", schedule=schedule, **common),
    ]

    stop = asyncio.Event()
    serving = asyncio.create_task(runner.start())
    while not (runner.started or serving.done()):
        await asyncio.sleep(0.05)
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(ending, stop.set)
    serving.add_done_callback(lambda _: stop.set())
    print(instructions(api, login, f"{cron}, in local time (UTC{time.strftime('%z')})"), flush=True)
    await stop.wait()
    stopped_at = datetime.now(UTC) - timedelta(seconds=1)
    await asyncio.to_thread(end_children)
    if not serving.done():
        await runner.astop()
    await serving
    await mark_cancelled(deployments, stopped_at)


def serve(
    workspace: Workspace, study: str, parameters: dict[str, Any], port: int, cron: str
) -> None:
    workspace.prepare(study)
    os.environ["PREFECT_LOGGING_EXTRA_LOGGERS"] = "knhanes"
    home = private(workspace.prefect(study))
    login = None if os.environ.get("PREFECT_API_URL") else home / LOGIN
    os.chdir(home)  # Prefect would import a `flows` folder in the working directory before ours
    try:
        with FileLock(home / "lock", blocking=False), prefect_api(home, port) as api:
            try:
                asyncio.run(serve_deployments(api, login, parameters, cron))
            finally:
                end_children()
    except Timeout as error:
        raise InputError(f"This study is already being served from {workspace.root}.") from error
