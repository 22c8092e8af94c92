"""Damages text files at random: each is refused, or has a row for every person in it.

python -m tests.fuzz [SECONDS] [FIRST_SEED]
"""

import itertools
import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import polars as pl

from flows.ingest.formats import read_table
from flows.prepared.source import TableSource
from flows.prepared.study import prepare
from flows.study.settings import Study
from flows.text import decode
from ml.errors import InputError
from tests.saving import as_text, random_table

NOISE = [
    '"',
    '"',
    '""',
    ",",
    ";",
    "\t",
    "|",
    " ",
    "\n",
    "\r",
    "\0",
    "\x1a",
    "\\",
    "'",
    ".",
    "-",
    "e",
]
NOISE += ["999", "<1", "1,3", "*", "^$", "남", "\ufeff", "\u2028", "٣", "1e999", "inf", "NA"]


def damaged(rng, text):
    """Characters are added or cut anywhere. Line ends stay, so each person keeps a line."""
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(text) + 1)
        if rng.random() < 0.5:
            start = max(text.rfind(rng.choice(",;\t|\n"), 0, start) + 1, 0)
        cut = re.sub(r"[^\r\n]", "", text[start : (end := start + rng.choice([0, 0, 1, 4]))])
        text = text[:start] + rng.choice(NOISE) + cut + text[end:]
    return text[: rng.randrange(len(text))] if rng.random() < 0.05 else text


def trial(seed, folder):
    rng, path = random.Random(seed), folder / "table.csv"
    rows = random_table(rng)
    rows = rows.with_columns(y=pl.Series([float(rng.random() < 0.4) for _ in range(len(rows))]))
    path.write_text(text := damaged(rng, decode(as_text(rng, rows))), "utf-8", newline="")
    try:
        table = read_table(path, expected=["y"])
    except InputError:
        return "refused"
    if not (table.find("id") and table.find("y")):
        return "refused"  # by whoever asks for the columns
    assert table.rows.height >= len(set(re.findall(r"P\d\d\d", text))), f"seed {seed} lost a row"
    with suppress(InputError):
        prepare(TableSource(path, "y"), Study(name="fuzz"))
    return "read"


if __name__ == "__main__":
    seconds, first = map(int, [*sys.argv[1:], *["600", "0"][len(sys.argv) - 1 :]])
    deadline, outcomes = time.monotonic() + seconds, Counter()
    with tempfile.TemporaryDirectory() as home:
        for seed in itertools.takewhile(
            lambda _: time.monotonic() < deadline, itertools.count(first)
        ):
            try:
                outcomes[trial(seed, Path(home))] += 1
            except Exception as error:
                outcomes["failed"] += 1
                print(f"seed {seed}: {error!r:.200}", flush=True)
    print(dict(outcomes))
    sys.exit(outcomes["failed"] > 0)
