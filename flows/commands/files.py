"""`knhanes files`: what to download for a study. Nothing here opens a connection."""

import logging
from itertools import chain

from flows.study.codebook import Codebook
from flows.study.settings import Study
from ml.errors import InputError

log = logging.getLogger("knhanes")


def addresses(study: Study) -> list[str]:
    codebook = Codebook.of(study)
    survey, needed = codebook.catalogue.survey, codebook.files(codebook.variables)
    if not survey.address:
        raise InputError(
            f"{survey.acronym}'s files have no public address. Download the main file of each year "
            "from knhanes.kdca.go.kr, after signing its pledge. For public files, use --study "
            "nhanes."
        )
    years = [year for year in needed if year in (study.years or needed)]
    if not years:
        raise InputError(f"The codebook covers {survey.acronym} {survey.span(survey.years)}.")
    known = {column for files in needed.values() for column in chain(*files.values())}
    if own := sorted(codebook.own_columns(codebook.catalogue.own) - known):
        log.info(
            "Also get the files that have the study's own columns: %s.", ", ".join(own).upper()
        )
    return [survey.address_of(file, year) for year in years for file in sorted(needed[year])]
