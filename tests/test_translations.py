"""Everything that a person reads has its Chinese."""

import ast
import inspect
import json
from string import Formatter

import click
import pytest
from jinja2 import Environment, nodes

from core.language import as_template, chinese_catalogue
from desktop.cli.root import root
from desktop.client import Client
from tests.support import ROOT

# How many leading arguments of each call are templates.
TEMPLATE_ARGUMENTS = {"_": 1, "later": 1, "translate": 1, "UserError": 2}


def templates_in_python(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
            for argument in node.args[: TEMPLATE_ARGUMENTS.get(name, 0)]:
                assert not isinstance(argument, ast.JoinedStr), f"{path}:{node.lineno}: an f-string is no template"
                choices = [argument.body, argument.orelse] if isinstance(argument, ast.IfExp) else [argument]
                yield from (choice.value for choice in choices if isinstance(choice, ast.Constant))


def templates_in_page(path):
    for call in Environment().parse(path.read_text(encoding="utf-8")).find_all(nodes.Call):
        if getattr(call.node, "name", None) == "_" and isinstance(call.args[0], nodes.Const):
            yield call.args[0].value


def help_texts(command, context):
    texts = [command.help, *(getattr(option, "help", None) for option in command.params)]
    yield from (as_template(inspect.cleandoc(text)) for text in texts if text)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from help_texts(command.get_command(context, name), context)


@pytest.fixture
def templates(environ):
    found = dict.fromkeys(help_texts(root, click.Context(root, obj=Client(environ))), "command help")
    for package in ("core", "desktop", "webui"):
        for suffix, read in (("py", templates_in_python), ("html", templates_in_page)):
            for path in (ROOT / package).rglob(f"*.{suffix}"):
                found |= dict.fromkeys(read(path), str(path.relative_to(ROOT)))
    return found


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def has_words(template):
    return any(character.isalpha() for words, *_ in Formatter().parse(template) for character in words)


def test_every_template_has_its_chinese(templates):
    missing = [text for text in templates if has_words(text) and text not in chinese_catalogue()]
    assert not missing, "\n" + "\n".join(
        f"{templates[text]}: {json.dumps(text, ensure_ascii=False)}" for text in missing
    )


def test_every_translation_is_used_and_keeps_its_fields(templates):
    wrong = [
        text
        for text, chinese in chinese_catalogue().items()
        if text not in templates or fields(text) != fields(chinese)
    ]
    assert not wrong, "\n" + "\n".join(wrong)
