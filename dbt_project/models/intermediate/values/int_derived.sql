-- The clinical rules' results, in the years that collect their inputs and have no column for them.
with ruled as (
    select
        answers.record_id,
        answers.survey_year,
        diseases.* exclude (record_id),
        diabetes.* exclude (record_id),
        medicines.* exclude (record_id),
        relatives.* exclude (record_id),
        habits.* exclude (record_id),
        pressures.* exclude (record_id),
        history.* exclude (record_id)
    from {{ ref('int_answers') }} as answers
    inner join {{ ref('int_diseases') }} as diseases on answers.record_id = diseases.record_id
    inner join {{ ref('int_diabetes') }} as diabetes on answers.record_id = diabetes.record_id
    inner join {{ ref('int_medicines') }} as medicines on answers.record_id = medicines.record_id
    inner join {{ ref('int_family_history') }} as relatives
        on answers.record_id = relatives.record_id
    inner join {{ ref('int_habits') }} as habits on answers.record_id = habits.record_id
    inner join {{ ref('int_blood_pressure') }} as pressures
        on answers.record_id = pressures.record_id
    inner join {{ ref('int_history') }} as history on answers.record_id = history.record_id
),

results as (
    select *
    from ruled
    unpivot include nulls (value for variable in (columns(* exclude (record_id, survey_year))))
),

wanted as (
    select
        lineage.variable,
        lineage.survey_year
    from {{ ref('int_lineage') }} as lineage
    inner join {{ ref('int_variables') }} as variables on lineage.variable = variables.variable
    where
        lineage.source_variable != lineage.variable
        and lineage.raw_column is not null
        and variables.formula is null
)

select
    results.record_id,
    results.survey_year,
    results.variable,
    results.value::double as value,
    case when results.value is null then 'incomplete_answers' end as missing_reason
from results
semi join wanted on results.variable = wanted.variable and results.survey_year = wanted.survey_year
