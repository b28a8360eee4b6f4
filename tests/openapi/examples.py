"""Holds each example in the OpenAPI document on standard input to the schema beside it."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from jsonschema_rs import Draft202012Validator


def examples(part: dict[str, Any]) -> Iterator[Any]:
    """Those of a parameter, or of one media type of a body."""
    yield from (named["value"] for named in part.get("examples", {}).values())
    if "example" in part:
        yield part["example"]


def described(operation: dict[str, Any]) -> Iterator[tuple[dict[str, Any], Any]]:
    """Each example of an operation, with its schema."""
    for parameter in operation["parameters"]:
        yield from ((parameter["schema"], value) for value in examples(parameter))
    for message in [operation.get("requestBody", {}), *operation["responses"].values()]:
        for media_type, content in message.get("content", {}).items():
            for value in examples(content):
                values = events(value) if media_type == "text/event-stream" else [value]
                yield from ((content["schema"], each) for each in values)


def events(stream: str) -> list[Any]:
    lines = stream.splitlines()
    return [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:")]


def main() -> None:
    document = json.load(sys.stdin)
    faults, count = [], 0
    for methods in document["paths"].values():
        for operation in methods.values():
            for schema, value in described(operation):
                whole = schema | {"components": document["components"]}
                errors = Draft202012Validator(whole, validate_formats=True).iter_errors(value)
                faults += [f"{operation['operationId']}: {error.message}" for error in errors]
                count += 1
    if faults:
        sys.exit("\n".join(faults))
    print(f"{count} examples fit their schemas.")


if __name__ == "__main__":
    main()
