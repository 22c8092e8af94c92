select
    people.participant_id,
    copies.copy_number,
    copies.split,
    copies.fold,
    people.outcome,
    wide.* exclude (record_id)
from {{ ref('int_rows') }} as copies
inner join {{ ref('people') }} as people on copies.record_id = people.record_id
inner join {{ ref('int_wide') }} as wide on copies.record_id = wide.record_id
order by copies.record_id, copies.copy_number
