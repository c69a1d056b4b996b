"""Run each from a checkout, as `python -m benchmarks.NAME`. They measure the installed package."""

import sys

# `-m` puts the checkout first, and its source would hide the installed package.
sys.path.append(sys.path.pop(0))
