select
    variable,
    label,
    unit,
    kind,
    is_predictor,
    is_outcome,
    sort_order
from {{ ref('stg_variables') }}
where kind != 'input'
order by sort_order
