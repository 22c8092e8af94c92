{{ config(materialized='view') }}

-- The answers behind each derived variable, in the years that have no column for it.
with wanted as (
    select
        derivations.*,
        sources.survey_year
    from {{ ref('derivations') }} as derivations
    inner join {{ ref('int_sources') }} as sources on derivations.variable = sources.variable
    where sources.raw_column is null
)

select
    recoded.record_id,
    recoded.survey_year,
    wanted.variable,
    wanted.rule,
    wanted.part,
    recoded.value,
    recoded.missing_reason
from wanted
inner join {{ ref('int_recoded') }} as recoded
    on wanted.input_variable = recoded.variable and wanted.survey_year = recoded.survey_year
