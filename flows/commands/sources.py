"""The commands about survey files: `synth`, `column` and `files`."""

from argparse import Namespace

from flows.commands.common import absolute, show_progress, study_of
from flows.study.definitions import parse_years
from flows.surveys import surveys
from flows.workspace import Workspace
from ml.errors import InputError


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
