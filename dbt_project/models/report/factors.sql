-- The recommended model's variables. A direction is put in words only if nothing speaks against it.
{%- set clear_correlation = 0.5 %}
{%- set steady_share = 0.95 %}
{%- set least_importance = 0.005 %}
with run as (
    select * from {{ ref('latest_run') }}
),

explained as (
    select importance.*
    from {{ source('results', 'importance') }} as importance
    inner join run
        on
            importance.run_id = run.run_id
            and importance.model = run.recommended_model
            and importance.variant = run.recommended_variant
),

slopes as (
    select odds.*
    from {{ source('results', 'odds_ratios') }} as odds
    inner join run on odds.run_id = run.run_id
    where odds.level is null
)

select
    run.run_id,
    run.is_synthetic,
    run.protocol,
    explained.variable,
    variables.label,
    variables.unit,
    variables.kind,
    explained.mean_abs_shap,
    explained.share,
    explained.share_low,
    explained.share_high,
    explained.rank,
    -- Runs of 0.2.0 and earlier have intervals that ignore refitting.
    if(explained.refits > 0, explained.rank_low, null) as rank_low,
    if(explained.refits > 0, explained.rank_high, null) as rank_high,
    explained.tied_with,
    explained.direction,
    explained.direction_share,
    explained.kept_share,
    explained.refits,
    case
        when variables.kind = 'categorical' then 'differs by category'
        when coalesce(abs(explained.direction), 0) < {{ clear_correlation }}
            then 'no clear direction'
        when explained.direction_share < {{ steady_share }} then 'no clear direction'
        when explained.share < {{ least_importance }} then 'no clear direction'
        when sign(explained.direction) = -sign(slopes.odds_ratio - 1) then 'conflicting evidence'
        when explained.direction > 0 then 'more cases'
        else 'fewer cases'
    end as finding,
    slopes.per_units,
    slopes.odds_ratio,
    slopes.ci_low as odds_ratio_low,
    slopes.ci_high as odds_ratio_high
from explained
cross join run
inner join {{ source('results', 'variables') }} as variables
    on run.run_id = variables.run_id and explained.variable = variables.variable
left join slopes on explained.variable = slopes.variable
order by explained.rank
