{%- set names = classifiers(source('results', 'importance'), ref('latest_run')).split(',') -%}
-- The paper's layout: each model in the main variant, then the average in every variant.
with importance as (
    select
        importance.*,
        importance.variant = run.main_variant as is_main,
        importance.model = 'average' as is_average
    from {{ source('results', 'importance') }} as importance
    inner join {{ ref('latest_run') }} as run on importance.run_id = run.run_id
),

wide as (
    select
        variable,
        {%- for name in names %}
            max(mean_abs_shap) filter (where is_main and model = '{{ name }}') as {{ name }},
        {%- endfor %}
        {%- for name in ['selected_balanced', 'selected', 'balanced', 'plain'] %}
            max(mean_abs_shap) filter (where is_average and variant = '{{ name }}')
                as average_{{ name }},
        {%- endfor %}
        max(rank) filter (where is_main and is_average) as rank
    from importance
    group by variable
)

select
    run.run_id,
    run.is_synthetic,
    run.protocol,
    variables.label,
    wide.*
from wide
cross join {{ ref('latest_run') }} as run
inner join {{ source('results', 'variables') }} as variables
    on run.run_id = variables.run_id and wide.variable = variables.variable
order by wide.rank nulls last, variables.sort_order
