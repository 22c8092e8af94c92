"""An analyst's open connection, in a process of its own, because DuckDB's locks are per process."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any, Self

CLIENT = """
import duckdb, json, sys
with duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True") as connection:
    for line in sys.stdin:
        print(json.dumps(connection.execute(line).fetchall(), default=str), flush=True)
"""


class Analyst:
    def __init__(self, warehouse: Path, read_only: bool = False) -> None:
        command = [sys.executable, "-c", CLIENT, str(warehouse), str(read_only)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.ask("select 1")

    def ask(self, sql: str) -> Any:
        assert self.process.stdin and self.process.stdout
        print(sql, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()
