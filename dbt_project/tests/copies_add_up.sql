with counts as (
    select
        sum(copies) as all_copies,
        count(*) filter (where exclusion_reason is distinct from 'year_without_outcome') as pooled,
        sum(copies) filter (where exclusion_reason is null) as eligible_copies
    from {{ ref('people') }}
)

select counts.*
from counts
cross join {{ source('raw', 'study') }} as study
where
    counts.all_copies != counts.pooled * study.copies_per_row
    or counts.eligible_copies != (select count(*) from {{ ref('duplicated') }})
