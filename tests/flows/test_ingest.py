import gzip
import shutil
import zipfile

import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from flows import limits
from flows.ingest import store
from flows.ingest.cells import numbers
from flows.ingest.coding import coded
from flows.ingest.formats import read_table
from flows.ingest.yearly import digest_of, split_years
from flows.pipeline.batches import Gathering
from flows.study.codebook import Codebook
from flows.surveys import surveys
from flows.synthetic.files import draw_year, write_rows, write_years
from ml.errors import InputError
from tests.support import store_in, study

ROWS = draw_year(2018, 0.02, 1)[1].with_columns(memo=pl.lit("고혈압, 당뇨"))
TEXT = ROWS.write_csv()
HEADER, BODY = TEXT.split("\n", 1)


def content(path):
    return {
        year: digest_of(rows) for year, rows in split_years(surveys()["knhanes"], read_table(path))
    }


def ingest(folder):
    return store.ingest(store_in(folder), folder)


def excel(path, rows=ROWS, title=0):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "국민건강영양조사" * bool(title) or None)
        for i, row in enumerate([rows.columns, *rows.rows()], start=title):
            sheet.write_row(i, 0, row)


@pytest.fixture
def clean(tmp_path):
    ROWS.write_parquet(tmp_path / "clean.parquet")
    return content(tmp_path / "clean.parquet")


