"""The command line. It imports almost nothing, so that `--help` and `sql` start at once."""

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from flows.process import take_over
from ml.errors import InputError

MODULES = {
    "running": ("run", "demo", "build", "serve", "report"),
    "models": ("score", "validate", "export"),
    "sources": ("synth", "column", "files"),
    "sql": ("sql",),
    "status": ("status",),
}


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="knhanes",
        description="Find cardiocerebrovascular disease in KNHANES and rank its risk factors.",
    )
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, has_study: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        if has_study:
            sub.add_argument(
                "--workspace", default="workspace", metavar="DIR", help="default: ./workspace"
            )
            sub.add_argument(
                "--study",
                default="cvd",
                metavar="NAME|FILE",
                help="cvd (default), paper, extended, shared, nhanes, nhanes_extended, "
                "nhanes_shared or a file",
            )
            sub.add_argument(
                "--set",
                action="append",
                default=[],
                metavar="KEY=VALUE",
                help="change a setting; repeatable",
            )
        return sub

    data_help = "the folder of yearly files, or one file"
    demo = command("demo", "Run the whole study on synthetic files.")
    demo.add_argument(
        "--scale", type=float, default=1, help="size against the real survey (default: 1)"
    )

    run = command("run", "Run the whole study.")
    validate = command("validate", "Judge the newest run's model on other people with outcomes.")
    for sub in (run, validate):
        source = sub.add_mutually_exclusive_group(required=True)
        source.add_argument("--data", metavar="DIR", help=data_help)
        source.add_argument("--table", metavar="FILE", help="a finished table")
        for role in ("outcome", "weight", "stratum", "psu"):
            sub.add_argument(f"--{role}", metavar="COLUMN", help=f"the table's {role} column")
    validate.add_argument(
        "--survey", choices=["knhanes", "nhanes"], help="default: as the files' names show"
    )
    command("build", "Build the cohort tables only.").add_argument(
        "--data", required=True, metavar="DIR", help=data_help
    )

    sql = command("sql", "Query the warehouse, read-only.")
    sql.add_argument("query")
    sql.add_argument("--format", choices=["table", "csv", "json"], default="table")

    score = command("score", "Give probabilities and reasons for new people.")
    given = score.add_mutually_exclusive_group(required=True)
    given.add_argument("file", nargs="?", help="people, under plain names or in the survey's codes")
    given.add_argument("--template", action="store_true", help="write an empty file to fill in")
    score.add_argument("--out", required=True, metavar="FILE", help=".csv, .xlsx or .parquet")
    score.add_argument("--model-file", metavar="FILE", help="an exported model; needs no workspace")
    score.add_argument("--run", metavar="RUN_ID", help="default: the newest")
    score.add_argument(
        "--contributions",
        type=int,
        default=3,
        metavar="N",
        help="reasons per person (default: 3; 0 is fastest)",
    )

    export = command("export", "Write the cohort with an R script, or a model without its people.")
    export.add_argument("what", choices=["cohort", "model"])
    export.add_argument(
        "--out",
        required=True,
        metavar="FILE",
        help="a cohort's ends in .sav, .dta, .csv or .parquet; a model's is a zip",
    )
    for sub in (run, score, validate):
        sub.add_argument("--id", metavar="COLUMN", help="the column that identifies a person")
        sub.add_argument("--sheet", metavar="NAME", help="the sheet of an Excel workbook")
    for sub in (score, validate):
        sub.add_argument("--year", type=int, help="whose codes a table uses, if it does not say")
    for sub in (score, validate, export):
        sub.add_argument("--model", help="default: the recommended one")
        sub.add_argument("--variant", help="default: the model's best by cross-validation")
    command("files", "Print the addresses of the public files that a study needs.")
    command("report", "Rebuild the report and the manuscript pack from the tables.")
    command("status", "List complete, failed and running runs.")

    serve = command("serve", "Serve the deployments study/run and refresh/scheduled.")
    serve.add_argument("--data", required=True, metavar="DIR", help=data_help)
    serve.add_argument("--port", type=int, default=4200)
    serve.add_argument(
        "--cron", default="0 3 * * *", metavar="EXPR", help="when to refresh (default: 03:00 daily)"
    )

    column = command("column", "Show a raw column's label, years and values.")
    column.add_argument("name", help="a column, or part of a name or label to search for")
    column.add_argument("--data", metavar="DIR", help="read these files first")

    synth = command("synth", "Write synthetic yearly files.", has_study=False)
    synth.add_argument("--out", required=True, metavar="DIR")
    synth.add_argument("--years", default="2007-2018")
    synth.add_argument("--scale", type=float, default=1)
    synth.add_argument("--format", choices=["sas", "sav", "csv"], default="sas")
    synth.add_argument("--seed", type=int, default=1)
    return root


def is_for_users(error: Exception) -> bool:
    """Faults of the input or the machine. Anything else is a bug, and keeps its traceback."""
    # DuckDB, polars and XlsxWriter each wrap the system's error in one of their own.
    is_disk_fault = any(sign in str(error) for sign in ("IO Error", "No space left"))
    return isinstance(error, InputError | OSError) or is_disk_fault


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    take_over()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Korean label in an ASCII terminal
    if arguments.command in ("run", "demo", "build", "validate"):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so it counts as a cancellation
    module = next(name for name, commands in MODULES.items() if arguments.command in commands)
    try:
        getattr(importlib.import_module(f"flows.commands.{module}"), arguments.command)(arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        print("Stopped. The same command resumes from the finished stages.", file=sys.stderr)
        return 128 + signal.SIGINT
    except Exception as error:
        if not is_for_users(error):
            raise
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
