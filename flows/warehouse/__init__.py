"""Building, publishing and reading the DuckDB warehouse."""
