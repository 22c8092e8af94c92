with sources as (
    select * from {{ ref('int_sources') }}
),

-- In a year without a column of its own, a derived variable is read from those of its inputs.
columns_read as (
    select
        own.variable,
        list(distinct found.raw_column) as raw_columns
    from sources as own
    left join {{ ref('derivations') }} as derivations
        on own.variable = derivations.variable and own.raw_column is null
    inner join sources as found
        on
            coalesce(derivations.input_variable, own.variable) = found.variable
            and own.survey_year = found.survey_year
    where found.is_present
    group by own.variable
)

select
    variables.variable,
    variables.label,
    variables.unit,
    variables.kind,
    variables.is_predictor,
    variables.is_outcome,
    variables.sort_order,
    variables.definition,
    array_to_string(list_sort(columns_read.raw_columns), ', ') as raw_columns
from {{ ref('stg_variables') }} as variables
left join columns_read on variables.variable = columns_read.variable
where variables.kind != 'input'
order by variables.sort_order
