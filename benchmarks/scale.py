"""The default study at the survey's size and at ten times that.

python -m benchmarks.scale [SEED]

The files have only the columns that are used, which keeps the larger set to a few hundred MB.
"""

import sys
import tempfile
from collections.abc import Iterator

from benchmarks.measure import COSTS, KNHANES, command, machine, show

WRITE = """
import sys
from flows.synthetic.files import draw_year
for year in range(2007, 2019):
    rows = draw_year(year, int(sys.argv[2]), int(sys.argv[3]))[1]
    rows.write_parquet(f"{sys.argv[1]}/hn{year % 100:02}_all.parquet")
"""


def rows(seed: int) -> Iterator[list[str]]:
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as workspace:
            command(sys.executable, "-c", WRITE, data, scale, seed)
            options = ["--data", data, "--workspace", workspace]
            yield [f"{97_622 * scale:,}", *command(KNHANES, "run", *options).cells()]


if __name__ == "__main__":
    print("Synthetic data.", machine())
    show(
        "Scale",
        ["People", *COSTS],
        rows(int(sys.argv[1]) if sys.argv[1:] else 8),
    )
