"""What every template can use."""

from contextlib import suppress

from flask import Flask
from jinja2 import StrictUndefined

from core.errors import UserError
from webui import addresses, markup, wording
from webui.current import call, library, translate
from webui.pages.items import opened_item


def equip(app: Flask) -> None:
    jinja = app.jinja_env
    jinja.undefined, jinja.trim_blocks, jinja.lstrip_blocks = StrictUndefined, True, True
    jinja.globals.update(_=translate, terms=wording.TERMS, theme=_theme, language=lambda: library().language)
    jinja.globals.update(here=addresses.here, paging=addresses.paging, page_number=addresses.page_number)
    jinja.globals.update(page_of=addresses.page_of, opened_item=opened_item)
    jinja.globals.update(chat_names=lambda: call("chat_names")["names"])
    said = (wording.term, wording.amount, wording.number, wording.scope_name, wording.day, wording.moment, wording.ago)
    shown = (markup.excerpt, markup.markdown, markup.diff, markup.masks)
    jinja.filters.update({each.__name__: each for each in (*said, *shown)})


def _theme() -> str:
    # The page that reports a broken settings file needs colours too.
    with suppress(UserError):
        return library().settings.general.theme
    return "auto"
