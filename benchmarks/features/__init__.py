"""Every feature through the API, the command and the app, on a small input and on a large one.

`python -m benchmarks.features [--seed N] [--sizes ...] [--routes ...]`. The inputs are synthesised
from a new seed on each run, so nothing can have been tuned to them.
"""
