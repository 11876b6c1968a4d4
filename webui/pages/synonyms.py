"""Synonym groups, and the fragments that each one reaches."""

import json

from flask import Blueprint, Response, render_template, request

from core.errors import UserError
from core.facts.synonyms import distinct
from core.scopes import EVERY_SCOPE
from webui.addresses import here, page_of
from webui.current import call
from webui.forms import as_typed, seen_version, typed, unless_changed, words_in
from webui.replies import removed, saved

blueprint = Blueprint("synonyms", __name__, url_prefix="/synonyms")
_MATCHES_SHOWN = 20


@blueprint.get("")
def page() -> str:
    groups, wanted = _groups(), request.args.get("text", "").strip().casefold()
    keys = [key for key, words in reversed(groups.items()) if wanted in " ".join([key, *words]).casefold()]
    shown = {key: groups[key] for key in page_of(keys)}
    matches = None
    if (key := request.args.get("matches", "")) in groups:
        words = [key, *groups[key]]
        matches = call("synonym_matches", scope=EVERY_SCOPE, words=words, limit=_MATCHES_SHOWN) | {"words": words}
    return render_template("synonyms.html", groups=shown, total=len(keys), matches=matches, version=_version)


@blueprint.post("/add")
def add() -> Response:
    before, (key, *synonyms) = _groups(), _group(words_in(typed("key")))
    call("synonym_map_add", key=key, synonyms=synonyms)
    return saved(_groups() != before, go_to=here(add=None))


@blueprint.post("/edit")
def edit() -> Response:
    key = typed("key")

    def save() -> Response:
        result = call("synonym_map_update", key=key, synonyms=_group([key])[1:], expected=_expected())
        return saved(result["synonyms"] != _expected(), go_to=here(edit=None))

    def current() -> tuple[str, str] | None:
        words = _groups().get(key)
        return None if words is None else (as_typed(words, "\n"), _version(words))

    return unless_changed(save, current)


@blueprint.post("/delete")
def delete() -> Response:
    return removed(call("synonym_map_delete", key=typed("key"), expected=_expected()))


def _group(first: list[str]) -> list[str]:
    """These words, then the synonyms that were typed."""
    if len(group := distinct([*first, *words_in(typed("synonyms"))])) < 2:
        raise UserError("A group needs two different words.", "Add a synonym. Capitals make no difference.")
    return group


def _groups() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = call("synonym_map_view")["map"]
    return groups


def _version(words: list[str]) -> str:
    return json.dumps(words)


def _expected() -> list[str]:
    words: list[str] = json.loads(seen_version())
    return words
