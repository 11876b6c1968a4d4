"""Argument types that several operations share."""

from typing import Annotated

from msgspec import Meta

from core import limits

Text = Annotated[str, Meta(max_length=limits.MESSAGE_CHARACTERS)]
Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_CHARACTERS)]
Limit = Annotated[int, Meta(ge=1, le=1_000_000)]
Count = Annotated[int, Meta(ge=0, le=10**12)]
Share = Annotated[float, Meta(ge=0, le=1)]
# Of a fragment.
Content = Annotated[str, Meta(max_length=20_000)]
Category = Annotated[str, Meta(max_length=200)]
Words = Annotated[tuple[Category, ...], Meta(max_length=1_000)]
