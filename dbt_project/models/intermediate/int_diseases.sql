{{ config(materialized='view') }}

-- Stroke, myocardial infarction and angina: "diagnosed by a doctor and currently suffering"
-- (Oh et al. 2022), or ever diagnosed. "No answer" is never read as no.
--
-- Until 2012 the interview began with "ever had it?" and skipped the diagnosis for those who
-- said no. So in those years a skipped diagnosis marks a healthy adult.
with answers as (
    select
        record_id,
        variable,
        rule,
        max(value) filter (where part = 'diagnosed') as diagnosed,
        max(value) filter (where part = 'current') as has_now,
        survey_year <= 2012
        and bool_and(missing_reason is not distinct from 'skipped')
        filter (where part != 'lifetime')
        and count(*) filter (where part = 'lifetime' and missing_reason = 'no_answer') = 0
            as is_skipped_as_healthy
    from {{ ref('int_rule_inputs') }}
    where rule in ('current_disease', 'ever_disease')
    group by record_id, survey_year, variable, rule
)

select
    record_id,
    variable,
    case
        when diagnosed = 1 and (has_now = 1 or rule = 'ever_disease') then 1
        when diagnosed = 0 or has_now = 0 or is_skipped_as_healthy then 0
    end as value
from answers
