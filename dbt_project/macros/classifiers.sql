{# The paper's four, then any other classifier that the newest run fitted. Their names come from
   the code, never from a user. #}
{% macro classifiers(importance, latest_run) -%}
    {%- set names = ['mlp', 'svm', 'random_forest', 'lightgbm'] -%}
    {%- if execute and load_relation(latest_run) -%}
        {%- set query -%}
            select distinct importance.model
            from {{ importance }} as importance
            inner join {{ latest_run }} as run on importance.run_id = run.run_id
            where importance.model not in ('average', 'ensemble', 'recommended', 'logistic')
            order by importance.model
        {%- endset -%}
        {%- set names = names + run_query(query).columns[0].values() | reject('in', names) | list -%}
    {%- endif -%}
    {{- names | join(',') -}}
{%- endmacro %}
