-- Faults in the files that must stop a build, in enough detail to mend them.
with rejected as (
    select
        survey_year,
        variable,
        missing_reason as problem,
        case when missing_reason = 'unknown_code' then code end as code,
        median(code) as typical_value,
        count(*) as people
    from {{ ref('int_values') }}
    where missing_reason in ('unknown_code', 'implausible')
    group by all
),

-- What a year after the codebook's last should hold is unknown, so nothing is demanded of it.
lost_outcome_columns as (
    select distinct
        survey_year,
        source_variable as variable,
        'missing_outcome_column' as problem
    from {{ ref('int_lineage') }}
    where
        is_outcome
        and is_required
        and raw_column is not null
        and not is_present
        and survey_year <= (
            select max(known.survey_year)
            from {{ ref('survey_years') }} as known
            semi join {{ source('raw', 'study') }} as study on known.survey = study.survey
        )
),

known as (
    select
        variable,
        survey_year,
        string_agg(
            printf('%g', code)
            || if(meaning = printf('%g', code), '', coalesce(' = ' || meaning, '')),
            ', ' order by code
        ) as known_codes
    from {{ ref('int_codes') }}
    where abs(code) < 1e15  -- beyond are the stand-ins for texts
    group by variable, survey_year
),

problems as (
    select * from rejected
    union all by name
    select * from lost_outcome_columns
)

select
    problems.*,
    coalesce(sources.file_name, files.file_name) as file_name,
    files.people as people_in_file,
    sources.raw_column,
    variables.label,
    variables.formula,
    variables.is_own,
    variables.minimum,
    variables.maximum,
    variables.unit,
    known.known_codes
from problems
inner join {{ source('raw', 'files') }} as files on problems.survey_year = files.survey_year
inner join {{ ref('int_sources') }} as sources
    on problems.variable = sources.variable and problems.survey_year = sources.survey_year
inner join {{ ref('int_variables') }} as variables on problems.variable = variables.variable
left join known on problems.variable = known.variable and problems.survey_year = known.survey_year
-- A stray measurement just becomes missing. Over 1% of a year suggests a changed unit.
where problems.problem != 'implausible' or problems.people > 0.01 * files.people
