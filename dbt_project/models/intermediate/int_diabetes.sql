{{ config(materialized='view') }}

-- KDCA's definition to 2018 (HE_DM), rebuilt for later years so that all years agree. Its
-- successor HE_DM_HbA1c also counts a high HbA1c, and finds about a tenth more people.
with answers as (
    select
        record_id,
        variable,
        max(value) filter (where part = 'fasting') as fasting_hours,
        max(value) filter (where part = 'glucose') as glucose,
        max(value) filter (where part = 'diagnosed') as diagnosed,
        max(value) filter (where part = 'treated') as treated,
        bool_or(missing_reason = 'no_answer') as has_no_answer
    from {{ ref('int_rule_inputs') }}
    where rule = 'diabetes'
    group by record_id, variable
)

select
    record_id,
    variable,
    -- Only the diagnosed are asked about treatment. "No answer" is never read as no.
    case
        when fasting_hours is null or fasting_hours < 8 or glucose is null then null
        when glucose >= 126 or diagnosed = 1 or treated = 1 then 1
        when diagnosed = 0 and has_no_answer is not true then 0
    end as value
from answers
