"""Measures Roux against its peers in the same run. See docs/performance.md."""
