"""Measurements. Run each from the checkout as `python -m benchmarks.NAME`, on a quiet machine."""

from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
