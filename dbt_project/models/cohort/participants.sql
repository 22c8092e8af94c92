select
    people.* exclude (record_id),
    wide.* exclude (record_id)
from {{ ref('people') }} as people
left join {{ ref('int_wide') }} as wide on people.record_id = wide.record_id
order by people.record_id
