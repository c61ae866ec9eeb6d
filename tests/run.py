#!/usr/bin/env python3
"""Runs Roux's tests against builds that exist already. See README.md in this folder."""

import sys

from harness.runner import main

if __name__ == "__main__":
    sys.exit(main())
