-- IDs, strata and PSUs repeat between years, so each is qualified by its year.
select
    record_id,
    survey_year || '-' || source_id as participant_id,
    source_id,
    survey_year,
    survey_year || '-' || stratum as stratum,
    survey_year || '-' || psu as psu,
    nullif(weight, 0) as weight
from {{ source('raw', 'people') }}
