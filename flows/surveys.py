"""What tells one survey from another. All of it comes from the seeds."""

import math
import re
from collections.abc import Iterable
from functools import cache, cached_property

from pydantic import BaseModel, ConfigDict

from flows.project import seed
from flows.text import year_ranges

DEFAULT = "knhanes"


class Survey(BaseModel):
    """A row of the seed `surveys`, whose columns seeds.yml describes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    survey: str
    acronym: str
    title: str
    population: str
    agency: str
    main_file: str
    survey_file: str
    unknown_file: str
    example: str
    address: str
    id_column: str
    year_column: str
    stratum_column: str
    psu_column: str
    weight_prefix: str
    are_psus_nested: bool
    are_weights_by_file: bool
    no_answer_digits: str
    age_cuts: str
    income: str
    ethnicity: str
    standard: str
    standard_label: str
    standard_population: str

    def seed(self, name: str) -> list[dict[str, str]]:
        return [row for row in seed(name) if row["survey"] == self.survey]

    @cached_property
    def years(self) -> dict[int, dict[str, str]]:
        return {int(row["survey_year"]): row for row in self.seed("survey_years")}

    @cached_property
    def releases(self) -> dict[str, int]:
        """The year of each letter. Empty if files are named by their year, and any year will do."""
        return {row["release"]: year for year, row in self.years.items() if row["release"]}

    @property
    def keys(self) -> dict[str, str]:
        """The columns of the design but the weight, by their names in the warehouse."""
        return {"source_id": self.id_column, "stratum": self.stratum_column, "psu": self.psu_column}

    @property
    def usual_weight(self) -> str:
        return self.seed("weights")[0]["weight"]

    @property
    def no_answer_codes(self) -> set[float]:
        return {float(digit * length) for digit in self.no_answer_digits for length in range(2, 8)}

    def covered(self, years: Iterable[int]) -> list[int]:
        """The calendar years of these survey years, of which a cycle has two."""
        return [
            year + later
            for year in years
            for later in range(math.ceil(float(self.years.get(year, {}).get("duration", 1))))
        ]

    def survey_year(self, calendar_year: int) -> int:
        within = (year for year in self.years if calendar_year in self.covered([year]))
        return next(within, calendar_year)

    def span(self, years: Iterable[int]) -> str:
        return year_ranges(self.covered(years))

    def year_in_name(self, name: str) -> int | None:
        if not (found := re.match(self.survey_file, name, re.IGNORECASE)):
            return None
        if re.fullmatch(r"\d\d", found[1]):
            return 2000 + int(found[1])
        return self.releases.get(found[1].upper())

    def component_in_name(self, name: str) -> str:
        """BMX, of BMX_J.xpt. Empty where files are not named by component."""
        found = self.releases and re.match(self.survey_file, name, re.IGNORECASE)
        return name[: found.start(1) - 1].upper() if found else ""

    def address_of(self, file: str, year: int) -> str:
        return self.address.format(year=year, file=file, release=self.years[year]["release"])


@cache
def surveys() -> dict[str, Survey]:
    return {row["survey"]: Survey.model_validate(row) for row in seed("surveys")}
