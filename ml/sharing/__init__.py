"""Making a fitted model fit to leave the machine: without its people, and as plain numbers."""
