# Who has diabetes, judged without a blood sugar test?
extends: cvd
outcome:
  name: diabetes
  any_of: [has_diabetes]
drop_predictors: [has_diabetes, urine_glucose]
add_predictors: [systolic_pressure, triglycerides, hdl_cholesterol, father_had_diabetes]
variables:
  father_had_diabetes:
    column: HE_DMfh1
    label: Diabetes in the father
    kind: binary
    codes: {0: 0, 1: 1}
    missing: [8, 9]
    years: 2010-2030
