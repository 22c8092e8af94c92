{{ config(materialized='view') }}

-- Only the diagnosed are asked about medicine. Some exports blank the "skipped" code, so a
-- person without the diagnosis counts as not taking it.
select
    record_id,
    variable,
    coalesce(
        max(value) filter (where part = 'taking'),
        max(0) filter (where part = 'diagnosed' and value = 0)
    ) as value
from {{ ref('int_rule_inputs') }}
where rule = 'medicine'
group by record_id, variable
