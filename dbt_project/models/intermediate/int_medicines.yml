models:
  - name: int_medicines
    description: One row per person and medicine.

unit_tests:
  - name: the_undiagnosed_take_none
    model: int_medicines
    given:
      - input: ref('int_rule_inputs')
        format: csv
        rows: |
          record_id,variable,rule,part,value
          1,v,medicine,taking,1
          1,v,medicine,diagnosed,1
          2,v,medicine,taking,
          2,v,medicine,diagnosed,0
          3,v,medicine,taking,
          3,v,medicine,diagnosed,1
    expect:
      format: csv
      rows: |
        record_id,value
        1,1
        2,0
        3,
