models:
  - name: int_rule_inputs
    description: One row per person, derived variable and input.
