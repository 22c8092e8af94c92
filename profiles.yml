knhanes:
  target: local
  outputs:
    local:
      type: duckdb
      path: "{{ env_var('KNHANES_WAREHOUSE', 'workspace/cvd.duckdb') }}"
      threads: 1
      keep_open: false
      config_options:
        autoinstall_known_extensions: false
        storage_compatibility_version: v1.0.0
