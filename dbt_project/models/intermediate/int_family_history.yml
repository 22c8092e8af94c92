models:
  - name: int_family_history
    description: >-
      One row per person and disease: whether a parent or sibling had it.

unit_tests:
  - name: any_yes_is_yes_and_no_needs_every_answer
    model: int_family_history
    given:
      - input: ref('int_rule_inputs')
        format: csv
        rows: |
          record_id,variable,rule,part,value
          1,v,any_relative,relative,1
          1,v,any_relative,relative,
          2,v,any_relative,relative,0
          2,v,any_relative,relative,0
          3,v,any_relative,relative,0
          3,v,any_relative,relative,
    expect:
      format: csv
      rows: |
        record_id,value
        1,1
        2,0
        3,
