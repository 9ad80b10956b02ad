"""The API, a module for each page that it serves."""
