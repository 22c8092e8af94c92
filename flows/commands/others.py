"""The commands that run, build or describe a study."""

import os
from argparse import Namespace
from pathlib import Path

from flows.commands.common import absolute, show_progress, table_options
from flows.files import private, read_json, write_json
from flows.study.loading import BUNDLED, load_study, parse_overrides, parse_study
from flows.study.settings import Study, parse_years
from flows.surveys import DEFAULT, surveys
from flows.workspace import Workspace
from ml.errors import InputError


def study_of(arguments: Namespace) -> Study:
    read = parse_study if getattr(arguments, "table", None) else load_study
    return read(arguments.study, parse_overrides(arguments.set))


def flow_parameters(arguments: Namespace, data: str) -> dict[str, object]:
    return {
        "data": str(absolute(data)),
        "workspace": str(Workspace.at(arguments.workspace).root),
        "study": arguments.study if arguments.study in BUNDLED else str(absolute(arguments.study)),
        "overrides": arguments.set,
    }


def run(arguments: Namespace) -> None:
    from flows.ingest.discovery import find_files
    from flows.prepared.roles import with_outcome
    from flows.prepared.source import TableSource
    from flows.service.server import prefect_api

    # What can be refused at once is, before Prefect is started.
    table = table_options(arguments)
    study = study_of(arguments)
    if arguments.table:
        with_outcome(TableSource(Path(arguments.table), **table), study)
    parameters = flow_parameters(arguments, arguments.table or arguments.data)
    if arguments.data:
        find_files(absolute(arguments.data), surveys()[study.survey])
    os.environ.setdefault("PREFECT_LOGGING_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_SERVER_LOGGING_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_INTERNAL_LEVEL", "CRITICAL")
    with prefect_api():
        from flows.service.prefect_flows import study_flow

        show_progress()
        columns = {"outcome": ""} | table if arguments.table else None
        print(study_flow(**parameters, table=columns), flush=True)  # type: ignore[call-overload]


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
        write_years(folder, wanted["years"], arguments.scale)
        write_json(folder / "made.json", wanted)
    run(Namespace(**vars(arguments), data=str(folder), table=None))


def build(arguments: Namespace) -> None:
    from flows.pipeline.study import build_only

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


def synth(arguments: Namespace) -> None:
    from flows.synthetic.files import write_years

    try:
        years = parse_years(arguments.years)
    except ValueError as error:
        raise InputError(f"--years: {error}.") from error
    show_progress()
    paths = write_years(
        absolute(arguments.out), years, arguments.scale, arguments.format, abs(arguments.seed)
    )
    print(*paths, sep="\n")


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


def status(arguments: Namespace) -> None:
    from flows.commands.sql import warehouse_of
    from flows.commands.status import history

    print(history(Workspace.at(arguments.workspace), warehouse_of(arguments).stem))


def column(arguments: Namespace) -> None:
    from flows.commands.column import describe
    from flows.ingest.discovery import surveys_in
    from flows.ingest.store import Store, ingest, stored

    workspace, survey = Workspace.at(arguments.workspace), surveys()[study_of(arguments).survey]
    if arguments.data:
        present = surveys_in(absolute(arguments.data))
    else:
        present = [other for other in surveys().values() if stored(Store.of(workspace, other))]
    store = Store.of(workspace, present[0] if len(present) == 1 else survey)
    if arguments.data:
        show_progress()
        with workspace.locked():
            ingest(store, absolute(arguments.data))
    print(describe(store, arguments.name))


def files(arguments: Namespace) -> None:
    from flows.commands.files import addresses

    show_progress()
    print(*addresses(study_of(arguments)), sep="\n")
