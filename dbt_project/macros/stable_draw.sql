{#
    A number in [0, 1) that depends only on the seed, the purpose and the key, so that adding
    a year moves nobody. MD5, because DuckDB's hash() changes between versions.
#}
{% macro stable_draw(seed, purpose, key) -%}
    (md5_number_lower(concat_ws(':', {{ seed }}, '{{ purpose }}', {{ key }})) >> 11) / pow(2, 53)
{%- endmacro %}
