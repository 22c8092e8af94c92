models:
  - name: int_problems
    description: One row per fault that stops the build. Empty when the files are sound.
