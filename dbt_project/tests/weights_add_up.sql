-- Pooled weights describe one average year: the mean of the yearly totals, by duration.
with yearly as (
    select
        any_value(years.duration) as duration,
        coalesce(sum(people.weight), 0) as population,
        sum(people.pooled_weight) as pooled
    from {{ ref('people') }} as people
    inner join {{ ref('int_years') }} as years
        on coalesce(people.survey_year, 0) = years.survey_year
    where years.has_outcome
    group by years.survey_year
)

select sum(pooled) as pooled
from yearly
having abs(sum(pooled) / weighted_avg(population, duration) - 1) > 1e-9
