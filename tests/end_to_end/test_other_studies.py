"""A prepared table, through the same stages as a survey."""

from xml.etree import ElementTree

import docx
import numpy as np
import openpyxl
import polars as pl
import pytest
from scipy.special import expit

from flows.cli import main
from flows.prepared.source import TableSource
from flows.workspace import Workspace
from tests.support import TINY, query, run_study, study

HOSTILE = [
    "<script>alert(1)</script>",
    "=1+1",
    "a\"b'c; drop table x",
    "{{ 7*7 }} $\\frac$",
    "수축기 혈압",
]


def test_a_prepared_table_runs_and_its_names_stay_text(tmp_path):
    rng = np.random.default_rng(0)
    values, city = (
        rng.normal(size=(5, 1500)).round(3),
        rng.choice(["서울", "부산", "=제\x0b주"], 1500),
    )
    rows = pl.DataFrame(dict(zip(HOSTILE, values, strict=True))).with_columns(
        id=pl.int_range(1500),
        city=city,
        split=rng.integers(0, 9, 1500),
        ill=rng.random(1500) < expit(values.sum(axis=0) + 2 * (city == "부산") - 2),
    )
    rows.write_csv(path := tmp_path / "표.csv")
    run_study(Workspace.at(tmp_path), study(*TINY), TableSource(path, "ill"))

    assert query(tmp_path, "select count(*), max(copy_number) from cohort.duplicated").row(0) == (
        1500,
        1,
    )
    assert set(HOSTILE) < set(query(tmp_path, "from cohort.participants").columns)
    assert set(HOSTILE) <= set(query(tmp_path, "from results.selection where is_kept")["variable"])
    assert query(tmp_path, "select min(auc) from report.table_2").item() > 0.8

    report = tmp_path / "reports/cvd"
    assert "<script>" not in (report / "index.html").read_text()
    assert "&lt;script&gt;alert(1)" in (report / "index.html").read_text()
    assert "<script>alert(1)" not in (lineage := (report / "lineage.html").read_text())
    assert '"\\u003cscript>alert(1)\\u003c/script>": {"type": "DOUBLE"' in lineage
    assert not any("<script>" in path.read_text() for path in report.rglob("*.svg"))
    for drawing in report.rglob("*.svg"):
        ElementTree.parse(drawing)
    cells = [
        c
        for sheet in openpyxl.load_workbook(report / "manuscript/tables.xlsx")
        for row in sheet
        for c in row
    ]
    assert "=1+1" in [cell.value for cell in cells]
    assert "f" not in {cell.data_type for cell in cells}
    assert set(HOSTILE) <= {
        cell.text
        for cell in docx.Document(report / "manuscript/tables.docx").tables[2].columns[0].cells
    }

    assert (
        main(
            [
                "score",
                str(path),
                "--out",
                str(tmp_path / "out.csv"),
                "--workspace",
                str(tmp_path),
                "--model",
                "lightgbm",
            ]
        )
        == 0
    )
    scored = pl.read_csv(tmp_path / "out.csv")
    assert "'=1+1" in scored["factor_1"]
    stored = query(
        tmp_path,
        "select source_id::bigint as id, probability from results.predictions join cohort.people "
        "using (participant_id) where model = 'lightgbm'",
    )
    both = stored.join(scored, "id")
    assert both["probability"].to_list() == pytest.approx(both["probability_right"].to_list())
