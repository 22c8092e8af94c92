-- The paper's Figure 1. Each step counts those who are left after it.
with people as (
    select * from {{ ref('people') }}
),

membership as (
    select
        copies,
        outcome,
        true as in_files,
        (exclusion_reason is distinct from 'year_without_outcome') as pooled,
        pooled_weight is not null as duplicated,
        pooled_weight is not null and is_in_scope as in_scope,
        exclusion_reason is null as eligible
    from people
),

before_split as (
    select
        step,
        count(*) filter (where is_member) as people,
        sum(if(is_member, if(step in ('in_files', 'pooled'), 1, copies), 0)) as row_count,
        count(*) filter (where is_member and outcome = 1) as cases
    from membership
    unpivot (is_member for step in (in_files, pooled, duplicated, in_scope, eligible))
    group by step
),

people_by_side as (
    select
        split,
        count(*) as people,
        count(*) filter (where outcome = 1) as cases
    from people
    group by split
),

sides as (
    select
        copies.split as step,
        coalesce(any_value(people_by_side.people), count(distinct copies.record_id)) as people,
        count(*) as row_count,
        coalesce(
            any_value(people_by_side.cases),
            count(distinct copies.record_id) filter (where people.outcome = 1)
        ) as cases
    from {{ ref('int_rows') }} as copies
    inner join people on copies.record_id = people.record_id
    left join people_by_side on copies.split = people_by_side.split
    group by copies.split
),

steps as (
    select * from before_split
    union all
    select * from sides
)

select
    list_position(
        ['in_files', 'pooled', 'duplicated', 'in_scope', 'eligible', 'train', 'test', 'removed'],
        step
    ) as step_number,
    step,
    people,
    row_count::bigint as "rows",
    cases
from steps
order by step_number
