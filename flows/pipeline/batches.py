"""A study's columns, gathered from each stored year's main file and side files."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import polars as pl

from flows.ingest import store, yearly
from flows.ingest.cells import as_text, numbers
from flows.ingest.sides import SideFile
from flows.ingest.store import Store, YearFile
from flows.ingest.table import IncompleteError
from flows.prepared.missing_codes import suspects
from flows.study.codebook import Codebook
from flows.study.settings import Study
from flows.study.weights import Weight, weight_for
from flows.surveys import Survey
from flows.warehouse.raw import Batch, Part
from ml.errors import InputError


@dataclass(frozen=True)
class Gathering:
    stored: Store
    codebook: Codebook
    files: list[YearFile]

    @cached_property
    def in_main(self) -> dict[int, set[str]]:
        paths = {f.survey_year: self.stored.path(f.survey_year) for f in self.files}
        return {year: set(store.column_labels(path)) for year, path in paths.items()}

    @cached_property
    def weight(self) -> Weight:
        sides = (side for file in self.files for side in file.sides if not side.fault)
        in_sides = [side.columns or [] for side in sides]
        return weight_for(self.codebook, set().union(*self.in_main.values()), in_sides)

    def part_of(self, side: SideFile, columns: set[str]) -> Part:
        path, key = side.path(self.stored.folder), self.stored.survey.id_column
        rows = store.read_columns(path, columns | {key})
        return Part(side.file_name, as_text(rows[key]), rows.drop(key), store.about(path, "mark"))

    def from_sides(self, file: YearFile, lacking: set[str], ids: pl.Series) -> list[Part]:
        """Each column that the main file lacks, from the side file that has it."""
        taken: dict[str, SideFile] = {}
        for side in (side for side in file.sides if not side.fault):
            for column in sorted(lacking & set(side.columns or ())):
                if (first := taken.setdefault(column, side)) is not side:
                    taken[column] = self.fuller(column, first, side)
        self.require_no_fault(file, lacking - taken.keys())
        by_file = defaultdict(set)
        for column, side in taken.items():
            by_file[file.sides.index(side)].add(column)
        parts = [self.part_of(file.sides[i], columns) for i, columns in sorted(by_file.items())]
        for part in parts:
            if not part.ids.is_in(ids.implode()).any():
                raise InputError(
                    f"None of the IDs in {part.file_name}, such as {part.ids[0]}, is in "
                    f"{file.file_name}, whose IDs are like {ids[0]}."
                )
        return parts

    def fuller(self, column: str, *sides: SideFile) -> SideFile:
        """Of two files with a column, the one that has all that the other has."""
        parts = (self.part_of(side, {column}) for side in sides)
        first, second = (part.rows.with_columns(part.ids).drop_nulls() for part in parts)
        if len(pl.concat([first, second], how="vertical_relaxed").unique()) > max(
            len(first), len(second)
        ):
            raise InputError(
                f"{sides[0].file_name} and {sides[1].file_name} both have the column {column}, "
                "with different values. Move one of them out of the folder."
            )
        return sides[len(second) > len(first)]

    def require_no_fault(self, file: YearFile, absent: set[str]) -> None:
        """A side file that cannot be joined matters if it has, or may have, an absent column."""
        own = absent & self.codebook.own_columns(self.codebook.catalogue.own)
        for side in (side for side in file.sides if side.fault):
            if needed := own if side.columns is None else absent & set(side.columns):
                raise InputError(
                    f"The study needs {', '.join(sorted(needed))}, which {file.file_name} lacks. "
                    f"{side.fault}"
                )

    def require_components(self) -> None:
        """Where each component is a file to download, one that is absent has been forgotten."""
        survey, lacking = self.stored.survey, []
        needed = self.codebook.files(self.codebook.catalogue.analysed)
        for file in self.files:
            year = file.survey_year
            sides = {survey.component_in_name(Path(s.file_name).name): s for s in file.sides}
            present = self.in_main[year].union(*(s.columns or () for s in file.sides))
            for component, columns in needed.get(year, {}).items():
                if columns & present:
                    continue
                if component not in sides:
                    lacking.append(survey.address_of(component, year))
                elif fault := sides[component].fault:
                    raise IncompleteError(fault)
        if lacking:
            raise IncompleteError(
                "The study needs these files too. Download them, or leave out their variables:\n"
                + "\n".join(lacking)
            )

    def batch_of(self, file: YearFile) -> Batch:
        year, path = file.survey_year, self.stored.path(file.survey_year)
        survey = self.stored.survey
        columns = yearly.design_columns(survey, self.in_main[year], year, self.weight.column)
        wanted, weight = self.codebook.columns() | {columns["weight"]}, columns["weight"]
        rows = store.read_columns(path, wanted | set(survey.keys.values())).with_columns(
            year=float(year)
        )
        lacking = wanted - {column.name for column in rows if column.count()}
        sides = self.from_sides(file, lacking, ids := as_text(rows[survey.id_column]))
        for side in (side for side in sides if weight in side.rows.columns):
            weights = numbers(side.rows[weight], side.file_name, side.mark)
            rows = rows.with_columns(
                ids.replace_strict(side.ids, weights, default=None).alias(weight)
            )
        if weight not in rows.columns:
            raise InputError(
                f"{file.file_name} has no column {weight}. That is the weight, because "
                f"{self.weight.reason}. Use a file that has it, or name another with `weight`."
            )
        design = yearly.design_of(survey, rows, columns, file.file_name)
        return Batch(
            file,
            design,
            rows.drop(lacking, strict=False),
            store.about(path, "mark"),
            columns,
            tuple(sides),
        )

    def __iter__(self) -> Iterator[Batch]:
        for batch in map(self.batch_of, self.files):
            require_codes_declared(batch, self.codebook.study, self.stored.survey)
            yield batch


def require_codes_declared(batch: Batch, study: Study, survey: Survey) -> None:
    """A wide range would let a code such as 88 or 999 pass for a measurement."""
    for name, variable in study.variables.items():
        is_read = not variable.years or batch.file.survey_year in variable.years
        corrected = [
            (*fix.codes, *fix.missing) for fix in study.corrections if fix.variable == name
        ]
        declared = {*variable.codes, *variable.missing, *chain(*corrected)}
        for part in batch.parts if is_read and variable.kind == "continuous" else ():
            column = part.rows.get_column(
                variable.column.lower(), default=pl.Series(dtype=pl.String)
            )
            if column.dtype != pl.Float64 or variable.maximum is None:
                continue
            found = {
                code
                for code in suspects(column)
                if code in survey.no_answer_codes and code not in declared
            }
            if codes := [f"{code:.0f}" for code in sorted(found) if code <= variable.maximum]:
                raise InputError(
                    f"{part.file_name}, column {variable.column}: {' and '.join(codes)} stands out "
                    f"from the other values as a code for no answer would. Add `missing: "
                    f"[{', '.join(codes)}]` to {name} or, if it is real, `codes: "
                    f"[{', '.join(codes)}]`."
                )


def notes_on_sides(batches: list[Batch], survey: Survey) -> list[str]:
    """A component that joins without a loss goes without saying."""
    notes = []
    for batch in batches:
        for side in batch.sides:
            joined = side.ids.is_in(batch.design["source_id"].implode()).sum()
            if survey.releases and joined == len(side.ids):
                continue
            notes.append(
                f"{side.file_name} gave {', '.join(side.rows.columns)}. Of its {len(side.ids):,} "
                f"people, {joined:,} are in {batch.file.file_name}."
            )
        notes += [f"Not used: {s.fault}" for s in batch.file.sides if s.columns is None]
    return list(dict.fromkeys(notes))
