-- The recommended model's variables. A direction is put in words only if the evidence supports it.
{%- set clear_correlation = 0.5 %}
{%- set steady_share = 0.9 %}
{%- set notable_turn = 0.25 %}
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

parts as (
    select shapes.*
    from {{ source('results', 'factor_shapes') }} as shapes
    inner join run on shapes.run_id = run.run_id
),

-- How far the curve turns back from its lowest or highest point, as a share of its height.
turns as (
    select
        variable,
        greatest(
            least(arg_min(mean_shap, value), arg_max(mean_shap, value)) - min(mean_shap),
            max(mean_shap) - greatest(arg_min(mean_shap, value), arg_max(mean_shap, value))
        ) / nullif(max(mean_shap) - min(mean_shap), 0) as turn
    from parts
    where value is not null and people >= 10
    group by variable
),

by_gap as (
    select
        variable,
        sum(people) as people,
        sum(people * mean_shap) as total,
        sum(people * pow(mean_shap, 2)) as squares
    from parts
    group by variable, value is null
),

-- The share of the variation that lies between those with a value and those without.
gaps as (
    select
        variable,
        pow(sum(total), 2) / sum(people) as of_mean,
        (sum(pow(total, 2) / people) - of_mean) / (sum(squares) - of_mean + 1e-12) as by_missingness
    from by_gap
    group by variable
),

confirmed as (
    select selection.variable
    from {{ source('results', 'selection') }} as selection
    inner join run on selection.run_id = run.run_id
    where selection.is_kept and selection.detail is null
),

slopes as (
    select
        odds.*,
        coalesce(odds.ci_low > 1 or odds.ci_high < 1, false) as is_clear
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
        when gaps.by_missingness > 0.5 then 'mainly whether it is missing'
        when variables.kind = 'categorical' then 'unordered categories'
        when turns.turn > {{ notable_turn }} then 'no single direction'
        when coalesce(abs(explained.direction), 0) < {{ clear_correlation }}
            then 'no clear direction'
        when sign(explained.direction) = -sign(slopes.odds_ratio - 1)
            then if(slopes.is_clear, 'conflicting evidence', 'no clear direction')
        when
            slopes.is_clear
            or (explained.direction_share >= {{ steady_share }} and confirmed.variable is not null)
            then if(explained.direction > 0, 'more cases', 'fewer cases')
        else 'no clear direction'
    end as finding,
    slopes.per_units,
    slopes.odds_ratio,
    slopes.ci_low as odds_ratio_low,
    slopes.ci_high as odds_ratio_high
from explained
cross join run
inner join {{ source('results', 'variables') }} as variables
    on run.run_id = variables.run_id and explained.variable = variables.variable
left join turns on explained.variable = turns.variable
left join gaps on explained.variable = gaps.variable
left join confirmed on explained.variable = confirmed.variable
left join slopes on explained.variable = slopes.variable
order by explained.rank
