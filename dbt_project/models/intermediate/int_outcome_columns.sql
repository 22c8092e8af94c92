-- The columns that the outcome needs in each year, and whether the file has them.
with components as (
    select sources.*
    from {{ ref('int_sources') }} as sources
    inner join {{ ref('stg_variables') }} as variables on sources.variable = variables.variable
    where variables.is_outcome
),

needed as (
    select
        components.survey_year,
        coalesce(derivations.input_variable, components.variable) as variable
    from components
    left join {{ ref('derivations') }} as derivations
        on
            components.variable = derivations.variable
            and components.raw_column is null
            and derivations.is_required
)

select distinct
    sources.survey_year,
    sources.variable,
    sources.raw_column,
    sources.is_present
from needed
inner join {{ ref('int_sources') }} as sources
    on needed.variable = sources.variable and needed.survey_year = sources.survey_year
