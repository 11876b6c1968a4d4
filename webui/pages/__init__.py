"""One blueprint a page. A GET draws the whole page; a POST runs an operation and answers with a toast."""

from webui.pages import activity, chats, connect, fragments, hot, importing, items, search, settings, synonyms, today

BLUEPRINTS = [
    page.blueprint
    for page in (today, search, items, fragments, synonyms, hot, chats, activity, connect, importing, settings)
]
