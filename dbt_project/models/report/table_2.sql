with metrics as (
    select metrics.*
    from {{ source('results', 'metrics') }} as metrics
    inner join {{ ref('latest_run') }} as run on metrics.run_id = run.run_id
),

at_threshold as (
    select
        run_id,
        model,
        variant,
        threshold_rule,
        {%- for metric in ['g_mean', 'sensitivity', 'specificity'] %}
            max(estimate) filter (where metric = '{{ metric }}') as {{ metric }},
            max(ci_low) filter (where metric = '{{ metric }}') as {{ metric }}_low,
            max(ci_high) filter (where metric = '{{ metric }}') as {{ metric }}_high,
        {%- endfor %}
        max(threshold) as threshold,
        max(threshold_probability) as threshold_probability
    from metrics
    where threshold_rule != 'none'
    group by run_id, model, variant, threshold_rule
)

select
    run.is_synthetic,
    run.protocol,
    at_threshold.*,
    auc.estimate as auc,
    auc.ci_low as auc_low,
    auc.ci_high as auc_high,
    models.cv_auc,
    models.is_recommended
from at_threshold
cross join {{ ref('latest_run') }} as run
inner join metrics as auc
    on at_threshold.model = auc.model and at_threshold.variant = auc.variant and auc.metric = 'auc'
inner join {{ source('results', 'models') }} as models
    on
        at_threshold.run_id = models.run_id
        and at_threshold.model = models.model
        and at_threshold.variant = models.variant
order by at_threshold.threshold_rule, models.sort_order
