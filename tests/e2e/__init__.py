"""Tests that drive the roux program from outside. See README.md in the folder above."""
