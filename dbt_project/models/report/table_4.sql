{%- set names = classifiers(source('results', 'importance'), ref('latest_run')).split(',') -%}
-- The paper's layout, with the recommended model's direction and in its order.
with directions as (
    select
        importance.variable,
        {%- for name in names %}
            max(importance.direction) filter (where importance.model = '{{ name }}') as {{ name }},
        {%- endfor %}
        max(importance.direction) filter (where importance.model = 'average') as average
    from {{ source('results', 'importance') }} as importance
    inner join {{ ref('latest_run') }} as run
        on importance.run_id = run.run_id and importance.variant = run.main_variant
    group by importance.variable
)

select
    run.run_id,
    run.is_synthetic,
    run.protocol,
    variables.label,
    variables.unit,
    variables.kind,
    variables.variable,
    {%- for name in names %}
        directions.{{ name }},
    {%- endfor %}
    directions.average,
    factors.direction as recommended,
    factors.rank,
    odds.per_units,
    odds.odds_ratio,
    odds.ci_low as odds_ratio_low,
    odds.ci_high as odds_ratio_high
from {{ source('results', 'variables') }} as variables
inner join {{ ref('latest_run') }} as run on variables.run_id = run.run_id
left join {{ ref('factors') }} as factors on variables.variable = factors.variable
left join directions on variables.variable = directions.variable
left join {{ source('results', 'odds_ratios') }} as odds
    on run.run_id = odds.run_id and variables.variable = odds.variable and odds.level is null
-- A run of 0.2.0 has no factors if it recommended a baseline.
where factors.variable is not null or directions.variable is not null
order by factors.rank, variables.sort_order
