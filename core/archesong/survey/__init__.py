"""Scanning long recordings, checking what was found, and exporting it."""

from archesong.survey.scanning import scan
from archesong.survey.stored import Scan

__all__ = ["Scan", "scan"]
