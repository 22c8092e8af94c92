{# An aggregate over yes/no answers: 1 if any is yes, 0 if all are no, otherwise unknown. #}
{% macro any_of(answer) -%}
    case when max({{ answer }}) = 1 then 1 when count({{ answer }}) = count(*) then 0 end
{%- endmacro %}
