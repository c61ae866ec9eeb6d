"""Tests of Roux as it is installed. See README.md in the folder above."""
