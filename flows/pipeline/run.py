"""One attempt at a study: its inputs, and how its stages are run, timed and cached."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from flows.ingest import store
from flows.ingest.store import YearFile
from flows.pipeline.attempts import Attempt
from flows.pipeline.cache import Cache, Tables, key_of
from flows.pipeline.workers import Dispatcher, Pool, duration
from flows.prepared.source import TableSource
from flows.prepared.study import prepare
from flows.study.codebook import needed_variables
from flows.study.settings import Study
from flows.text import year_ranges
from flows.warehouse.raw import Batch, yearly_batches
from flows.workspace import Workspace
from ml.errors import InputError
from ml.parallel import Runner

log = logging.getLogger("knhanes")
Result = TypeVar("Result")
AsTask = Callable[[str, Callable[[], Any]], Any]  # how the orchestrator runs one named stage


def directly(name: str, work: Callable[[], Result]) -> Result:
    return work()


@dataclass(frozen=True)
class Inputs:
    study: Study
    files: list[YearFile]
    batches: Iterable[Batch]
    variables: list[str]
    notes: list[str]
    # The data folder, with the digest of each year in it, whether the study uses that year or not.
    sources: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def read(cls, workspace: Workspace, study: Study, source: Path | TableSource) -> "Inputs":
        if isinstance(source, TableSource):
            table = prepare(source, study)
            batches = [
                Batch(table.file, table.design, table.rows, table.mark, table.design_columns)
            ]
            return cls(
                table.study, [table.file], batches, needed_variables(table.study, True), table.notes
            )
        found = store.ingest(workspace, source)
        files = [file for file in found if not study.years or file.survey_year in study.years]
        if not files:
            held = year_ranges(file.survey_year for file in found)
            raise InputError(
                f"The study is for {year_ranges(study.years)}, and {source} holds {held}."
            )
        variables = needed_variables(study, is_table=False)
        return cls(
            study,
            files,
            yearly_batches(workspace, study, files),
            variables,
            store.size_notes(files),
            {str(source): store.digests(found)},
        )

    @property
    def digests(self) -> dict[str, str]:
        return store.digests(self.files)

    @property
    def key(self) -> str:
        """Equal keys give equal results."""
        return key_of(self.digests, self.study.result_settings)

    @property
    def cohort_key(self) -> str:
        shaping = {"name", "outcome", "variables", "corrections", "categories", "population"}
        settings = self.study.model_dump_json(include=shaping | {"copies_per_row", "split", "seed"})
        return key_of(self.files, self.variables, self.study.candidates, settings)


@dataclass
class Run:
    workspace: Workspace
    study: Study
    attempt: Attempt
    as_task: AsTask = directly
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def cache(self) -> Cache:
        return Cache(self.workspace.cache(self.study.name))

    def stage(self, name: str, work: Callable[[], Result], is_cached: bool = False) -> Result:
        def reported() -> Result:
            self.attempt.record(name)
            started = time.monotonic()
            log.info("%s: %s", name, "unchanged, so reused" if is_cached else "started")
            with self.attempt.cancellable():
                result = work()
            if not is_cached:
                self.seconds[name] = round(time.monotonic() - started, 2)
                log.info("%s: done in %s", name, duration(self.seconds[name]))
            return result

        return self.as_task(name, reported)

    def cached_folder(self, name: str, key: str, fill: Callable[[Path], None]) -> Path:
        return self.stage(
            name, lambda: self.cache.folder(name, key, fill), self.cache.has(name, key)
        )

    def cached_tables(
        self, pool: Pool, name: str, inputs: object, compute: Callable[[Runner], Tables]
    ) -> Tables:
        def with_workers(units: Path) -> Tables:
            # Only an exhaustive stage is long enough to be worth resuming part-way.
            return compute(
                Dispatcher(name, pool, units if self.study.effort == "exhaustive" else None)
            )

        key = key_of(inputs)
        return self.stage(
            name, lambda: self.cache.tables(name, key, with_workers), self.cache.has(name, key)
        )
