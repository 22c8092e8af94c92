with sampled_rows as (
    select
        record_id,
        bool_or(split = 'test') as has_test_copy
    from {{ ref('int_rows') }}
    group by record_id
)

select
    people.record_id,
    people.participant_id,
    people.source_id,
    nullif(people.survey_year, 0) as survey_year,
    people.stratum,
    people.psu,
    people.weight,
    allotted.pooled_weight,
    coalesce(allotted.copies, 0) as copies,
    eligibility.outcome,
    eligibility.is_in_scope,
    eligibility.exclusion_reason,
    case
        when eligibility.exclusion_reason is not null then null
        when study.split_method != 'rows' then sides.split
        else if(sampled_rows.has_test_copy, 'test', 'train')
    end as split,
    case
        when eligibility.exclusion_reason is null and study.split_method != 'rows' then sides.fold
    end as fold
from {{ ref('stg_people') }} as people
cross join {{ source('raw', 'study') }} as study
inner join {{ ref('int_eligibility') }} as eligibility on people.record_id = eligibility.record_id
left join {{ ref('int_copies') }} as allotted on people.record_id = allotted.record_id
left join {{ ref('int_psu_split') }} as sides on people.psu = sides.psu
left join sampled_rows on people.record_id = sampled_rows.record_id
order by people.record_id
