"""The package as a user gets it: installed outside the checkout, and run as the README shows."""

import shutil
import subprocess
import sys
import venv
from collections.abc import Callable
from pathlib import Path

import pytest

from servers import dev, url

CLIENT = Path(__file__).parents[1]
OUTPUTS = {
    "chat.py": "lunch has 1 unread\nalice says {'text': 'Ramen?'}\n",
    "checkout.py": "confirmed\n",
}


def run(*command: object, cwd: Path) -> str:
    return subprocess.check_output(list(map(str, command)), cwd=cwd, text=True)


def wheel(folder: Path) -> str:
    """`build` makes it from the source archive, and so tries that too."""
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CLIENT, cwd=folder)
    return str(next(folder.glob("*.whl")))


def git_url(folder: Path) -> str:
    """Of a new repository, since this tree may have changes or be no checkout at all."""
    repository = folder / "repository"
    unwanted = shutil.ignore_patterns(".venv", ".*_cache", "__pycache__")
    shutil.copytree(CLIENT, repository / "clients/python", ignore=unwanted)
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--message=Add the client"]):
        run(*git, *command, cwd=repository)
    return f"git+{repository.as_uri()}#subdirectory=clients/python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_installs_and_runs_the_examples(source: Callable[[Path], str], tmp_path: Path) -> None:
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-compile", source(tmp_path), cwd=tmp_path)
    assert list(tmp_path.glob("venv/lib/*/site-packages/kidoku/py.typed"))

    with dev(tmp_path) as proxies:
        for name, output in OUTPUTS.items():
            code = (CLIENT / "examples" / name).read_text()
            for port, proxy in zip((7700, 7701), proxies, strict=True):
                assert url(port) in code
                code = code.replace(url(port), proxy)
            assert run(python, "-I", "-c", code, cwd=tmp_path) == output


@pytest.mark.parametrize("name", OUTPUTS)
def test_the_readme_shows_the_example(name: str) -> None:
    code = (CLIENT / "examples" / name).read_text()
    assert f"```python\n{code}```" in (CLIENT / "README.md").read_text()
