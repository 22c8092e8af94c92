# cvd_ever in US NHANES, with those of the paper's predictors that it has. It has no urine
# dipsticks, stress or strength training. No predictor needs fasting, so everyone who was examined
# takes part.
survey: nhanes
outcome: cvd_ever
population:
  min_age: 20
predictors:
  - age
  - is_female
  - is_ever_married
  - is_high_school_graduate
  - poverty_ratio # for monthly_income
  - cigarettes_per_day
  - drinking_frequency
  - drinks_per_occasion
  - weight_gain # for weight_change
  - has_irregular_pulse
  - body_weight
  - height
  - waist
  - bmi
  - has_hepatitis_b
  - ast
  - alt
  - hemoglobin
  - hematocrit
  - white_cells
  - red_cells
  - has_diabetes_diagnosis # for has_diabetes
  - has_high_cholesterol
  - random_triglycerides # for has_high_triglycerides
  - has_anemia
  - has_hypertension
