"""Turns OpenAPI operations into the source of the client's table and of its thin methods."""

import keyword
import re
import textwrap
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

PRIMITIVES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "null": "None",
}
# What is sent may be looser than what comes back.
INPUTS = {"MessageId": "str | int", "Time": "datetime | str", "Json": "object"}
RETURNS = {
    "application/json": "json",
    "application/octet-stream": "bytes",
    "text/event-stream": "events",
}
HEADER_ARGUMENTS = {
    "Idempotency-Key": ("idempotency_key", "str", "Makes a repeat harmless. By default a new one."),
    "If-Match": ("if_match", "str", "Only if it has this ETag."),
    "If-None-Match": ("if_none_match", 'Literal["*"]', "Only if it does not exist."),
}
WAIT = ("wait", "float", "The seconds, up to 30, to wait for an outcome or for work.")


@dataclass(frozen=True)
class Argument:
    wire_name: str
    type: str
    default: str | None
    about: str

    @property
    def name(self) -> str:
        return self.wire_name + "_" * keyword.iskeyword(self.wire_name)

    def __str__(self) -> str:
        return f"{self.name}: {self.type}" + (f" = {self.default}" if self.default else "")


class Method:
    def __init__(self, verb: str, path: str, route: Json, schemas: Json) -> None:
        self.verb, self.path, self.route, self.schemas = verb, path, route, schemas
        self.name: str = route["operationId"]
        self.items: str = route.get("x-kidoku-items", "")
        self.headers = self._parameters("header")
        success = min(status for status in route["responses"] if status.startswith("2"))
        content = route["responses"][success].get("content", {})
        media_type = next(iter(content), None)
        self.returns = RETURNS.get(media_type, "text") if media_type else "nothing"
        self.reply: Json = content[media_type].get("schema", {}) if media_type else {}
        self.upload: Json = route.get("requestBody", {}).get("content", {})

    def table_row(self) -> str:
        flags = {
            "takes_token": "Kidoku-Token" in self.headers,
            "takes_key": "Idempotency-Key" in self.headers,
            "items": self.items,
        }
        fields = [repr(self.verb), repr(self.path), repr(self.returns)]
        fields += [f"{name}={value!r}" for name, value in flags.items() if value]
        return f"{self.name.upper()}: Operation[{self._result()}] = Operation({', '.join(fields)})"

    def source(self, is_async: bool) -> str:
        names, query, body, extras = self._names(), self._query(), self._body(), self._extras()
        keywords = sorted(body + query, key=lambda argument: argument.default is not None) + extras
        options = "Options" if "Kidoku-Token" in self.headers else "BasicOptions"
        signature = [
            "self",
            *names,
            *["*"] * bool(keywords),
            *keywords,
            f"**options: Unpack[{options}]",
        ]

        call = [f"operations.{self.name.upper()}"]
        if names:
            call.append(f"({', '.join(it.name for it in names)}{',' * (len(names) == 1)})")
        if query:
            call.append(f"query={_dict_of(query)}")
        if body:
            call.append("body=" + (_dict_of(body) if "application/json" in self.upload else "body"))
        call += ["options=options", *(f"{it.name}={it.name}" for it in extras)]

        prefix, define = "Async" * is_async, "def"
        if self.items:
            row = _name_of(self._resolved(self.reply)["properties"][self.items]["items"])
            result, run = f"{prefix}Pager[types.{row}, {self._result()}]", "self._list"
        elif self.returns == "bytes":
            result, run = f"{prefix}Stream[bytes]", "self._download"
        else:
            result, run = self._result(), "await " * is_async + "self._call"
            define = "async " * is_async + "def"
        return (
            f"{define} {self.name}({', '.join(map(str, signature))}) -> {result}:\n"
            f"{textwrap.indent(self._docstring(names + keywords), '    ')}\n"
            f"    return {run}(Call({', '.join(call)}))\n"
        )

    def _docstring(self, arguments: list[Argument]) -> str:
        about = f"`{self.verb} {self.path}`. {self.route.get('description', '')}"
        parts = [self.route["summary"] + "." * self.route["summary"][-1].isalnum(), _wrapped(about)]
        lines = [
            _wrapped(f"{it.name}: {it.about}", "    ", " " * 8) for it in arguments if it.about
        ]
        parts += ["\n".join(["Args:", *lines])] if lines else []
        return '"""' + "\n\n".join(parts).replace("\\", "\\\\") + '\n"""'

    def _result(self) -> str:
        if self.returns == "json":
            return f"types.{_name_of(self.reply)}" if "$ref" in self.reply else "dict[str, Any]"
        return {"text": "str", "bytes": "bytes"}.get(self.returns, "None")

    def _parameters(self, place: str) -> Json:
        return {it["name"]: it for it in self.route["parameters"] if it["in"] == place}

    def _names(self) -> list[Argument]:
        parameters = self._parameters("path")
        return [self._parameter(parameters[name]) for name in re.findall(r"\{(\w+)\}", self.path)]

    def _query(self) -> list[Argument]:
        return [self._parameter(it) for it in self._parameters("query").values()]

    def _parameter(self, parameter: Json) -> Argument:
        name, about = parameter["name"], parameter.get("description", "")
        types = self._types(parameter["schema"])
        if parameter.get("required"):
            return Argument(name, _union(types), None, about)
        return Argument(name, _union([*types, "None"]), "None", about)

    def _body(self) -> list[Argument]:
        if "application/json" not in self.upload:
            return [Argument("body", "bytes", 'b""', "")] if self.upload else []
        schema = self._resolved(self.upload["application/json"]["schema"])
        arguments = []
        for name, field in schema["properties"].items():
            types, about = self._types(field), field.get("description", "")
            if name in schema.get("required", ()):
                arguments.append(Argument(name, _union(types), None, about))
            else:
                arguments.append(Argument(name, _union([*types, "Omit"]), "OMIT", about))
        return arguments

    def _extras(self) -> list[Argument]:
        """The headers that only some routes take. A batch's key seeds those of its calls."""
        taken = {*self.headers, *["Idempotency-Key"] * (self.name == "batch")}
        extras = [extra for header, extra in HEADER_ARGUMENTS.items() if header in taken]
        if "wait" in self.headers.get("Prefer", {}).get("schema", {}).get("pattern", ""):
            extras.append(WAIT)
        return [Argument(name, f"{type} | None", "None", about) for name, type, about in extras]

    def _types(self, schema: Json) -> list[str]:
        """The members of the union that a value of this schema may be."""
        if "$ref" in schema:
            name, named = _name_of(schema), self._resolved(schema)
            if name in INPUTS:
                return [INPUTS[name]]
            return (
                [f"types.{name}"] if named.keys() & {"enum", "properties"} else self._types(named)
            )
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return [type for choice in choices for type in self._types(choice)]
        if "enum" in schema:
            return [f"Literal{schema['enum']!r}"]
        kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
        return [
            f"list[{_union(self._types(schema['items']))}]" if kind == "array" else PRIMITIVES[kind]
            for kind in kinds
        ]

    def _resolved(self, schema: Json) -> Json:
        return self.schemas[_name_of(schema)] if "$ref" in schema else schema


