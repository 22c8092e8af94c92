"""All I/O and ordering: the command line, Prefect flows, ingest, the warehouse and the report."""
