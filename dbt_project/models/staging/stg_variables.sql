-- A prepared table may have a column called, say, bmi. Its own definition then wins.
with known as (
    select bundled.*
    from {{ ref('variables') }} as bundled
    anti join {{ source('raw', 'own_variables') }} as own on bundled.variable = own.variable
    union all by name
    select * from {{ source('raw', 'own_variables') }}
)

select
    known.variable,
    known.label,
    known.unit,
    known.kind,
    known.raw_column,
    known.coding,
    known.minimum,
    known.maximum,
    known.first_year,
    known.definition,
    used.is_predictor,
    used.is_outcome,
    used.sort_order
from known
inner join {{ source('raw', 'study_variables') }} as used on known.variable = used.variable
