"""Resolving records into entities."""
