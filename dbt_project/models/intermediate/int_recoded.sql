-- Every answer, read through the codebook. A listed code takes its listed value. A measurement
-- passes if it is plausible. Anything else is an unknown code, which stops the build.
with sources as (
    select
        sources.*,
        variables.kind = 'continuous' as is_measurement,
        coalesce(variables.minimum, -1e300) as minimum,
        coalesce(variables.maximum, 1e300) as maximum
    from {{ ref('int_sources') }} as sources
    inner join {{ ref('stg_variables') }} as variables on sources.variable = variables.variable
    where sources.raw_column is not null
),

answers as (
    select * from {{ ref('stg_answers') }}
),

people as (
    select
        people.record_id,
        people.survey_year,
        ages.code < 19 as is_minor
    from {{ ref('stg_people') }} as people
    left join answers as ages on people.record_id = ages.record_id and ages.raw_column = 'age'
),

judged as (
    select
        answers.record_id,
        people.survey_year,
        sources.variable,
        answers.code,
        coalesce(codes.value, answers.code) as candidate,
        case
            when not sources.is_present then 'absent_column'
            when answers.code is null then 'blank'
            -- The 8 that means "never drank" in an adult means "too young to ask" in a child.
            when codes.is_adult_only and people.is_minor then 'not_asked'
            when codes.code is not null then codes.missing_reason
            when not (sources.is_measurement or sources.is_plain) then 'unknown_code'
            when not sources.is_measurement and answers.code % 1 != 0 then 'unknown_code'
            when answers.code between sources.minimum and sources.maximum then null
            when sources.is_measurement then 'implausible'
            else 'unknown_code'
        end as missing_reason
    from answers
    inner join people on answers.record_id = people.record_id
    inner join sources
        on
            people.survey_year = sources.survey_year
            and answers.raw_column = lower(sources.raw_column)
    left join {{ ref('int_codes') }} as codes
        on
            sources.variable = codes.variable
            and people.survey_year = codes.survey_year
            and answers.code = codes.code
)

select
    record_id,
    survey_year,
    variable,
    code,
    missing_reason,
    case when missing_reason is null then candidate end as value
from judged
