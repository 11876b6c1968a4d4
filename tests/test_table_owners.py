"""Each table has one room that runs SQL on it. The store, which migrates and copies them all, is left out."""

import ast
import re
from collections import defaultdict

from tests.support import ROOT

NAMED = re.compile(r"\b(?:FROM|JOIN|INTO|UPDATE) (\w+)")


def tables_named(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from NAMED.findall(node.value)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("db.insert", "db.update")):
            yield getattr(node.args[0], "value", None)


def test_each_table_has_one_owner(library):
    tables = set(library.db.column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"))
    rooms = defaultdict(set)
    for package in ("core", "desktop", "webui"):
        for path in (ROOT / package).rglob("*.py"):
            room = "/".join(path.relative_to(ROOT).parts[:2])
            for table in tables.intersection(tables_named(ast.parse(path.read_text(encoding="utf-8")))):
                rooms[table] |= {room} - {"core/store"}
    assert {table: owners for table, owners in rooms.items() if len(owners) > 1} == {}
    assert rooms["facts"] == {"core/facts"} and rooms["messages"] == {"core/journal"}
