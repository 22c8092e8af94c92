-- The one pivot. Its columns come from the data, so a new variable needs no edit here.
pivot (select * exclude (missing_reason) from {{ ref('int_values') }})
on variable in (
    select variable from {{ ref('stg_variables') }}
    where kind != 'input'
    order by sort_order
)
using max(value)
group by record_id
