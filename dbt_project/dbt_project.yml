name: knhanes
version: "1.0.0"
profile: knhanes

flags:
  send_anonymous_usage_stats: false

seeds:
  knhanes:
    +schema: codebook
    +persist_docs: {relation: true, columns: true}

models:
  knhanes:
    +materialized: table
    staging:
      +schema: staging
      +materialized: view
    intermediate:
      +schema: intermediate
    cohort:
      +schema: cohort
      +persist_docs: {relation: true, columns: true}
      +contract:
        enforced: true
    report:
      +schema: report
      +persist_docs: {relation: true, columns: true}
      +contract:
        enforced: true
