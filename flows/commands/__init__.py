"""What each command does. Heavy libraries are imported by the command that needs them."""
