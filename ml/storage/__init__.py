"""Fitted models as bytes. Loading one runs no stored code."""
