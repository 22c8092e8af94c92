with long as (
    select *
    from {{ source('raw', 'answers') }}
    unpivot include nulls (code for raw_column in (columns(* exclude (record_id))))
)

select
    record_id,
    raw_column,
    code
from long
