# The study `shared`, trained in US NHANES.
extends: shared
survey: nhanes
population:
  min_age: 20
