"""A file is read as it was meant, or refused with the cause."""

import gzip
import random
import struct
from datetime import date, timedelta

import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from flows.ingest import formats
from flows.ingest.formats import read_table
from flows.ingest.table import CutShortError
from ml.errors import InputError
from tests import fuzz
from tests.saving import FORMATS, random_table, save

PEOPLE = pd.DataFrame({"age": [50.0, 0.0, 70.0], "sex": ["xx", "yy", "xx"]})


def from_text(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "a.csv").write_bytes(text.encode(encoding))
    return read_table(path, expected=["b", "bmi", "y"])


@pytest.mark.parametrize("suffix", FORMATS)
def test_random_tables_come_back_the_same_or_are_refused(suffix, tmp_path):
    whole = 0
    for seed in range(40):
        rng = random.Random(f"{suffix} {seed}")
        save(rng, rows := random_table(rng), path := tmp_path / f"a{suffix}")
        try:
            table = read_table(path, expected=["id"])
        except InputError as error:
            assert "a quote takes in rows" in str(error)
            continue
        # A number whose mark could be either stays text, and is refused if it is used.
        unsure = [c.name for c in table.rows if c.dtype != rows[c.name].dtype]
        assert all(table.rows[name].str.contains("[.,]").any() for name in unsure)
        assert_frame_equal(table.rows.drop(unsure), rows.drop(unsure), rel_tol=1e-14, abs_tol=0)
        whole += not unsure
    assert whole >= 32


def test_damaged_text_is_refused_or_keeps_every_row(tmp_path):
    assert {fuzz.trial(seed, tmp_path) for seed in range(120)} == {"read", "refused"}


