"""The commands that run a study, or a part of it."""

import os
import re
import sys
from argparse import Namespace
from pathlib import Path

from flows.commands.common import absolute, show_progress, study_of, table_options
from flows.files import private, read_json, write_json
from flows.pipeline.reruns import Request, with_paths
from flows.study.loading import (
    BUNDLED,
    merge,
    parse_overrides,
    read_settings,
)
from flows.surveys import DEFAULT, surveys
from flows.workspace import Workspace
from ml.errors import InputError


def flow_parameters(arguments: Namespace, data: str) -> dict[str, object]:
    return {
        "data": str(absolute(data)),
        "workspace": str(Workspace.at(arguments.workspace).root),
        "study": arguments.study if arguments.study in BUNDLED else str(absolute(arguments.study)),
        "overrides": arguments.set,
    }


def request_of(arguments: Namespace) -> Request | None:
    """None where the name or the survey is wrong, which loading the study goes on to explain."""
    from flows.ingest.discovery import find_files

    settings = merge(read_settings(arguments.study), parse_overrides(arguments.set))
    name, survey = str(settings.get("name")), surveys().get(str(settings.get("survey", DEFAULT)))
    path = absolute(arguments.table or arguments.data)
    if not (survey and re.fullmatch(r"[\w-]+", name)) or (arguments.table and not path.is_file()):
        return None
    files = [path] if arguments.table else find_files(path, survey)
    given = settings, table_options(arguments), str(path)
    return Request.of(Workspace.at(arguments.workspace), name, given, files)


def run(arguments: Namespace) -> None:
    from flows.prepared.roles import with_outcome
    from flows.prepared.source import TableSource
    from flows.service.server import prefect_api

    # What can be answered or refused at once is, before Prefect is started.
    request, table = request_of(arguments), table_options(arguments)
    if request and not os.environ.get("PREFECT_API_URL") and (state := request.answered_by()):
        print(f"Nothing has changed since run {state['run_id']}.", file=sys.stderr)
        print(with_paths(state["summary"], request.workspace, request.study))
        return
    study = study_of(arguments)
    if arguments.table:
        with_outcome(TableSource(Path(arguments.table), **table), study)
    parameters = flow_parameters(arguments, arguments.table or arguments.data)
    os.environ.setdefault("PREFECT_LOGGING_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_SERVER_LOGGING_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_INTERNAL_LEVEL", "CRITICAL")
    with prefect_api():
        from flows.service.prefect_flows import study_flow

        show_progress()
        columns = {"outcome": ""} | table if arguments.table else None
        print(summary := study_flow(**parameters, table=columns), flush=True)  # type: ignore[call-overload]
    if request:
        request.remember(summary)


def demo(arguments: Namespace) -> None:
    from flows.ingest.store import Store, require_no_real_years
    from flows.pipeline.guards import require_no_real_data
    from flows.synthetic.files import require_synthetic, write_years

    workspace, study = Workspace.at(arguments.workspace), study_of(arguments)
    if study.survey != DEFAULT:
        raise InputError("The demo imitates KNHANES. `knhanes files` lists the public files.")
    workspace.prepare(study.name)
    require_no_real_years(Store.of(workspace, surveys()[DEFAULT]))
    require_no_real_data(workspace.warehouse(study.name))
    show_progress()
    wanted = {"years": study.years or list(range(2007, 2019)), "scale": arguments.scale}
    folder = private(workspace.synthetic(study.name))
    if read_json(folder / "made.json") != wanted:
        require_synthetic(earlier := list(folder.glob("hn*_all.sas7bdat")))
        for path in [folder / "made.json", *earlier]:
            path.unlink(missing_ok=True)
        write_years(folder, wanted["years"], arguments.scale, width=0)  # no unused columns
        write_json(folder / "made.json", wanted)
    run(Namespace(**vars(arguments), data=str(folder), table=None))


def build(arguments: Namespace) -> None:
    from flows.pipeline.build import build_only

    show_progress()
    print(
        build_only(Workspace.at(arguments.workspace), study_of(arguments), absolute(arguments.data))
    )


def serve(arguments: Namespace) -> None:
    from flows.service.serve import serve as serve_deployments

    if not absolute(arguments.data).exists():
        raise InputError(f"There is no folder {absolute(arguments.data)}.")
    parameters, name = flow_parameters(arguments, arguments.data), study_of(arguments).name
    serve_deployments(
        Workspace.at(arguments.workspace), name, parameters, arguments.port, arguments.cron
    )


def report(arguments: Namespace) -> None:
    from flows.commands.sql import warehouse_of
    from flows.report import folder, output
    from flows.warehouse.publish import settle

    workspace, name = Workspace.at(arguments.workspace), warehouse_of(arguments).stem
    if not workspace.warehouse(name).exists():
        raise InputError(
            f"There is no warehouse {workspace.warehouse(name)}. Start with `knhanes run`."
        )
    show_progress()
    with workspace.locked(name):
        settle(workspace, name)
        output.rewrite(workspace, name)
    print(workspace.report(name) / folder.PAGE)
