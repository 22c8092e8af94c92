with derived as (
    select * from {{ ref('int_diseases') }}
    union all
    select * from {{ ref('int_diabetes') }}
    union all
    select * from {{ ref('int_medicines') }}
    union all
    select * from {{ ref('int_family_history') }}
)

select
    record_id,
    variable,
    value::double as value,
    case when value is null then 'incomplete_answers' end as missing_reason
from derived
