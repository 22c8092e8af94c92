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
    factors.run_id,
    factors.is_synthetic,
    factors.protocol,
    factors.label,
    factors.unit,
    factors.kind,
    factors.variable,
    {%- for name in names %}
        directions.{{ name }},
    {%- endfor %}
    directions.average,
    factors.direction as recommended,
    factors.rank,
    factors.per_units,
    factors.odds_ratio,
    factors.odds_ratio_low,
    factors.odds_ratio_high
from {{ ref('factors') }} as factors
left join directions on factors.variable = directions.variable
order by factors.rank
