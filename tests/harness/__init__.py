"""Finds the tests, gives each a folder and a database of its own, runs them and counts."""
