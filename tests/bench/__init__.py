"""Measures Roux against its peers in the same run. See docs/development.md."""
