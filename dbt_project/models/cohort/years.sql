with counts as (
    select
        coalesce(survey_year, 0) as survey_year,
        count(*) filter (where is_in_scope) as in_scope,
        count(*) filter (where exclusion_reason is null) as eligible,
        count(*) filter (where exclusion_reason is null and outcome = 1) as cases
    from {{ ref('people') }}
    group by all
)

select
    nullif(years.survey_year, 0) as survey_year,
    files.file_name,
    files.digest,
    files.is_synthetic,
    years.has_outcome,
    years.pooling_factor,
    years.people,
    counts.in_scope,
    counts.eligible,
    counts.cases,
    files.weight_column,
    files.stratum_column,
    files.psu_column
from {{ ref('int_years') }} as years
inner join {{ source('raw', 'files') }} as files on years.survey_year = files.survey_year
inner join counts on years.survey_year = counts.survey_year
order by years.survey_year
