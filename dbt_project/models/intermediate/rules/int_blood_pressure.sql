{{ config(materialized='view') }}

-- NHANES gives each reading, and a fourth if one failed. They are averaged. A diastolic zero
-- means that the sounds never stopped, and is no measurement.
select
    record_id,
    list_avg([systolic_1, systolic_2, systolic_3, systolic_4]) as systolic_pressure,
    list_avg([
        nullif(diastolic_1, 0),
        nullif(diastolic_2, 0),
        nullif(diastolic_3, 0),
        nullif(diastolic_4, 0)
    ]) as diastolic_pressure
from {{ ref('int_answers') }}
