"""English and Simplified Chinese. Catalogues are `assets/translations/zh/*.json`, keyed by the English text."""

import json
import os
import sys
from collections.abc import Mapping
from functools import cache
from typing import Literal, Protocol

from assets import FOLDER

Language = Literal["en", "zh"]
_WINDOWS_CHINESE = 0x04


class Translate(Protocol):
    def __call__(self, template: str, /, **values: object) -> str: ...


def untranslated(template: str, /, **values: object) -> str:
    return template.format(**values)


def later(template: str) -> str:
    """Mark a template that is translated where it is shown."""
    return template


def as_template(text: str) -> str:
    """A text that is to be translated as it stands, braces and all."""
    return text.replace("{", "{{").replace("}", "}}")


def translator(language: Language) -> Translate:
    if language == "en":
        return untranslated
    return lambda template, /, **values: (chinese_catalogue().get(template) or template).format(**values)


@cache
def chinese_catalogue() -> dict[str, str]:
    catalogue: dict[str, str] = {}
    for path in sorted((FOLDER / "translations" / "zh").glob("*.json")):
        catalogue |= json.loads(path.read_bytes())
    return catalogue


def choose_language(setting: str, environ: Mapping[str, str] = os.environ) -> Language:
    """Return the language that the setting names, or the system's for "auto"."""
    if setting == "auto":
        named = (environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
        setting = next(filter(None, named), None) or _desktop_language()
    return "zh" if setting.startswith("zh") else "en"


@cache
def _desktop_language() -> str:
    """Windows, and macOS outside a terminal, set no locale variable."""
    if sys.platform == "win32":
        import ctypes

        return "zh" if ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0xFF == _WINDOWS_CHINESE else "en"
    if sys.platform == "darwin":
        import subprocess

        return subprocess.run(["defaults", "read", "-g", "AppleLocale"], capture_output=True, text=True).stdout
    return "en"
