-- The published Tables 2-4 beside the newest run. Empty for another outcome or survey.
with run as (
    select runs.*
    from {{ source('results', 'runs') }} as runs
    inner join {{ ref('latest_run') }} as latest on runs.run_id = latest.run_id
    where runs.outcome = 'cvd' and runs.years is not null and runs.survey is distinct from 'nhanes'
),

published as (
    select
        2 as paper_table,
        * exclude (threshold)
    from {{ ref('paper_table_2') }}
    union all by name
    select
        3 as paper_table,
        'mean_abs_shap' as metric,
        * rename (mean_abs_shap as estimate)
    from {{ ref('paper_table_3') }}
    union all by name
    select
        4 as paper_table,
        'direction' as metric,
        * rename (direction as estimate)
    from {{ ref('paper_table_4') }}
),

ours as (
    select * from {{ source('results', 'metrics') }}
    union all by name
    select * exclude (ci_low, ci_high)
    from {{ source('results', 'importance') }}
    unpivot (estimate for metric in (mean_abs_shap, direction))
)

select
    run.run_id,
    run.is_synthetic,
    run.protocol,
    published.paper_table,
    published.model,
    published.variant,
    published.threshold_rule,
    published.variable,
    published.metric,
    published.estimate as paper,
    published.ci_low as paper_low,
    published.ci_high as paper_high,
    ours.estimate as this_run,
    ours.ci_low as this_run_low,
    ours.ci_high as this_run_high,
    ours.estimate - published.estimate as difference
from published
cross join run
left join ours
    on
        run.run_id = ours.run_id
        and published.model = ours.model
        and published.variant = ours.variant
        and published.metric = ours.metric
        and published.threshold_rule is not distinct from ours.threshold_rule
        and published.variable is not distinct from ours.variable
order by all
