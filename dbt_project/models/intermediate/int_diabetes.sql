{{ config(materialized='view') }}

-- KDCA's definition to 2018 (HE_DM), rebuilt for later years so that all years agree. Its
-- successor HE_DM_HbA1c also counts a high HbA1c, and finds about a tenth more people.
with answers as (
    select
        record_id,
        variable,
        max(value) filter (where part = 'fasting') as fasting_hours,
        max(value) filter (where part = 'glucose') as glucose,
        max(value) filter (where part = 'treated') as diagnosed_or_treated
    from {{ ref('int_rule_inputs') }}
    where rule = 'diabetes'
    group by record_id, variable
)

select
    record_id,
    variable,
    case
        when fasting_hours >= 8 and glucose is not null
            then if(glucose >= 126 or diagnosed_or_treated = 1, 1, 0)
    end as value
from answers
