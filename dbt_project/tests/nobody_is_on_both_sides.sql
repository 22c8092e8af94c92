-- No PSU is in two sides or folds. The published protocol promises only that no person is in
-- both training and test.
with placed as (
    select
        if(study.split_method = 'rows', people.participant_id, people.psu) as unit,
        if(study.split_method = 'rows', copies.split, concat(copies.split, copies.fold)) as place
    from {{ ref('duplicated') }} as copies
    inner join {{ ref('people') }} as people on copies.participant_id = people.participant_id
    cross join {{ source('raw', 'study') }} as study
    where copies.split != 'removed'
)

select unit
from placed
group by unit
having count(distinct place) > 1
