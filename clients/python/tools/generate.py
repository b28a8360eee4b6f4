"""Writes the client's generated files from `kidoku openapi`, or checks that they are current."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from methods import Json, Method, methods_module, operations_module

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "src" / "kidoku"
HEADER = "# Generated from `kidoku openapi` by tools/generate.py. Do not edit.\n"


def types_module(description: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "openapi.json"), Path(folder, "types.py")
        source.write_text(description, encoding="utf-8")
        command = [
            *(sys.executable, "-m", "datamodel_code_generator"),
            *("--input", str(source), "--input-file-type", "openapi", "--output", str(output)),
            *("--output-model-type", "typing.TypedDict", "--no-use-closed-typed-dict"),
            *("--target-python-version", "3.11", "--formatters", "builtin"),
            *(
                "--use-schema-description",
                "--use-field-description",
                "--use-inline-field-description",
            ),
            *("--custom-file-header", '"""The JSON that Kidoku takes and gives."""'),
            "--disable-warnings",
        ]
        subprocess.run(command, check=True)
        return output.read_text(encoding="utf-8")


def errors_module(api: Json) -> str:
    """The description of a code is the `detail` of its example."""
    details = {
        code: example["value"]["detail"]
        for routes in api["paths"].values()
        for route in routes.values()
        for reply in route["responses"].values()
        for code, example in reply.get("content", {})
        .get("application/problem+json", {})
        .get("examples", {})
        .items()
    }
    codes = sorted(api["components"]["schemas"]["Code"]["enum"])
    names = {code: code.title().replace("_", "") + "Error" for code in codes}
    lines = ['"""One error for each `code`."""', "from ._policy.failures import KidokuError"]
    for code, name in names.items():
        about = f"`{code}`: {details[code]}." if code in details else f"`{code}`."
        lines.append(f'class {name}(KidokuError):\n    """{about}"""')
    entries = "".join(f"{code!r}: {name}," for code, name in names.items())
    return "\n\n".join([*lines, f"BY_CODE: dict[str, type[KidokuError]] = {{{entries}}}"])


def tidied(name: str, source: str) -> str:
    for step in (["check", "--quiet", "--fix-only", "--select", "I,F401"], ["format"]):
        command = [sys.executable, "-m", "ruff", *step, "--stdin-filename", str(PACKAGE / name)]
        source = subprocess.check_output(command, input=source, encoding="utf-8", cwd=ROOT)
    return source


def generated(description: str) -> dict[str, str]:
    api = json.loads(description)
    methods = [
        Method(verb.upper(), path, route, api["components"]["schemas"])
        for path, routes in api["paths"].items()
        for verb, route in routes.items()
    ]
    methods.sort(key=lambda method: method.name)
    sources = {
        "types.py": types_module(description),
        "errors.py": errors_module(api),
        "_generated/operations.py": operations_module(methods),
        "_generated/sync_methods.py": methods_module(methods, is_async=False),
        "_generated/async_methods.py": methods_module(methods, is_async=True),
    }
    return {name: tidied(name, HEADER + source) for name, source in sources.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kidoku", help="the server's binary")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")
    arguments = parser.parse_args()
    description = subprocess.check_output([arguments.kidoku, "openapi"], encoding="utf-8")
    for name, source in generated(description).items():
        file = PACKAGE / name
        if not arguments.check:
            file.write_text(source, encoding="utf-8")
        elif file.read_text(encoding="utf-8") != source:
            sys.exit(f"{file} is stale. Run clients/python/generate")


if __name__ == "__main__":
    main()
