"""Tagging text with a skip-chain model."""
