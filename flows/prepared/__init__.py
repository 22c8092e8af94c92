"""A finished table as a study: what each column is, and who each row is about."""
