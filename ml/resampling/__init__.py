"""Repeating what is learned on other PSUs, to see how far the results can be trusted."""
