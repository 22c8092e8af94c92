"""Which weight a study gets, and how side files join their year."""

import zipfile

import polars as pl
import pytest

from flows import limits
from flows.commands.column import describe
from flows.ingest import store
from flows.pipeline.cohort import Cohort
from flows.pipeline.inputs import Inputs
from flows.synthetic.files import draw_year, write_rows
from flows.workspace import Workspace
from ml.errors import InputError
from tests.support import store_in, study_from

ROWS = draw_year(2020, 0.05, 1)[1].sort("ID")
NUMBER = pl.int_range(pl.len()).cast(pl.Float64)
OTHERS = ("wt_ntr", "wt_tot", "wt_oe", "wt_oent", "wt_pft")
WEIGHTS = {name: pl.when(k != NUMBER % 5).then(k + 1.0) for k, name in enumerate(OTHERS)}
TEETH = ROWS.select("ID", O_TC=NUMBER % 33, wt_oe=NUMBER + 1)


def using(*columns, **settings):
    """The first column is the outcome."""
    own = {"kind": "continuous", "minimum": 0, "maximum": 1000}
    variables = {f"v{i}": own | {"column": column} for i, column in enumerate(columns)}
    outcome = {"name": "high", "formula": "v0 > 20"}
    given = {
        "variables": variables,
        "outcome": outcome,
        "predictors": [*list(variables)[1:], "age"],
    }
    return study_from(given | settings)


def read(folder, settings):
    inputs = Inputs.read(Workspace.at(folder / ".workspace"), settings, folder)
    return inputs, Cohort.in_memory(settings, inputs.contents)


def with_columns(folder, *columns, weights=WEIGHTS):
    ROWS.with_columns(**dict.fromkeys(columns, NUMBER % 50), **weights).write_csv(
        folder / "hn20_all.csv"
    )
    return folder


@pytest.mark.parametrize(
    "columns, weight",
    [
        (["HE_BUN"], "wt_itvex"),
        (["O_chew_d"], "wt_itvex"),
        (["N_NA", "L_BR_FQ", "cfam"], "wt_ntr"),
        (["HE_BUN", "N_NA"], "wt_tot"),
        (["O_TC", "HE_BUN"], "wt_oe"),
        (["O_TC", "N_NA"], "wt_oent"),
        (["HE_fev1"], "wt_pft"),
    ],
)
def test_the_weight_follows_the_columns(columns, weight, tmp_path):
    _, cohort = read(with_columns(tmp_path, *columns), using(*columns))
    assert cohort.described["years"]["weight_column"].item() == weight
    expected = ROWS.with_columns(**WEIGHTS)[weight]
    assert cohort.design["survey_weight"].to_list() == expected.to_list()


def test_a_requirement_counts_for_the_weight_and_an_unused_variable_does_not(tmp_path):
    folder = with_columns(tmp_path, "HE_BUN", "N_EN")
    assert read(folder, using("HE_BUN", "N_EN", predictors="age"))[0].weight.column == "wt_itvex"
    settings = using("HE_BUN", "N_EN", predictors="age", population={"require": {"Ate": "v1 > 0"}})
    assert read(folder, settings)[0].weight.column == "wt_tot"


@pytest.mark.parametrize("columns", [["XY_1"], ["HE_Pb"], ["O_TC", "HE_fev1"]])
def test_where_the_codebook_cannot_tell_the_study_must(columns, tmp_path):
    folder = with_columns(tmp_path, *columns)
    with pytest.raises(InputError, match=r"does not know .*`weight: wt_.*wt_ntr, wt_oe"):
        read(folder, using(*columns))
    assert read(folder, using(*columns, weight="WT_OE"))[0].weight.column == "wt_oe"


def test_a_variable_that_is_only_described_cannot_change_the_weight_unasked(tmp_path):
    folder, exposure = (
        with_columns(tmp_path, "HE_BUN", "N_EN"),
        {"variable": "bmi", "describe": "v1"},
    )
    with pytest.raises(InputError, match=r"call for wt_itvex, but .* wt_tot, .*\(n_en\)"):
        read(folder, using("HE_BUN", "N_EN", models=[], exposure=exposure))


def test_a_code_for_no_answer_inside_the_stated_range_is_asked_about(tmp_path):
    ROWS.with_columns(BP16_1=pl.when(NUMBER < 4).then(99).otherwise("BP16_1")).write_csv(
        tmp_path / "hn20_all.csv"
    )
    with pytest.raises(InputError, match=r"BP16_1: 99 stands out .* `missing: \[99\]` to v1"):
        read(tmp_path, using("HE_glu", "BP16_1"))
    for key, expected in (("missing", None), ("codes", 99)):
        settings = using("HE_glu", "BP16_1")
        setattr(settings.variables["v1"], key, [99.0] if key == "missing" else {99.0: 99.0})
        assert read(tmp_path, settings)[1].values["v1"][0] == expected


