-- What changed since the last comparable run. Empty after a first run.
with run as (
    select * from {{ ref('latest_run') }}
    where previous_run_id is not null
),

figures as (
    select
        figures.topic,
        figures.item,
        figures.measure,
        max(figures.value) filter (where figures.run_id = run.previous_run_id) as previous,
        max(figures.value) filter (where figures.run_id = run.run_id) as latest
    from {{ ref('run_figures') }} as figures
    inner join run on figures.run_id in (run.run_id, run.previous_run_id)
    group by all
),

-- The previous run's frozen model on the new years, beside its own test result.
validation as (
    select
        'temporal_validation' as topic,
        newer.survey_year::varchar as item,
        newer.metric as measure,
        older.estimate as previous,
        newer.estimate as latest
    from {{ source('results', 'temporal_validation') }} as newer
    inner join run on newer.run_id = run.run_id
    left join {{ source('results', 'metrics') }} as older
        on
            newer.model_run_id = older.run_id
            and newer.model = older.model
            and newer.variant = older.variant
            and newer.metric = older.metric
            and newer.threshold_rule = older.threshold_rule
    where newer.threshold_rule != 'half'
),

-- Drift: each new or reissued year against the years that the previous run pooled.
earlier as (
    select
        profiles.variable,
        weighted_avg(profiles.mean, years.pooling_factor) as mean,
        sqrt(weighted_avg(pow(profiles.std_dev, 2), years.pooling_factor)) as std_dev,
        weighted_avg(profiles.missing_share, years.pooling_factor) as missing_share
    from {{ source('results', 'profiles') }} as profiles
    inner join run on profiles.run_id = run.previous_run_id
    inner join {{ source('results', 'years') }} as years
        on profiles.run_id = years.run_id and profiles.survey_year = years.survey_year
    where years.has_outcome
    group by profiles.variable
),

arrived as (
    select profiles.*
    from {{ source('results', 'profiles') }} as profiles
    inner join run on profiles.run_id = run.run_id
    inner join {{ source('results', 'years') }} as years
        on profiles.run_id = years.run_id and profiles.survey_year = years.survey_year
    where years.status != 'unchanged'
),

drift as (
    select
        'drift' as topic,
        arrived.variable as item,
        arrived.survey_year,
        unnest(['mean', 'missing_share']) as measure,
        unnest([earlier.mean, earlier.missing_share]) as previous,
        unnest([arrived.mean, arrived.missing_share]) as latest,
        unnest([(arrived.mean - earlier.mean) / nullif(earlier.std_dev, 0), null])
            as standardised_change
    from arrived
    inner join earlier on arrived.variable = earlier.variable
),

compared as (
    select * from figures
    union all by name
    select * from validation
    union all by name
    select * from drift
)

select
    run.run_id,
    run.previous_run_id,
    run.is_synthetic,
    compared.topic,
    compared.item,
    compared.survey_year,
    compared.measure,
    compared.previous,
    compared.latest,
    compared.latest - compared.previous as change,
    compared.standardised_change
from compared
cross join run
order by all
