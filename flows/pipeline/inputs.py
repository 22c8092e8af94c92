"""What a run starts from: its study, and the files that the study reads."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from flows.ingest import store
from flows.ingest.discovery import notes_on_unknown_files
from flows.ingest.store import Store, YearFile
from flows.pipeline.batches import Gathering, notes_on_sides
from flows.pipeline.cache import key_of
from flows.prepared.source import TableSource
from flows.prepared.study import prepare
from flows.project import versions
from flows.study import leaks
from flows.study.codebook import Codebook
from flows.study.settings import Study
from flows.study.weights import Weight
from flows.surveys import surveys
from flows.warehouse import raw
from flows.workspace import Workspace
from ml.errors import InputError
from ml.parallel import Runner, serial
from ml.records import record


@dataclass(frozen=True)
class Inputs:
    codebook: Codebook
    files: list[YearFile]
    unread: Iterable[raw.Batch]  # a run with nothing to do never reads them
    weight: Weight | None
    about_files: list[str]
    # The data folder, with the digest of each year in it, whether the study uses that year or not.
    sources: dict[str, dict[str, str]] = field(default_factory=dict)
    has_repeats: bool = False

    @classmethod
    def read(
        cls, workspace: Workspace, study: Study, source: Path | TableSource, run: Runner = serial
    ) -> Inputs:
        if isinstance(source, TableSource):
            table = prepare(source, study)
            column = table.batch.design_columns.get("weight")
            weight = Weight(column, "") if column else None
            return cls(
                table.codebook,
                [table.batch.file],
                [table.batch],
                weight,
                table.notes,
                has_repeats=table.has_repeats,
            )
        stored = Store.of(workspace, surveys()[study.survey])
        return cls.of_years(stored, study, source, must_be_whole=True, run=run)

    @classmethod
    def of_years(
        cls, stored: Store, study: Study, data: Path, must_be_whole: bool, run: Runner = serial
    ) -> Inputs:
        survey, found = stored.survey, store.ingest(stored, data, run)
        files = [file for file in found if not study.years or file.survey_year in study.years]
        if not files:
            held = survey.span(file.survey_year for file in found)
            raise InputError(
                f"The study is for {survey.span(study.years)}, and {data} holds {held}."
            )
        years = Gathering(stored, Codebook.of(study), files)
        if must_be_whole:
            years.require_components()
        notes = store.size_notes(survey, files) + notes_on_unknown_files(data, survey)
        sources = {str(data): store.digests(found)}
        return cls(years.codebook, files, years, years.weight, notes, sources)

    @property
    def study(self) -> Study:
        return self.codebook.study

    @cached_property
    def batches(self) -> list[raw.Batch]:
        return list(self.unread)

    @cached_property
    def contents(self) -> raw.Contents:
        return raw.contents(self.codebook, self.batches)

    @property
    def notes(self) -> list[str]:
        return self.about_files + notes_on_sides(self.batches, self.codebook.catalogue.survey)

    @property
    def record(self) -> pl.DataFrame:
        predictors, in_regression = leaks.overlaps_of(self.codebook)
        return record(
            "inputs",
            weight_reason=self.weight.reason if self.weight else None,
            side_files=[side.file_name for batch in self.batches for side in batch.sides],
            has_repeats=self.has_repeats,
            overlapping=list(dict.fromkeys(predictors + in_regression)),
        )

    @property
    def digests(self) -> dict[str, str]:
        return store.digests(self.files)

    @property
    def key(self) -> str:
        """Equal keys give equal results."""
        return key_of(versions(), self.digests, self.study.result_settings)
