"""What every template can use."""

from flask import Flask
from jinja2 import StrictUndefined

from webui import addresses, explaining, forms, markup, wording
from webui.current import call, library, translate
from webui.pages.items import opened_item

_FUNCTIONS = (
    *(addresses.here, addresses.kept_arguments, addresses.thread_address),
    *(addresses.paging, addresses.page_number, addresses.page_of),
    *(wording.chat_names, wording.project_names, opened_item),
)
_FILTERS = (
    *(wording.term, wording.amount, wording.number, wording.scope_name, wording.thread_title),
    *(wording.day, wording.moment, wording.ago),
    *(markup.excerpt, markup.markdown, markup.diff, markup.masks, markup.with_code),
    *(explaining.linked, forms.as_typed),
)


def equip(app: Flask) -> None:
    jinja = app.jinja_env
    jinja.undefined, jinja.trim_blocks, jinja.lstrip_blocks = StrictUndefined, True, True
    jinja.globals.update(_=translate, operation=call, terms=wording.TERMS)
    jinja.globals.update(theme=lambda: library().settings.general.theme, language=lambda: library().language)
    jinja.globals.update({each.__name__: each for each in _FUNCTIONS})
    jinja.filters.update({each.__name__: each for each in _FILTERS})
