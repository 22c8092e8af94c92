-- Where a study or a prepared table uses one of our names, its own definition wins.
with own as (
    select
        *,
        true as is_own
    from {{ source('raw', 'own_variables') }}
),

of_survey as (
    select sources.*
    from {{ ref('sources') }} as sources
    semi join {{ source('raw', 'study') }} as study on sources.survey = study.survey
),

bundled as (
    select
        variables.* exclude (minimum, maximum),
        coalesce(of_survey.minimum, variables.minimum) as minimum,
        coalesce(of_survey.maximum, variables.maximum) as maximum,
        coalesce(of_survey.formula, library.formula) as formula,
        library.coding,
        library.citation,
        false as is_own
    from {{ ref('variables') }} as variables
    left join {{ ref('library') }} as library on variables.variable = library.variable
    left join of_survey on variables.variable = of_survey.variable
    anti join own on variables.variable = own.variable
)

select * from bundled
union all by name
select * from own
