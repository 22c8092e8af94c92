-- Every answer, read through the codebook. A listed code takes its listed value. A measurement
-- passes if it is plausible. Anything else is an unknown code, which stops the build.
with sources as (
    select
        sources.*,
        variables.kind = 'continuous' or (variables.kind = 'input' and variables.unit is not null)
            as is_measurement,
        coalesce(variables.minimum, -1e300) as minimum,
        coalesce(variables.maximum, 1e300) as maximum
    from {{ ref('int_sources') }} as sources
    inner join {{ ref('int_variables') }} as variables on sources.variable = variables.variable
    semi join {{ ref('int_lineage') }} as needed
        on sources.variable = needed.source_variable and sources.survey_year = needed.survey_year
    where sources.raw_column is not null
),

answers as (
    select * from {{ ref('stg_answers') }}
),

minors as (
    select record_id
    from answers
    where raw_column = 'age' and code < 19
),

judged as (
    select
        answers.record_id,
        answers.survey_year,
        sources.variable,
        answers.code,
        coalesce(codes.value, answers.code) as candidate,
        case
            when not sources.is_present then 'absent_column'
            when answers.code is null then 'blank'
            -- The 8 that means "never drank" in an adult means "too young to ask" in a child.
            when codes.is_adult_only and minors.record_id is not null then 'not_asked'
            when codes.code is not null then codes.missing_reason
            when not (sources.is_measurement or sources.is_plain) then 'unknown_code'
            when not sources.is_measurement and answers.code % 1 != 0 then 'unknown_code'
            when answers.code between sources.minimum and sources.maximum then null
            when sources.is_measurement then 'implausible'
            else 'unknown_code'
        end as missing_reason
    from answers
    inner join sources
        on
            answers.survey_year = sources.survey_year
            and answers.raw_column = lower(sources.raw_column)
    left join {{ ref('int_codes') }} as codes
        on
            sources.variable = codes.variable
            and answers.survey_year = codes.survey_year
            and answers.code = codes.code
    left join minors on answers.record_id = minors.record_id
)

select
    record_id,
    survey_year,
    variable,
    code,
    missing_reason,
    case when missing_reason is null then candidate end as value
from judged
