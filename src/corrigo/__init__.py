"""Corrigo turns messy data into a knowledge base that people can correct."""
