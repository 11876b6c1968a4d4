"""What every template can use."""

from flask import Flask
from jinja2 import StrictUndefined

from core.settings import usable_settings
from webui import addresses, explaining, forms, markup, wording
from webui.current import call, library, translate
from webui.pages.items import opened_item


def equip(app: Flask) -> None:
    jinja = app.jinja_env
    jinja.undefined, jinja.trim_blocks, jinja.lstrip_blocks = StrictUndefined, True, True
    jinja.globals.update(_=translate, terms=wording.TERMS, theme=_theme, language=lambda: library().language)
    jinja.globals.update(here=addresses.here, paging=addresses.paging, page_number=addresses.page_number)
    jinja.globals.update(page_of=addresses.page_of, opened_item=opened_item, operation=call)
    jinja.globals.update(kept_arguments=addresses.kept_arguments, thread_address=addresses.thread_address)
    jinja.globals.update(chat_names=wording.chat_names, project_names=wording.project_names)
    said = (wording.term, wording.amount, wording.number, wording.scope_name, wording.day, wording.moment, wording.ago)
    said += (wording.thread_title,)
    shown = (
        markup.excerpt,
        markup.markdown,
        markup.diff,
        markup.masks,
        markup.with_code,
        explaining.linked,
        forms.as_typed,
    )
    jinja.filters.update({each.__name__: each for each in (*said, *shown)})


def _theme() -> str:
    # The page that reports a broken settings file needs colours too.
    return usable_settings(library().places.settings).general.theme
