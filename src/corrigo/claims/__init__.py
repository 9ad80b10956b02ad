"""Conflicting claims: which value is true, and whom to trust."""
