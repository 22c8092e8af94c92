{{ config(materialized='view') }}

-- What NHANES asks of only some people, for everyone. Pregnancy is blank for men and for women
-- of other ages, and until 2010 only those who had been tested were asked about cholesterol.
-- From 2015 the hepatitis antigen is blank for those without the antibody, and before it is no.
select
    record_id,
    if(pregnancy_status = 1, 1, 0) as is_pregnant,
    (reported_weight - reported_weight_before) * 0.45359237 as weight_gain,
    coalesce(dyslipidemia_diagnosed, case when cholesterol_checked = 0 then 0 end)
        as has_cholesterol_diagnosis,
    coalesce(hepatitis_b_antigen, case when hepatitis_b_antibody = 0 then 0 end)
        as has_hepatitis_b,
    chest_pain as has_had_chest_pain,
    if(chest_pain = 0, 0, long_chest_pain) as has_had_long_chest_pain
from {{ ref('int_answers') }}
