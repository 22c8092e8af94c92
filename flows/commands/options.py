"""Each command's options. A command is the function of its name, in the module that it is given."""

from argparse import ArgumentParser
from collections.abc import Callable
from importlib import metadata

DATA = "the folder of yearly files, or one file"


def study(command: ArgumentParser) -> None:
    command.add_argument(
        "--workspace", default="workspace", metavar="DIR", help="default: ./workspace"
    )
    command.add_argument(
        "--study",
        default="cvd",
        metavar="NAME|FILE",
        help="cvd (default), paper, extended, shared, nhanes, nhanes_extended, "
        "nhanes_shared or a file",
    )
    command.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting; repeatable",
    )


def folder(command: ArgumentParser) -> None:
    command.add_argument("--data", required=True, metavar="DIR", help=DATA)


def folder_or_table(command: ArgumentParser) -> None:
    source = command.add_mutually_exclusive_group(required=True)
    source.add_argument("--data", metavar="DIR", help=DATA)
    source.add_argument("--table", metavar="FILE", help="a finished table")
    for role in ("outcome", "weight", "stratum", "psu"):
        command.add_argument(f"--{role}", metavar="COLUMN", help=f"the table's {role} column")


def table(command: ArgumentParser) -> None:
    command.add_argument("--id", metavar="COLUMN", help="the column that identifies a person")
    command.add_argument("--sheet", metavar="NAME", help="the sheet of an Excel workbook")


def year(command: ArgumentParser) -> None:
    command.add_argument("--year", type=int, help="whose codes a table uses, if it does not say")


def model(command: ArgumentParser) -> None:
    command.add_argument("--model", help="default: the recommended one")
    command.add_argument("--variant", help="default: the model's best by cross-validation")


def demo(command: ArgumentParser) -> None:
    command.add_argument(
        "--scale", type=float, default=1, help="size against the real survey (default: 1)"
    )


def validate(command: ArgumentParser) -> None:
    command.add_argument(
        "--survey", choices=["knhanes", "nhanes"], help="default: as the files' names show"
    )


def sql(command: ArgumentParser) -> None:
    command.add_argument("query")
    command.add_argument("--format", choices=["table", "csv", "json"], default="table")


def score(command: ArgumentParser) -> None:
    given = command.add_mutually_exclusive_group(required=True)
    given.add_argument("file", nargs="?", help="people, under plain names or in the survey's codes")
    given.add_argument("--template", action="store_true", help="write an empty file to fill in")
    command.add_argument("--out", required=True, metavar="FILE", help=".csv, .xlsx or .parquet")
    command.add_argument(
        "--model-file", metavar="FILE", help="an exported model; needs no workspace"
    )
    command.add_argument("--run", metavar="RUN_ID", help="default: the newest")
    command.add_argument(
        "--contributions",
        type=int,
        default=3,
        metavar="N",
        help="reasons per person (default: 3; 0 is fastest)",
    )


def export(command: ArgumentParser) -> None:
    command.add_argument("what", choices=["cohort", "model"])
    command.add_argument(
        "--out",
        required=True,
        metavar="FILE",
        help="a cohort's ends in .sav, .dta, .csv or .parquet; a model's is a zip",
    )


def serve(command: ArgumentParser) -> None:
    command.add_argument("--port", type=int, default=4200)
    command.add_argument(
        "--cron", default="0 3 * * *", metavar="EXPR", help="when to refresh (default: 03:00 daily)"
    )


def column(command: ArgumentParser) -> None:
    command.add_argument("name", help="a column, or part of a name or label to search for")
    command.add_argument("--data", metavar="DIR", help="read these files first")


def synth(command: ArgumentParser) -> None:
    command.add_argument("--out", required=True, metavar="DIR")
    command.add_argument("--years", default="2007-2018")
    command.add_argument("--scale", type=float, default=1)
    command.add_argument("--format", choices=["sas", "sav", "csv"], default="sas")
    command.add_argument("--seed", type=int, default=1)


# Each command's module, summary and options.
COMMANDS: dict[str, tuple[str, str, list[Callable[[ArgumentParser], None]]]] = {
    "demo": ("running", "Run the whole study on synthetic files.", [study, demo]),
    "run": ("running", "Run the whole study.", [study, folder_or_table, table]),
    "validate": (
        "models",
        "Judge the newest run's model on other people with outcomes.",
        [study, folder_or_table, validate, table, year, model],
    ),
    "build": ("running", "Build the cohort tables only.", [study, folder]),
    "sql": ("sql", "Query the warehouse, read-only.", [study, sql]),
    "score": (
        "models",
        "Give probabilities and reasons for new people.",
        [study, score, table, year, model],
    ),
    "export": (
        "models",
        "Write the cohort with an R script, or a model without its people.",
        [study, export, model],
    ),
    "files": ("sources", "Print the addresses of the public files that a study needs.", [study]),
    "report": ("running", "Rebuild the report and the manuscript pack from the tables.", [study]),
    "status": ("status", "List complete, failed and running runs.", [study]),
    "serve": (
        "running",
        "Serve the deployments study/run and refresh/scheduled.",
        [study, folder, serve],
    ),
    "column": ("sources", "Show a raw column's label, years and values.", [study, column]),
    "synth": ("sources", "Write synthetic yearly files.", [synth]),
}


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="knhanes",
        description="Find cardiocerebrovascular disease in KNHANES and rank its risk factors.",
    )
    root.add_argument("--version", action="version", version=metadata.version("knhanes-cvd"))
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (_, summary, options) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        for add in options:
            add(command)
    return root