AS_TEXT = {
    "plain": TEXT.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "cp949": TEXT.encode("cp949"),
    "utf-16 tabs": ROWS.write_csv(separator="\t").encode("utf-16"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "decimal commas": ROWS.write_csv(separator=";", decimal_comma=True).encode(),
    "quoted decimal commas": ROWS.write_csv(decimal_comma=True).encode(),
    "title": f"KNHANES 2018, main file\n\n{TEXT}".encode(),
    "padded title": f"KNHANES{',' * (ROWS.width - 1)}\n{TEXT}".encode(),
    "empty rows": f"{HEADER}\n\n{BODY}{',' * (ROWS.width - 1)}\n \n".encode(),
    "upper-case header": f"{HEADER.upper()}\n{BODY}".encode(),
    "index column": ROWS.to_pandas().to_csv().encode(),
    "bytes": ROWS.with_columns(ID="b'" + pl.col("ID") + "'", psu=pl.col("psu") + "   ")
    .write_csv()
    .encode(),
    "reordered": ROWS.reverse().select(reversed(ROWS.columns)).write_csv().encode(),
    **{
        f"{blank!r} for missing": ROWS.write_csv(null_value=blank).encode()
        for blank in (".", "NA", " ")
    },
}


@pytest.mark.parametrize("form", AS_TEXT)
def test_text_as_people_save_it(form, clean, tmp_path):
    (path := tmp_path / "내 자료 [1].csv").write_bytes(AS_TEXT[form])
    assert content(path) == clean


WRITERS = {
    "a.sas7bdat": lambda path: write_rows(ROWS, path),
    "a.sav": lambda path: write_rows(ROWS, path),
    "a.dta": lambda path: pyreadstat.write_dta(ROWS.to_pandas(), path),
    "a.xlsx": excel,
    "a.xpt": lambda path: pyreadstat.write_xport(ROWS.to_pandas(), path),
    "a.zsav": lambda path: pyreadstat.write_sav(ROWS.to_pandas(), path, compress=True),
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(TEXT.encode())),
    "titled.xlsx": lambda path: excel(path, title=2),
    "declared.sav": lambda path: pyreadstat.write_sav(
        ROWS.to_pandas(),
        path,
        missing_ranges={"DI3_pr": [8, 9], "BS3_2": [{"lo": 888, "hi": 999}]},
        variable_value_labels={"DI3_pr": {8: "비해당"}},
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_other_formats(name, clean, tmp_path):
    WRITERS[name](tmp_path / name)
    assert content(tmp_path / name) == clean


@pytest.mark.parametrize("suffix", [".csv", ".sas7bdat", ".sav"])
def test_a_bad_byte_in_text_or_a_label_stops_nothing(suffix, tmp_path):
    write_rows(ROWS, path := tmp_path / f"a{suffix}")
    path.write_bytes(
        path.read_bytes()
        .replace("당".encode(), b"\xb4\xe7\xff", 1)
        .replace("성".encode(), b"\xff\xff\xff")
    )
    assert read_table(path).rows["age"].equals(ROWS["age"])


def test_stacked_years_zips_and_side_files(clean, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    pl.concat([draw_year(year, 0.02, 1)[1] for year in (2016, 2017)], how="diagonal").write_csv(
        data / "hn1617_all.csv"
    )
    write_rows(ROWS, tmp_path / "main.sav")
    with zipfile.ZipFile(data / "HN18_ALL(SPSS).zip", "w") as archive:
        archive.write(tmp_path / "main.sav", "../../HN18_ALL.SAV")
        archive.writestr("hn18_24rc.sav", "not ours")
    (data / "hn18_ffq.sas7bdat").write_text("not ours")
    (data / "hn18_all.csv").write_text(TEXT)  # the same rows again are no conflict
    write_years(data / "workspace/synthetic", [2010], 0.02, "csv")  # a demo's files are not data
    (data / "workspace/workspace.json").write_text("{}")
    found = {file.survey_year: file.digest for file in ingest(data)}
    assert list(found) == [2016, 2017, 2018]
    assert found[2018] == clean[2018]
    assert not list(tmp_path.rglob("HN18_ALL.SAV"))
    assert pl.read_parquet(data / ".workspace/parquet/2018.parquet").width == ROWS.width
    (data / "hn1617_all.csv").unlink()
    ingest(data)
    assert [path.name for path in data.rglob("*.parquet")] == ["2018.parquet"]


def test_an_unchanged_file_is_not_read_again_and_a_changed_one_is(tmp_path, monkeypatch):
    (path := tmp_path / "hn18_all.csv").write_text(TEXT)
    first = ingest(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(store, "read_table", None)
        assert ingest(tmp_path) == first
    (other := tmp_path / "other").write_text(TEXT.replace("synthetic,S", "synthetic,T", 1))
    shutil.copystat(path, other)
    shutil.copy2(other, path)  # the same size and modification time
    assert ingest(tmp_path) != first


@pytest.mark.parametrize(
    "name", ["hn18_all.sas7bdat", "hn18_all.sav", "hn18_all.csv", "hn18_all.zip", "hn18_all.xlsx"]
)
def test_a_truncated_file_is_refused(name, tmp_path):
    path, rows = tmp_path / name, draw_year(2018, 0.1, 1)[1]
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("hn18_all.csv", TEXT)
    else:
        excel(path) if path.suffix == ".xlsx" else write_rows(rows, path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * 0.7)])
    with pytest.raises(InputError, match=f"{name} is truncated"):
        ingest(tmp_path)


@pytest.mark.parametrize(
    "files, message",
    [
        ({"notes.txt": "x"}, "has no KNHANES files"),
        ({"hn18_all.csv": ""}, "is empty"),
        ({"hn18_all.csv": HEADER + "\n"}, "has no rows"),
        (
            {"hn18_all.csv": TEXT, "HN18_ALL (1).csv": ROWS[1:].write_csv()},
            "different files for 2018",
        ),
        ({"hn17_all.csv": TEXT}, "named for 2017, but its rows are of 2018"),
        ({"hn18_all.csv": TEXT + BODY}, "repeated ID, such as S0"),
        (
            {"hn18_all.csv": ROWS.drop("kstrata", "psu", "wt_itvex").write_csv()},
            "no column kstrata, psu, wt_itvex",
        ),
        (
            {"hn18_all.csv": ROWS.with_columns(-pl.col("wt_itvex")).write_csv()},
            "weights are negative",
        ),
        ({"hn18_all.csv": ROWS.with_columns(AGE="age").write_csv()}, "more than one column called"),
        ({"hn18_all.csv": f"{HEADER}\n1,2\n{BODY}"}, "line 2: it has 2 cells"),
    ],
)
def test_bad_files_get_a_message_that_names_the_cause(files, message, tmp_path):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        ingest(tmp_path)


@pytest.mark.parametrize(
    "text, expected",
    [
        ('a,b\n"1,500",0.5\n"2,250.5",1', [1500, 2250.5]),
        ("a;b\n1,500;0,5\n2,250;1", [1.5, 2.25]),
        ("a;b\n1.500;0,5\n2.250;1", [1500, 2250]),
        ("a;b\n1\xa0500,5;1\n2 250;1", [1500.5, 2250]),
        ("a,b\n1.500,1\n2.250,1", [1.5, 2.25]),
        ("a;b\n1.500;1\n950;1", "could mark decimals or thousands"),
        ('a,b\n1.020,"1,3"\n1.015,1\n1.005,3', [1.02, 1.015, 1.005]),
        ('a,b\n"1,3",21.9\n2,20.5', "could mark decimals or thousands"),
        ("a;b\n1,3;21,9\n1;20,5\n3;20,0", "could mark decimals or thousands"),
        ("a;b\n1,2;55\n2,4;60", [1.2, 2.4]),
        ("a;id\n25,3;1.1", [25.3]),
        ("a;b\n1,5;21,9\n1;20,5\n5;20,0", [1.5, 1, 5]),
        ("a,b\n.R,1\n.a,1\n-1.80E+308,1\n#DIV/0!,1\n2,1", [None, None, None, None, 2]),
        ("a,b\n5.397605346934028e-79,1\n−1,1", [0, -1]),
        ("a,b\n10²,1\n1,1\n2,1", "1 cells are not numbers"),
        ('a,b\n"1,500",1\n"2,250",1', "could mark decimals or thousands"),
        ("a,b\n남자,1\n여자,1", "If these are value labels"),
        ("a,b\n1,1\n2,1\n<5,1", "1 cells are not numbers, such as '<5'"),
    ],
)
def test_numbers_are_read_by_the_files_own_evidence_or_refused(text, expected, tmp_path):
    (path := tmp_path / "a.csv").write_text(text, encoding="utf-8")
    column = read_table(path).rows["a"]
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            numbers(column, "a.csv")
    else:
        assert numbers(column, "a.csv").to_list() == expected


def test_limits(tmp_path, monkeypatch):
    (wide := tmp_path / "wide.csv").write_text(
        ",".join(f"c{i}" for i in range(5001)) + "\n" + "1," * 5000 + "1\n"
    )
    with pytest.raises(InputError, match="5,001 columns"):
        read_table(wide)
    with xlsxwriter.Workbook(sparse := tmp_path / "sparse.xlsx") as book:
        book.add_worksheet().write_row(0, 0, ["a", "b"])
        book.worksheets()[0].write(1_000_000, 4000, 1)
    with pytest.raises(InputError, match="cells"):
        read_table(sparse)
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    with pytest.raises(InputError, match=r"bytes\. The limit is 10,000"):
        read_table(wide)
    with zipfile.ZipFile(tmp_path / "hn18_all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("hn18_all.csv", "0" * 1_000_000)
    with pytest.raises(InputError, match="bytes when unpacked"):
        ingest(tmp_path)


def test_synthetic_files_never_overwrite_real_ones(tmp_path):
    (tmp_path / "hn18_all.csv").write_text(real := ROWS.drop("knhanes_synthetic").write_csv())
    with pytest.raises(InputError, match="holds real data"):
        write_years(tmp_path, [2018], 0.02, "csv")
    assert (tmp_path / "hn18_all.csv").read_text() == real


def test_ids_that_look_like_numbers_stay_as_typed(tmp_path):
    ids = [f"1.{n}" for n in range(ROWS.height - 1)] + ["12E3"]
    ROWS.with_columns(ID=pl.Series(ids)).write_csv(path := tmp_path / "a.csv")
    ((_, rows),) = split_years(surveys()["knhanes"], read_table(path))
    assert rows["id"].to_list() == sorted(ids)


def test_linked_folders_are_searched_and_what_cannot_be_reached_is_no_removed_year(tmp_path):
    data, share = tmp_path / "data", tmp_path / "share"
    write_years(data, [2016], 0.02, "csv")
    write_years(share, [2017], 0.02, "csv")
    (data / "more").symlink_to(share)
    (share / "back").symlink_to(data)
    assert [file.survey_year for file in ingest(data)] == [2016, 2017]
    share.rename(tmp_path / "unmounted")
    with pytest.raises(InputError, match=r"more links to .*share, which cannot be reached"):
        ingest(data)
    share.mkdir()
    with pytest.raises(InputError, match=r"held hn17_all\.csv and is now empty"):
        ingest(data)
    (data / "more").unlink()
    (data / "download.zip").write_bytes(b"PK half of it")
    with pytest.raises(InputError, match=r"download\.zip is truncated"):
        ingest(data)
    assert (data / ".workspace/parquet/2017.parquet").exists()


def test_a_years_column_with_a_described_text_keeps_the_files_decimal_mark(tmp_path):
    rows = ROWS.with_columns(dose=pl.Series(["<5"] + ["1.500"] * (ROWS.height - 1)))
    rows.write_csv(tmp_path / "hn18_all.csv", separator=";", decimal_comma=True)
    dose = "{column: dose, kind: continuous, minimum: 0, maximum: 9999, missing: [<5]}"
    settings = study(f"variables.dose={dose}", "add_predictors=dose")
    (batch,) = Gathering(store_in(tmp_path), Codebook.of(settings), ingest(tmp_path))
    assert coded(batch.rows["dose"], settings, "a.csv", batch.mark).max() == 1500
