{{ config(materialized='view') }}

-- Only those who may need medicine are asked about it, so anyone who left the questions at an
-- earlier no counts as not taking it. NHANES asks about a test and a prescription on the way.
select
    record_id,
    case
        when hypertension_medicine is not null then hypertension_medicine
        when hypertension_diagnosed = 0 or hypertension_prescribed = 0 then 0
    end as is_on_pressure_medicine,
    case
        when dyslipidemia_medicine is not null then dyslipidemia_medicine
        when dyslipidemia_prescribed = 1 then null
        when
            dyslipidemia_diagnosed = 0 or dyslipidemia_prescribed = 0 or cholesterol_checked = 0
            then 0
    end as is_on_lipid_medicine
from {{ ref('int_answers') }}
