-- A year is labelled only if it has every column of the outcome. 2024, for one, can show who
-- is healthy but not who is a case, and would add controls alone.
with labelled as (
    select
        survey_year,
        bool_and(is_present or not is_required) and bool_or(is_present) as has_outcome
    from {{ ref('int_lineage') }}
    where is_outcome
    group by survey_year
),

years as (
    select
        files.survey_year,
        files.people,
        labelled.has_outcome,
        coalesce(known.duration, 1) as duration
    from {{ source('raw', 'files') }} as files
    inner join labelled on files.survey_year = labelled.survey_year
    cross join {{ source('raw', 'study') }} as study
    left join {{ ref('survey_years') }} as known
        on study.survey = known.survey and files.survey_year = known.survey_year
)

select
    *,
    -- Both agencies' rule for pooling. KNHANES 2007 ran for half a year, and counts half.
    case
        when has_outcome then duration / sum(duration) filter (where has_outcome) over ()
    end as pooling_factor
from years
