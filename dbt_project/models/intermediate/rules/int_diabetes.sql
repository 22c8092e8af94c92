{{ config(materialized='view') }}

-- KDCA's definition to 2018 (HE_DM), rebuilt for later years so that all years agree. Its
-- successor HE_DM_HbA1c also counts a high HbA1c, and finds about a tenth more people.
--
-- Only the diagnosed are asked about treatment. "No answer" is never read as no.
with answers as (
    select
        *,
        diabetes_insulin = 1 or diabetes_pills = 1 as is_treated,
        (diabetes_insulin_reason = 'no_answer' or diabetes_pills_reason = 'no_answer') is true
            as gave_no_answer,
        survey_year <= 2012 and diabetes_diagnosed_reason = 'skipped' as never_had_diabetes
    from {{ ref('int_answers') }}
)

select
    record_id,
    case
        when fasting_hours is null or fasting_hours < 8 or glucose is null then null
        when glucose >= 126 or diabetes_diagnosed = 1 or is_treated then 1
        when diabetes_diagnosed = 0 and not gave_no_answer then 0
    end as has_diabetes,
    case
        when is_treated then 1
        when gave_no_answer or diabetes_pills_reason = 'absent_column' then null
        when diabetes_diagnosed is not null or never_had_diabetes then 0
    end as is_on_diabetes_medicine,
    if(never_had_diabetes, 0, diabetes_diagnosed) as has_diabetes_diagnosis
from answers