def _name_of(reference: Json) -> str:
    return str(reference["$ref"]).rpartition("/")[2]


def _union(types: list[str]) -> str:
    members = sorted(dict.fromkeys(types), key=lambda type: type == "None")
    return "object" if "object" in members else " | ".join(members)


def _dict_of(arguments: list[Argument]) -> str:
    return "{" + ", ".join(f"{it.wire_name!r}: {it.name}" for it in arguments) + "}"


def _wrapped(text: str, first: str = "", rest: str = "") -> str:
    return textwrap.fill(" ".join(text.split()), 92, initial_indent=first, subsequent_indent=rest)


def operations_module(methods: list[Method]) -> str:
    rows = "\n".join(method.table_row() for method in methods)
    names = ", ".join(method.name.upper() for method in methods)
    return f'''"""Every operation of the API."""

from typing import Any

from .. import types
from .._policy.call import Operation

{rows}

ALL: list[Operation[Any]] = [{names}]
'''


def methods_module(methods: list[Method], is_async: bool) -> str:
    """A stream of events is more than one request, so the clients write that method themselves."""
    prefix, half = ("Async", "_async") if is_async else ("", "_sync")
    sources = "\n".join(it.source(is_async) for it in methods if it.returns != "events")
    return f'''"""One method for each operation."""

from abc import ABC, abstractmethod
from datetime import datetime
from typing import Any, Literal, TypeVar, Unpack

from .. import types
from .._policy.call import Call
from .._policy.options import OMIT, BasicOptions, Omit, Options
from ..{half}.iterators import {prefix}Pager, {prefix}Stream
from . import operations

T = TypeVar("T")


class {prefix}Methods(ABC):
    @abstractmethod
    {"async " * is_async}def _call(self, call: Call[T]) -> T: ...

    @abstractmethod
    def _list(self, call: Call[T]) -> {prefix}Pager[Any, T]: ...

    @abstractmethod
    def _download(self, call: Call[bytes]) -> {prefix}Stream[bytes]: ...

{textwrap.indent(sources, "    ")}'''
