"""The commands that use a finished run: `score`, `validate` and `export`."""

from argparse import Namespace

from flows.commands.common import absolute, show_progress, table_options
from flows.commands.sql import warehouse_of
from ml.errors import InputError


def score(arguments: Namespace) -> None:
    from flows.scoring.command import score_file
    from flows.scoring.model_file import read_model
    from flows.scoring.stored import load_model

    show_progress()
    out, choice = absolute(arguments.out), (arguments.run, arguments.model, arguments.variant)
    if not arguments.model_file:
        stored = load_model(warehouse_of(arguments), *choice)
    elif any(choice):
        raise InputError("A model file holds one model, so leave out --run, --model and --variant.")
    elif out == absolute(arguments.model_file):
        raise InputError("--out is the model file, which would be lost. Choose another name.")
    else:
        stored = read_model(absolute(arguments.model_file))
    if arguments.template:
        from flows.scoring.template import write_template

        print(write_template(stored, out))
        return
    options = arguments.year, arguments.contributions, arguments.sheet, arguments.id
    print(score_file(stored, absolute(arguments.file), out, *options))


def validate(arguments: Namespace) -> None:
    from flows.prepared.source import TableSource
    from flows.study.loading import parse_overrides
    from flows.validation import command
    from flows.workspace import Workspace

    columns = table_options(arguments)
    if arguments.table and not arguments.outcome:
        raise InputError("--table needs --outcome, the name of its yes/no column.")
    path = absolute(arguments.table or arguments.data)
    request = command.Request(
        TableSource(path, **columns) if arguments.table else path,
        arguments.survey,
        arguments.year,
        arguments.model,
        arguments.variant,
        parse_overrides(arguments.set),
    )
    show_progress()
    print(
        command.validate(Workspace.at(arguments.workspace), warehouse_of(arguments).stem, request)
    )


def export(arguments: Namespace) -> None:
    warehouse, out = warehouse_of(arguments), absolute(arguments.out)
    if arguments.what == "model":
        from flows.export.model import export_model

        print(export_model(warehouse, out, arguments.model, arguments.variant))
    else:
        from flows.export.cohort import export_cohort

        print(export_cohort(warehouse, out))
