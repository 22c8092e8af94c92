{{ config(materialized='view') }}

-- NHANES's questions on smoking and drinking, in the levels that KNHANES asks for directly.
-- A question that was skipped is blank, so each no is taken from the question before it.
--
-- Until 2016 drinking is a count of days in a week, a month or a year. The bands part halfway
-- between their neighbours: 18 days a year is 1.5 a month, and 78 is 1.5 a week.
with answers as (
    select
        *,
        if(smoked_100_cigarettes = 0, 0, smokes_now) as smokes,
        case
            when drinking_band is not null then drinking_band
            when ever_drank = 0 or drinking_days = 0 then 1
            when drinking_days * drinking_periods < 12 then 2
            when drinking_days * drinking_periods < 18 then 3
            when drinking_days * drinking_periods < 78 then 4
            when drinking_days * drinking_periods < 182 then 5
            when drinking_days * drinking_periods >= 182 then 6
        end as frequency
    from {{ ref('int_answers') }}
)

select
    record_id,
    smokes as is_current_smoker,
    if(smoked_100_cigarettes = 0, 0, 1 - smokes_now) as is_former_smoker,
    if(smokes = 0, 0, cigarettes_when_smoking) as cigarettes_per_day,
    frequency as drinking_frequency,
    case
        when frequency = 1 then 0
        when drinks_when_drinking <= 2 then 1
        when drinks_when_drinking <= 4 then 2
        when drinks_when_drinking <= 6 then 3
        when drinks_when_drinking <= 9 then 4
        when drinks_when_drinking >= 10 then 5
    end as drinks_per_occasion
from answers
