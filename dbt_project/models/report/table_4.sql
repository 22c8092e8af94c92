{%- set names = classifiers(source('results', 'importance'), ref('latest_run')).split(',') -%}
with directions as (
    select
        importance.variable,
        {%- for name in names + ['average'] %}
            max(importance.direction) filter (where importance.model = '{{ name }}') as {{ name }},
        {%- endfor %}
        max(importance.rank) filter (where importance.model = 'average') as rank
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
    directions.*,
    odds.per_units,
    odds.odds_ratio,
    odds.ci_low as odds_ratio_low,
    odds.ci_high as odds_ratio_high
from directions
cross join {{ ref('latest_run') }} as run
inner join {{ source('results', 'variables') }} as variables
    on run.run_id = variables.run_id and directions.variable = variables.variable
left join {{ source('results', 'odds_ratios') }} as odds
    on run.run_id = odds.run_id and directions.variable = odds.variable and odds.level is null
order by directions.rank
