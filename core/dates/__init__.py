"""Dates and ranges of days in Chinese and English text."""

from core.dates.finding import Mention, find_dates
from core.dates.periods import Lean

__all__ = ["Lean", "Mention", "find_dates"]
