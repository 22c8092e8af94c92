-- Every code is mapped, no unit has changed, and the outcome's columns are there.
select * from {{ ref('int_problems') }}
