"""Text that a caller gave, made fit to store."""

from collections.abc import Mapping
from typing import Any

from core.errors import UserError
from core.text.secrets import mask_secrets
from core.text.strings import well_formed

DEFAULT_CATEGORY = "general"


def storable(text: str) -> str:
    return mask_secrets(well_formed(text)).strip()


def cleaned(values: Mapping[str, Any]) -> dict[str, Any]:
    """A fragment's fields, without those that were left out."""
    given = {name: value for name, value in values.items() if value is not None}
    if "content" in given:
        given["content"] = storable(given["content"])
        if not given["content"]:
            raise UserError("A fragment cannot be empty.", "Give `content`, a sentence worth remembering.")
    if "category" in given:
        given["category"] = storable(given["category"]) or DEFAULT_CATEGORY
    if "associations" in given:
        given["associations"] = list(dict.fromkeys(filter(None, map(storable, given["associations"]))))
    return given
