"""Synthetic survey years with a known outcome model. They test the code, never the paper."""
