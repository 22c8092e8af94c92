"""Files as people type them, for a model that only adds up what it is given."""

import logging
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from flows.export.rare import without_rare_names
from flows.ingest.formats import read_table
from flows.prepared.source import TableSource
from flows.prepared.study import prepare
from flows.scoring.by_hand import about_unread
from flows.scoring.command import about_lacking, id_column
from flows.scoring.guide import fields
from flows.scoring.recode import recoded
from flows.scoring.stored import Stored
from ml.errors import InputError
from tests.support import study

US = ["age", "is_female", "height", "is_current_smoker", "has_high_cholesterol"]


def stored_for(settings, variables, is_table=False):
    model = SimpleNamespace(variables=variables, training_range={})
    return Stored("run", settings, True, None, is_table, "any", "plain", model, None)


@pytest.fixture
def read(tmp_path):
    def read(text, stored=None):
        (path := tmp_path / "typed.csv").write_text(text)
        stored = stored or stored_for(study(f"predictors={','.join(US)}", name="nhanes"), US)
        return read_table(path), stored, recoded(read_table(path), stored, None)

    return read


@pytest.fixture
def of_table(tmp_path):
    rng = np.random.default_rng(0)
    rows = {
        "y": [0, 1] * 30,
        "sex": rng.permutation(["Male", "Female"] * 30),
        "job": ["Clerk"] * 30 + ["Farmer"] * 28 + ["Astronaut", "Bishop"],
        "smokes": rng.permutation([0, 1] * 30),
    }
    pl.DataFrame(rows).write_csv(tmp_path / "table.csv")
    found = prepare(TableSource(tmp_path / "table.csv", "y"), study())
    return stored_for(found.study, ["sex", "job", "smokes"], is_table=True)


def test_words_mix_with_numbers_and_brackets_hold_hints(read):
    *_, people = read("Age (yrs),Sex (M/F),Smoker (y/n)\n50,2,네\n60,M,0\n")
    assert people.values[:, [0, 1, 3]].tolist() == [[50, 1, 1], [60, 0, 0]]
    assert np.isnan(read("age,Smoker (former)\n50,yes\n")[2].values[0, 3])


@pytest.mark.parametrize(
    "text, message",
    [
        ("age,Height (in)\n50,70", "takes height in cm, and converts no units"),
        ("age,height\n50,170\n50,1.7 m", r"cannot read 1.7 m in row 2. Use a number .*cm"),
        ("age,smoker\n1,x\n2,no\n3,x", "unknown code x in rows 1, 3. Use 0 = no, 1 = yes"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_row(text, message, read):
    with pytest.raises(InputError, match=message):
        read(text)


def test_what_is_passed_over_or_half_given_is_named(read):
    table, stored, people = read("age,Hieght,total_cholesterol,ward\n50,170,250,1\n60,160,180,2\n")
    assert people.values[:, 4] == pytest.approx([1, np.nan], nan_ok=True)
    assert "too few columns for has_high_cholesterol" in about_lacking(people, stored.model, "It")
    assert about_unread(table, stored, people.columns, ["height"]) == [
        "Columns that the model did not read: Hieght, ward.",
        "If Hieght is height, call it that, and give it in cm.",
    ]
    assert id_column(table, people.columns) is None


def test_a_tables_model_takes_the_same_words(read, of_table):
    plain = read("sex,job,smokes\nFemale,Clerk,1\nMale,,0\n", of_table)[2].values
    typed = read("SEX,job,smokes\nf,clerk,Y\nM,unknown,False\n", of_table)[2].values
    np.testing.assert_array_equal(typed, plain)
    with pytest.raises(InputError, match=r"category Cook in row 1\. Use Clerk, Farmer"):
        read("job\nCook", of_table)


def test_an_export_names_no_rare_category_and_still_reads_it(read, of_table, tmp_path, caplog):
    people = read((tmp_path / "table.csv").read_text(), of_table)[2]
    training = SimpleNamespace(
        variables=people.variables, column=lambda v: people.values[:, people.variables.index(v)]
    )
    public = stored_for(without_rare_names(of_table.study, training), people.variables, True)
    assert "Astronaut" in of_table.study.model_dump_json()
    assert "Astronaut" not in public.study.model_dump_json()
    assert fields(public)[1].line == "job: Clerk, Farmer, rare"
    with caplog.at_level(logging.INFO, "knhanes"):
        found = read("job\nFarmer\nAstronaut", public)[2].values[:, 1]
    assert found.tolist() == people.values[[30, 58], 1].tolist()
    assert "read as a rare category: Astronaut" in caplog.text


def test_codes_stand_for_categories_only_in_the_cohorts_own_rows(read, of_table):
    named = read("job\nFarmer\nClerk", of_table)[2].values
    np.testing.assert_array_equal(read("participant_id,job\na,1\nb,0", of_table)[2].values, named)
    with pytest.raises(InputError, match="unknown category 1, 0"):
        read("job\n1\n0", of_table)
