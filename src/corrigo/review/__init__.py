"""Choosing what to ask, for any kind of model."""
