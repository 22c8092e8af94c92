# What both surveys measure in everyone who is examined, so that a model of one can be validated
# in the other.
outcome: cvd_ever
predictors:
  - age
  - is_female
  - is_ever_married
  - is_high_school_graduate
  - is_employed
  - is_current_smoker
  - is_former_smoker
  - cigarettes_per_day
  - drinking_frequency
  - drinks_per_occasion
  - has_irregular_pulse
  - body_weight
  - height
  - waist
  - bmi
  - systolic_pressure
  - diastolic_pressure
  - has_hepatitis_b
  - ast
  - alt
  - hemoglobin
  - hematocrit
  - white_cells
  - red_cells
  - total_cholesterol
  - hdl_cholesterol
  - creatinine
  - hba1c
  - has_anemia
  - has_hypertension
  - has_high_cholesterol
  - has_diabetes_diagnosis
  - is_on_pressure_medicine
  - is_on_lipid_medicine