@pytest.mark.parametrize(
    "text, message",
    [
        ('a,b\n1,x\n2,"tall\n3,x\n', "line 3: unexpected end of data"),
        ('a\tb\n1\t"\n2\tx\n3\t"\n4\tx\n', "line 2: a quote takes in rows to line 4"),
        ('a,b,c\n1,"x,2\n3,y",4\n', "line 2: a quote takes in rows to line 3"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3: it has 3 cells where the header has 2"),
        ("id,bmi\n1,25,3\n2,24,1\n", "line 2: it has 3 cells"),
        ('id,bmi\n"55",25,3\n', "line 2: it has 3 cells"),
        ("a,b\n1,2\na,b\n3,4\n", "line 3: the header comes again"),
        ("a,b\n1,2\n\ufeffa,b\n3,4\n", "line 3: the header comes again"),
        ("a,,,,\n1,2,3,4,5\n6,7,8,9,10\n", "Give every column a name"),
    ],
)
def test_a_line_that_is_no_row_is_named(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        from_text(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        '"y"\t"x"\n"7"\t0\t"a b"\n"9"\t1\t"c"\n',
        '"y" "x"\n"1" 0 "a b"\n"2" 1 "c"\n',
        "y\tx\n1\t0\ta b\n2\t1\tc\n",
        'sep=;\ny;x\n0; "a b"\n1;c\n\x1a',
        "Made:,today\nIll?,Label\ny,x\n0,a b\n1,c\n",
        "y,x,\n0,a b\n1,c,\n",
        "y,x\r0,a b,\r1,c,\r",
    ],
)
def test_row_names_and_spare_delimiters(text, tmp_path):
    assert from_text(tmp_path, text).rows.to_dict(as_series=False) == {
        "y": [0, 1],
        "x": ["a b", "c"],
    }


@pytest.mark.parametrize("before", [0, 60_000])
def test_short_korean_in_cp949_wherever_it_starts(before, tmp_path):
    table = from_text(tmp_path, "age,sex\n" + "50,\n" * before + "50,남\n60,여\n", "cp949")
    assert table.rows["sex"].drop_nulls().to_list() == ["남", "여"]


@pytest.mark.parametrize("declared", ["UTF-8", "Latin-1", "Stata 13", "transport"])
@pytest.mark.parametrize("words, encoding", [(("남", "여"), "cp949"), (("é", "ü"), "utf-8")])
def test_text_in_another_encoding_than_the_file_declares(declared, words, encoding, tmp_path):
    path = tmp_path / {"Stata 13": "a.dta", "transport": "a.xpt"}.get(declared, "a.sav")
    write = {".dta": pyreadstat.write_dta, ".xpt": pyreadstat.write_xport}.get(path.suffix)
    options = {"version": 13} if path.suffix == ".dta" else {}
    (write or pyreadstat.write_sav)(PEOPLE, path, column_labels={"sex": "xx"}, **options)
    data = path.read_bytes()
    if declared == "Latin-1":
        assert struct.pack("<i", 65001) in data
        data = data.replace(struct.pack("<i", 65001), struct.pack("<i", 28591))
    for stand_in, word in zip((b"xx", b"yy"), words, strict=True):
        data = data.replace(stand_in, word.encode(encoding))
    path.write_bytes(data)
    table = read_table(path)
    assert table.rows["sex"].to_list() == [*words, words[0]]
    assert table.labels["sex"] == words[0]


def test_western_text_long_strings_and_years_in_stata(tmp_path):
    rows = pd.DataFrame({"city": ["Köln", "São Paulo"], "note": ["x" * 3000, "y"]})
    rows["year"] = pd.to_datetime(["2019", "2020"])
    rows.to_stata(tmp_path / "a.dta", version=117, convert_dates={"year": "ty"}, write_index=False)
    assert read_table(tmp_path / "a.dta").rows.rows() == [
        ("Köln", "x" * 3000, 2019),
        ("São Paulo", "y", 2020),
    ]


def test_spss_without_a_count_of_cases(tmp_path):
    pyreadstat.write_sav(PEOPLE, path := tmp_path / "a.sav")
    data = path.read_bytes()
    assert struct.unpack("<i", data[80:84]) == (3,)
    path.write_bytes(data[:80] + struct.pack("<i", -1) + data[84:])
    assert read_table(path).rows["age"].to_list() == [50, 0, 70]


def test_a_transport_file_gzipped_cut_short_or_holding_two_tables(tmp_path):
    pyreadstat.write_xport(pd.concat([PEOPLE.assign(n=1.0)] * 50), path := tmp_path / "a.xpt")
    data = path.read_bytes()
    (packed := tmp_path / "A.XPT.gz").write_bytes(gzip.compress(data))
    assert read_table(packed).rows["age"].to_list() == [50, 0, 70] * 50
    for file, content in (
        (path, data[:-160]),
        (path, data[:-7]),
        (packed, packed.read_bytes()[:-9]),
    ):
        file.write_bytes(content)
        with pytest.raises(CutShortError):
            read_table(file)
    path.write_bytes(data + data[240:])
    with pytest.raises(InputError, match="several data sets"):
        read_table(path)


def test_a_workbook_with_far_formatting_merged_cells_and_several_sheets(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        for name, age in (("2019", 50), ("2020", 60)):
            sheet = book.add_worksheet(name)
            sheet.write(1, 1, "Title")
            sheet.write_row(3, 1, ["id", "age"])
            sheet.merge_range(4, 1, 5, 1, "P1", book.add_format())
            sheet.write_column(4, 2, [age, age + 1])
            sheet.write_blank(900_000, 16_383, None, book.add_format({"bold": True}))
    assert read_table(path, sheet="2020").rows.rows() == [("P1", 60), ("P1", 61)]
    for options in ({"expected": ["age"]}, {"sheet": "2021"}):
        with pytest.raises(InputError, match=r"'2019', '2020'\. Name one of these with --sheet"):
            read_table(path, **options)


def test_a_parquet_column_of_no_usable_type_is_named(tmp_path):
    rows = pl.DataFrame({"age": [50], "wait": [timedelta(3)], "drugs": [[1]], "^a$": [b"x"]})
    rows.write_parquet(tmp_path / "a.parquet")
    table = read_table(tmp_path / "a.parquet")
    assert table.rows.rows() == [(50, "x")]
    assert [note.split()[0] for note in table.notes] == ["wait", "drugs"]


@pytest.mark.parametrize(
    "suffix", [".xlsx", ".sav", ".dta", ".sas7bdat", ".xpt", ".parquet", ".csv.gz"]
)
def test_a_file_of_another_type_is_not_called_truncated(suffix, tmp_path):
    (path := tmp_path / f"a{suffix}").write_text("age,sex\n" + "50,1\n" * 2000)
    with pytest.raises(InputError, match="cannot be read as"):
        read_table(path)


def test_a_fault_of_our_own_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "read_delimited", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        from_text(tmp_path, "a\n1\n")


def test_rows_that_sas_has_marked_as_deleted_are_left_out(tmp_path):
    pyreadstat.write_sas7bdat(
        pd.DataFrame({"age": [10.0, 20.0, 30.0]}), path := tmp_path / "a.sas7bdat"
    )
    data = bytearray(path.read_bytes())
    page, rows, sizes = 2**16, data.index(struct.pack("<d", 10)), data.index(b"\xf7" * 4)
    struct.pack_into("<q", data, page + 24, 0)  # no gap between the rows and their marks
    data[page + 32] |= 0x80  # the page has deleted rows,
    data[rows + 3 * 8] = 0b01000000  # the second is one,
    data[sizes + 7 * 8] = 1  # and there is no other
    path.write_bytes(data)
    assert read_table(path).rows["age"].to_list() == [10, 30]


def test_whole_numbers_with_gaps_and_far_dates_keep_their_values(tmp_path):
    rows = pd.DataFrame({"id": pd.array([None, 2_000_000_001], "Int32"), "age": [50, 60]})
    rows.to_stata(tmp_path / "a.dta", write_index=False)
    assert read_table(tmp_path / "a.dta").rows.rows() == [(None, 50), (2_000_000_001, 60)]
    dates = pd.DataFrame({"age": [50.0, 60.0], "left": [None, date(9999, 12, 31)]})
    pyreadstat.write_sav(dates, tmp_path / "a.sav")
    assert read_table(tmp_path / "a.sav").rows["left"].to_list() == [None, "9999-12-31"]


def test_single_precision_reads_as_it_was_typed(tmp_path):
    rows = pd.DataFrame({"x": [999.9, 25.8, 123456792]}, dtype="float32")
    rows.to_stata(tmp_path / "a.dta", write_index=False)
    rows.to_parquet(tmp_path / "a.parquet")
    for name in ("a.dta", "a.parquet"):
        assert read_table(tmp_path / name).rows["x"].to_list() == [999.9, 25.8, 123456792]


def test_a_header_of_two_rows_and_formulas_that_were_never_computed(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for row in (["y", "Examination", None], [None, "age", "bmi"], [1, 50, 25.5]):
        book.active.append(row)
    book.active.merge_cells("A1:A2")
    book.active.merge_cells("B1:C1")
    book.save(path)
    assert read_table(path, expected=["y"]).rows.to_dicts() == [{"y": 1, "age": 50, "bmi": 25.5}]
    book.active["C3"] = "=B3/2"
    book.save(path)
    with pytest.raises(InputError, match="formulas without results"):
        read_table(path)


def test_a_note_of_two_lines_with_commas_is_no_row(tmp_path):
    note = "called\nHTN, DM, gout"
    assert from_text(tmp_path, f'a,b,c\n1,2,"{note}"\n').rows.rows() == [(1, 2, note)]


def test_a_sheets_numbers_are_not_read_again_by_the_mark_of_its_texts(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for row in (["bmi", "a", "b"], ["25,3", 1.025, 1.025], ["27,1", " ", "high"]):
        book.active.append(row)
    book.save(path)
    assert read_table(path).rows.drop("bmi").rows() == [(1.025, "1.0250"), (None, "high")]
