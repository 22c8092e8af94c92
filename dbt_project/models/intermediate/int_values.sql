{{ config(materialized='view') }}

with recoded_and_derived as (
    select * exclude (survey_year, code) from {{ ref('int_recoded') }}
    union all by name
    select * from {{ ref('int_derived') }}
)

select answers.*
from recoded_and_derived as answers
inner join {{ ref('stg_variables') }} as variables on answers.variable = variables.variable
where variables.kind != 'input'
