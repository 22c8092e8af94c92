-- Each variable's weighted distribution in each year, from which availability and drift follow.
with moments as (
    select
        answers.variable,
        people.survey_year,
        count(*) as answered,
        count(*) filter (where people.exclusion_reason is null) as answered_if_eligible,
        weighted_avg(answers.value, people.weight) as mean,
        weighted_avg(answers.value * answers.value, people.weight) as mean_square
    from {{ ref('int_values') }} as answers
    inner join {{ ref('people') }} as people on answers.record_id = people.record_id
    where people.is_in_scope and answers.value is not null
    group by all
),

-- "High cholesterol or medicine for it" can be yes without one of its columns, but never no.
incomplete as (
    select distinct
        variable,
        survey_year
    from {{ ref('int_lineage') }}
    where source_variable != variable and is_required and not is_present
)

-- Rounded, because the last digits of a parallel sum vary between builds.
select
    variables.variable,
    years.survey_year,
    coalesce(moments.answered, 0) as answered,
    1 - coalesce(moments.answered, 0) / nullif(years.in_scope, 0) as missing_share,
    case when variables.kind != 'categorical' then round(moments.mean, 6) end as mean,
    case
        when variables.kind != 'categorical' and moments.answered > 0
            then round(sqrt(greatest(moments.mean_square - pow(moments.mean, 2), 0)), 6)
    end as std_dev,
    1 - coalesce(moments.answered_if_eligible, 0) / nullif(years.eligible, 0)
        as eligible_missing_share,
    incomplete.variable is not null as lacks_input
from {{ ref('dictionary') }} as variables
cross join {{ ref('years') }} as years
left join moments
    on
        variables.variable = moments.variable
        and years.survey_year is not distinct from moments.survey_year
left join incomplete
    on variables.variable = incomplete.variable and years.survey_year = incomplete.survey_year
order by variables.sort_order, years.survey_year
