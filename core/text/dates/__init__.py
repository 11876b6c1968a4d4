"""Dates and ranges of days in Chinese and English text."""

from core.text.dates.finding import Mention, find_dates
from core.text.dates.periods import Lean

__all__ = ["Lean", "Mention", "find_dates"]
