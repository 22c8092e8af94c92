{{ config(materialized='view') }}

select
    record_id,
    variable,
    {{ any_of('value') }} as value
from {{ ref('int_rule_inputs') }}
where rule = 'any_relative'
group by record_id, variable