def test_a_file_without_the_right_weight_is_refused_and_one_with_only_that_is_not(tmp_path):
    with pytest.raises(InputError, match=r"has no column wt_tot.*nutrition survey"):
        read(with_columns(tmp_path, "N_NA", weights={}), using("N_NA", "HE_glu"))
    named = read(tmp_path, using("N_NA", "HE_glu", weight="wt_itvex"))[0].weight
    assert "although its columns call for wt_tot" in named.reason
    ROWS.with_columns(N_NA=NUMBER).rename({"wt_itvex": "wt_tot"}).write_csv(
        tmp_path / "hn20_all.csv"
    )
    assert read(tmp_path, using("N_NA", "HE_glu"))[0].weight.column == "wt_tot"


def test_side_files_join_on_the_id_in_any_order_and_format(tmp_path):
    with_columns(tmp_path, weights={})
    stranger = TEETH[:1].with_columns(ID=pl.lit("nobody"))
    pl.concat([TEETH[10:].reverse(), stranger]).with_columns(age=0).write_csv(
        tmp_path / "HN20_OE.csv"
    )
    write_rows(
        ROWS.select("ID", "age", "sex", "wt_itvex", HE_BUN=NUMBER),
        made := tmp_path / "hn20_lab.sav",
    )
    with zipfile.ZipFile(tmp_path / "HN20_LAB(SPSS).zip", "w") as archive:
        archive.write(made, made.name)
    inputs, cohort = read(tmp_path, using("O_TC", "HE_BUN"))
    assert cohort.values["v0"].to_list() == [None] * 10 + TEETH["O_TC"][10:].to_list()
    assert cohort.values["v1"].to_list() == list(range(len(ROWS)))
    assert cohort.values["age"].to_list() == ROWS["age"].to_list()
    assert cohort.design["survey_weight"].to_list() == [None] * 10 + TEETH["wt_oe"][10:].to_list()
    assert f"Of its {len(ROWS) - 9} people, {len(ROWS) - 10} are in" in " ".join(inputs.notes)
    assert "O_TC: in 2020" in describe(store_in(tmp_path), "O_TC")


@pytest.mark.parametrize(
    "rows, message",
    [
        (pl.concat([TEETH, TEETH]), "does not have one row for each ID"),
        (TEETH.with_columns(ID="x" + pl.col("ID")), "None of the IDs in hn20_oe.csv"),
        (None, "needs o_tc, which hn20_all.csv lacks. hn20_oe.csv"),
    ],
)
def test_a_faulty_side_file_stops_only_a_study_that_needs_it(rows, message, tmp_path):
    with_columns(tmp_path, "HE_BUN")
    (tmp_path / "hn20_oe.csv").write_text('ID,O_TC\na,"1' if rows is None else rows.write_csv())
    assert read(tmp_path, using("HE_BUN"))[1].design["outcome"].sum() > 0
    with pytest.raises(InputError, match=message):
        read(tmp_path, using("HE_BUN", "O_TC", weight="wt_oe"))


def test_a_side_zip_over_the_limit_is_noted_and_stops_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "HN20_EYE.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("hn20_eye.csv", "0" * 2 * 10**6)
    inputs, _ = read(with_columns(tmp_path, "HE_BUN"), using("HE_BUN"))
    assert "Not used: HN20_EYE.zip has 2,000,000 bytes" in " ".join(inputs.notes)


def test_two_side_files_must_agree(tmp_path):
    with_columns(tmp_path)
    TEETH.write_csv(tmp_path / "hn20_oe.csv")
    TEETH.with_columns(O_TC=1).write_csv(tmp_path / "hn20_oe_new.csv")
    with pytest.raises(InputError, match="both have the column o_tc, with different values"):
        read(tmp_path, using("O_TC"))


def test_a_side_file_changes_its_years_digest_and_the_recall_does_not(tmp_path):
    def digest():
        return store.ingest(store_in(tmp_path), tmp_path)[0].digest

    alone = with_columns(tmp_path) and digest()
    (tmp_path / "hn20_24rc.sas7bdat").write_text("never read")
    assert digest() == alone
    TEETH.write_csv(tmp_path / "hn20_oe.csv")
    assert digest() != alone
    (tmp_path / "hn20_oe.csv").unlink()
    assert (digest(), store.stored_sides(store_in(tmp_path))) == (alone, [])
