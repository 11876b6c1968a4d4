"""Operations are declared once, here; the JSON API, `memtray call`, agents' tools and the reference derive from them.

An operation is a function `(library, [view,] *, arguments…) -> dict`. One that takes `view` gets a `scope` argument.
An agent's scope is bound by its host: it cannot name another, and a chat reaches only operations that take `view`.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any, TypeVar

import msgspec

from core.chats.ids import canonical_scope
from core.errors import UserError, not_available
from core.jobs.backups.recovery import with_recovery
from core.library import Library
from core.problems import as_user_errors
from core.scopes import EVERY_SCOPE, OWNER, Role, View
from core.validation import explain

Result = dict[str, Any]
Function = TypeVar("Function", bound=Callable[..., Result])

OWNER_ONLY = frozenset({Role.OWNER})
OWNER_AND_AGENT = frozenset({Role.OWNER, Role.AGENT})
ANYONE = frozenset(Role)

_declared: dict[str, "Operation"] = {}


class Operation:
    def __init__(
        self, function: Callable[..., Result], name: str, callers: frozenset[Role], reads_only: bool, destroys: bool
    ) -> None:
        self.function, self.name, self.callers = function, name, callers
        self.reads_only, self.destroys = reads_only, destroys
        self.description = inspect.getdoc(function) or ""
        self._parameters = inspect.signature(function).parameters
        self.scoped = "view" in self._parameters
        if Role.CHAT in callers and not self.scoped:
            raise TypeError(f"{name} is open to chats, so it must take a view")

    @property
    def summary(self) -> str:
        """The docstring's first paragraph, which is all that an agent reads."""
        return " ".join(self.description.split("\n\n")[0].split())

    @cached_property
    def arguments(self) -> type[msgspec.Struct]:
        """The keyword arguments as a type, without `scope`."""
        fields = [
            (name, given.annotation) if given.default is given.empty else (name, given.annotation, given.default)
            for name, given in self._parameters.items()
            if given.kind is given.KEYWORD_ONLY
        ]
        return msgspec.defstruct(self.name, fields, kw_only=True, forbid_unknown_fields=True)

    @property
    def tool_schema(self) -> dict[str, Any]:
        """The arguments as JSON Schema for a model, without what only costs it tokens."""
        _, schemas = msgspec.json.schema_components([self.arguments])
        schema = schemas[self.name]
        properties = {name: _trimmed(each) for name, each in schema["properties"].items()}
        return {"type": "object", "properties": properties} | (
            {"required": schema["required"]} if schema["required"] else {}
        )

    def run(self, library: Library, caller: View, given: Mapping[str, Any]) -> Result:
        if caller.role not in self.callers:
            raise not_available(self.name)
        # Models and forms send null for an argument that they leave out.
        given = {name: value for name, value in given.items() if value is not None}
        context = (library, _view(caller, given.pop("scope", OWNER))) if self.scoped else (library,)
        try:
            arguments = msgspec.convert(given, self.arguments, strict=False)
        except msgspec.ValidationError as error:
            reason = explain(error, self.arguments)
            raise UserError(
                "Bad argument for {name}: {reason}", "Correct it and try again.", name=self.name, reason=reason
            ) from None
        with as_user_errors():
            return with_recovery(library, lambda: self.function(*context, **msgspec.structs.asdict(arguments)))


def _trimmed(schema: dict[str, Any]) -> dict[str, Any]:
    if "anyOf" in schema:
        schema = next(choice for choice in schema["anyOf"] if choice.get("type") != "null") | schema
    kept = {
        name: schema[name]
        for name in ("type", "enum", "default", "description")
        if schema.get(name) not in (None, "", (), [])
    }
    if "items" in schema:
        kept["items"] = _trimmed(schema["items"])
    if schema.get("maximum") == 1:
        kept |= {"minimum": 0, "maximum": 1}
    return {"type": "string"} | kept


def _view(caller: View, scope: object) -> View:
    if not caller.in_person:
        return caller
    return View(EVERY_SCOPE if scope == EVERY_SCOPE else canonical_scope(str(scope)))


def operation(
    callers: frozenset[Role] = OWNER_ONLY, *, name: str = "", reads_only: bool = False, destroys: bool = False
) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        declared = Operation(function, name or function.__name__, callers, reads_only, destroys)
        _declared[declared.name] = declared
        return function

    return declare


@cache
def operations() -> Mapping[str, Operation]:
    """Every operation, by name."""
    package = importlib.import_module("core.operations")
    for module in pkgutil.iter_modules(package.__path__, "core.operations."):
        importlib.import_module(module.name)
    return _declared


def find(name: str) -> Operation:
    if found := operations().get(name):
        return found
    from difflib import get_close_matches

    raise UserError(
        "There is no operation called `{name}`.",
        "The nearest are: {nearest}.",
        name=name[:80],
        nearest=", ".join(get_close_matches(name[:80], operations(), cutoff=0)),
    )


def call(
    library: Library, name: str, arguments: Mapping[str, Any] | None = None, agent_in: str | None = None
) -> Result:
    """Run an operation as the owner in person or, with `agent_in`, as an agent bound to that scope."""
    caller = View() if agent_in is None else View.of_agent(canonical_scope(agent_in))
    return find(name).run(library, caller, arguments or {})
