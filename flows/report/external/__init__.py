"""What the report says of external validations."""
